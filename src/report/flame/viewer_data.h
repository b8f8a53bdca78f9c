/* The data from which the script draws a flame graph: FlameData in viewer/flame_model.js. */
#ifndef KT_REPORT_FLAME_VIEWER_DATA_H
#define KT_REPORT_FLAME_VIEWER_DATA_H

#include "io/json_writer.h"
#include "report/flame/bar.h"
#include "report/flame/options.h"
#include "report/tree/finding_format.h"

/* Adds the members of FlameData to `object`. `layout` was computed with `styles[0]`. Each further
 * style adds its folds and colors, and is applied to `layout`. Errors are stored in the output. */
void kt_flame_add_viewer_data(kt_json object, const kt_tree_report *report,
                              const kt_flame_options *styles, size_t style_count,
                              kt_flame_layout *layout);

#endif
