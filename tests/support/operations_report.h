/* The operations of `tree`, `flame` and `report`, for fuzzers and allocation-failure tests. Each
 * returns false and sets `error` if the library reports a failure, and aborts if an output is
 * malformed. */
#ifndef TESTS_OPERATIONS_REPORT_H
#define TESTS_OPERATIONS_REPORT_H

#include "calltree/call_tree.h"

constexpr size_t REPORT_OPERATION_COUNT = 2;

/* Writes the HTML report of the recording at `path`: in full if `index` is 0, and otherwise for a
 * few frames and with a low slice limit. */
bool run_report_operation(const char *path, size_t index, kt_error *error);

/* Writes the finalized `tree` as text, JSON, SVG and HTML. `variant` selects the graph's options.
 */
bool run_tree_writers(const kt_tree *tree, size_t variant, kt_error *error);

#endif
