/* Chrome's Trace Event JSON. Every slice is one "X" event, because viewers misorder a mix of "X"
 * and "B"/"E" events. */
#include "export/exporter.h"
#include "export/json_labels.h"
#include "format/session_fields.h"
#include "index/recording.h"
#include "io/json_writer.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/track_layout.h"

typedef struct chrome_writer {
    const kt_recording *recording;
    kt_output *output;
    kt_track_layout layout;
    kt_json_labels labels;
} chrome_writer;

KT_INLINE void write_name_and_category(chrome_writer *writer, const kt_slice *slice) {
    kt_output *output = writer->output;
    kt_output_write_string(output, ",\n{\"name\":");
    if (slice->kind == KT_SLICE_FRAME) {
        kt_output_write_string(output, "\"frame ");
        kt_output_write_u64(output,
                            kt_recording_get_frame(writer->recording, slice->frame_index)->number);
        kt_output_write_char(output, '"');
    } else {
        kt_json_labels_write(&writer->labels, output, slice->name_label);
    }
    kt_output_write_string(output, ",\"cat\":");
    kt_json_labels_write(&writer->labels, output, slice->category_label);
}

static void write_event(void *context, const kt_slice *slice) {
    chrome_writer *writer = context;
    kt_output *output = writer->output;
    uint32_t ticks_per_us = writer->layout.ticks_per_us;
    write_name_and_category(writer, slice);
    char *cursor = KT_FORMAT_LITERAL(kt_output_reserve(output), ",\"ts\":");
    cursor = kt_format_json_us(cursor, slice->start_ticks, ticks_per_us);
    if (slice->kind == KT_SLICE_INSTANT) {
        /* Chrome DevTools ignores the phase "i". Perfetto reads both. */
        cursor = KT_FORMAT_LITERAL(cursor, ",\"ph\":\"I\",\"s\":\"t\"");
    } else {
        cursor = KT_FORMAT_LITERAL(cursor, ",\"ph\":\"X\",\"dur\":");
        cursor = kt_format_json_us(cursor, slice->duration_ticks, ticks_per_us);
    }
    cursor = KT_FORMAT_LITERAL(cursor, ",\"pid\":1,\"tid\":");
    cursor = kt_format_u64(cursor, writer->layout.rows.items[slice->row_index].thread_id);
    output->cursor = KT_FORMAT_LITERAL(cursor, ",\"args\":{");
    kt_json_labels_write_arguments(&writer->labels, output, slice, true);
    kt_output_write_string(output, "}}");
}

static uint64_t write_slice(void *context, const kt_slice *slice) {
    write_event(context, slice);
    return 0;
}

/* Perfetto distinguishes series by name and key, and chrome://tracing by name and category. */
static void write_sample(void *context, const kt_series_sample *sample) {
    chrome_writer *writer = context;
    kt_output *output = writer->output;
    kt_output_write_string(output, ",\n{\"name\":");
    kt_json_labels_write(&writer->labels, output, sample->name_label);
    char *cursor =
        KT_FORMAT_LITERAL(kt_output_reserve(output), ",\"ph\":\"C\",\"pid\":1,\"tid\":1,\"ts\":");
    output->cursor = kt_format_json_us(cursor, sample->time_ticks, writer->layout.ticks_per_us);
    if (sample->is_gauge) {
        kt_output_write_string(output, ",\"cat\":\"gauge\",\"args\":{\"value\":");
        kt_output_write_double(output, sample->gauge_value);
    } else {
        kt_output_write_string(output, ",\"cat\":\"counter\",\"args\":{\"per frame\":");
        kt_output_write_i64(output, sample->counter_value);
    }
    kt_output_write_string(output, "}}");
}

static bool check_status(void *context, kt_error *error) {
    const chrome_writer *writer = context;
    return kt_output_check(writer->output, error);
}

static void write_header(const chrome_writer *writer) {
    kt_output_write_string(writer->output,
                           "{\"traceEvents\":[\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":1,"
                           "\"tid\":1,\"args\":{\"name\":");
    kt_output_write_json_string(writer->output, kt_get_process_name(&writer->recording->metadata));
    kt_output_write_string(writer->output, "}}");
}

static void write_thread_metadata(chrome_writer *writer) {
    const kt_track_layout *layout = &writer->layout;
    for (size_t i = 0; i < layout->row_order.count; i++) {
        const kt_row *row = &layout->rows.items[layout->row_order.items[i]];
        if (!row->is_used)
            continue;
        kt_output_printf(writer->output,
                         ",\n{\"name\":\"thread_sort_index\",\"ph\":\"M\",\"pid\":1,\"tid\":%u,"
                         "\"args\":{\"sort_index\":%zu}}"
                         ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":%u,"
                         "\"args\":{\"name\":",
                         row->thread_id, i, row->thread_id);
        kt_json_labels_write(&writer->labels, writer->output, row->name_label);
        kt_output_write_string(writer->output, "}}");
    }
}

static void write_footer(const chrome_writer *writer) {
    kt_session_fields fields;
    kt_session_fields_init(&fields, &writer->recording->metadata);
    kt_output_write_string(writer->output, "\n],\"displayTimeUnit\":\"ms\",\"otherData\":");
    kt_json_writer json_writer;
    kt_json session = kt_json_begin_object(&json_writer, writer->output);
    for (size_t i = 0; i < fields.count; i++)
        kt_json_add_text(session, fields.keys[i], fields.values[i]);
    kt_json_end(session);
    kt_output_write_string(writer->output, "}\n");
}

bool kt_export_chrome(const kt_export_job *job) {
    static const kt_layout_callbacks callbacks = {.open_slice = write_slice,
                                                  .add_instant = write_event,
                                                  .add_sample = write_sample,
                                                  .check_status = check_status,
                                                  .max_depth = KT_PERFETTO_MAX_DEPTH};
    chrome_writer writer = {.recording = job->recording, .output = job->output};
    kt_json_labels_init(&writer.labels, &writer.layout);
    write_header(&writer);
    bool is_built = kt_track_layout_build(&writer.layout, job->selection, job->min_ticks,
                                          &callbacks, &writer, job->error);
    if (is_built) {
        write_thread_metadata(&writer);
        write_footer(&writer);
    }
    kt_json_labels_free(&writer.labels);
    kt_track_layout_free(&writer.layout);
    return is_built;
}
