/* The HTML report of two builds: the gate's verdict and rows, the distributions of frame work, and
 * the differential flame graph. */
#ifndef KT_REPORT_HTML_COMPARISON_REPORT_H
#define KT_REPORT_HTML_COMPARISON_REPORT_H

#include "regression/build_loader.h"
#include "regression/diff_result.h"

/* Writes one self-contained HTML file. The graphs need the runs of `diff` to be read again, with
 * the `options` of each side; for a baseline or a pipe, a note replaces them. Returns false and
 * sets `error` if reading fails, memory is exhausted or `output` fails. */
[[nodiscard]] bool kt_html_write_comparison(kt_output *output, const kt_diff *diff,
                                            const kt_build_options options[KT_DIFF_SIDE_COUNT],
                                            kt_error *error);

#endif
