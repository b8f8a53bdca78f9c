#include "regression/trend.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/diff_options.h"
#include "regression/trend_result.h"
#include "report/html/trend_report.h"
#include "report/trend_writers.h"

enum trend_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_HTML };

static void write_trend(cli_context *context, const kt_trend *trend, size_t format) {
    bool has_all_rows = cli_count_option(context, "all");
    cli_start_streaming();
    if (format == FORMAT_JSON)
        kt_trend_write_json(context->output.output, trend, has_all_rows);
    else if (format == FORMAT_HTML)
        kt_trend_write_html(context->output.output, trend);
    else if (format == FORMAT_CSV)
        kt_trend_write_csv(context->output.output, trend);
    else
        kt_trend_write_summary(context->output, trend, format == FORMAT_MARKDOWN, has_all_rows);
}

static bool has_counted_row(const kt_trend *trend) {
    for (size_t i = 0; i < trend->rows.count; i++)
        if (trend->rows.items[i].is_counted)
            return true;
    return false;
}

static bool check_single_value(cli_context *context, const char *name) {
    const char *value = cli_get_option(context, name);
    if (value && strchr(value, ','))
        return cli_fail_usage(context,
                              "invalid --%s '%s': trend takes one value for all builds; store each "
                              "build as a baseline to vary it",
                              name, value);
    return true;
}

static bool run_trend(cli_context *context) {
    size_t format = FORMAT_TEXT;
    kt_trend_options options = {.visit_build = cli_warn_of_build_damage};
    cli_gate gate;
    if (!check_single_value(context, "frame-count") || !check_single_value(context, "duration") ||
        !cli_parse_format_option(context, &format) ||
        !cli_parse_build_options(context, &options.build_options) ||
        !cli_parse_gate(context, &gate))
        return false;
    options.threshold = gate.threshold;
    options.overrides = gate.overrides.items;
    options.override_count = gate.overrides.count;
    kt_trend trend;
    bool is_computed = kt_trend_compute(&trend, context->operands.items, context->operands.count,
                                        &options, &context->error);
    if (is_computed) {
        context->exit_status =
            gate.is_enforced && trend.regression_count ? EXIT_FAILURE : EXIT_SUCCESS;
        cli_warn_of_unmatched_overrides(&gate, trend.is_override_matched);
        if (!has_counted_row(&trend))
            cli_print_message("warning: no row is left to count");
        write_trend(context, &trend, format);
        kt_trend_free(&trend);
    }
    KT_VECTOR_FREE(gate.overrides);
    return is_computed;
}

static const cli_option trend_output_options[] = {
    {.name = "all", .help = "Also show the rows that did not change"},
    {.name = "format",
     .value_name = "FORMAT",
     .help = "The output format",
     .choices = "text json markdown csv html"},
    {.name = "json", .help = "Short for --format json"},
    {}};

const cli_command trend_command = {
    .name = "trend",
    .operands = "BUILD...",
    .summary = "Find steps and slow drifts over many builds",
    .description =
        "Give the builds oldest first. Each is a baseline, a directory of runs, or one recording, "
        "trace or profile. Reports each step or gradual drift of more than the threshold, and the "
        "build where it began.\n"
        "Exits 1 under --fail-over if the newest build is still past an increase, and 3 if a "
        "build is unusable.",
    .options = {cli_gate_options, trend_output_options, CLI_BUILD_OPTION_LISTS},
    .examples = {"trend history/*.json",
                 "trend history/*.json new-runs --fail-over 10% --format markdown"},
    .run = run_trend,
    .failure_status = EXIT_CANNOT_COMPARE};
