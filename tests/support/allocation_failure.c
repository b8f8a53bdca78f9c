#include "support/allocation_failure.h"

#include "support/assertions.h"

#include <cjson/cJSON.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The allocation that decrements it to 0 fails. */
static atomic_long remaining_allocations;

static bool should_fail(void) {
    return atomic_fetch_sub(&remaining_allocations, 1) == 1;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker's names. */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size) {
    return should_fail() ? nullptr : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return should_fail() ? nullptr : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return should_fail() ? nullptr : __real_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */

void assert_allocation_failures_reported(fallible_operation operation, size_t operation_count,
                                         const char *path, long stride) {
    cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
    for (size_t index = 0; index < operation_count; index++) {
        long failing_allocation = 1;
        for (;; failing_allocation += 1 + failing_allocation / 50 * stride / 8) {
            kt_error error = {};
            remaining_allocations = failing_allocation;
            bool has_succeeded = operation(path, index, &error);
            bool has_injected = atomic_exchange(&remaining_allocations, 0) <= 0;
            if (has_succeeded && !has_injected)
                break;
            if (has_succeeded || error.status != KT_ERR_MEMORY)
                fail_msg("%s: operation %zu, allocation %ld: expected KT_ERR_MEMORY, actual '%s'",
                         path, index, failing_allocation,
                         has_succeeded ? "success" : error.message);
        }
        assert_in_range(failing_allocation, 2, INT32_MAX);
    }
}
