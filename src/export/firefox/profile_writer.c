#include "export/firefox/profile_writer.h"

#include "export/firefox/column_codec.h"
#include "export/firefox/meta_writer.h"
#include "export/json_labels.h"
#include "format/session_fields.h"
#include "io/json_writer.h"
#include "io/spill_store.h"
#include "layout/layout_types.h"

/* A list of these ends with a null `name`. */
typedef struct column_source {
    const char *name;
    const char *constant;     /* If not null, the JSON value of every entry. */
    bool is_identity;         /* The entries are 0, 1, 2 and so on. */
    kt_firefox_column column; /* Otherwise, the stream that holds the entries. */
    kt_column_type type;
} column_source;

static const column_source sample_columns[] = {
    {"stack", .column = KT_COLUMN_SAMPLE_STACK},
    {"time", .column = KT_COLUMN_SAMPLE_TIME, .type = KT_COLUMN_TYPE_TIME},
    {"weight", .column = KT_COLUMN_SAMPLE_WEIGHT, .type = KT_COLUMN_TYPE_DURATION},
    {}};
static const column_source marker_columns[] = {
    {"name", .column = KT_COLUMN_MARKER_NAME},
    {"startTime", .column = KT_COLUMN_MARKER_START, .type = KT_COLUMN_TYPE_TIME},
    {"endTime", .column = KT_COLUMN_MARKER_END, .type = KT_COLUMN_TYPE_TIME},
    {"phase", .column = KT_COLUMN_MARKER_END, .type = KT_COLUMN_TYPE_HAS_TIME},
    {"category", .column = KT_COLUMN_MARKER_CATEGORY},
    {}};
static const column_source stack_columns[] = {
    {"frame", .column = KT_COLUMN_STACK_FRAME}, {"prefix", .column = KT_COLUMN_STACK_PREFIX}, {}};
static const column_source frame_columns[] = {
    {"func", .is_identity = true},         {"category", .column = KT_COLUMN_FUNCTION_CATEGORY},
    {"subcategory", .constant = "0"},      {"address", .constant = "-1"},
    {"inlineDepth", .constant = "0"},      {"nativeSymbol", .constant = "null"},
    {"innerWindowID", .constant = "null"}, {"line", .constant = "null"},
    {"column", .constant = "null"},        {}};
static const column_source function_columns[] = {{"name", .column = KT_COLUMN_FUNCTION_NAME},
                                                 {"isJS", .constant = "false"},
                                                 {"relevantForJS", .constant = "false"},
                                                 {"resource", .constant = "-1"},
                                                 {"fileName", .constant = "null"},
                                                 {"lineNumber", .constant = "null"},
                                                 {"columnNumber", .constant = "null"},
                                                 {}};

/* Writes the last members of a table of `length` entries, and its closing brace. */
static void end_table(kt_firefox_profile *profile, uint32_t row_index, uint64_t length,
                      const column_source *columns) {
    kt_output *output = profile->output;
    kt_output_write_string(output, "\"length\":");
    kt_output_write_u64(output, length);
    for (const column_source *source = columns; source->name; source++) {
        bool is_generated = source->constant || source->is_identity;
        kt_output_printf(output, ",\"%s\":[", source->name);
        if (!is_generated)
            kt_column_write_json(&profile->columns,
                                 kt_firefox_get_stream_index(row_index, source->column),
                                 source->type, profile->layout.ticks_per_us, output);
        for (uint64_t i = 0; is_generated && i < length; i++) {
            kt_output_write_string(output, i ? "," : "");
            if (source->constant)
                kt_output_write_string(output, source->constant);
            else
                kt_output_write_u64(output, i);
        }
        kt_output_write_char(output, ']');
    }
    kt_output_write_char(output, '}');
}

static void begin_thread(kt_output *output) {
    kt_output_write_string(output, "\n{\"markers\":{\"data\":[");
}

/* Writes the rest of a thread, after the values of its marker data. */
static void end_thread(kt_firefox_profile *profile, uint32_t row_index, bool is_top_thread) {
    kt_output *output = profile->output;
    const kt_firefox_thread *thread = &profile->threads.items[row_index];
    const kt_row *row = &profile->layout.rows.items[row_index];
    kt_output_write_string(output, "],");
    end_table(profile, row_index, thread->marker_count, marker_columns);
    kt_output_write_string(output, ",\n\"samples\":{\"weightType\":\"tracing-ms\",");
    end_table(profile, row_index, thread->sample_count, sample_columns);
    kt_output_write_string(output, ",\n\"stackTable\":{");
    end_table(profile, row_index, thread->stack_count, stack_columns);
    kt_output_write_string(output, ",\n\"frameTable\":{");
    end_table(profile, row_index, thread->function_count, frame_columns);
    kt_output_write_string(output, ",\n\"funcTable\":{");
    end_table(profile, row_index, thread->function_count, function_columns);
    kt_output_write_string(output, ",\n\"name\":");
    if (row_index == KT_ROW_FRAMES && !row->is_used)
        kt_output_write_string(output, "\"gauges\"");
    else
        kt_json_labels_write(&profile->labels, output, row->name_label);
    kt_output_write_string(output, ",\"processName\":");
    kt_output_write_json_string(output, kt_get_process_name(&profile->recording->metadata));
    kt_output_printf(output,
                     ",\"pid\":\"1\",\"tid\":%u,\"isMainThread\":%s,\"showMarkersInTimeline\":%s,",
                     row->thread_id, is_top_thread ? "true" : "false",
                     row_index == KT_ROW_FRAMES ? "true" : "false");
    kt_output_write_string(
        output, "\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
                "\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
                "\"resourceTable\":{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]},"
                "\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],"
                "\"functionSize\":[]}}");
}

/* Returns the first row in display order that has markers, or KT_ROW_MAIN if there is none. */
static uint32_t find_top_row(const kt_firefox_profile *profile) {
    const kt_u32_vector *order = &profile->layout.row_order;
    for (size_t i = 0; i < order->count; i++)
        if (profile->threads.items[order->items[i]].marker_count)
            return order->items[i];
    return KT_ROW_MAIN;
}

/* Writes the rows that have markers, and at least one. Returns their count. The profiler shows the
 * thread with isMainThread on top and the others in file order, which restores the rows' order. */
static size_t write_threads(kt_firefox_profile *profile) {
    uint32_t top_row_index = find_top_row(profile);
    size_t thread_count = 0;
    if (profile->threads.items[KT_ROW_MAIN].marker_count) {
        end_thread(profile, KT_ROW_MAIN, top_row_index == KT_ROW_MAIN);
        thread_count++;
    }
    for (size_t i = 0; i < profile->layout.row_order.count; i++) {
        uint32_t row_index = profile->layout.row_order.items[i];
        bool has_markers = profile->threads.items[row_index].marker_count > 0;
        if (has_markers ? row_index == KT_ROW_MAIN : row_index != top_row_index)
            continue;
        kt_output_write_string(profile->output, thread_count++ ? "," : "");
        begin_thread(profile->output);
        kt_spill_store_copy_stream(&profile->columns,
                                   kt_firefox_get_stream_index(row_index, KT_COLUMN_MARKER_DATA),
                                   strlen(","), profile->output);
        end_thread(profile, row_index, row_index == top_row_index);
    }
    return thread_count;
}

void kt_firefox_begin_document(kt_firefox_profile *profile) {
    kt_output_write_string(profile->output, "{\"libs\":[],\"threads\":[");
}

void kt_firefox_begin_main_thread(kt_firefox_profile *profile) {
    begin_thread(profile->output);
}

void kt_firefox_end_document(kt_firefox_profile *profile) {
    kt_output *output = profile->output;
    size_t thread_count = write_threads(profile);
    kt_output_write_string(output, "],\n\"shared\":{\"stringArray\":[");
    for (size_t label = 0; label < profile->layout.labels.count; label++) {
        kt_output_write_string(output, label ? "," : "");
        kt_json_labels_write(&profile->labels, output, label);
    }
    kt_output_write_string(output, "]},\n\"meta\":");
    kt_json_writer json_writer;
    kt_json meta = kt_json_begin_object(&json_writer, output);
    kt_firefox_write_meta(profile, meta, thread_count);
    kt_json_end(meta);
    kt_output_write_string(output, "}\n");
}
