#include "analysis/call_tree_loader.h"
#include "calltree/call_tree.h"
#include "import/detect.h"
#include "import/profile/builder.h"
#include "index/recording.h"
#include "io/file.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/output_file.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/diff_options.h"
#include "kui-trace/commands/profile_options.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "regression/build.h"
#include "regression/build_loader.h"
#include "regression/diff_result.h"
#include "regression/run_discovery.h"
#include "render/styled_output.h"
#include "report/html/comparison_report.h"
#include "report/html/single_report.h"

#include <sys/stat.h>
#include <unistd.h>

[[nodiscard]] static bool write_profile_report(cli_context *context, const kt_input *input,
                                               kt_output *output) {
    kt_profile_request request;
    kt_tree tree;
    if (!cli_reject_timeline_options(context, input->file.name) ||
        !cli_parse_profile_request(context, KT_TREE_AFTER, &request))
        return false;
    request.is_only_input = true;
    if (!kt_tree_load_profile(&tree, input, &request, &context->error))
        return false;
    bool has_succeeded = kt_html_write_profile(output, &tree, &context->error);
    kt_tree_free(&tree);
    return has_succeeded;
}

[[nodiscard]] static bool write_recording_report(cli_context *context, kt_input *input,
                                                 kt_output *output) {
    cli_scope scope;
    uint64_t max_slice_count = KT_HTML_DEFAULT_MAX_SLICES;
    if (!cli_parse_scope(context, "", &scope) ||
        !cli_parse_u64_option(context, "max-slices", &max_slice_count))
        return false;
    cli_warn_of_profile_options(context);
    kt_recording *recording = cli_open_recording_input(context, input);
    if (!recording)
        return false;
    bool has_succeeded =
        kt_html_write_recording(output, recording, &scope.scope, max_slice_count, &context->error);
    kt_recording_free(recording);
    return has_succeeded;
}

/* Fails if the command line has one of `options`, which require `requirement`. */
[[nodiscard]] static bool reject_options(cli_context *context, const cli_option *options,
                                         const char *requirement) {
    for (const cli_option *option = options; option->name; option++)
        if (cli_count_option(context, option->name))
            return cli_fail_usage(context, "--%s requires %s", option->name, requirement);
    return true;
}

[[nodiscard]] static bool write_single_report(cli_context *context, kt_output *output) {
    const cli_option *const gate_lists[] = {cli_gate_options, cli_rule_options, cli_warmup_options};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(gate_lists); i++)
        if (!reject_options(context, gate_lists[i], "two inputs"))
            return false;
    const char *path = context->operands.items[0];
    if (kt_path_is_directory(path))
        return cli_fail_usage(
            context, "%s is a directory: name one of its runs, or two directories to compare",
            path);
    kt_input input;
    if (!cli_open_input(context, path, &input))
        return false;
    bool has_succeeded = kt_input_is_profile(&input)
                             ? write_profile_report(context, &input, output)
                             : write_recording_report(context, &input, output);
    kt_input_close(&input);
    return has_succeeded;
}

/* cli_open_output protects the operands, but not the runs inside a directory. */
[[nodiscard]] static bool check_output_is_no_run(cli_context *context, const kt_build *build,
                                                 const char *path) {
    struct stat output_status, run_status;
    if (kt_path_is_stdio(path) || stat(path, &output_status))
        return true;
    for (size_t i = 0; i < build->runs.count; i++)
        if (!stat(build->runs.items[i].path.data, &run_status) &&
            kt_is_same_file(&output_status, &run_status))
            return kt_fail(&context->error, KT_ERR_IO,
                           "%s: is a run of %s, which would be lost; name another file", path,
                           build->name);
    return true;
}

[[nodiscard]] static bool write_comparison_report(cli_context *context, const char *path,
                                                  kt_output *output) {
    kt_build_options options[KT_DIFF_SIDE_COUNT];
    kt_profile_request before_request;
    if (!reject_options(context, cli_frame_filter_options, "a single input") ||
        !cli_parse_build_options(context, &options[KT_DIFF_AFTER]) ||
        !cli_parse_profile_request(context, KT_TREE_BEFORE, &before_request))
        return false;
    options[KT_DIFF_BEFORE] = options[KT_DIFF_AFTER];
    options[KT_DIFF_BEFORE].profile_options = before_request.options;
    kt_diff *diff = cli_create_diff(context, false);
    if (!diff)
        return false;
    if (cli_count_option(context, "fail-over") && diff->regression_count) {
        context->exit_status = EXIT_FAILURE;
        cli_print_message("%zu row%s regressed", diff->regression_count,
                          kt_get_plural_suffix(diff->regression_count));
    }
    bool has_succeeded = check_output_is_no_run(context, &diff->builds[KT_DIFF_BEFORE], path) &&
                         check_output_is_no_run(context, &diff->builds[KT_DIFF_AFTER], path) &&
                         kt_html_write_comparison(output, diff, options, &context->error);
    kt_diff_free(diff);
    return has_succeeded;
}

[[nodiscard]] static bool write_report(cli_context *context) {
    const char *path =
        cli_count_option(context, "output") ? cli_get_option(context, "output") : "-";
    if (kt_path_is_stdio(path) && isatty(STDOUT_FILENO))
        return cli_fail_usage(context, "report writes an HTML file: name it with -o OUT.html");
    kt_output output;
    bool is_complete = cli_open_output(context, path, "html", CLI_TEXT, &output);
    if (is_complete)
        is_complete = context->operands.count == 1
                          ? write_single_report(context, &output)
                          : write_comparison_report(context, path, &output);
    cli_clear_progress();
    if (!cli_close_output(context, is_complete, &output))
        return false;
    if (!kt_path_is_stdio(path))
        cli_print_message("wrote %s", path);
    return true;
}

/* A failed comparison exits as in `diff`, because there status 1 means a regression. */
static bool run_report(cli_context *context) {
    if (write_report(context))
        return true;
    kt_status status = context->error.status;
    if (context->operands.count == 1 || status == KT_ERR_ARGUMENT || status == KT_ERR_CLOSED)
        return false;
    cli_print_message("%s", context->error.message);
    context->exit_status = EXIT_CANNOT_COMPARE;
    return true;
}

static const cli_option report_options[] = {
    {.name = "output",
     .letter = 'o',
     .value_name = "OUT",
     .help = "Write to OUT, not standard output"},
    {.name = "max-slices",
     .value_name = "N",
     .help = "Past N slices, limit the timeline to the worst frames and the longest slices "
             "(2000000)"},
    {}};

const cli_command report_command = {
    .name = "report",
    .operands = "IN [AFTER]",
    .summary = "Write an interactive report, as one HTML file",
    .description =
        "Writes one HTML file that opens offline: the frames against the budget, hitches by cause, "
        "a timeline, the flame graph, a table of spans, and counters and gauges. It opens on the "
        "worst frame. A profile gets the flame graph and a table of functions.\n"
        "Two files or directories give the verdict and the rows of diff, both distributions of "
        "frame work, and the differential flame graph. It then exits as diff does.",
    .options = {report_options, cli_output_options, cli_frame_filter_options, cli_gate_options,
                cli_rule_options, CLI_BUILD_OPTION_LISTS},
    .examples = {"report app.kuitrace -o bug.html",
                 "report app.kuitrace --time 41s:44s -o bug.html",
                 "report trace.json -o trace.html", "report before after -o change.html"},
    .run = run_report};
