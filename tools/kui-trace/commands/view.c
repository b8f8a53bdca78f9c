/* `kui-trace view`: the timeline in the terminal. */
#include "base/text.h"
#include "index/recording.h"
#include "io/file.h"
#include "io/input_file.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "kui-trace/view/event_loop.h"
#include "kui-trace/view/navigation.h"
#include "kui-trace/view/state.h"
#include "kuitrace/export.h"

#include <sys/stat.h>

static const char VIEWER_APP_NAME[] = "kui-trace view";

/* The options that select the initial range. At most one is present. */
typedef struct initial_target {
    cli_scope range;
    uint64_t frame_number, span_id;
} initial_target;

static bool parse_initial_target(cli_context *context, initial_target *target) {
    if (!cli_parse_scope(context, "", &target->range) ||
        !cli_parse_u64_option(context, "frame", &target->frame_number) ||
        !cli_parse_u64_option(context, "span", &target->span_id))
        return false;
    size_t option_count = cli_count_option(context, "frame") + cli_count_option(context, "span") +
                          (target->range.scope.range != KT_RANGE_WHOLE);
    if (option_count > 1)
        return cli_fail_usage(context,
                              "expected at most one of --frame, --span, --frames and --time");
    return true;
}

static bool go_to_initial_target(cli_context *context, const initial_target *target,
                                 view_state *view) {
    if (cli_count_option(context, "frame"))
        return view_go_to_frame_number(view, target->frame_number, &context->error);
    if (cli_count_option(context, "span"))
        return view_go_to_span_id(view, target->span_id, &context->error);
    if (target->range.scope.range != KT_RANGE_WHOLE)
        return view_go_to_range(view, &target->range.scope, &context->error);
    return true;
}

/* Returns whether the regular file `path` starts with a session that this command recorded. */
static bool is_viewer_recording(const char *path) {
    kt_reader *reader = kt_reader_open(path, &(kt_error){});
    kt_record record;
    bool is_match = reader && kt_reader_next(reader, &record, &(kt_error){}) == KT_READ_RECORD &&
                    record.kind == KT_SESSION &&
                    kt_text_equals(record.session.app, KT_TEXT(VIEWER_APP_NAME));
    kt_reader_free(reader);
    return is_match;
}

/* Returns why the viewer must not record to `path`, or null. The variable is often still set for
 * the app whose recording is being viewed. */
static const char *find_recording_conflict(const char *path, const kt_recording *input) {
    struct stat status;
    if (kt_input_file_is_same_file(&input->file, path))
        return "it is the input";
    if (kt_format_of_path(path) != KT_FORMAT_KUITRACE || kt_path_is_gzip(path))
        return "view records only uncompressed .kuitrace files";
    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || (status.st_size && !is_viewer_recording(path))))
        return "it exists and view did not write it";
    return nullptr;
}

/* Returns a recorder for $KUI_PERF_TRACE, or null. A failure is only a warning. */
static kt_recorder *open_recorder(const kt_recording *input) {
    const char *path = getenv("KUI_PERF_TRACE");
    if (!path || !*path)
        return nullptr;
    const char *conflict = find_recording_conflict(path, input);
    if (conflict) {
        cli_print_message("warning: not recording to KUI_PERF_TRACE=%s: %s", path, conflict);
        return nullptr;
    }
    kt_recorder_options options = {.struct_size = sizeof options, .app_name = VIEWER_APP_NAME};
    kt_error error;
    kt_recorder *recorder = kt_recorder_open(path, &options, &error);
    if (!recorder)
        cli_print_message("warning: not recording to KUI_PERF_TRACE: %s", error.message);
    return recorder;
}

static bool show_recording(cli_context *context, const initial_target *target,
                           const kt_recording *recording, kt_recorder *recorder) {
    view_state view;
    if (!view_init(&view, recording, recorder, &context->error))
        return false;
    bool is_shown = go_to_initial_target(context, target, &view);
    if (is_shown) {
        cli_start_streaming();
        is_shown = view_run_event_loop(&view, context->output.has_color, &context->error);
    }
    view_free(&view);
    return is_shown;
}

static bool run_with_recorder(cli_context *context, const initial_target *target,
                              const kt_recording *recording) {
    kt_recorder *recorder = open_recorder(recording);
    bool is_shown = show_recording(context, target, recording, recorder);
    kt_error error;
    if (!kt_recorder_close(recorder, &error))
        cli_print_message("warning: the recording in KUI_PERF_TRACE is incomplete: %s",
                          error.message);
    return is_shown;
}

static bool run_view(cli_context *context) {
    initial_target target = {};
    if (!parse_initial_target(context, &target))
        return false;
    kt_recording *recording = cli_open_recording(context, context->operands.items[0]);
    if (!recording)
        return false;
    bool is_shown =
        view_prepare_terminal(&context->error) && run_with_recorder(context, &target, recording);
    kt_recording_free(recording);
    return is_shown;
}

static const cli_option options[] = {
    {.name = "frame", .value_name = "N", .help = "Open on the frame numbered N"},
    {.name = "span", .value_name = "ID", .help = "Open on the span with this id"},
    {.name = "frames", .value_name = "A:B", .help = "Open on the frames numbered A to B"},
    {.name = "time", .value_name = "A:B", .help = "Open on a time range, such as 41s:43.5s"},
    {}};

const cli_command view_command = {
    .name = "view",
    .operands = "IN",
    .summary = "Explore the timeline in the terminal",
    .description =
        "Shows every frame's stall against the budget, the spans of each track over time, "
        "counters and gauges, and details of what is selected.\n"
        "Press w for the worst frame, the arrow keys to move between spans, Enter to zoom, ? for "
        "all the keys and q to quit. The mouse selects, pans and zooms.\n"
        "With KUI_PERF_TRACE=FILE in the environment, it records its own frames to FILE.",
    .options = {options, cli_input_options},
    .examples = {"view app.kuitrace", "view app.kuitrace --frame 120",
                 "view app.kuitrace --time 2s:2.5s"},
    .run = run_view};
