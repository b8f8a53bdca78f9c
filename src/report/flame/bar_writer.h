/* The frames of the static image. Each is a group of a tooltip, a rectangle and a label. */
#ifndef KT_REPORT_FLAME_BAR_WRITER_H
#define KT_REPORT_FLAME_BAR_WRITER_H

#include "calltree/call_tree.h"
#include "report/flame/bar.h"
#include "report/flame/options.h"

/* Writes the drawn bars of `layout`, the highest row at the y coordinate `top`. Errors are stored
 * in `output`. */
void kt_svg_write_bars(kt_output *output, const kt_tree *tree, const kt_flame_options *options,
                       const kt_flame_layout *layout, double top);

#endif
