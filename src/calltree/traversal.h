/* The nodes of a call tree in pre-order, filtered by depth and weight. */
#ifndef KT_CALLTREE_TRAVERSAL_H
#define KT_CALLTREE_TRAVERSAL_H

#include "calltree/call_tree.h"

/* A zeroed filter selects every node. Only `is_sorted_by_name` applies to an unfinalized tree. */
typedef struct kt_tree_filter {
    bool is_sorted_by_name;  /* Otherwise siblings are in order of decreasing total. */
    bool is_after_side_only; /* Ignores the before side, and nodes without weight. */
    uint64_t max_depth;      /* Omits deeper nodes. 0 means no limit. */
    double min_share;        /* Omits nodes with less than this fraction of every side's total. */
} kt_tree_filter;

typedef struct kt_tree_list {
    kt_u32_vector nodes; /* Node indexes in pre-order, starting with KT_TREE_ROOT. */
    size_t omitted_count;
    double omitted_weights[KT_TREE_SIDE_COUNT]; /* Scaled. 0 if `is_after_side_only`. */
} kt_tree_list;

/* Fills `list` with the nodes that `filter` selects. Fails only when out of memory, and then leaves
 * `list` zeroed. */
[[nodiscard]] bool kt_tree_list_nodes(const kt_tree *tree, const kt_tree_filter *filter,
                                      kt_tree_list *list, kt_error *error);

/* Frees the contents of `list` and zeroes it. */
void kt_tree_list_free(kt_tree_list *list);

#endif
