/* The flat profile: each function's weights over all its call paths. */
#ifndef KT_CALLTREE_FUNCTION_TABLE_H
#define KT_CALLTREE_FUNCTION_TABLE_H

#include "calltree/call_tree.h"

/* Weights are unscaled, in kt_tree.unit. */
typedef struct kt_function_row {
    uint32_t label_index; /* For kt_tree_get_label_name. */
    double self;
    double total; /* The weight of the stacks that contain the function, each counted once. */
} kt_function_row;

typedef KT_VECTOR(kt_function_row) kt_function_table;

/* Fills `table` with one row per label of the finalized `tree`, in label order. The row of a label
 * that has no weight on `side` has a total of 0. Fails only when out of memory, and then leaves
 * `table` empty. The caller frees it with KT_VECTOR_FREE. */
[[nodiscard]] bool kt_tree_compute_function_table(const kt_tree *tree, kt_tree_side side,
                                                  kt_function_table *table, kt_error *error);

#endif
