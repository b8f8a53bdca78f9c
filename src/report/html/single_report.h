/* The report of one input, as a self-contained HTML file. Each function returns false and sets
 * `error` if reading an input fails, memory is exhausted or `output` fails. */
#ifndef KT_REPORT_HTML_SINGLE_REPORT_H
#define KT_REPORT_HTML_SINGLE_REPORT_H

#include "calltree/call_tree.h"
#include "index/recording.h"
#include "io/output.h"

/* At about 5 bytes each, this many slices open within a few seconds. */
static constexpr uint64_t KT_HTML_DEFAULT_MAX_SLICES = 2'000'000;

/* Writes the report of the part of `recording` that `scope` selects. If that has more than
 * `max_slice_count` slices, the timeline retains the worst frames and the longest slices. */
[[nodiscard]] bool kt_html_write_recording(kt_output *output, const kt_recording *recording,
                                           const kt_scope *scope, uint64_t max_slice_count,
                                           kt_error *error);

/* Writes the report of a profile, as the finalized `tree`. */
[[nodiscard]] bool kt_html_write_profile(kt_output *output, const kt_tree *tree, kt_error *error);

#endif
