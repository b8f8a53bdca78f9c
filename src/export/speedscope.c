/* speedscope's format: one evented profile for each row that has slices. A profile's events are
 * contiguous, so they are first collected by row, in a binary form a third the size of the JSON. */
#include "export/exporter.h"
#include "format/session_fields.h"
#include "index/recording.h"
#include "io/json_writer.h"
#include "io/spill_store.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/track_layout.h"

typedef struct [[gnu::packed]] stored_event {
    uint64_t time_ticks;
    uint32_t frame_index : 31, is_close : 1;
} stored_event;

/* A "frame" is speedscope's term for a distinct pair of name and category. */
typedef struct speedscope_writer {
    kt_output *output;
    kt_track_layout layout;
    kt_u64_vector frame_keys; /* The name label in the high half, the category in the low half. */
    kt_hash_map frame_index_by_key;
    kt_spill_store events; /* A stream of stored_event for each row. */
    kt_byte_vector has_slices_by_row;
    uint64_t start_ticks, end_ticks;
    bool is_first_event; /* Of the profile being written. */
} speedscope_writer;

KT_INLINE void store_event(speedscope_writer *writer, uint32_t row_index, stored_event event) {
    char *destination = kt_spill_store_reserve(&writer->events, row_index);
    memcpy(destination, &event, sizeof event);
    kt_spill_store_commit(&writer->events, row_index, destination + sizeof event);
}

static uint64_t open_slice(void *context, const kt_slice *slice) {
    speedscope_writer *writer = context;
    uint64_t key = kt_pack_u32_pair(slice->name_label, slice->category_label);
    uint32_t frame_index = kt_hash_map_get_or_assign_id(&writer->frame_index_by_key, key);
    if (KT_UNLIKELY(frame_index >= writer->frame_keys.count))
        kt_output_check_allocation(writer->output, frame_index != KT_NONE &&
                                                       KT_VECTOR_PUSH(writer->frame_keys, key));
    if (!slice->depth) {
        writer->start_ticks = kt_min(writer->start_ticks, slice->start_ticks);
        writer->end_ticks = kt_max(writer->end_ticks, slice->start_ticks + slice->duration_ticks);
        if (KT_VECTOR_EXTEND(writer->has_slices_by_row, slice->row_index + 1ULL))
            writer->has_slices_by_row.items[slice->row_index] = true;
        else
            kt_output_check_allocation(writer->output, false);
    }
    store_event(writer, slice->row_index,
                (stored_event){slice->start_ticks, frame_index & INT32_MAX, false});
    return frame_index;
}

static void close_slice(void *context, uint32_t row_index, uint64_t end_ticks,
                        uint64_t frame_index) {
    store_event(context, row_index, (stored_event){end_ticks, frame_index & INT32_MAX, true});
}

static bool check_status(void *context, kt_error *error) {
    const speedscope_writer *writer = context;
    return kt_spill_store_check(&writer->events, error) && kt_output_check(writer->output, error);
}

static void write_events(void *context, const char *bytes, size_t size) {
    speedscope_writer *writer = context;
    kt_output *output = writer->output;
    for (size_t offset = 0; offset < size; offset += sizeof(stored_event)) {
        stored_event event;
        memcpy(&event, bytes + offset, sizeof event);
        char *cursor = kt_output_reserve(output);
        *cursor = ',';
        cursor = KT_FORMAT_LITERAL(cursor + !writer->is_first_event, "{\"type\":\"");
        *cursor++ = event.is_close ? 'C' : 'O';
        cursor = kt_format_u64(KT_FORMAT_LITERAL(cursor, "\",\"frame\":"), event.frame_index);
        cursor = kt_format_u64(KT_FORMAT_LITERAL(cursor, ",\"at\":"), event.time_ticks);
        output->cursor = KT_FORMAT_LITERAL(cursor, "}");
        writer->is_first_event = false;
    }
}

static void write_frames(speedscope_writer *writer, kt_json frames) {
    for (size_t i = 0; i < writer->frame_keys.count; i++) {
        uint64_t key = writer->frame_keys.items[i];
        kt_json frame = kt_json_add_object(frames, nullptr);
        kt_json_add_text(frame, "name",
                         kt_track_layout_get_label(&writer->layout, (uint32_t)(key >> 32)));
        kt_json_add_text(frame, "file", kt_track_layout_get_label(&writer->layout, (uint32_t)key));
    }
}

static void write_profile(speedscope_writer *writer, kt_json profile, uint32_t row_index) {
    const kt_track_layout *layout = &writer->layout;
    kt_json_add_string(profile, "type", "evented");
    kt_json_add_string(profile, "unit", layout->ticks_per_us == 1 ? "microseconds" : "nanoseconds");
    kt_json_add_text(profile, "name",
                     kt_track_layout_get_label(layout, layout->rows.items[row_index].name_label));
    kt_json_add_u64(profile, "startValue", kt_min(writer->start_ticks, writer->end_ticks));
    kt_json_add_u64(profile, "endValue", writer->end_ticks);
    kt_output_write_char(kt_json_begin_value(profile, "events"), '[');
    writer->is_first_event = true;
    kt_spill_store_visit_stream(&writer->events, row_index, write_events, writer);
    kt_output_write_char(writer->output, ']');
}

/* Without any slice, the main row is written empty, because speedscope requires a profile. */
static bool has_profile(const speedscope_writer *writer, uint32_t row_index) {
    if (!writer->frame_keys.count)
        return row_index == KT_ROW_MAIN;
    return row_index < writer->has_slices_by_row.count &&
           writer->has_slices_by_row.items[row_index];
}

static void write_document(speedscope_writer *writer, const kt_recording *recording) {
    kt_json_writer json_writer;
    kt_json root = kt_json_begin_object(&json_writer, writer->output);
    kt_json_add_string(root, "$schema", "https://www.speedscope.app/file-format-schema.json");
    kt_json_add_string(root, "exporter", "kui-trace@" KT_VERSION);
    kt_json_add_text(root, "name", kt_get_process_name(&recording->metadata));
    write_frames(writer, kt_json_add_array(kt_json_add_object(root, "shared"), "frames"));
    kt_json profiles = kt_json_add_array(root, "profiles");
    size_t profile_count = 0, active_index = 0;
    for (size_t i = 0; i < writer->layout.row_order.count; i++) {
        uint32_t row_index = writer->layout.row_order.items[i];
        if (!has_profile(writer, row_index))
            continue;
        if (row_index == KT_ROW_MAIN)
            active_index = profile_count;
        profile_count++;
        write_profile(writer, kt_json_add_object(profiles, nullptr), row_index);
    }
    kt_json_add_u64(root, "activeProfileIndex", active_index);
    kt_json_end(root);
    kt_output_write_char(writer->output, '\n');
}

bool kt_export_speedscope(const kt_export_job *job) {
    static const kt_layout_callbacks callbacks = {.open_slice = open_slice,
                                                  .close_slice = close_slice,
                                                  .check_status = check_status,
                                                  .skip_arguments = true};
    speedscope_writer writer = {.output = job->output,
                                .events.thread_pool = job->recording->thread_pool,
                                .start_ticks = UINT64_MAX};
    bool is_written = kt_track_layout_build(&writer.layout, job->selection, job->min_ticks,
                                            &callbacks, &writer, job->error);
    if (is_written) {
        write_document(&writer, job->recording);
        is_written = check_status(&writer, job->error);
    }
    kt_spill_store_free(&writer.events);
    KT_VECTOR_FREE(writer.frame_keys);
    KT_VECTOR_FREE(writer.has_slices_by_row);
    kt_hash_map_free(&writer.frame_index_by_key);
    kt_track_layout_free(&writer.layout);
    return is_written;
}
