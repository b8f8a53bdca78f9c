/* The folds and the colors of an icicle graph. */
#ifndef KT_REPORT_FLAME_ICICLE_H
#define KT_REPORT_FLAME_ICICLE_H

#include "calltree/call_tree.h"
#include "report/flame/bar.h"
#include "report/flame/color.h"
#include "report/flame/options.h"

/* The hue of the first branch, in degrees. */
static constexpr double KT_ICICLE_FIRST_HUE = 250;

/* Marks each long chain of drawn bars that together have almost no self weight. A chain continues
 * through `last_drawn_child_index`. */
void kt_icicle_mark_folds(kt_flame_layout *layout);

/* Sets each bar's color: a hue per branch, darker for more self weight, and less saturated for
 * system frames. */
void kt_icicle_assign_colors(const kt_tree *tree, const kt_flame_options *options,
                             kt_flame_layout *layout);

/* Returns the color of a bar whose self weight is `fraction` of the largest one. */
kt_color kt_icicle_get_color(double hue, double fraction, bool is_system);

#endif
