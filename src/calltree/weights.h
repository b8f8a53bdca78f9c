/* The weights of a finalized call tree, multiplied by each side's scale. */
#ifndef KT_CALLTREE_WEIGHTS_H
#define KT_CALLTREE_WEIGHTS_H

#include "calltree/call_tree.h"

#include <math.h>

/* Weights that differ by at most this fraction are equal. */
static constexpr double KT_TREE_RELATIVE_TOLERANCE = 1e-12;

static inline double kt_tree_get_total(const kt_tree *tree, size_t side, size_t node_index) {
    return tree->costs[side].weights.items[node_index].total * tree->inputs[side].scale;
}

static inline double kt_tree_get_self(const kt_tree *tree, size_t side, size_t node_index) {
    return tree->costs[side].weights.items[node_index].self * tree->inputs[side].scale;
}

/* Returns the scaled `weight` as a fraction of the total of `side`, or 0 if that total is 0. */
static inline double kt_tree_get_share(const kt_tree *tree, size_t side, double weight) {
    double total = kt_tree_get_total(tree, side, KT_TREE_ROOT);
    return total > 0 ? weight / total : 0;
}

/* Returns `after` - `before`, or 0 if they are equal within the tolerance. */
static inline double kt_compute_weight_change(double before, double after) {
    return fabs(after - before) > KT_TREE_RELATIVE_TOLERANCE * after ? after - before : 0;
}

/* Returns `weight` without the rounding error of summing decimal fractions: an integer unchanged,
 * and any other value with 13 significant digits. */
double kt_round_weight(double weight);

/* These two require a tree with two sides. */
static inline double kt_tree_get_total_change(const kt_tree *tree, size_t node_index) {
    return kt_compute_weight_change(kt_tree_get_total(tree, KT_TREE_BEFORE, node_index),
                                    kt_tree_get_total(tree, KT_TREE_AFTER, node_index));
}

static inline double kt_tree_get_self_change(const kt_tree *tree, size_t node_index) {
    return kt_compute_weight_change(kt_tree_get_self(tree, KT_TREE_BEFORE, node_index),
                                    kt_tree_get_self(tree, KT_TREE_AFTER, node_index));
}

#endif
