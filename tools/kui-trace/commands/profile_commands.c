#include "kui-trace/commands/profile_commands.h"

#include "analysis/call_tree_loader.h"
#include "calltree/call_tree.h"
#include "calltree/transform.h"
#include "export/export.h"
#include "export/profile.h"
#include "import/profile/builder.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/output_file.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/profile_options.h"
#include "render/table_writer.h"
#include "report/function_list.h"

static bool reject_span_options(cli_context *context, const char *input_name) {
    static const char *const names[] = {"origin", "min-us"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(names); i++)
        if (cli_count_option(context, names[i]))
            return cli_fail_usage(context, "%s: --%s requires a recording or a trace", input_name,
                                  names[i]);
    const char *grouping = cli_get_option(context, "by");
    if (grouping && strcmp(grouping, "name") != 0)
        return cli_fail_usage(context, "%s: --by %s requires a recording or a trace", input_name,
                              grouping);
    return cli_reject_timeline_options(context, input_name);
}

/* Reads `input` into the initialized `tree`, and does not finalize it. */
static bool read_profile(cli_context *context, const kt_input *input, kt_tree *tree) {
    kt_profile_request request;
    if (!reject_span_options(context, input->file.name) ||
        !cli_parse_profile_request(context, KT_TREE_AFTER, &request))
        return false;
    request.is_only_input = true;
    if (!kt_tree_add_profile(tree, input, &request, &context->error))
        return false;
    cli_clear_progress();
    if (tree->side_count > 1)
        cli_print_message("%s: warning: %s uses only the weights after; tree and flame show both",
                          input->file.name, context->command->name);
    return true;
}

static bool write_functions(cli_context *context, const kt_input *input, const kt_query *query,
                            kt_report_format format, kt_tree *tree) {
    kt_function_list list;
    if (!read_profile(context, input, tree) ||
        !kt_tree_finalize(tree, &(kt_tree_transform){}, &context->error) ||
        !kt_function_list_init(&list, tree, query, &context->error))
        return false;
    kt_function_list_write(&list, context->output, format);
    cli_warn_of_omitted_rows(format, list.rows.count, list.returned_count);
    kt_function_list_free(&list);
    return true;
}

bool cli_list_profile_functions(cli_context *context, const kt_input *input,
                                const cli_query *parsed) {
    kt_query query = parsed->query;
    if (query.sort != KT_BY_SELF && query.sort != KT_BY_TOTAL && query.sort != KT_BY_NAME)
        return cli_fail_usage(context,
                              "%s: invalid --sort for a profile: expected self, total or name",
                              input->file.name);
    /* The list starts with kui's "devtools" span by default. In a profile, that is a function. */
    if (!cli_count_option(context, "include-devtools")) {
        query.filter.hidden++;
        query.filter.hidden_count--;
    }
    kt_tree tree;
    if (!kt_tree_init(&tree, &context->error))
        return false;
    bool is_written = write_functions(context, input, &query, parsed->format, &tree);
    kt_tree_free(&tree);
    return is_written;
}

static bool write_profile(cli_context *context, kt_tree *tree, kt_format format, const char *path) {
    auto export_tree = format == KT_FORMAT_FOLDED  ? kt_tree_export_folded
                       : format == KT_FORMAT_PPROF ? kt_tree_export_pprof
                                                   : kt_tree_export_speedscope;
    cli_content content = format == KT_FORMAT_PPROF ? CLI_ALWAYS_GZIPPED : CLI_TEXT;
    kt_output output = {};
    bool is_written = cli_open_output(context, path, kt_format_name(format), content, &output) &&
                      export_tree(tree, &output, &context->error);
    return cli_close_output(context, is_written, &output);
}

bool cli_convert_profile(cli_context *context, const kt_input *input, kt_format format,
                         const char *output_path) {
    if (format != KT_FORMAT_FOLDED && format != KT_FORMAT_PPROF && format != KT_FORMAT_SPEEDSCOPE)
        return kt_fail(
            &context->error, KT_ERR_FORMAT,
            "%s: a profile has no timeline, so it cannot be converted to %s; use .folded, "
            ".pprof or .speedscope.json",
            input->file.name, kt_format_name(format));
    kt_tree tree;
    if (!kt_check_distinct_output(&input->file, output_path, &context->error) ||
        !kt_tree_init(&tree, &context->error))
        return false;
    bool is_written =
        read_profile(context, input, &tree) && write_profile(context, &tree, format, output_path);
    if (is_written)
        cli_print_message("wrote %s (%s, in %s); it has only function names and summed weights",
                          output_path, kt_format_name(format),
                          tree.inputs[KT_TREE_AFTER].unit.name);
    kt_tree_free(&tree);
    return is_written;
}
