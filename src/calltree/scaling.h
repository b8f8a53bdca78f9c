/* The steps of kt_tree_finalize that make the weights of a call tree's two sides comparable. */
#ifndef KT_CALLTREE_SCALING_H
#define KT_CALLTREE_SCALING_H

#include "calltree/call_tree.h"

/* Sets `tree->unit`, and converts two time units to the finer one. Fails with KT_ERR_FORMAT if the
 * units or the sample types of the sides are not comparable. */
[[nodiscard]] bool kt_tree_unify_units(kt_tree *tree, kt_error *error);

/* Multiplies the weights and CPU times of every side by `factor`. */
void kt_tree_multiply_weights(kt_tree *tree, double factor);

/* Sets each side's scale to a rate per frame or per second, if both sides have one. If
 * `should_normalize`, then scales the before side to the after side's total. */
void kt_tree_set_scales(kt_tree *tree, bool should_normalize);

#endif
