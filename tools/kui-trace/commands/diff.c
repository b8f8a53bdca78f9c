#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/diff_options.h"
#include "metrics/metric_matrix.h"
#include "regression/diff_result.h"
#include "render/styled_output.h"
#include "report/diff/metric_format.h"
#include "report/diff/writers.h"

enum diff_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };

static constexpr size_t MAX_NAMED_ROWS = 10;

/* The table of the original cannot say which of its marked rows passed. */
static void print_passed_increases(const kt_diff *diff) {
    kt_output name;
    kt_output_init(&name);
    size_t count = 0;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const kt_compared_row *row = &diff->rows.items[i];
        if (row->direction != KT_DIRECTION_UP || row->outcome == KT_OUTCOME_REGRESSED ||
            count++ >= MAX_NAMED_ROWS)
            continue;
        kt_output_clear(&name);
        kt_metric_matrix_write_name(&name, &diff->matrix, row->metric);
        cli_print_message("grew %s: %s (%+.1f%%)",
                          row->is_exempt ? "only because the burns changed" : "within the noise",
                          kt_output_get_string(&name),
                          kt_compute_percent_change(row->before, row->after));
    }
    if (count > MAX_NAMED_ROWS)
        cli_print_message("%zu more rows grew without failing", count - MAX_NAMED_ROWS);
    kt_output_free(&name);
}

static void print_failure(const kt_diff *diff) {
    if (kt_diff_has_original_table(diff))
        cli_print_message("%+.1f%% is over the %.1f%% allowed", diff->worst_regressed_growth * 100,
                          diff->threshold * 100);
    else
        cli_print_message("%zu row%s regressed by more than the %.1f%% allowed",
                          diff->regression_count, kt_get_plural_suffix(diff->regression_count),
                          diff->threshold * 100);
}

static bool run_diff(cli_context *context) {
    size_t format = FORMAT_TEXT;
    if (!cli_parse_format_option(context, &format))
        return false;
    bool is_enforced = cli_count_option(context, "fail-over");
    kt_diff *diff = cli_create_diff(context, format == FORMAT_TEXT && !is_enforced);
    if (!diff)
        return false;
    bool has_failed = is_enforced && kt_diff_get_regression_count(diff);
    bool has_original_table = format == FORMAT_TEXT && kt_diff_has_original_table(diff);
    context->exit_status = has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
    cli_start_streaming();
    if (has_original_table)
        kt_diff_write_original_table(context->output, diff);
    else if (format == FORMAT_JSON)
        kt_diff_write_json(context->output.output, diff);
    else
        kt_diff_write_summary(context->output, diff, format == FORMAT_MARKDOWN,
                              cli_count_option(context, "all"));
    bool is_written = kt_output_flush(context->output.output, &context->error);
    if (has_original_table)
        print_passed_increases(diff);
    if (has_failed)
        print_failure(diff);
    kt_diff_free(diff);
    return is_written;
}

static const cli_option diff_output_options[] = {
    {.name = "all", .help = "Also list the rows that did not change"},
    {.name = "format",
     .value_name = "FORMAT",
     .help = "The output format",
     .choices = "text json markdown"},
    {.name = "json", .help = "Short for --format json"},
    {}};

const cli_command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Decide whether AFTER is slower, for CI",
    .description =
        "Each side is a recording, a trace, a profile, a baseline, or a directory with at least "
        "four runs. A row regresses if it grew by more than the threshold and noise does not "
        "explain it. Use directories in CI: they imply --strict, and only several runs show the "
        "noise between runs.\n"
        "Exits 1 for a regression under --fail-over, and 3 if it could not compare.",
    .options = {cli_gate_options, cli_rule_options, diff_output_options, CLI_BUILD_OPTION_LISTS},
    .examples = {"diff before.kuitrace after.kuitrace",
                 "diff before after --fail-over 10% --format markdown",
                 "diff before after --count 'phase * max' --ignore 'span parse *'",
                 "diff before.pprof after.pprof --sample-type alloc_space --frame-count 600"},
    .run = run_diff,
    .failure_status = EXIT_CANNOT_COMPARE};
