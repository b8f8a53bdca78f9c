/* The position and the color of each frame of a flame graph. */
#ifndef KT_REPORT_FLAME_LAYOUT_H
#define KT_REPORT_FLAME_LAYOUT_H

#include "calltree/call_tree.h"
#include "report/flame/bar.h"
#include "report/flame/color.h"
#include "report/flame/options.h"
#include "report/flame/palette.h"

/* Fills `layout` with a bar for each node that is wide enough to draw, and for as many of the next
 * widest as the script's data has capacity for; then applies `options` as
 * kt_flame_layout_apply_style does. Fails only when out of memory, and then leaves `layout` zeroed.
 */
[[nodiscard]] bool kt_flame_layout_compute(const kt_tree *tree, const kt_flame_options *options,
                                           kt_flame_layout *layout, kt_error *error);

/* Replaces the folds, rows and colors of `layout` with those for `options`. */
void kt_flame_layout_apply_style(const kt_tree *tree, const kt_flame_options *options,
                                 kt_flame_layout *layout);

/* Frees the contents of `layout` and zeroes it. */
void kt_flame_layout_free(kt_flame_layout *layout);

/* Returns KT_PALETTE_ORIGIN for a .kuitrace file or a trace with the origin "kui", and otherwise
 * KT_PALETTE_HOT: the origins of other traces are their categories. */
kt_palette kt_flame_get_default_palette(const kt_tree *tree);

/* Returns whether kt_bar_get_color depends only on the label of a bar's node. */
bool kt_flame_is_colored_by_label(const kt_tree *tree, const kt_flame_options *options);

/* Returns the color of `bar`. `options` must be those last applied to its layout. */
kt_color kt_bar_get_color(const kt_tree *tree, const kt_flame_options *options, const kt_bar *bar);

#endif
