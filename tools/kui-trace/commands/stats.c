#include "analysis/stats.h"
#include "analysis/incremental_stats.h"
#include "index/recording.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/follow_loop.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/follow_error.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "render/styled_output.h"
#include "report/stats.h"
#include "timeline/selection.h"

#include <sys/ioctl.h>
#include <unistd.h>

static constexpr uint64_t DEFAULT_ROW_LIMIT = 10;

/* The state of `stats --follow`. */
typedef struct live_stats {
    kt_incremental_stats incremental;
    uint64_t row_limit;
    bool has_output;
    size_t drawn_line_count; /* On a terminal. */
} live_stats;

static void write_stats(const cli_context *context, kt_styled_output styled,
                        const kt_stats *stats) {
    if (cli_count_option(context, "json"))
        kt_write_stats_json(styled.output, stats);
    else
        kt_write_stats_text(styled, stats);
}

/* Replaces the `previous_line_count` lines above the terminal's cursor with `text`, and returns the
 * new line count. Lines are clipped instead of wrapping or scrolling, because the cursor could not
 * return to them. */
static size_t redraw_lines(kt_output *output, kt_text text, size_t previous_line_count) {
    struct winsize size = {};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    size_t max_line_count = size.ws_row ? size.ws_row - 1U : SIZE_MAX, line_count = 0;
    if (previous_line_count)
        kt_output_printf(output, "\x1b[%zuA", previous_line_count);
    kt_output_write_string(output, "\r\x1b[?7l");
    for (size_t i = 0; i < text.size && line_count < max_line_count; i++) {
        kt_output_write_string(output, text.data[i] == '\n' ? "\x1b[K" : "");
        kt_output_write_char(output, text.data[i]);
        line_count += text.data[i] == '\n';
    }
    kt_output_write_string(output, "\x1b[J\x1b[?7h");
    return line_count;
}

static bool write_update(cli_context *context, live_stats *live) {
    kt_stats stats;
    if (!kt_incremental_stats_compute(&live->incremental, live->row_limit, &stats, &context->error))
        return false;
    kt_output text, *output = context->output.output;
    kt_output_init(&text);
    write_stats(context,
                (kt_styled_output){.output = &text, .has_color = context->output.has_color},
                &stats);
    kt_output_propagate_error(output, &text);
    bool is_json = cli_count_option(context, "json");
    if (!is_json && cli_is_terminal(STDOUT_FILENO)) {
        live->drawn_line_count =
            redraw_lines(output, kt_output_get_text(&text), live->drawn_line_count);
    } else {
        kt_output_write_string(output, live->has_output && !is_json ? "\n" : "");
        kt_output_write_text(output, kt_output_get_text(&text));
    }
    live->has_output = true;
    kt_output_free(&text);
    kt_stats_free(&stats);
    return kt_output_flush(output, &context->error);
}

/* Writes the stats if the file has changed. */
static bool poll_file(cli_context *context, live_stats *live) {
    bool has_changed;
    if (!kt_incremental_stats_poll(&live->incremental, &has_changed, &context->error))
        return cli_fail_following(&context->error);
    if (!has_changed || !live->incremental.recording)
        return true;
    return write_update(context, live);
}

/* Whether the last poll failed only because the recorder replaced the file during a read. */
static bool has_restarted(const cli_context *context, kt_incremental_stats *incremental) {
    if (context->error.status != KT_ERR_IO || context->output.output->has_failed)
        return false;
    kt_error ignored_error;
    bool has_changed;
    return kt_incremental_stats_poll(incremental, &has_changed, &ignored_error) && has_changed &&
           !incremental->recording;
}

static bool follow_file(cli_context *context, const char *path, uint64_t row_limit) {
    if (!cli_start_following(context))
        return false;
    live_stats live = {
        .incremental = {.watcher.path = path, .open_options = &context->open_options},
        .row_limit = row_limit};
    bool has_failed;
    do
        has_failed = !poll_file(context, &live) && !has_restarted(context, &live.incremental);
    while (!has_failed && cli_wait_for_next_poll());
    kt_incremental_stats_free(&live.incremental);
    return !has_failed;
}

static bool report_recording(cli_context *context, const kt_recording *recording,
                             const kt_scope *scope, uint64_t row_limit) {
    kt_stats stats;
    if (!kt_stats_compute(&stats, recording, scope, row_limit, &context->error))
        return false;
    if (!stats.sums.frame_count && !stats.duration_ticks && !kt_scope_is_unfiltered(scope))
        cli_warn_of_empty_selection(recording);
    write_stats(context, context->output, &stats);
    kt_stats_free(&stats);
    return true;
}

static bool run_stats(cli_context *context) {
    const char *path = context->operands.items[0];
    uint64_t row_limit = DEFAULT_ROW_LIMIT;
    cli_scope scope;
    if (!cli_parse_scope(context, "", &scope) || !cli_parse_u64_option(context, "top", &row_limit))
        return false;
    if (cli_count_option(context, "follow"))
        return follow_file(context, path, row_limit);
    kt_recording *recording = cli_open_recording(context, path);
    if (!recording)
        return false;
    bool is_reported = report_recording(context, recording, &scope.scope, row_limit);
    kt_recording_free(recording);
    return is_reported;
}

static const cli_option options[] = {
    {.name = "top", .value_name = "N", .help = "How many span groups to list (10)"},
    {.name = "json", .help = "Write JSON"},
    {.name = "follow", .help = "Keep the output up to date as the file grows, until Ctrl-C"},
    {}};

const cli_command stats_command = {
    .name = "stats",
    .operands = "IN",
    .summary = "Print frame work, gaps, top spans and counters",
    .description =
        "Prints the work of the frames, the time between them, the spans that took longest in "
        "total, and the counters. Every frame counts, finished or not. For an imported trace "
        "without frames, prints its busiest tracks instead.",
    .options = {options, cli_range_options, cli_input_options},
    .examples = {"stats app.kuitrace", "stats app.kuitrace --time 1s:3s --top 20",
                 "stats app.kuitrace --follow", "stats trace.json --frame-span tick"},
    .run = run_stats};
