/* Growable arrays. A zero-initialized vector is empty.
 *
 * The macros that grow a vector evaluate to false if memory is exhausted, and then leave it
 * unchanged. All macros may evaluate their arguments more than once.
 */
#ifndef KT_BASE_VECTOR_H
#define KT_BASE_VECTOR_H

#include "base/compiler.h"
#include "base/sort.h"
#include "kuitrace/base.h"

#include <stdlib.h>
#include <string.h>

#define KT_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Whether `extra_count` more items fit without reallocation. */
#define KT_VECTOR_HAS_CAPACITY(vector, extra_count)                                                \
    ((vector).capacity - (vector).count >= (extra_count))

/* Ensures capacity for `extra_count` more items. */
#define KT_VECTOR_RESERVE(vector, extra_count)                                                     \
    (KT_LIKELY(KT_VECTOR_HAS_CAPACITY(vector, extra_count)) ||                                     \
     kt_vector_grow(&(vector).items, &(vector).capacity, (vector).count, extra_count,              \
                    sizeof *(vector).items))

/* Appends one item. Variadic, so that the item can be a compound literal with commas. */
#define KT_VECTOR_PUSH(vector, ...)                                                                \
    (KT_VECTOR_RESERVE(vector, 1) && ((vector).items[(vector).count++] = (__VA_ARGS__), true))

/* Appends zeroed items until the count is at least `min_count`. */
#define KT_VECTOR_EXTEND(vector, min_count)                                                        \
    (KT_LIKELY((vector).count >= (min_count)) ||                                                   \
     kt_vector_extend(&(vector).items, &(vector).count, &(vector).capacity, min_count,             \
                      sizeof *(vector).items))

/* Appends `source_count` items from the array `source_items`. */
#define KT_VECTOR_APPEND_ARRAY(vector, source_items, source_count)                                 \
    (!(source_count) || (KT_VECTOR_RESERVE(vector, source_count) &&                                \
                         (memcpy((vector).items + (vector).count, source_items,                    \
                                 (source_count) * sizeof *(vector).items),                         \
                          (vector).count += (source_count), true)))

/* Appends all items of the vector `source`. */
#define KT_VECTOR_APPEND(vector, source)                                                           \
    KT_VECTOR_APPEND_ARRAY(vector, (source).items, (source).count)

/* For a vector used as a queue: removes the first `consumed_count` items if they are at least half
 * of all items, which makes removal amortized O(1). Evaluates to the number of items removed. */
#define KT_VECTOR_COMPACT(vector, consumed_count)                                                  \
    kt_vector_compact((vector).items, &(vector).count, consumed_count, sizeof *(vector).items)

/* The last item of a non-empty vector, as an lvalue. */
#define KT_VECTOR_LAST(vector) ((vector).items[(vector).count - 1])

/* Sorts the items with the kt_comparator `compare`. */
#define KT_VECTOR_SORT(vector, compare)                                                            \
    kt_sort((vector).items, (vector).count, sizeof *(vector).items, compare)

/* Releases the items and leaves the vector empty and usable. */
#define KT_VECTOR_FREE(vector)                                                                     \
    ((void)(free((void *)(vector).items), (vector).items = nullptr,                                \
            (vector).count = (vector).capacity = 0))

typedef KT_VECTOR(uint8_t) kt_byte_vector;
typedef KT_VECTOR(uint32_t) kt_u32_vector;
typedef KT_VECTOR(uint64_t) kt_u64_vector;

/* The implementations of the macros. `items_address` is the address of the `items` member. */
[[nodiscard]] bool kt_vector_grow(void *items_address, size_t *capacity, size_t count,
                                  size_t extra_count, size_t item_size);
[[nodiscard]] bool kt_vector_extend(void *items_address, size_t *count, size_t *capacity,
                                    size_t new_count, size_t item_size);
size_t kt_vector_compact(void *items, size_t *count, size_t consumed_count, size_t item_size);

#endif
