/* Allocation-failure injection, for test programs whose name ends in allocation_failure_test. The
 * build links those with --wrap, so that malloc, calloc and realloc are intercepted. */
#ifndef TESTS_ALLOCATION_FAILURE_H
#define TESTS_ALLOCATION_FAILURE_H

#include "kuitrace/base.h"

/* Runs variant `index` of an operation on `path`. Returns false and sets `error` on failure. */
typedef bool (*fallible_operation)(const char *path, size_t index, kt_error *error);

/* For each index below `operation_count`, runs `operation` repeatedly with a different allocation
 * failing each time, and asserts that it reports KT_ERR_MEMORY. With a `stride` of 0 every
 * allocation fails once; a larger one skips more of the allocations after the fiftieth. */
void assert_allocation_failures_reported(fallible_operation operation, size_t operation_count,
                                         const char *path, long stride);

#endif
