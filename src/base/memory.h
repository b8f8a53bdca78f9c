/* Allocation that reports failure in a kt_error. */
#ifndef KT_BASE_MEMORY_H
#define KT_BASE_MEMORY_H

#include "base/error.h"

#include <stdlib.h>

/* Returns zeroed memory for `count` items of `item_size` bytes, to be released with free(). A
 * `count` of 0 also yields a valid pointer. Returns null and sets `error` on failure. */
[[nodiscard]] void *kt_allocate(size_t count, size_t item_size, kt_error *error);

/* Converts the result of a container operation, which can fail only for lack of memory. Returns
 * `is_allocated`, and sets `error` if it is false. */
static inline bool kt_check_allocation(bool is_allocated, kt_error *error) {
    if (!is_allocated)
        kt_fail_memory(error);
    return is_allocated;
}

#endif
