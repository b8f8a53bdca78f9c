/* Each transform rebuilds the nodes before the totals are accumulated. Costs that exclude
 * descendants can be moved and merged without counting any weight twice. */
#include "calltree/transform.h"

#include "base/memory.h"
#include "calltree/scaling.h"
#include "calltree/similar_names.h"

#include <ctype.h>

/* A chain of N distinct calls has N * N / 2 nodes when reversed. The reversed tree may have the
 * larger of this many nodes and this many per source node. */
static constexpr size_t MIN_REVERSED_NODE_BUDGET = 2000000;
static constexpr size_t REVERSED_NODES_PER_SOURCE_NODE = 128;

typedef struct rebuild_state {
    kt_tree *tree;
    kt_tree source;     /* The detached nodes. Their labels are in `tree`. */
    uint32_t *node_map; /* By source index: the index in `tree`, or KT_NONE for a dropped node. */
    uint32_t focus_label_index; /* The label of the first call of the focus, or KT_NONE. */
    kt_error *error;
} rebuild_state;

/* Inserts the nodes of `state->source` into `state->tree`. */
typedef bool (*rebuild_function)(rebuild_state *state, const void *argument);

static bool rebuild_tree(kt_tree *tree, rebuild_function insert_nodes, const void *argument,
                         kt_error *error) {
    rebuild_state state = {.tree = tree, .focus_label_index = KT_NONE, .error = error};
    state.node_map = kt_allocate(tree->nodes.count, sizeof *state.node_map, error);
    if (!state.node_map)
        return false;
    bool is_rebuilt =
        kt_tree_detach_nodes(tree, &state.source, error) && insert_nodes(&state, argument);
    kt_tree_free(&state.source);
    free(state.node_map);
    return is_rebuilt;
}

static kt_text get_source_name(const rebuild_state *state, size_t source_index) {
    return kt_tree_get_label_name(state->tree, state->source.nodes.items[source_index].label_index);
}

/* Merges a source node into a child of `parent_index`, or drops it if that is KT_NONE. */
static bool move_node(rebuild_state *state, size_t source_index, uint32_t parent_index,
                      uint32_t label_index) {
    if (parent_index == KT_NONE) {
        state->node_map[source_index] = KT_NONE;
        return true;
    }
    state->node_map[source_index] = kt_tree_merge_node(state->tree, parent_index, label_index,
                                                       &state->source, source_index, state->error);
    return state->node_map[source_index] != KT_NONE;
}

/* Returns the index of the label that replaces `label_index`, or KT_NONE on failure. The texts are
 * copied to `buffer` because interning may move the string table. */
static uint32_t rewrite_label(kt_tree *tree, size_t label_index, kt_name_writer write_name,
                              bool should_keep_origin, kt_output *buffer, kt_error *error) {
    kt_output_clear(buffer);
    write_name(buffer, kt_tree_get_label_name(tree, label_index));
    size_t name_size = kt_output_get_size(buffer);
    if (should_keep_origin)
        kt_output_write_text(buffer, kt_tree_get_label_origin(tree, label_index));
    if (!kt_output_check(buffer, error))
        return KT_NONE;
    kt_text text = kt_output_get_text(buffer);
    kt_text name = {text.data, name_size}, origin = {text.data + name_size, text.size - name_size};
    if (kt_text_equals(name, kt_tree_get_label_name(tree, label_index)) &&
        origin.size == kt_tree_get_label_origin(tree, label_index).size)
        return (uint32_t)label_index;
    return kt_tree_intern_label(tree, name, origin, error);
}

static bool insert_relabeled_nodes(rebuild_state *state, const void *argument) {
    const uint32_t *label_map = argument;
    for (size_t i = 1; i < state->source.nodes.count; i++) {
        kt_tree_node node = state->source.nodes.items[i];
        if (!move_node(state, i, state->node_map[node.parent_index], label_map[node.label_index]))
            return false;
    }
    return true;
}

/* The nodes of a flame chart keep their positions, so they are not merged. */
static bool relabel_nodes(kt_tree *tree, const uint32_t *label_map, kt_error *error) {
    if (!tree->is_flame_chart)
        return rebuild_tree(tree, insert_relabeled_nodes, label_map, error);
    for (size_t i = 1; i < tree->nodes.count; i++)
        tree->nodes.items[i].label_index = label_map[tree->nodes.items[i].label_index];
    return true;
}

bool kt_tree_rewrite_names(kt_tree *tree, kt_name_writer write_name, bool should_keep_origins,
                           kt_error *error) {
    size_t label_count = tree->labels.count;
    uint32_t *label_map = kt_allocate(label_count, sizeof *label_map, error);
    if (!label_map)
        return false;
    kt_output buffer;
    kt_output_init(&buffer);
    bool is_valid = true, has_changes = false;
    for (size_t i = 0; is_valid && i < label_count; i++) {
        label_map[i] = rewrite_label(tree, i, write_name, should_keep_origins, &buffer, error);
        is_valid = label_map[i] != KT_NONE;
        has_changes |= label_map[i] != i;
    }
    if (is_valid && has_changes)
        is_valid = relabel_nodes(tree, label_map, error);
    kt_output_free(&buffer);
    free(label_map);
    return is_valid;
}

static bool is_ascii_alphanumeric(char character) {
    return (unsigned char)character < 0x80 && isalnum((unsigned char)character);
}

/* An address is a whole alphanumeric word, so "idct_10x5" and "f_0x5y" are unchanged. */
static void write_without_addresses(kt_output *output, kt_text name) {
    for (size_t offset = 0; offset < name.size; offset++) {
        const char *cursor = name.data + offset;
        bool is_word_start = !offset || !is_ascii_alphanumeric(cursor[-1]);
        size_t digit_count = is_word_start && !strncmp(cursor, "0x", 2)
                                 ? strspn(cursor + 2, "0123456789abcdefABCDEF")
                                 : 0;
        if (digit_count && !is_ascii_alphanumeric(cursor[2 + digit_count])) {
            kt_output_write_string(output, "0x...");
            offset += digit_count + 1;
        } else {
            kt_output_write_char(output, *cursor);
        }
    }
}

/* Returns the rest of `path` after its first name, if that is `name`; otherwise null. Matching
 * whole names allows them to contain ';'. */
static const char *consume_path_name(const char *path, kt_text name) {
    if (!path || !kt_text_starts_with((kt_text){path, strnlen(path, name.size)}, name))
        return nullptr;
    path += name.size;
    if (*path == ';')
        return path + 1;
    return *path ? nullptr : path;
}

static bool insert_subtree(rebuild_state *state, const void *argument) {
    const char *path = argument;
    /* By source index: the part of `path` below that node, or null if the node is off the path. */
    const char **suffixes = kt_allocate(state->source.nodes.count, sizeof *suffixes, state->error);
    if (!suffixes)
        return false;
    suffixes[KT_TREE_ROOT] = path;
    state->node_map[KT_TREE_ROOT] = KT_NONE;
    bool is_valid = true;
    for (size_t i = 1; is_valid && i < state->source.nodes.count; i++) {
        kt_tree_node node = state->source.nodes.items[i];
        const char *suffix =
            consume_path_name(suffixes[node.parent_index], get_source_name(state, i));
        bool is_track = state->tree->has_call_stats && node.depth == 1;
        suffixes[i] = !suffix && is_track ? path : suffix;
        uint32_t parent_index =
            suffix && !*suffix ? KT_TREE_ROOT : state->node_map[node.parent_index];
        is_valid = move_node(state, i, parent_index, node.label_index);
    }
    free((void *)suffixes);
    return is_valid;
}

/* Returns whether a source node is named `focus_name`, and records the first such label. */
static bool match_focus(rebuild_state *state, size_t source_index, kt_text focus_name) {
    if (!kt_text_equals(get_source_name(state, source_index), focus_name))
        return false;
    if (state->focus_label_index == KT_NONE)
        state->focus_label_index = state->source.nodes.items[source_index].label_index;
    return true;
}

static bool insert_focus_callees(rebuild_state *state, const void *argument) {
    kt_text focus_name = kt_text_of(argument);
    state->node_map[KT_TREE_ROOT] = KT_NONE;
    for (size_t i = 1; i < state->source.nodes.count; i++) {
        kt_tree_node node = state->source.nodes.items[i];
        bool is_moved =
            match_focus(state, i, focus_name)
                ? move_node(state, i, KT_TREE_ROOT, state->focus_label_index)
                : move_node(state, i, state->node_map[node.parent_index], node.label_index);
        if (!is_moved)
            return false;
    }
    return true;
}

/* Inserts the path from source node `leaf_index` to its outermost caller. The total goes to the
 * outermost caller, and accumulation then propagates it along the path. */
static bool insert_reversed_stack(rebuild_state *state, size_t leaf_index,
                                  uint32_t leaf_label_index) {
    kt_tree *tree = state->tree;
    uint32_t node_index = KT_TREE_ROOT;
    for (size_t source_index = leaf_index; source_index != KT_TREE_ROOT;) {
        kt_tree_node source_node = state->source.nodes.items[source_index];
        bool is_leaf = source_index == leaf_index;
        node_index = kt_tree_get_or_add_child(
            tree, node_index, is_leaf ? leaf_label_index : source_node.label_index, state->error);
        if (node_index == KT_NONE)
            return false;
        bool is_at_max_depth = tree->nodes.items[node_index].depth == tree->max_caller_depth;
        source_index = is_at_max_depth ? KT_TREE_ROOT : source_node.parent_index;
        for (size_t side = 0; side < tree->side_count; side++) {
            kt_cost cost = kt_tree_get_cost(&state->source, side, leaf_index);
            if (!is_leaf)
                cost.weight.self = 0;
            if (source_index != KT_TREE_ROOT)
                cost.weight.total = cost.call_stats.cpu_ticks = 0;
            kt_tree_add_cost(tree, side, node_index, cost);
        }
    }
    for (size_t side = 0; side < tree->side_count; side++) {
        if (!KT_VECTOR_EXTEND(tree->costs[side].stack_weights, tree->nodes.count))
            return kt_fail_memory(state->error);
        tree->costs[side].stack_weights.items[node_index] +=
            kt_tree_get_cost(&state->source, side, leaf_index).weight.self;
    }
    return true;
}

static bool has_cost(const kt_tree *tree, size_t node_index) {
    for (size_t side = 0; side < tree->side_count; side++) {
        kt_cost cost = kt_tree_get_cost(tree, side, node_index);
        if (cost.weight.total > 0 || cost.call_stats.call_count)
            return true;
    }
    return false;
}

KT_INLINE void add_total_to_parent(kt_tree *tree, size_t node_index) {
    for (size_t side = 0; side < tree->side_count; side++) {
        kt_cost cost = kt_tree_get_cost(tree, side, node_index);
        kt_tree_add_cost(
            tree, side, tree->nodes.items[node_index].parent_index,
            (kt_cost){{.total = cost.weight.total}, {.cpu_ticks = cost.call_stats.cpu_ticks}});
    }
}

static bool insert_all_callers(rebuild_state *state, const void *) {
    for (size_t i = state->source.nodes.count; --i;)
        if (has_cost(&state->source, i) &&
            !insert_reversed_stack(state, i, state->source.nodes.items[i].label_index))
            return false;
    return true;
}

/* Each call of the focus includes the weight of its callees, down to the next such call. */
static bool insert_focus_callers(rebuild_state *state, const void *argument) {
    kt_text focus_name = kt_text_of(argument);
    for (size_t i = state->source.nodes.count; --i;) {
        if (!match_focus(state, i, focus_name))
            add_total_to_parent(&state->source, i);
        else if (!insert_reversed_stack(state, i, state->focus_label_index))
            return false;
    }
    return true;
}

/* Sets `max_caller_depth` if reversing the stacks that end in `focus_name`, or all if that is null,
 * could exceed the node budget. */
static void limit_caller_depth(kt_tree *tree, const char *focus_name) {
    uint32_t name_index =
        focus_name ? kt_string_table_find(&tree->strings, kt_text_of(focus_name)) : KT_NONE;
    size_t stack_count = 0, depth_sum = 0;
    for (size_t i = 1; i < tree->nodes.count; i++) {
        if (focus_name ? kt_tree_get_label(tree, i).name_index == name_index : has_cost(tree, i)) {
            stack_count++;
            depth_sum += tree->nodes.items[i].depth;
        }
    }
    size_t budget =
        kt_max(MIN_REVERSED_NODE_BUDGET, REVERSED_NODES_PER_SOURCE_NODE * tree->nodes.count);
    if (stack_count && depth_sum > budget)
        tree->max_caller_depth = (uint32_t)(budget / stack_count);
}

static void accumulate_totals(kt_tree *tree) {
    constexpr size_t PREFETCH_DISTANCE = 64;
    for (size_t i = tree->nodes.count; --i;) {
        kt_tree_prefetch_node(
            tree, tree->nodes.items[kt_subtract_saturating(i, PREFETCH_DISTANCE)].parent_index);
        add_total_to_parent(tree, i);
    }
}

static bool apply_root_path(kt_tree *tree, const char *root_path, kt_error *error) {
    if (!rebuild_tree(tree, insert_subtree, root_path, error))
        return false;
    if (tree->nodes.count == 1)
        return kt_fail(error, KT_ERR_NOT_FOUND, "%s: no stack starts with '%s'", tree->input_name,
                       root_path);
    return true;
}

static bool has_node_named(const kt_tree *tree, kt_text name) {
    uint32_t name_index = kt_string_table_find(&tree->strings, name);
    for (size_t i = 1; name_index != KT_NONE && i < tree->nodes.count; i++)
        if (kt_tree_get_label(tree, i).name_index == name_index)
            return true;
    return false;
}

static bool apply_focus(kt_tree *tree, const kt_tree_transform *transform, kt_error *error) {
    if (!has_node_named(tree, kt_text_of(transform->focus_name)))
        return kt_tree_fail_unknown_name(tree, transform->focus_name, error);
    return rebuild_tree(tree,
                        transform->should_reverse ? insert_focus_callers : insert_focus_callees,
                        transform->focus_name, error);
}

bool kt_tree_finalize(kt_tree *tree, const kt_tree_transform *transform, kt_error *error) {
    if (tree->is_flame_chart &&
        (transform->root_path || transform->focus_name || transform->should_reverse))
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "a flame chart cannot have a root path or a focus, or be reversed");
    if (!kt_tree_unify_units(tree, error))
        return false;
    if (transform->weight_factor > 0)
        kt_tree_multiply_weights(tree, transform->weight_factor);
    if (transform->should_strip_hex &&
        !kt_tree_rewrite_names(tree, write_without_addresses, true, error))
        return false;
    if (transform->root_path && !apply_root_path(tree, transform->root_path, error))
        return false;
    if (transform->should_reverse)
        limit_caller_depth(tree, transform->focus_name);
    if (transform->focus_name && !apply_focus(tree, transform, error))
        return false;
    if (!transform->focus_name && transform->should_reverse &&
        !rebuild_tree(tree, insert_all_callers, nullptr, error))
        return false;
    tree->is_reversed = transform->should_reverse;
    kt_hash_map_free(&tree->child_by_key);
    accumulate_totals(tree);
    kt_tree_set_scales(tree, transform->should_normalize);
    return true;
}
