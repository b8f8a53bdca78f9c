#include "calltree/function_table.h"

#include "base/memory.h"

typedef struct node_links {
    uint32_t first_child_index, next_sibling_index; /* KT_TREE_ROOT for none. */
} node_links;

/* Depth-first search. `active_counts` holds each label's occurrences on the current path, and only
 * the outermost one adds to the total. `rows` is indexed by label. */
static void accumulate_rows(const kt_tree *tree, kt_tree_side side, const node_links *links,
                            uint32_t *active_counts, kt_function_row *rows) {
    const kt_tree_node *nodes = tree->nodes.items;
    uint32_t node_index = links[KT_TREE_ROOT].first_child_index;
    while (node_index != KT_TREE_ROOT) {
        uint32_t label_index = nodes[node_index].label_index;
        kt_weights weights = kt_tree_get_cost(tree, side, node_index).weight;
        rows[label_index].self += weights.self;
        if (!active_counts[label_index]++)
            rows[label_index].total += weights.total;
        uint32_t next_index = links[node_index].first_child_index;
        while (next_index == KT_TREE_ROOT && node_index != KT_TREE_ROOT) {
            active_counts[nodes[node_index].label_index]--;
            next_index = links[node_index].next_sibling_index;
            node_index = nodes[node_index].parent_index;
        }
        node_index = next_index;
    }
}

bool kt_tree_compute_function_table(const kt_tree *tree, kt_tree_side side,
                                    kt_function_table *table, kt_error *error) {
    *table = (kt_function_table){};
    node_links *links = kt_allocate(tree->nodes.count, sizeof *links, error);
    uint32_t *active_counts = kt_allocate(tree->labels.count, sizeof *active_counts, error);
    bool is_allocated = links && active_counts && KT_VECTOR_EXTEND(*table, tree->labels.count);
    if (is_allocated) {
        for (uint32_t i = (uint32_t)tree->nodes.count; --i;) {
            node_links *parent_links = &links[tree->nodes.items[i].parent_index];
            links[i].next_sibling_index = parent_links->first_child_index;
            parent_links->first_child_index = i;
        }
        accumulate_rows(tree, side, links, active_counts, table->items);
        for (uint32_t i = 0; i < tree->labels.count; i++)
            table->items[i].label_index = i;
    }
    free(links);
    free(active_counts);
    return kt_check_allocation(is_allocated, error);
}
