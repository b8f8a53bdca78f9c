/* The Firefox Profiler builds its call tree from samples and its marker chart from markers. Each
 * slice is therefore a marker, and each change of stack is a sample weighted by its duration. */
#include "export/exporter.h"
#include "export/firefox/column_codec.h"
#include "export/firefox/columns.h"
#include "export/firefox/profile_writer.h"
#include "export/json_labels.h"
#include "io/spill_store.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/track_layout.h"

KT_INLINE void append_code(kt_firefox_profile *profile, uint32_t row_index,
                           kt_firefox_column column, uint64_t code) {
    kt_column_append_code(&profile->columns, kt_firefox_get_stream_index(row_index, column), code);
}

/* Appends `index`, or null for KT_NONE. */
KT_INLINE void append_index(kt_firefox_profile *profile, uint32_t row_index,
                            kt_firefox_column column, uint32_t index) {
    append_code(profile, row_index, column, kt_column_encode_index(index));
}

/* Appends a sample of the row's current stack, which lasts until `end_ticks`. */
static void append_sample(kt_firefox_profile *profile, uint32_t row_index, uint64_t end_ticks) {
    kt_firefox_thread *thread = &profile->threads.items[row_index];
    bool is_idle = thread->current_stack_index == KT_NONE;
    append_index(profile, row_index, KT_COLUMN_SAMPLE_STACK, thread->current_stack_index);
    append_code(profile, row_index, KT_COLUMN_SAMPLE_TIME,
                kt_column_encode_time(thread->stack_start_ticks, &thread->previous_sample_ticks));
    append_code(profile, row_index, KT_COLUMN_SAMPLE_WEIGHT,
                is_idle ? 0 : end_ticks - thread->stack_start_ticks);
    thread->sample_count++;
}

static void set_current_stack(void *context, uint32_t row_index, uint64_t time_ticks,
                              uint64_t stack_index) {
    kt_firefox_profile *profile = context;
    if (profile->output->has_failed)
        return;
    kt_firefox_thread *thread = &profile->threads.items[row_index];
    if (time_ticks > thread->stack_start_ticks)
        append_sample(profile, row_index, time_ticks);
    thread->current_stack_index = (uint32_t)stack_index;
    thread->stack_start_ticks = time_ticks;
}

static uint32_t get_category_index(kt_firefox_profile *profile, uint32_t label) {
    kt_u32_vector *indexes = &profile->category_index_by_label;
    if (KT_LIKELY(label < indexes->count && indexes->items[label]))
        return indexes->items[label];
    if (!KT_VECTOR_EXTEND(*indexes, label + 1ULL) ||
        !KT_VECTOR_PUSH(profile->category_labels, label)) {
        kt_output_check_allocation(profile->output, false);
        return 0;
    }
    return indexes->items[label] = (uint32_t)profile->category_labels.count;
}

/* Returns the stack of `slice` on top of its row's current stack. */
static uint32_t get_stack_index(kt_firefox_profile *profile, const kt_slice *slice,
                                uint32_t category_index) {
    uint32_t row_index = slice->row_index;
    kt_firefox_thread *thread = &profile->threads.items[row_index];
    uint32_t function_index = kt_hash_map_get_or_assign_id(
        &thread->function_index_by_key, kt_pack_u32_pair(slice->name_label, category_index));
    if (KT_UNLIKELY(function_index >= thread->function_count)) {
        kt_output_check_allocation(profile->output, function_index != KT_NONE);
        thread->function_count++;
        append_index(profile, row_index, KT_COLUMN_FUNCTION_NAME, slice->name_label);
        append_index(profile, row_index, KT_COLUMN_FUNCTION_CATEGORY, category_index);
    }
    uint32_t stack_index = kt_hash_map_get_or_assign_id(
        &thread->stack_index_by_key, kt_pack_u32_pair(thread->current_stack_index, function_index));
    if (KT_UNLIKELY(stack_index >= thread->stack_count)) {
        kt_output_check_allocation(profile->output, stack_index != KT_NONE);
        thread->stack_count++;
        append_index(profile, row_index, KT_COLUMN_STACK_FRAME, function_index);
        append_index(profile, row_index, KT_COLUMN_STACK_PREFIX, thread->current_stack_index);
    }
    return stack_index;
}

/* Opens the data object of the row's next marker, and returns the output for its members. */
KT_INLINE kt_output *begin_marker(kt_firefox_profile *profile, uint32_t row_index, unsigned type) {
    kt_output *data = row_index == KT_ROW_MAIN ? profile->output : &profile->marker_data;
    if (KT_UNLIKELY(row_index == KT_ROW_MAIN && !profile->threads.items[row_index].marker_count))
        kt_firefox_begin_main_thread(profile);
    else
        kt_output_write_char(data, ',');
    char *cursor = KT_FORMAT_LITERAL(kt_output_reserve(data), "{\"type\":\"");
    memcpy(cursor, kt_marker_type_names[type], KT_MARKER_TYPE_BUFFER_SIZE);
    data->cursor = KT_FORMAT_LITERAL(cursor + strlen(kt_marker_type_names[type]), "\"");
    return data;
}

/* Completes the marker whose data is being written to `data`. For an instant, `end_ticks` is
 * KT_ABSENT. */
static void end_marker(kt_firefox_profile *profile, kt_output *data, uint32_t row_index,
                       uint32_t name_label, uint32_t category_index, uint64_t start_ticks,
                       uint64_t end_ticks) {
    kt_firefox_thread *thread = &profile->threads.items[row_index];
    append_index(profile, row_index, KT_COLUMN_MARKER_NAME, name_label);
    append_index(profile, row_index, KT_COLUMN_MARKER_CATEGORY, category_index);
    append_code(profile, row_index, KT_COLUMN_MARKER_START,
                kt_column_encode_time(start_ticks, &thread->previous_start_ticks));
    append_code(profile, row_index, KT_COLUMN_MARKER_END,
                kt_column_encode_time(end_ticks, &thread->previous_end_ticks));
    thread->marker_count++;
    kt_output_write_char(data, '}');
    if (data == profile->output)
        return;
    kt_text text = kt_output_get_text(data);
    kt_spill_store_append(&profile->columns,
                          kt_firefox_get_stream_index(row_index, KT_COLUMN_MARKER_DATA), text.data,
                          text.size);
    kt_output_clear(data);
}

/* Returns the stack that becomes current again when the slice closes. */
static uint64_t open_slice(void *context, const kt_slice *slice) {
    kt_firefox_profile *profile = context;
    if (profile->output->has_failed)
        return KT_NONE;
    uint32_t row_index = slice->row_index;
    uint32_t category_index = get_category_index(profile, slice->category_label);
    uint32_t parent_stack_index = profile->threads.items[row_index].current_stack_index;
    bool is_instant = slice->kind == KT_SLICE_INSTANT;
    kt_output *data = begin_marker(profile, row_index, slice->kind);
    kt_json_labels_write_arguments(&profile->labels, data, slice, false);
    end_marker(profile, data, row_index, slice->name_label, category_index, slice->start_ticks,
               is_instant ? KT_ABSENT : slice->start_ticks + slice->duration_ticks);
    if (!is_instant)
        set_current_stack(profile, row_index, slice->start_ticks,
                          get_stack_index(profile, slice, category_index));
    return parent_stack_index;
}

static void add_instant(void *context, const kt_slice *slice) {
    open_slice(context, slice);
}

/* A counter is drawn as one bar per frame, so its samples of 0 are omitted. */
static void add_series_marker(void *context, const kt_series_sample *sample) {
    kt_firefox_profile *profile = context;
    if (profile->output->has_failed || (!sample->is_gauge && !sample->counter_value))
        return;
    kt_output *data = begin_marker(profile, KT_ROW_FRAMES,
                                   sample->is_gauge ? KT_MARKER_GAUGE : KT_MARKER_COUNTER);
    kt_output_write_string(data, ",\"value\":");
    if (sample->is_gauge)
        kt_output_write_double(data, sample->gauge_value);
    else
        kt_output_write_i64(data, sample->counter_value);
    end_marker(profile, data, KT_ROW_FRAMES, sample->name_label, 0, sample->time_ticks,
               sample->is_gauge ? KT_ABSENT : sample->end_ticks);
}

static void add_thread(void *context, uint32_t) {
    kt_firefox_profile *profile = context;
    kt_firefox_thread thread = {.current_stack_index = KT_NONE, .stack_start_ticks = KT_ABSENT};
    kt_output_check_allocation(profile->output, KT_VECTOR_PUSH(profile->threads, thread));
}

static bool check_status(void *context, kt_error *error) {
    const kt_firefox_profile *profile = context;
    return kt_spill_store_check(&profile->columns, error) &&
           kt_output_check(&profile->marker_data, error) && kt_output_check(profile->output, error);
}

static bool write_profile(kt_firefox_profile *profile, const kt_export_job *job) {
    static const kt_layout_callbacks callbacks = {.add_row = add_thread,
                                                  .open_slice = open_slice,
                                                  .close_slice = set_current_stack,
                                                  .add_instant = add_instant,
                                                  .add_sample = add_series_marker,
                                                  .check_status = check_status};
    kt_firefox_begin_document(profile);
    if (!kt_track_layout_build(&profile->layout, job->selection, job->min_ticks, &callbacks,
                               profile, job->error))
        return false;
    /* A final idle sample ends the last slice in the stack chart. */
    for (uint32_t row_index = 0; row_index < profile->threads.count; row_index++)
        if (profile->threads.items[row_index].sample_count)
            append_sample(profile, row_index, 0);
    kt_firefox_end_document(profile);
    return check_status(profile, job->error);
}

bool kt_export_firefox(const kt_export_job *job) {
    kt_firefox_profile profile;
    kt_firefox_profile_init(&profile, job->recording, job->output);
    bool is_written = write_profile(&profile, job);
    kt_firefox_profile_free(&profile);
    return is_written;
}
