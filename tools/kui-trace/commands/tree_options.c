#include "kui-trace/commands/tree_options.h"

#include "analysis/call_tree_loader.h"
#include "analysis/public_call_tree.h"
#include "base/number_parse.h"
#include "calltree/call_tree.h"
#include "export/export.h"
#include "import/detect.h"
#include "import/profile/builder.h"
#include "index/recording.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "timeline/selection.h"

const cli_option cli_tree_options[] = {
    {.name = "root", .value_name = "'A;B'", .help = "Only the call at this path, and its callees"},
    {.name = "focus", .value_name = "NAME", .help = "Only the calls of NAME, merged into one root"},
    {.name = "reverse", .help = "Start from the leaves, so that each shows its callers"},
    {.name = "normalize", .letter = 'n', .help = "Scale the before side to the after side's total"},
    {.name = "strip-hex", .letter = 's', .help = "Merge names that differ only in 0x addresses"},
    {}};

bool cli_parse_amount_option(cli_context *context, const char *name, double *value,
                             bool *is_percent) {
    const char *argument = cli_get_option(context, name);
    if (!argument)
        return true;
    kt_quantity quantity;
    if (!kt_parse_quantity(kt_text_of(argument), &quantity) ||
        (quantity.dimension != KT_DIMENSION_NONE &&
         (quantity.dimension != KT_DIMENSION_PERCENT || quantity.value > 100)))
        return cli_fail_usage(context,
                              "invalid --%s '%s': expected a number from 0, or a share from 0%% to "
                              "100%%",
                              name, argument);
    *value = quantity.value;
    *is_percent = quantity.dimension == KT_DIMENSION_PERCENT;
    return true;
}

/* A side uses its own range, or else the range for both sides. */
static bool parse_side_scope(cli_context *context, kt_tree_side side, cli_scope *result) {
    cli_scope common;
    if (!cli_parse_scope(context, side == KT_TREE_BEFORE ? "before-" : "after-", result) ||
        !cli_parse_scope(context, "", &common))
        return false;
    if (common.scope.range == KT_RANGE_WHOLE)
        return true;
    if (result->scope.range != KT_RANGE_WHOLE)
        return cli_fail_usage(
            context,
            "a range for both inputs cannot be combined with a --before- or --after- range");
    return cli_parse_scope(context, "", result);
}

static bool validate_operands(cli_context *context) {
    for (const cli_option *option = cli_comparison_range_options; option->name; option++)
        if (context->operands.count < 2 && cli_count_option(context, option->name))
            return cli_fail_usage(context, "--%s requires two inputs", option->name);
    return cli_validate_stdin_operands(context);
}

static bool add_recording(cli_context *context, kt_call_tree *tree, kt_tree_side side,
                          kt_input *input, const kt_scope *scope) {
    kt_recording *recording = cli_open_recording_input(context, input);
    if (!recording)
        return false;
    bool is_added = kt_call_tree_add_recording(tree, (kt_call_tree_side)side, recording, scope,
                                               &context->error);
    const kt_tree_input *added = &tree->tree.inputs[side];
    if (is_added && !kt_scope_is_unfiltered(scope) && !added->frame_count && !added->duration_ticks)
        cli_warn_of_empty_selection(recording);
    kt_recording_free(recording);
    return is_added;
}

static bool add_input(cli_context *context, kt_call_tree *tree, kt_tree_side side, const char *path,
                      const char *output_path) {
    cli_scope scope;
    kt_profile_request request;
    kt_input input;
    if (!parse_side_scope(context, side, &scope) ||
        !cli_parse_profile_request(context, side, &request) ||
        !cli_open_input(context, path, &input))
        return false;
    request.side = side;
    request.is_only_input = context->operands.count < 2;
    bool is_added = kt_check_distinct_output(&input.file, output_path, &context->error);
    if (is_added && kt_input_is_profile(&input))
        is_added = cli_reject_timeline_options(context, input.file.name) &&
                   kt_tree_add_profile(&tree->tree, &input, &request, &context->error);
    else if (is_added)
        is_added = add_recording(context, tree, side, &input, &scope.scope);
    kt_input_close(&input);
    return is_added;
}

static kt_call_tree *create_tree(cli_context *context) {
    kt_call_tree_options options = {.struct_size = sizeof options,
                                    .should_strip_hex = cli_count_option(context, "strip-hex"),
                                    .root_path = cli_get_option(context, "root"),
                                    .focus_name = cli_get_option(context, "focus"),
                                    .should_reverse = cli_count_option(context, "reverse"),
                                    .should_normalize = cli_count_option(context, "normalize"),
                                    .is_flame_chart = cli_count_option(context, "flamechart")};
    if (!cli_parse_double_option(context, "factor", &options.weight_factor))
        return nullptr;
    if (cli_count_option(context, "factor") && options.weight_factor <= 0) {
        (void)cli_fail_usage(context, "invalid --factor %g: expected a positive number",
                             options.weight_factor);
        return nullptr;
    }
    return kt_call_tree_create(&options, &context->error);
}

static bool build_tree(cli_context *context, const char *output_path, cli_tree *result) {
    size_t operand_count = context->operands.count;
    const char *after_path = operand_count ? context->operands.items[operand_count - 1] : "-";
    kt_call_tree *tree = result->call_tree = create_tree(context);
    if (!tree || !validate_operands(context))
        return false;
    if (operand_count > 1 &&
        !add_input(context, tree, KT_TREE_BEFORE, context->operands.items[0], output_path))
        return false;
    if (!add_input(context, tree, KT_TREE_AFTER, after_path, output_path))
        return false;
    if (tree->tree.has_call_stats)
        cli_warn_of_profile_options(context);
    if (!kt_call_tree_finalize(tree, &context->error))
        return false;
    if (tree->tree.max_caller_depth)
        cli_print_message("warning: the stacks are too deep to reverse in full; showing the %u "
                          "innermost frames of each",
                          (unsigned)tree->tree.max_caller_depth);
    return kt_tree_compute_findings(&tree->tree, &result->findings, &context->error);
}

bool cli_tree_load(cli_context *context, const char *output_path, cli_tree *result) {
    *result = (cli_tree){};
    if (!build_tree(context, output_path, result)) {
        cli_tree_free(result);
        return false;
    }
    result->view =
        (kt_tree_report){.tree = &result->call_tree->tree, .findings = &result->findings};
    return true;
}

void cli_tree_free(cli_tree *tree) {
    kt_findings_free(&tree->findings);
    kt_call_tree_free(tree->call_tree);
    *tree = (cli_tree){};
}
