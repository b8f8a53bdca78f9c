#include "kui-trace/commands/recording_input.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/number_parse.h"
#include "index/recording.h"
#include "index/recording_open.h"
#include "io/file.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "render/styled_output.h"

#include <inttypes.h>

const cli_option cli_input_options[] = {
    {.name = "from", .value_name = "FORMAT", .help = "The input's format, instead of detecting it"},
    {.name = "track",
     .value_name = "GLOB",
     .help = "Only the tracks whose name matches; repeatable"},
    {.name = "label",
     .value_name = "ARG",
     .help = "In a trace, append this argument's value to each span's name"},
    {.name = "frame-span",
     .value_name = "NAME",
     .help = "In a trace, each span of this name is a frame"},
    {.name = "frame-mark",
     .value_name = "NAME",
     .help = "In a trace, each mark of this name starts a frame"},
    {.name = "frame-budget",
     .value_name = "TIME",
     .help = "The time available to a frame, such as 8.3ms"},
    {}};

static bool parse_frame_budget(cli_context *context, uint64_t *budget_ns) {
    const char *value = cli_get_option(context, "frame-budget");
    if (value && (!kt_parse_duration(kt_text_of(value), 1, budget_ns) || *budget_ns < 1000))
        return cli_fail_usage(
            context, "--frame-budget takes a time of at least 1us, such as 8.3ms, not '%s'", value);
    return true;
}

static bool parse_track_patterns(cli_context *context, kt_open_options *options) {
    const char **patterns =
        kt_allocate(cli_count_option(context, "track"), sizeof *patterns, &context->error);
    if (!patterns)
        return false;
    options->track_patterns = patterns;
    for (size_t i = 0; i < context->options.count; i++)
        if (cli_option_has_name(&context->options.items[i], "track"))
            patterns[options->track_pattern_count++] = context->options.items[i].value;
    return true;
}

static bool create_thread_pool(cli_context *context, kt_open_options *options) {
    uint64_t thread_count = 0;
    if (!cli_parse_u64_option(context, "threads", &thread_count))
        return false;
    if (cli_count_option(context, "threads") && !thread_count)
        return cli_fail_usage(context, "--threads takes a number of at least 1, not '0'");
    options->thread_pool = kt_thread_pool_create(thread_count, &context->error);
    return options->thread_pool != nullptr;
}

bool cli_parse_open_options(cli_context *context) {
    kt_open_options *options = &context->open_options;
    *options = (kt_open_options){.struct_size = sizeof *options,
                                 .progress = &cli_progress,
                                 .format = cli_get_option(context, "from"),
                                 .label_argument = cli_get_option(context, "label"),
                                 .frame_span = cli_get_option(context, "frame-span"),
                                 .frame_mark = cli_get_option(context, "frame-mark")};
    if (options->frame_span && options->frame_mark)
        return cli_fail_usage(context, "--frame-span and --frame-mark cannot be combined");
    if (!parse_frame_budget(context, &options->frame_budget_ns))
        return false;
    if (!parse_track_patterns(context, options))
        return false;
    return create_thread_pool(context, options);
}

void cli_free_open_options(cli_context *context) {
    kt_thread_pool_free(context->open_options.thread_pool);
    free((void *)context->open_options.track_patterns);
}

void cli_warn_of_trailing_data(const char *path, uint64_t offset) {
    if (offset)
        cli_print_message(
            "%s: warning: ignored the data after the gzip member that ends at byte %" PRIu64,
            kt_get_input_display_name(path), offset);
}

bool cli_open_input(cli_context *context, const char *path, kt_input *input) {
    if (!kt_input_open(input, path, context->open_options.format, &cli_progress, &context->error))
        return false;
    cli_warn_of_trailing_data(path, input->file.trailing_data_offset);
    return true;
}

void cli_warn_of_import_damage(const char *path, const kt_import_counters *counters) {
    for (kt_skip_cause cause = 0; kt_skip_cause_is_damage(cause); cause++) {
        char text[KT_SKIP_MESSAGE_BUFFER_SIZE];
        if (kt_import_counters_format(counters, cause, text))
            cli_print_message("%s: warning: %s", kt_get_input_display_name(path), text);
    }
}

void cli_warn_of_damage(const char *path, kt_damage damage) {
    char malformed_text[128] = "", truncation_text[128] = "";
    if (damage.malformed)
        kt_snprintf(malformed_text, sizeof malformed_text,
                    "skipped %" PRIu64 " malformed record%s, the first at byte %" PRIu64 "%s",
                    damage.malformed, kt_get_plural_suffix(damage.malformed),
                    damage.malformed_offset, damage.cut_off ? "; " : "");
    if (damage.cut_off)
        kt_snprintf(truncation_text, sizeof truncation_text,
                    "cut off at byte %" PRIu64 " (%" PRIu64 " byte%s of a last record ignored)",
                    damage.pending_offset, damage.pending_bytes,
                    kt_get_plural_suffix(damage.pending_bytes));
    if (damage.malformed || damage.cut_off)
        cli_print_message("%s: warning: %s%s", kt_get_input_display_name(path), malformed_text,
                          truncation_text);
}

void cli_warn_of_recording_damage(const kt_recording *recording) {
    /* An importer reports a truncated last event itself, with its offset in the original. */
    if (!recording->import_counters.counts[KT_SKIP_TRUNCATED_TAIL])
        cli_warn_of_damage(recording->file.path, recording->damage);
    cli_warn_of_import_damage(recording->file.path, &recording->import_counters);
}

kt_recording *cli_open_recording_input(cli_context *context, kt_input *input) {
    kt_recording *recording =
        kt_recording_open_input(input, &context->open_options, &context->error);
    if (recording)
        cli_warn_of_recording_damage(recording);
    return recording;
}

kt_recording *cli_open_recording(cli_context *context, const char *path) {
    kt_input input;
    return cli_open_input(context, path, &input) ? cli_open_recording_input(context, &input)
                                                 : nullptr;
}

void cli_warn_of_empty_selection(const kt_recording *recording) {
    char contents[KT_CONTENTS_BUFFER_SIZE];
    cli_print_message("%s: no frame is selected; %s", recording->file.name,
                      kt_recording_format_contents(recording, contents));
}

bool cli_validate_stdin_operands(cli_context *context) {
    size_t stdin_count = 0;
    for (size_t i = 0; i < context->operands.count; i++)
        stdin_count += kt_path_is_stdio(context->operands.items[i]);
    if (stdin_count > 1)
        return cli_fail_usage(context, "only one input can be standard input");
    return true;
}
