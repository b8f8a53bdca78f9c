#include "calltree/traversal.h"

#include "base/memory.h"
#include "calltree/weights.h"

typedef struct list_entry {
    double weight; /* The sort key, or 0 to sort by name. */
    uint32_t node_index;
    uint32_t sibling_index; /* Another entry with the same parent, or 0. */
} list_entry;

typedef KT_VECTOR(list_entry) entry_vector;

/* The selected nodes, with each node's children in a linked list. Entry 0 is the root. */
typedef struct node_selection {
    entry_vector entries;
    uint32_t *first_child_indexes; /* By node index: the entry of one child, or 0. */
} node_selection;

/* The reverse of the output order, because the entries are popped from a stack. */
static int compare_entries_reversed(const void *left, const void *right, void *context) {
    const kt_tree *tree = context;
    const list_entry *first = right, *second = left;
    if (first->weight != second->weight)
        return KT_COMPARE(second->weight, first->weight);
    const kt_tree_node *nodes = tree->nodes.items;
    return kt_tree_compare_labels(tree, nodes[first->node_index].label_index,
                                  nodes[second->node_index].label_index);
}

static bool add_entry(const kt_tree *tree, node_selection *selection, uint32_t node_index,
                      double weight) {
    uint32_t *head = &selection->first_child_indexes[tree->nodes.items[node_index].parent_index];
    list_entry entry = {weight, node_index, *head};
    *head = (uint32_t)selection->entries.count;
    return KT_VECTOR_PUSH(selection->entries, entry);
}

/* No total exceeds that of its parent, so the parent of a selected node is selected too. Returns
 * false when out of memory. */
static bool select_nodes(const kt_tree *tree, const kt_tree_filter *filter, kt_tree_list *list,
                         node_selection *selection) {
    size_t side_count = filter->is_after_side_only ? 1 : tree->side_count;
    double min_totals[KT_TREE_SIDE_COUNT] = {};
    for (size_t side = 0; side < side_count; side++) {
        double total = kt_tree_get_total(tree, side, KT_TREE_ROOT);
        min_totals[side] =
            (total > 0 ? total : 1) * filter->min_share * (1 - KT_TREE_RELATIVE_TOLERANCE);
    }
    if (!add_entry(tree, selection, KT_TREE_ROOT, 0))
        return false;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        double max_total = 0;
        bool has_min_share = false;
        for (size_t side = 0; side < side_count; side++) {
            double total = kt_tree_get_total(tree, side, i);
            max_total = total > max_total ? total : max_total;
            has_min_share |= total >= min_totals[side];
        }
        if (filter->is_after_side_only && max_total == 0)
            continue;
        if (!has_min_share || (filter->max_depth && tree->nodes.items[i].depth > filter->max_depth))
            list->omitted_count++;
        else if (!add_entry(tree, selection, i, filter->is_sorted_by_name ? 0 : max_total))
            return false;
    }
    return true;
}

/* Depth-first search with the explicit stack `pending`. Returns false when out of memory. */
static bool append_in_preorder(const kt_tree *tree, const node_selection *selection,
                               entry_vector *pending, kt_u32_vector *node_indexes) {
    const list_entry *entries = selection->entries.items;
    if (!KT_VECTOR_PUSH(*pending, entries[0]))
        return false;
    while (pending->count) {
        size_t first_index = --pending->count;
        uint32_t node_index = pending->items[first_index].node_index;
        if (!KT_VECTOR_PUSH(*node_indexes, node_index))
            return false;
        for (uint32_t i = selection->first_child_indexes[node_index]; i;
             i = entries[i].sibling_index)
            if (!KT_VECTOR_PUSH(*pending, entries[i]))
                return false;
        kt_sort_with_context(pending->items + first_index, pending->count - first_index,
                             sizeof *entries, compare_entries_reversed, (void *)tree);
    }
    return true;
}

static bool compute_omitted_weights(const kt_tree *tree, kt_tree_list *list, kt_error *error) {
    bool *is_listed = kt_allocate(tree->nodes.count, sizeof *is_listed, error);
    if (!is_listed)
        return false;
    for (size_t i = 0; i < list->nodes.count; i++)
        is_listed[list->nodes.items[i]] = true;
    for (size_t i = 1; i < tree->nodes.count; i++)
        if (!is_listed[i] && is_listed[tree->nodes.items[i].parent_index])
            for (size_t side = 0; side < tree->side_count; side++)
                list->omitted_weights[side] += kt_tree_get_total(tree, side, i);
    free(is_listed);
    return true;
}

bool kt_tree_list_nodes(const kt_tree *tree, const kt_tree_filter *filter, kt_tree_list *list,
                        kt_error *error) {
    *list = (kt_tree_list){};
    node_selection selection = {.first_child_indexes =
                                    kt_allocate(tree->nodes.count, sizeof(uint32_t), error)};
    if (!selection.first_child_indexes)
        return false;
    entry_vector pending = {};
    bool is_complete = select_nodes(tree, filter, list, &selection) &&
                       append_in_preorder(tree, &selection, &pending, &list->nodes);
    KT_VECTOR_FREE(pending);
    KT_VECTOR_FREE(selection.entries);
    free(selection.first_child_indexes);
    if (is_complete && list->omitted_count && !filter->is_after_side_only)
        is_complete = compute_omitted_weights(tree, list, error);
    if (!is_complete)
        kt_tree_list_free(list);
    return kt_check_allocation(is_complete, error);
}

void kt_tree_list_free(kt_tree_list *list) {
    KT_VECTOR_FREE(list->nodes);
    *list = (kt_tree_list){};
}
