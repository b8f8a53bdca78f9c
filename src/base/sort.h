/* Sorting and binary search. */
#ifndef KT_BASE_SORT_H
#define KT_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Both return a negative, zero or positive value if `left` sorts before, with or after `right`. */
typedef int (*kt_comparator)(const void *left, const void *right);
typedef int (*kt_context_comparator)(const void *left, const void *right, void *context);

/* Sorts `count` items of `item_size` bytes, unstably. `items` may be null if `count` is 0. */
void kt_sort(void *items, size_t count, size_t item_size, kt_comparator compare);

/* Like kt_sort, and passes `context` to `compare`. */
void kt_sort_with_context(void *items, size_t count, size_t item_size,
                          kt_context_comparator compare, void *context);

/* Comparators for ascending order. */
int kt_compare_u32(const void *left, const void *right);
int kt_compare_u64(const void *left, const void *right);

/* Returns the index of the first of `count` items whose uint64_t member `member` is at least `key`,
 * or `count` if there is none. `items` must be in ascending order of that member. */
#define KT_FIND_LOWER_BOUND(items, count, member, key)                                             \
    kt_find_lower_bound_at_offset(                                                                 \
        items, count, sizeof *(items),                                                             \
        _Generic((items)->member, uint64_t: offsetof(typeof(*(items)), member)), key)

/* The implementation of KT_FIND_LOWER_BOUND. `key_offset` is the member's offset in an item. */
size_t kt_find_lower_bound_at_offset(const void *items, size_t count, size_t item_size,
                                     size_t key_offset, uint64_t key);

/* KT_FIND_LOWER_BOUND for a plain array of `count` ascending `values`. */
static inline size_t kt_find_u64_lower_bound(const uint64_t *values, size_t count, uint64_t key) {
    return kt_find_lower_bound_at_offset(values, count, sizeof *values, 0, key);
}

#endif
