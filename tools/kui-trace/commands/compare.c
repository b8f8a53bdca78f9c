#include "query/compare.h"
#include "base/thread_pool.h"
#include "import/detect.h"
#include "index/recording.h"
#include "index/recording_open.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/query_options.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "render/table_writer.h"
#include "report/query/comparison_writer.h"

static bool compare_recordings(cli_context *context, const kt_recording *before,
                               const kt_recording *after, const cli_query *parsed,
                               const kt_scope *after_scope) {
    bool is_overview = parsed->format == KT_REPORT_FORMAT_TEXT &&
                       !cli_count_option(context, "limit") && !cli_count_option(context, "all");
    kt_query query = parsed->query;
    if (is_overview)
        query.limit = KT_COMPARE_OVERVIEW_ROW_COUNT;
    kt_comparison *comparison =
        kt_query_compare(before, after, &query, after_scope, &context->error);
    if (!comparison)
        return false;
    if (cli_is_selection_empty(comparison->before))
        cli_warn_of_empty_selection(before);
    if (cli_is_selection_empty(comparison->after))
        cli_warn_of_empty_selection(after);
    cli_warn_of_omitted_rows(parsed->format, comparison->matched, comparison->count);
    cli_start_streaming();
    if (is_overview)
        kt_write_comparison_overview(context->output, comparison);
    else
        kt_write_comparison(context->output, parsed->format, comparison);
    kt_comparison_free(comparison);
    return true;
}

static constexpr size_t INPUT_COUNT = 2;

typedef struct input_pair {
    const kt_open_options *open_options;
    kt_input inputs[INPUT_COUNT];
    kt_recording *recordings[INPUT_COUNT];
} input_pair;

static bool index_input(void *context, size_t input_index, kt_error *error) {
    input_pair *pair = context;
    pair->recordings[input_index] =
        kt_recording_open_input(&pair->inputs[input_index], pair->open_options, error);
    return pair->recordings[input_index] != nullptr;
}

/* Indexes both inputs at once, so that the serial parts of the two first passes overlap. */
static bool open_recordings(cli_context *context, input_pair *pair) {
    for (size_t i = 0; i < INPUT_COUNT; i++)
        if (!cli_open_input(context, context->operands.items[i], &pair->inputs[i]))
            return false;
    if (!kt_thread_pool_run(context->open_options.thread_pool, INPUT_COUNT, index_input, pair,
                            &context->error))
        return false;
    for (size_t i = 0; i < INPUT_COUNT; i++)
        cli_warn_of_recording_damage(pair->recordings[i]);
    return true;
}

static bool compare_inputs(cli_context *context, const cli_query *parsed) {
    cli_scope after_scope;
    if (!cli_parse_scope(context, "after-", &after_scope) || !cli_validate_stdin_operands(context))
        return false;
    input_pair pair = {.open_options = &context->open_options};
    bool has_succeeded = open_recordings(context, &pair) &&
                         compare_recordings(context, pair.recordings[0], pair.recordings[1], parsed,
                                            &after_scope.scope);
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        kt_input_close(&pair.inputs[i]);
        kt_recording_free(pair.recordings[i]);
    }
    return has_succeeded;
}

static bool run_compare_command(cli_context *context) {
    cli_query parsed;
    if (!cli_parse_query(context, KT_ASK_SPANS, "before-", &parsed))
        return false;
    bool has_succeeded = compare_inputs(context, &parsed);
    cli_query_free(&parsed);
    return has_succeeded;
}

const cli_command compare_command = {
    .name = "compare",
    .operands = "BEFORE AFTER",
    .summary = "Show two recordings, or two parts of one, side by side",
    .description =
        "Shows the main metrics of two recordings and the spans whose self time changed "
        "most; with --limit or --all, every metric. It gives no verdict: for CI, see diff.",
    .options = {cli_comparison_range_options, cli_frame_filter_options, cli_span_filter_options,
                cli_list_options, cli_input_options},
    .examples = {"compare before.kuitrace after.kuitrace",
                 "compare app.kuitrace app.kuitrace --before-frames 1:100 --after-frames 101:200"},
    .run = run_compare_command};
