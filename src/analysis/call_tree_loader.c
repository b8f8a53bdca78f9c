#include "analysis/call_tree_loader.h"

#include "analysis/call_tree_builder.h"
#include "base/error.h"
#include "calltree/transform.h"

static bool fail_mixed_inputs(const char *profile_name, kt_error *error) {
    return kt_fail(error, KT_ERR_FORMAT, "%s: not a recording, so it cannot be compared with one",
                   profile_name);
}

bool kt_tree_add_recording(kt_tree *tree, kt_tree_side side, const kt_selection *selection,
                           uint64_t min_ticks, kt_error *error) {
    const char *name = selection->recording->file.name;
    if (tree->input_name && !tree->has_call_stats)
        return fail_mixed_inputs(tree->input_name, error);
    if (tree->is_flame_chart)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "%s: a flame chart requires a sampled profile, not a recording", name);
    return kt_tree_insert_spans(tree, side, selection, min_ticks, error);
}

bool kt_tree_add_profile(kt_tree *tree, const kt_input *input, const kt_profile_request *request,
                         kt_error *error) {
    if (tree->has_call_stats)
        return fail_mixed_inputs(input->file.name, error);
    if (tree->is_flame_chart && (tree->input_name || request->side != KT_TREE_AFTER))
        return kt_fail(error, KT_ERR_ARGUMENT, "a flame chart requires exactly one input");
    return kt_import_profile(tree, &input->file, input->importer, request, error);
}

bool kt_tree_load_profile(kt_tree *tree, const kt_input *input, const kt_profile_request *request,
                          kt_error *error) {
    if (!kt_tree_init(tree, error))
        return false;
    if (!kt_tree_add_profile(tree, input, request, error) ||
        !kt_tree_finalize(tree, &(kt_tree_transform){}, error)) {
        kt_tree_free(tree);
        return false;
    }
    return true;
}
