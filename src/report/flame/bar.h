/* The geometry of a flame graph. */
#ifndef KT_REPORT_FLAME_BAR_H
#define KT_REPORT_FLAME_BAR_H

#include "base/vector.h"
#include "report/flame/color.h"

/* Bars are not in node order, so a pass over them prefetches the node this many bars ahead. */
static constexpr size_t KT_BAR_PREFETCH_DISTANCE = 8;

/* One node of the call tree. Positions and widths are fractions of the full width. */
typedef struct kt_bar {
    uint32_t node_index;
    uint32_t parent_index; /* An earlier bar; 0 for the root itself. */
    uint32_t drawn_child_count;
    uint32_t last_drawn_child_index;
    uint32_t row_index;   /* From the root, with every fold closed. */
    uint32_t fold_length; /* The number of bars in the fold that starts here, or 0. */
    bool is_drawn;        /* In the static image. The script shows the others after a zoom. */
    bool is_folded;
    bool is_waker; /* It is above a "--" separator. */
    double x, width;
    double children_width; /* Of the children that have a bar. */
    double drawn_children_width;
    kt_color color; /* Only where it depends on other bars; use kt_bar_get_color. */
} kt_bar;

typedef struct kt_flame_layout {
    KT_VECTOR(kt_bar) bars; /* In pre-order. Empty if the tree has no weight. */
    double full_weight;     /* The weight that spans the full width. */
    size_t row_count;       /* Of the drawn bars. */
    size_t undrawn_count;   /* The nodes with weight that are too narrow to draw. */
    bool is_pruned;         /* Some undrawn nodes have no item in `bars`. */
} kt_flame_layout;

#endif
