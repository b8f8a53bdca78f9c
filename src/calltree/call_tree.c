#include "calltree/call_tree.h"

#include "base/error.h"
#include "kuitrace/limits.h"

/* Extends each side's cost table to the node count. */
static bool extend_costs(kt_tree *tree, kt_error *error) {
    for (kt_cost_table *costs = tree->costs; costs < tree->costs + tree->side_count; costs++) {
        if (!KT_VECTOR_EXTEND(costs->weights, tree->nodes.count))
            return kt_fail_memory(error);
        if (tree->has_call_stats && !KT_VECTOR_EXTEND(costs->call_stats, tree->nodes.count))
            return kt_fail_memory(error);
    }
    return true;
}

/* The root has label 0. */
static bool add_root(kt_tree *tree, kt_error *error) {
    if (!KT_VECTOR_EXTEND(tree->nodes, 1))
        return kt_fail_memory(error);
    return extend_costs(tree, error);
}

bool kt_tree_init(kt_tree *tree, kt_error *error) {
    *tree = (kt_tree){.side_count = 1};
    if (kt_string_table_intern(&tree->strings, KT_TEXT("")) == KT_NONE ||
        kt_tree_intern_label(tree, KT_TEXT("all"), KT_TEXT(""), error) == KT_NONE ||
        !add_root(tree, error)) {
        kt_tree_free(tree);
        return kt_fail_memory(error);
    }
    return true;
}

void kt_tree_free(kt_tree *tree) {
    kt_string_table_free(&tree->strings);
    KT_VECTOR_FREE(tree->labels);
    KT_VECTOR_FREE(tree->label_by_name);
    KT_VECTOR_FREE(tree->nodes);
    for (size_t side = 0; side < KT_TREE_SIDE_COUNT; side++) {
        KT_VECTOR_FREE(tree->costs[side].weights);
        KT_VECTOR_FREE(tree->costs[side].call_stats);
        KT_VECTOR_FREE(tree->costs[side].stack_weights);
    }
    kt_hash_map_free(&tree->label_by_name_and_origin);
    kt_hash_map_free(&tree->child_by_key);
    KT_VECTOR_FREE(tree->start_weights);
    KT_VECTOR_FREE(tree->open_path);
    kt_arena_free(&tree->input_names);
    *tree = (kt_tree){};
}

bool kt_tree_reserve_side(kt_tree *tree, kt_tree_side side, const char *name, kt_error *error) {
    kt_text copy = kt_text_of(name);
    if (!kt_arena_copy_text(&tree->input_names, &copy))
        return kt_fail_memory(error);
    tree->input_name = copy.data;
    tree->side_count = kt_max(tree->side_count, (size_t)side + 1);
    return extend_costs(tree, error);
}

bool kt_tree_add_input(kt_tree *tree, kt_tree_side side, const kt_tree_input *input,
                       kt_error *error) {
    if (!kt_tree_reserve_side(tree, side, input->name, error))
        return false;
    kt_tree_input *stored = &tree->inputs[side];
    if (!stored->name) {
        double unfiltered_weight = stored->unfiltered_weight;
        *stored = *input;
        stored->name = tree->input_name;
        stored->unfiltered_weight = unfiltered_weight;
        stored->scale = 1;
        return true;
    }
    if (strcmp(stored->unit.name, input->unit.name) != 0)
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: weights in %s cannot be added to the weights in %s of %s", input->name,
                       input->unit.name, stored->unit.name, stored->name);
    stored->frame_count += input->frame_count;
    stored->duration_ticks = kt_add_saturating(stored->duration_ticks, input->duration_ticks);
    return true;
}

bool kt_tree_detach_nodes(kt_tree *tree, kt_tree *detached, kt_error *error) {
    *detached = (kt_tree){.nodes = tree->nodes, .side_count = tree->side_count};
    memcpy(detached->costs, tree->costs, sizeof tree->costs);
    memset(tree->costs, 0, sizeof tree->costs);
    memset(&tree->nodes, 0, sizeof tree->nodes);
    kt_hash_map_free(&tree->child_by_key);
    tree->has_custom_keys = false;
    return add_root(tree, error);
}

static uint32_t fail_allocation(kt_error *error) {
    (void)kt_fail_memory(error);
    return KT_NONE;
}

uint32_t kt_tree_intern_name_label(kt_tree *tree, uint32_t name_index, kt_error *error) {
    if (name_index == KT_NONE || !KT_VECTOR_EXTEND(tree->label_by_name, (size_t)name_index + 1))
        return fail_allocation(error);
    uint32_t *index_plus_one = &tree->label_by_name.items[name_index];
    if (!*index_plus_one) {
        if (!KT_VECTOR_PUSH(tree->labels, (kt_tree_label){name_index, KT_TREE_NO_ORIGIN}))
            return fail_allocation(error);
        *index_plus_one = (uint32_t)tree->labels.count;
    }
    return *index_plus_one - 1;
}

uint32_t kt_tree_intern_label(kt_tree *tree, kt_text name, kt_text origin, kt_error *error) {
    uint32_t name_index = kt_string_table_intern(&tree->strings, kt_tree_get_display_name(name));
    if (!origin.size)
        return kt_tree_intern_name_label(tree, name_index, error);
    uint32_t origin_index = kt_string_table_intern(&tree->strings, origin);
    if (name_index == KT_NONE || origin_index == KT_NONE)
        return fail_allocation(error);
    uint64_t key = kt_pack_u32_pair(name_index, origin_index);
    uint32_t label_index = kt_hash_map_get(&tree->label_by_name_and_origin, key);
    if (label_index != KT_NONE)
        return label_index;
    label_index = (uint32_t)tree->labels.count;
    if (!KT_VECTOR_PUSH(tree->labels, (kt_tree_label){name_index, origin_index}) ||
        !kt_hash_map_put(&tree->label_by_name_and_origin, key, label_index))
        return fail_allocation(error);
    return label_index;
}

static bool append_node(kt_tree *tree, uint32_t parent_index, uint32_t label_index,
                        kt_error *error) {
    kt_tree_node node = {parent_index, label_index, tree->nodes.items[parent_index].depth + 1};
    if (node.depth > KT_MAX_TREE_DEPTH)
        return kt_fail_limit(error, tree->input_name, KT_ABSENT, KT_MAX_TREE_DEPTH,
                             "levels in a stack");
    if (tree->nodes.count > KT_MAX_TREE_STACKS)
        return kt_fail_limit(error, tree->input_name, KT_ABSENT, KT_MAX_TREE_STACKS,
                             "distinct stacks");
    if (!KT_VECTOR_PUSH(tree->nodes, node))
        return kt_fail_memory(error);
    for (kt_cost_table *costs = tree->costs; costs < tree->costs + tree->side_count; costs++) {
        if (!KT_VECTOR_PUSH(costs->weights, (kt_weights){}))
            return kt_fail_memory(error);
        if (tree->has_call_stats && !KT_VECTOR_PUSH(costs->call_stats, (kt_call_stats){}))
            return kt_fail_memory(error);
    }
    return true;
}

static bool is_child(const kt_tree *tree, uint32_t node_index, uint32_t parent_index,
                     uint32_t label_index) {
    const kt_tree_node *node = &tree->nodes.items[node_index];
    return node->parent_index == parent_index && node->label_index == label_index;
}

/* Most nodes directly follow their parent. Those are not entered in `child_by_key`, which saves a
 * cache miss per node and most of the map's memory. Colliding keys are resolved by linear probing
 * in the key space. */
uint32_t kt_tree_get_or_add_keyed_child(kt_tree *tree, uint32_t parent_index, uint32_t label_index,
                                        uint64_t key, kt_error *error) {
    uint32_t adjacent_index = parent_index + 1, new_index = (uint32_t)tree->nodes.count;
    if (label_index == KT_NONE)
        return KT_NONE;
    if (adjacent_index == new_index)
        return append_node(tree, parent_index, label_index, error) ? new_index : KT_NONE;
    if (is_child(tree, adjacent_index, parent_index, label_index))
        return adjacent_index;
    for (uint32_t index; (index = kt_hash_map_get(&tree->child_by_key, key)) != KT_NONE; key++)
        if (is_child(tree, index, parent_index, label_index))
            return index;
    if (!append_node(tree, parent_index, label_index, error))
        return KT_NONE;
    return kt_hash_map_put(&tree->child_by_key, key, new_index) ? new_index
                                                                : fail_allocation(error);
}

static bool restore_default_keys(kt_tree *tree) {
    kt_hash_map_free(&tree->child_by_key);
    tree->has_custom_keys = false;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        kt_tree_node node = tree->nodes.items[i];
        if (node.parent_index + 1 != i &&
            !kt_hash_map_put(&tree->child_by_key,
                             kt_pack_u32_pair(node.parent_index, node.label_index), i))
            return false;
    }
    return true;
}

static uint32_t get_or_add_chart_child(kt_tree *tree, uint32_t parent_index, uint32_t label_index,
                                       kt_error *error) {
    kt_u32_vector *path = &tree->open_path;
    uint32_t depth = tree->nodes.items[parent_index].depth, new_index = (uint32_t)tree->nodes.count;
    if (depth < path->count && is_child(tree, path->items[depth], parent_index, label_index))
        return path->items[depth];
    if (label_index == KT_NONE || !append_node(tree, parent_index, label_index, error))
        return KT_NONE;
    path->count = depth;
    if (!KT_VECTOR_PUSH(*path, new_index) ||
        !KT_VECTOR_EXTEND(tree->start_weights, tree->nodes.count))
        return fail_allocation(error);
    tree->start_weights.items[new_index] = tree->inputs[KT_TREE_AFTER].unfiltered_weight;
    return new_index;
}

uint32_t kt_tree_get_or_add_child(kt_tree *tree, uint32_t parent_index, uint32_t label_index,
                                  kt_error *error) {
    if (KT_UNLIKELY(tree->is_flame_chart))
        return get_or_add_chart_child(tree, parent_index, label_index, error);
    if (KT_UNLIKELY(tree->has_custom_keys) && !restore_default_keys(tree))
        return fail_allocation(error);
    return kt_tree_get_or_add_keyed_child(tree, parent_index, label_index,
                                          kt_pack_u32_pair(parent_index, label_index), error);
}

uint32_t kt_tree_merge_node(kt_tree *tree, uint32_t parent_index, uint32_t label_index,
                            const kt_tree *source, size_t source_index, kt_error *error) {
    uint32_t node_index = kt_tree_get_or_add_child(tree, parent_index, label_index, error);
    for (size_t side = 0; node_index != KT_NONE && side < source->side_count; side++)
        kt_tree_add_cost(tree, side, node_index, kt_tree_get_cost(source, side, source_index));
    return node_index;
}

int kt_tree_compare_labels(const kt_tree *tree, size_t left_index, size_t right_index) {
    int order = kt_text_compare(kt_tree_get_label_name(tree, left_index),
                                kt_tree_get_label_name(tree, right_index));
    return order ? order
                 : kt_text_compare(kt_tree_get_label_origin(tree, left_index),
                                   kt_tree_get_label_origin(tree, right_index));
}
