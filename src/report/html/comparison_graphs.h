/* The graphs of a comparison, which need more of each run than its metrics. */
#ifndef KT_REPORT_HTML_COMPARISON_GRAPHS_H
#define KT_REPORT_HTML_COMPARISON_GRAPHS_H

#include "regression/build_loader.h"
#include "regression/diff_result.h"
#include "report/html/document.h"

/* Reads the runs of `diff` with the `options` of each side, and adds the histograms of frame work
 * and the differential flame graph to `document`. Returns false and sets `error` if reading fails
 * or memory is exhausted. */
[[nodiscard]] bool kt_html_add_comparison_graphs(kt_html_document *document, const kt_diff *diff,
                                                 const kt_build_options options[KT_DIFF_SIDE_COUNT],
                                                 kt_error *error);

#endif
