#include "regression/check.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/diff_options.h"
#include "metrics/recording_metrics.h"
#include "regression/build.h"
#include "regression/metric_limit.h"
#include "report/check_writers.h"

enum check_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };

static bool parse_limits(cli_context *context, kt_metric_limits *limits) {
    for (size_t i = 0; i < context->options.count; i++) {
        const cli_parsed_option *option = &context->options.items[i];
        if (cli_option_has_name(option, "max") &&
            !kt_metric_limits_parse(limits, kt_text_of(option->value), &context->error))
            return false;
        if (cli_option_has_name(option, "limits") &&
            !kt_metric_limits_read_file(limits, option->value, &context->error))
            return false;
    }
    return true;
}

/* Suggests limits if there are none. */
static bool write_report(cli_context *context, const kt_build *build,
                         const kt_metric_limits *limits, size_t format) {
    kt_check check;
    if (!(limits->list.count ? kt_check_evaluate(&check, build, limits, &context->error)
                             : kt_check_suggest(&check, build, &context->error)))
        return false;
    context->exit_status = check.exceeded_count ? EXIT_FAILURE : EXIT_SUCCESS;
    cli_start_streaming();
    if (!limits->list.count)
        kt_check_write_limits_file(context->output.output, &check);
    else if (format == FORMAT_JSON)
        kt_check_write_json(context->output.output, &check);
    else
        kt_check_write_summary(context->output, &check, format == FORMAT_MARKDOWN,
                               cli_count_option(context, "all"));
    kt_check_free(&check);
    return true;
}

static bool run_check(cli_context *context) {
    size_t format = FORMAT_TEXT;
    if (!cli_parse_format_option(context, &format))
        return false;
    bool has_limits = cli_count_option(context, "max") || cli_count_option(context, "limits");
    bool should_suggest = cli_count_option(context, "suggest");
    if (!has_limits && !should_suggest)
        return cli_fail_usage(
            context, "check needs --max ROW=VALUE or --limits FILE; --suggest prints such a file");
    if (should_suggest && (has_limits || format != FORMAT_TEXT))
        return cli_fail_usage(context,
                              "--suggest prints a limits file, so it takes no limit and no format");
    kt_metric_limits limits = {};
    kt_build build = {};
    bool is_written = parse_limits(context, &limits) &&
                      cli_load_usable_build(context, KT_MEASURE_CALL_PERCENTILES, &build) &&
                      write_report(context, &build, &limits, format);
    kt_build_free(&build);
    kt_metric_limits_free(&limits);
    return is_written;
}

static const cli_option check_options[] = {
    {.name = "max",
     .value_name = "ROW=VALUE",
     .help = "The limit for the rows that match a glob; repeatable"},
    {.name = "limits", .value_name = "FILE", .help = "Read limits from this file, one per line"},
    {.name = "suggest", .help = "Print a limits file with margins that fit the noise of RUNS"},
    {.name = "all", .help = "List every row, also those with much headroom"},
    {.name = "format",
     .value_name = "FORMAT",
     .help = "The output format",
     .choices = "text json markdown"},
    {.name = "json", .help = "Short for --format json"},
    {}};

const cli_command check_command = {
    .name = "check",
    .operands = "RUNS",
    .summary = "Hold a run to absolute limits, for CI",
    .description =
        "RUNS is a recording, a trace, a profile, a baseline, or a directory of runs, whose "
        "median is checked. ROW is a glob over the row names of diff, and each span's p95 and p99 "
        "per call. VALUE has a unit: ns, us, ms, s, %, B, KiB, MiB or GiB; a count has none.\n"
        "Exits 1 if a limit is exceeded, 2 if one is malformed, and 3 if the input is unusable or "
        "a ROW matches nothing.",
    .options = {check_options, CLI_BUILD_OPTION_LISTS},
    .examples = {"check runs --max 'frame work p95=8ms' --max 'span layout * p95=1ms'",
                 "check runs --suggest > limits.txt",
                 "check runs --limits limits.txt --format markdown"},
    .run = run_check,
    .failure_status = EXIT_CANNOT_COMPARE};
