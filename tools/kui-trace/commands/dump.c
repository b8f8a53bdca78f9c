#include "report/dump/dump.h"
#include "format/reader.h"
#include "index/recording.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/follow_loop.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/follow_error.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "report/dump/line.h"
#include "timeline/selection.h"

/* Writes the records of `reader` as they arrive, until the program is interrupted. */
static bool write_arriving_records(cli_context *context, kt_reader *reader,
                                   kt_dump_formatter *formatter) {
    kt_output *output = context->output.output;
    kt_record record;
    while (!cli_is_interrupted() && !output->has_failed) {
        switch (kt_reader_next(reader, &record, &context->error)) {
        case KT_READ_RECORD:
            if (!kt_dump_formatter_update(formatter, &context->error))
                return false;
            kt_dump_formatter_write_record(formatter, output, &record);
            break;
        case KT_READ_RESTART:
            kt_dump_formatter_free(formatter);
            cli_print_message("%s: truncated or replaced; reading it from the start",
                              context->operands.items[0]);
            break;
        case KT_READ_END:
            if (!kt_output_flush(output, &context->error))
                return false;
            if (!cli_wait_for_next_poll())
                return true;
            break;
        case KT_READ_ERROR:
            return cli_fail_following(&context->error);
        }
    }
    return true;
}

static bool follow_file(cli_context *context, const char *path, bool is_json) {
    if (!cli_start_following(context))
        return false;
    kt_reader *reader = kt_reader_watch(path, &context->error);
    if (!reader)
        return false;
    kt_dump_formatter formatter = {.metadata = kt_reader_get_metadata(reader),
                                   .ticks_per_us = 1,
                                   .is_json = is_json,
                                   .has_color = context->output.has_color};
    bool is_written = write_arriving_records(context, reader, &formatter);
    kt_damage damage = kt_reader_damage(reader);
    damage.cut_off = false; /* The recorder is still writing a partial last record. */
    cli_warn_of_damage(path, damage);
    kt_dump_formatter_free(&formatter);
    kt_reader_free(reader);
    return is_written;
}

static bool dump_recording(cli_context *context, const kt_recording *recording,
                           const kt_scope *scope, bool is_json) {
    kt_selection selection;
    if (!kt_selection_init(recording, scope, &selection, &context->error))
        return false;
    if (!selection.is_unfiltered && !selection.extent.frame_count &&
        !selection.extent.interval_count)
        cli_warn_of_empty_selection(recording);
    cli_start_streaming();
    bool is_written = kt_write_dump(context->output, is_json, &selection, &context->error);
    kt_selection_free(&selection);
    return is_written;
}

static bool run_dump(cli_context *context) {
    const char *path = context->operands.items[0];
    bool is_json = cli_count_option(context, "json");
    cli_scope scope;
    if (!cli_parse_scope(context, "", &scope))
        return false;
    if (cli_count_option(context, "follow"))
        return follow_file(context, path, is_json);
    kt_recording *recording = cli_open_recording(context, path);
    if (!recording)
        return false;
    bool is_written = dump_recording(context, recording, &scope.scope, is_json);
    kt_recording_free(recording);
    return is_written;
}

static const cli_option options[] = {
    {.name = "json", .help = "Write JSON Lines, with every field"},
    {.name = "follow", .help = "Keep printing what is added to the file, until Ctrl-C"},
    {}};

const cli_command dump_command = {
    .name = "dump",
    .operands = "IN",
    .summary = "Print every record",
    .description =
        "Prints the session, the tracks, and then a line for each record in file order, with "
        "its time in milliseconds. The records of an imported trace are in time order.",
    .options = {options, cli_range_options, cli_input_options},
    .examples = {"dump app.kuitrace --frames 21:22", "dump app.kuitrace --json",
                 "dump app.kuitrace --follow"},
    .run = run_dump};
