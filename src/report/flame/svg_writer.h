/* A call tree as one self-contained SVG: a flame graph, a differential graph or an icicle. */
#ifndef KT_REPORT_FLAME_SVG_WRITER_H
#define KT_REPORT_FLAME_SVG_WRITER_H

#include "report/flame/options.h"
#include "report/tree/finding_format.h"

/* Writes a complete static image, and a script that replaces it with the interactive graph. Returns
 * false and sets `error` if memory is exhausted or `output` fails. */
[[nodiscard]] bool kt_flame_write_svg(kt_output *output, const kt_tree_report *report,
                                      const kt_flame_options *options, kt_error *error);

#endif
