/* Writes a call tree in the formats that hold weighted stacks.
 *
 * Each function writes the after side of `tree`, which must not be finalized, to `output`, with the
 * weights in the unit of the input. It may rewrite the names in `tree`. On failure it returns false
 * and sets `error`. The caller finishes `output`, and thereby detects write errors.
 */
#ifndef KT_EXPORT_PROFILE_H
#define KT_EXPORT_PROFILE_H

#include "calltree/call_tree.h"
#include "io/output.h"

/* A recording's weights are written in microseconds. */
[[nodiscard]] bool kt_tree_export_folded(kt_tree *tree, kt_output *output, kt_error *error);

/* Writes the message without gzip. pprof's values are integers, so `tree` is converted to
 * nanoseconds if it has fractional times; other fractional weights are KT_ERR_FORMAT. */
[[nodiscard]] bool kt_tree_export_pprof(kt_tree *tree, kt_output *output, kt_error *error);

/* Writes one sampled profile. */
[[nodiscard]] bool kt_tree_export_speedscope(kt_tree *tree, kt_output *output, kt_error *error);

#endif
