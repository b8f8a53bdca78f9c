/* The hotspots of a finalized call tree, and the largest changes between its two sides. */
#ifndef KT_CALLTREE_FINDINGS_H
#define KT_CALLTREE_FINDINGS_H

#include "calltree/call_tree.h"

/* Weights are scaled (weights.h), and positive also for an improvement. */
typedef struct kt_finding {
    uint32_t node_index; /* The node of the last name in `stack`; KT_TREE_ROOT if none was found. */
    double weight;       /* The value that the finding maximizes. */
    kt_u32_vector stack; /* Node indexes, outermost caller first: the stack of the input that
                            contributes the most to `weight`. */
    double stack_weight; /* The contribution of exactly that stack. */
} kt_finding;

typedef struct kt_findings {
    kt_finding hot_function;         /* The largest self weight, summed over all call paths. */
    size_t hot_function_stack_count; /* The stacks in which that function has self weight. */
    kt_finding hotspot;              /* The single stack with the most self weight. */
    /* The rest requires two sides. */
    kt_finding regression, improvement; /* The largest changes of a node's self weight. */
    kt_finding vanished;                /* The heaviest subtree that only the before side has. */
    size_t vanished_count;              /* All such subtrees. */
    double vanished_weight;
} kt_findings;

/* Fills `findings`. Ties are broken by depth and name, so the order of the input has no effect.
 * Fails only when out of memory, and then leaves `findings` zeroed. */
[[nodiscard]] bool kt_tree_compute_findings(const kt_tree *tree, kt_findings *findings,
                                            kt_error *error);

/* Frees the contents of `findings` and zeroes it. */
void kt_findings_free(kt_findings *findings);

#endif
