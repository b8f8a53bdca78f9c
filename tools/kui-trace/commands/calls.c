/* `kui-trace calls`: the public span iterator's spans as CSV. */
#include "base/arithmetic.h"
#include "base/number_format.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "kuitrace/timeline.h"
#include "render/csv.h"

/* Both write a comma and then a field, which is empty for KT_ABSENT. */

static void write_number_field(kt_output *output, uint64_t value) {
    kt_output_write_char(output, ',');
    if (value != KT_ABSENT)
        kt_output_write_u64(output, value);
}

static void write_time_field(kt_output *output, uint64_t time_ns) {
    kt_output_write_char(output, ',');
    if (time_ns != KT_ABSENT)
        output->cursor = kt_trim_fraction(kt_format_millionths(kt_output_reserve(output), time_ns));
}

static void write_call(kt_output *output, const kt_span_info *span) {
    kt_output_write_csv_text(output, span->name);
    kt_output_write_char(output, ',');
    kt_output_write_csv_text(output, span->origin);
    kt_output_write_char(output, ',');
    kt_output_write_csv_text(output, span->track);
    write_time_field(output, span->start_ns);
    write_time_field(output, span->duration_ns);
    write_time_field(output, span->self_ns);
    write_time_field(output, span->cpu_ns);
    write_number_field(output, span->id);
    write_number_field(output, span->parent_id ? span->parent_id : KT_ABSENT);
    write_number_field(output, span->has_frame ? span->frame : KT_ABSENT);
    kt_output_write_string(output, span->is_cut ? ",true\n" : ",false\n");
}

static bool write_calls(cli_context *context, const kt_recording *recording,
                        const kt_span_iterator_options *options) {
    kt_span_iterator *iterator = kt_span_iterator_open(recording, options, &context->error);
    if (!iterator)
        return false;
    kt_output *output = context->output.output;
    cli_start_streaming();
    kt_output_write_string(output,
                           "name,origin,track,start,duration,self,cpu,id,parent,frame,cut\n");
    const kt_span_info *span;
    kt_read status;
    while ((status = kt_span_iterator_next(iterator, &span, &context->error)) == KT_READ_RECORD &&
           !output->has_failed)
        write_call(output, span);
    kt_span_iterator_free(iterator);
    return status != KT_READ_ERROR;
}

static bool run_calls(cli_context *context) {
    cli_scope scope;
    uint64_t min_us = 0;
    if (!cli_parse_scope(context, "", &scope) || !cli_parse_u64_option(context, "min-us", &min_us))
        return false;
    kt_recording *recording = cli_open_recording(context, context->operands.items[0]);
    if (!recording)
        return false;
    kt_span_iterator_options options = {.struct_size = sizeof options,
                                        .scope = scope.scope,
                                        .min_duration_ns = kt_multiply_saturating(min_us, 1000)};
    bool is_written = write_calls(context, recording, &options);
    kt_recording_free(recording);
    return is_written;
}

const cli_command calls_command = {
    .name = "calls",
    .operands = "IN",
    .summary = "Print every span as CSV, in time order",
    .description = "Prints a row for each span of any track, for a spreadsheet or a script. Times "
                   "are in milliseconds, and exact.",
    .options = {cli_min_duration_options, cli_range_options, cli_frame_filter_options,
                cli_input_options},
    .examples = {"calls app.kuitrace --min-us 500", "calls trace.json --time 2s:3s"},
    .run = run_calls};
