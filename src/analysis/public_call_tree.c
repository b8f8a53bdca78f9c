/* The functions of kuitrace/call_tree.h. */
#include "analysis/public_call_tree.h"

#include "analysis/call_tree_loader.h"
#include "base/memory.h"
#include "base/options.h"
#include "calltree/function_table.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "import/detect.h"
#include "import/profile/builder.h"
#include "index/recording.h"
#include "index/recording_open.h"
#include "timeline/selection.h"

static_assert((kt_tree_side)KT_CALL_TREE_AFTER == KT_TREE_AFTER &&
              (kt_tree_side)KT_CALL_TREE_BEFORE == KT_TREE_BEFORE);

/* Replaces `*string`, which may be null, with a copy. Returns false when out of memory. */
static bool copy_string(kt_arena *arena, const char **string) {
    if (!*string)
        return true;
    kt_text text = kt_text_of(*string);
    bool is_copied = kt_arena_copy_text(arena, &text);
    *string = text.data;
    return is_copied;
}

static bool init_call_tree(kt_call_tree *tree, const kt_call_tree_options *options,
                           kt_error *error) {
    double factor = options->weight_factor;
    if (factor != 0 && !(factor >= KT_MIN_FOLDED_WEIGHT && factor <= KT_MAX_FOLDED_WEIGHT))
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid weight factor %g: expected %g to %g",
                       factor, KT_MIN_FOLDED_WEIGHT, KT_MAX_FOLDED_WEIGHT);
    tree->transform = (kt_tree_transform){.weight_factor = factor,
                                          .should_strip_hex = options->should_strip_hex,
                                          .root_path = options->root_path,
                                          .focus_name = options->focus_name,
                                          .should_reverse = options->should_reverse,
                                          .should_normalize = options->should_normalize};
    if (!copy_string(&tree->strings, &tree->transform.root_path) ||
        !copy_string(&tree->strings, &tree->transform.focus_name))
        return kt_fail_memory(error);
    if (!kt_tree_init(&tree->tree, error))
        return false;
    tree->tree.is_flame_chart = options->is_flame_chart;
    return true;
}

kt_call_tree *kt_call_tree_create(const kt_call_tree_options *options, kt_error *error) {
    kt_call_tree_options copy;
    if (!kt_copy_options(&copy, sizeof copy, options, error))
        return nullptr;
    kt_call_tree *tree = kt_allocate(1, sizeof *tree, error);
    if (tree && !init_call_tree(tree, &copy, error)) {
        kt_call_tree_free(tree);
        return nullptr;
    }
    return tree;
}

void kt_call_tree_free(kt_call_tree *tree) {
    if (!tree)
        return;
    kt_tree_free(&tree->tree);
    kt_arena_free(&tree->strings);
    free(tree);
}

static bool check_state(const kt_call_tree *tree, bool is_finalized, kt_error *error) {
    if (!kt_check_not_null(tree, "tree", error))
        return false;
    if (tree->is_finalized != is_finalized)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid tree: it is %s finalized",
                       is_finalized ? "not" : "already");
    return true;
}

static bool check_side(kt_call_tree_side side, kt_error *error) {
    if (side != KT_CALL_TREE_AFTER && side != KT_CALL_TREE_BEFORE)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid side %d: expected 0 or 1", (int)side);
    return true;
}

bool kt_call_tree_add_recording(kt_call_tree *tree, kt_call_tree_side side,
                                const kt_recording *recording, const kt_scope *scope,
                                kt_error *error) {
    if (!check_state(tree, false, error) || !check_side(side, error) ||
        !kt_check_not_null(recording, "recording", error))
        return false;
    kt_selection selection;
    if (!kt_selection_init(recording, scope ? scope : &(kt_scope){}, &selection, error))
        return false;
    bool is_added = kt_tree_add_recording(&tree->tree, (kt_tree_side)side, &selection, 0, error);
    kt_selection_free(&selection);
    return is_added;
}

static bool add_profile(kt_call_tree *tree, const kt_input *input, const kt_open_options *options,
                        kt_profile_request *request, kt_error *error) {
    kt_thread_pool *private_pool =
        options->thread_pool ? nullptr : kt_thread_pool_create(options->thread_count, error);
    request->thread_pool = options->thread_pool ? options->thread_pool : private_pool;
    request->progress = options->progress;
    if (!request->thread_pool)
        return false;
    bool is_added = kt_tree_add_profile(&tree->tree, input, request, error);
    kt_thread_pool_free(private_pool);
    return is_added;
}

static bool add_file(kt_call_tree *tree, const char *path, const kt_open_options *options,
                     kt_profile_request *request, kt_error *error) {
    kt_input input;
    if (!kt_check_not_null(path, "path", error) ||
        !kt_input_open(&input, path, options->format, options->progress, error))
        return false;
    if (kt_input_is_profile(&input)) {
        bool is_added = add_profile(tree, &input, options, request, error);
        kt_input_close(&input);
        return is_added;
    }
    kt_recording *recording = kt_recording_open_input(&input, options, error);
    if (!recording)
        return false;
    bool is_added = kt_call_tree_add_recording(tree, (kt_call_tree_side)request->side, recording,
                                               nullptr, error);
    kt_recording_free(recording);
    return is_added;
}

bool kt_call_tree_add_file(kt_call_tree *tree, kt_call_tree_side side, const char *path,
                           const kt_open_options *open_options,
                           const kt_profile_options *profile_options, kt_error *error) {
    if (!check_state(tree, false, error) || !check_side(side, error))
        return false;
    kt_open_options options;
    kt_profile_request request = {.side = (kt_tree_side)side};
    if (!kt_copy_options(&options, sizeof options, open_options, error) ||
        !kt_copy_options(&request.options, sizeof request.options, profile_options, error))
        return false;
    if (request.options.weight_count > 2)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid weight_count %u: expected 0 to 2",
                       (unsigned)request.options.weight_count);
    request.is_only_input =
        request.options.weight_count == 2 && side == KT_CALL_TREE_AFTER && !tree->tree.input_name;
    return add_file(tree, path, &options, &request, error);
}

bool kt_call_tree_finalize(kt_call_tree *tree, kt_error *error) {
    if (!check_state(tree, false, error))
        return false;
    if (!tree->tree.inputs[KT_TREE_AFTER].name)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid tree: its after side has no input");
    tree->is_finalized = kt_tree_finalize(&tree->tree, &tree->transform, error);
    return tree->is_finalized;
}

kt_call_tree *kt_call_tree_load(const char *path, const kt_call_tree_options *options,
                                kt_error *error) {
    kt_call_tree *tree = kt_call_tree_create(options, error);
    if (!tree)
        return nullptr;
    kt_open_options open_options = {.struct_size = sizeof open_options};
    if (!add_file(tree, path, &open_options, &(kt_profile_request){.is_only_input = true}, error) ||
        !kt_call_tree_finalize(tree, error)) {
        kt_call_tree_free(tree);
        return nullptr;
    }
    return tree;
}

const char *kt_call_tree_get_unit(const kt_call_tree *tree) {
    return tree && tree->is_finalized ? tree->tree.unit.name : nullptr;
}

static bool check_visit(const kt_call_tree *tree, kt_call_tree_visitor visitor, kt_error *error) {
    if (!visitor)
        return kt_check_not_null(nullptr, "visitor", error);
    return check_state(tree, true, error);
}

static kt_call_tree_entry get_node_entry(const kt_tree *tree, uint32_t node_index) {
    kt_call_tree_entry entry = {.name = kt_tree_get_name(tree, node_index),
                                .origin = kt_tree_get_origin(tree, node_index),
                                .depth = tree->nodes.items[node_index].depth};
    for (size_t side = 0; side < tree->side_count; side++) {
        entry.total[side] = kt_tree_get_total(tree, side, node_index);
        entry.self[side] = kt_tree_get_self(tree, side, node_index);
        entry.call_count[side] = kt_tree_get_cost(tree, side, node_index).call_stats.call_count;
    }
    return entry;
}

bool kt_call_tree_visit_nodes(const kt_call_tree *tree, kt_call_tree_visitor visitor, void *context,
                              kt_error *error) {
    kt_tree_list list;
    if (!check_visit(tree, visitor, error) ||
        !kt_tree_list_nodes(&tree->tree, &(kt_tree_filter){}, &list, error))
        return false;
    for (size_t i = 1; i < list.nodes.count; i++) {
        kt_call_tree_entry entry = get_node_entry(&tree->tree, list.nodes.items[i]);
        if (!visitor(context, &entry))
            break;
    }
    kt_tree_list_free(&list);
    return true;
}

static void visit_function_rows(const kt_tree *tree, const kt_function_table *tables,
                                kt_call_tree_visitor visitor, void *context) {
    for (size_t i = 0; i < tree->labels.count; i++) {
        kt_call_tree_entry entry = {.name = kt_tree_get_label_name(tree, i),
                                    .origin = kt_tree_get_label_origin(tree, i)};
        for (size_t side = 0; side < tree->side_count; side++) {
            entry.total[side] = tables[side].items[i].total * tree->inputs[side].scale;
            entry.self[side] = tables[side].items[i].self * tree->inputs[side].scale;
        }
        if (entry.total[KT_TREE_AFTER] + entry.total[KT_TREE_BEFORE] > 0 &&
            !visitor(context, &entry))
            return;
    }
}

bool kt_call_tree_visit_functions(const kt_call_tree *tree, kt_call_tree_visitor visitor,
                                  void *context, kt_error *error) {
    if (!check_visit(tree, visitor, error))
        return false;
    kt_function_table tables[KT_TREE_SIDE_COUNT] = {};
    bool is_computed = true;
    for (kt_tree_side side = 0; is_computed && side < tree->tree.side_count; side++)
        is_computed = kt_tree_compute_function_table(&tree->tree, side, &tables[side], error);
    if (is_computed)
        visit_function_rows(&tree->tree, tables, visitor, context);
    for (size_t side = 0; side < KT_TREE_SIDE_COUNT; side++)
        KT_VECTOR_FREE(tables[side]);
    return is_computed;
}
