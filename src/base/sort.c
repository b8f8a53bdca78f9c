#include "base/sort.h"

#include "base/arithmetic.h"

#include <stdlib.h>
#include <string.h>

void kt_sort(void *items, size_t count, size_t item_size, kt_comparator compare) {
    if (count > 1)
        qsort(items, count, item_size, compare);
}

#ifdef __APPLE__
/* The qsort_r of macOS predates POSIX.1-2024 and passes the context first. */
typedef struct bound_comparator {
    kt_context_comparator compare;
    void *context;
} bound_comparator;

static int call_comparator(void *context, const void *left, const void *right) {
    const bound_comparator *comparator = context;
    return comparator->compare(left, right, comparator->context);
}
#endif

void kt_sort_with_context(void *items, size_t count, size_t item_size,
                          kt_context_comparator compare, void *context) {
    if (count < 2)
        return;
#ifdef __APPLE__
    qsort_r(items, count, item_size, &(bound_comparator){compare, context}, call_comparator);
#else
    qsort_r(items, count, item_size, compare, context);
#endif
}

int kt_compare_u32(const void *left, const void *right) {
    return KT_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

int kt_compare_u64(const void *left, const void *right) {
    return KT_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t kt_find_lower_bound_at_offset(const void *items, size_t count, size_t item_size,
                                     size_t key_offset, uint64_t key) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t middle_key;
        memcpy(&middle_key, (const char *)items + middle * item_size + key_offset,
               sizeof middle_key);
        if (middle_key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
