#include "report/html/timeline_data.h"

#include "base/error.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/track_layout.h"
#include "render/styled_output.h"
#include "render/units.h"
#include "report/flame/viewer_json.h"
#include "report/html/series_data.h"
#include "report/html/slice_filter.h"
#include "report/tree/weight_format.h"

static constexpr size_t MAX_SLICE_SIZE = 6 * KT_MAX_VARINT_SIZE;

typedef struct lane {
    KT_VECTOR(char) bytes;
    uint64_t slice_count;
    uint64_t end_ticks; /* Of the last slice. */
    uint32_t last_id;
} lane;

/* The lanes of one row: its instants, then each depth. */
typedef KT_VECTOR(lane) lane_vector;

typedef struct slice_class {
    uint32_t name_label, category_label;
    kt_slice_kind kind;
    bool is_cut;
} slice_class;

typedef struct timeline_encoder {
    const kt_slice_filter *filter; /* May be null. */
    uint64_t max_slice_count;
    uint64_t slice_count;
    bool is_out_of_memory;
    KT_VECTOR(lane_vector) rows;
    KT_VECTOR(slice_class) classes;
    kt_hash_map class_by_key;
    kt_series_collector series;
    kt_track_layout layout;
} timeline_encoder;

/* Returns KT_NONE if memory is exhausted. */
static uint32_t intern_class(timeline_encoder *encoder, const kt_slice *slice) {
    slice_class entry = {slice->name_label, slice->category_label, slice->kind,
                         slice->span && slice->span->is_cut};
    uint64_t key = (uint64_t)entry.name_label << 34 | (uint64_t)entry.category_label << 4 |
                   (uint64_t)entry.kind << 1 | entry.is_cut;
    uint32_t class_index = kt_hash_map_get_or_assign_id(&encoder->class_by_key, key);
    if (class_index == encoder->classes.count && !KT_VECTOR_PUSH(encoder->classes, entry))
        return KT_NONE;
    return class_index;
}

/* Returns the lane of `slice`, with capacity for it, or null if memory is exhausted. */
static lane *reserve_lane(timeline_encoder *encoder, const kt_slice *slice) {
    size_t level = slice->kind == KT_SLICE_INSTANT ? 0 : (size_t)slice->depth + 1;
    if (!KT_VECTOR_EXTEND(encoder->rows, (size_t)slice->row_index + 1))
        return nullptr;
    lane_vector *lanes = &encoder->rows.items[slice->row_index];
    if (!KT_VECTOR_EXTEND(*lanes, level + 1) ||
        !KT_VECTOR_RESERVE(lanes->items[level].bytes, MAX_SLICE_SIZE))
        return nullptr;
    return &lanes->items[level];
}

static void append_slice(lane *destination, const kt_slice *slice, uint32_t class_index) {
    char *cursor = destination->bytes.items + destination->bytes.count;
    cursor = kt_encode_varint(cursor, class_index);
    cursor = kt_encode_varint(cursor, slice->start_ticks - destination->end_ticks);
    destination->end_ticks = slice->start_ticks + slice->duration_ticks;
    if (slice->kind != KT_SLICE_INSTANT) {
        uint32_t id = slice->span ? slice->span->id : slice->frame_index;
        cursor = kt_encode_varint(cursor, slice->duration_ticks);
        cursor = kt_encode_varint(cursor, kt_encode_zigzag((int64_t)id - destination->last_id));
        destination->last_id = id;
    }
    if (slice->span) {
        uint64_t child_ticks = slice->duration_ticks - slice->span->self_ticks;
        cursor = kt_encode_varint(cursor, kt_encode_zigzag((int64_t)child_ticks));
        uint64_t cpu_ticks = slice->span->cpu_ticks;
        uint64_t off_cpu_ticks = kt_encode_zigzag((int64_t)(slice->duration_ticks - cpu_ticks));
        cursor = kt_encode_varint(cursor, cpu_ticks == KT_ABSENT ? 0 : off_cpu_ticks + 1);
    }
    destination->bytes.count = (size_t)(cursor - destination->bytes.items);
    destination->slice_count++;
}

static void encode_instant(void *context, const kt_slice *slice) {
    timeline_encoder *encoder = context;
    if (encoder->is_out_of_memory ||
        (encoder->filter && !kt_slice_filter_accepts(encoder->filter, slice)) ||
        ++encoder->slice_count > encoder->max_slice_count)
        return;
    uint32_t class_index = intern_class(encoder, slice);
    lane *destination = reserve_lane(encoder, slice);
    if (class_index == KT_NONE || !destination)
        encoder->is_out_of_memory = true;
    else
        append_slice(destination, slice, class_index);
}

static uint64_t encode_slice(void *context, const kt_slice *slice) {
    encode_instant(context, slice);
    return 0;
}

static void collect_sample(void *context, const kt_series_sample *sample) {
    timeline_encoder *encoder = context;
    encoder->is_out_of_memory |= !kt_series_collector_add(&encoder->series, sample);
}

static bool check_encoder_status(void *context, kt_error *error) {
    const timeline_encoder *encoder = context;
    if (encoder->is_out_of_memory)
        return kt_fail_memory(error);
    if (encoder->slice_count > encoder->max_slice_count)
        return kt_fail(error, KT_ERR_LIMIT, "the timeline exceeds max_slice_count");
    return true;
}

static void free_encoder(timeline_encoder *encoder) {
    for (size_t row = 0; row < encoder->rows.count; row++) {
        lane_vector *lanes = &encoder->rows.items[row];
        for (size_t level = 0; level < lanes->count; level++)
            KT_VECTOR_FREE(lanes->items[level].bytes);
        KT_VECTOR_FREE(*lanes);
    }
    KT_VECTOR_FREE(encoder->rows);
    KT_VECTOR_FREE(encoder->classes);
    kt_hash_map_free(&encoder->class_by_key);
    kt_series_collector_free(&encoder->series);
    kt_track_layout_free(&encoder->layout);
}

static void add_rows_and_lanes(kt_html_document *document, kt_json object,
                               const timeline_encoder *encoder) {
    const kt_track_layout *layout = &encoder->layout;
    kt_json names = kt_json_add_array(object, "rows");
    for (size_t i = 0; i < layout->row_order.count; i++) {
        const kt_row *row = &layout->rows.items[layout->row_order.items[i]];
        kt_json_add_display_text(names, nullptr,
                                 kt_track_layout_get_label(layout, row->name_label));
    }
    kt_json array = kt_json_add_array(object, "lanes");
    for (size_t i = 0; i < layout->row_order.count; i++) {
        uint32_t row_index = layout->row_order.items[i];
        lane_vector lanes =
            row_index < encoder->rows.count ? encoder->rows.items[row_index] : (lane_vector){};
        for (size_t level = 0; level < lanes.count; level++) {
            const lane *source = &lanes.items[level];
            if (!source->slice_count)
                continue;
            kt_json entry = kt_json_add_object(array, nullptr);
            kt_json_add_u64(entry, "row", i);
            kt_json_add_u64(entry, "track", layout->rows.items[row_index].group_key);
            kt_json_add_u64(entry, "level", level);
            kt_json_add_u64(entry, "count", source->slice_count);
            kt_output_write_bytes(&document->slice_stream, source->bytes.items,
                                  source->bytes.count);
        }
    }
}

static void add_classes(kt_json object, const timeline_encoder *encoder) {
    static const char *const kind_names[] = {[KT_SLICE_FRAME] = "frame",
                                             [KT_SLICE_PRESENT] = "present",
                                             [KT_SLICE_SPAN] = "span",
                                             [KT_SLICE_ASLEEP] = "asleep",
                                             [KT_SLICE_INSTANT] = "instant"};
    const kt_track_layout *layout = &encoder->layout;
    kt_json array = kt_json_add_array(object, "classes");
    for (size_t i = 0; i < encoder->classes.count; i++) {
        const slice_class *source = &encoder->classes.items[i];
        kt_json entry = kt_json_add_object(array, nullptr);
        kt_json_add_display_text(entry, "name",
                                 kt_track_layout_get_label(layout, source->name_label));
        kt_json_add_display_origin(entry, "category",
                                   kt_track_layout_get_label(layout, source->category_label));
        kt_json_add_string(entry, "kind", kind_names[source->kind]);
        kt_json_add_bool(entry, "isCut", source->is_cut);
    }
}

static void add_omission_note(kt_html_document *document, const timeline_encoder *encoder) {
    const kt_slice_filter *filter = encoder->filter;
    kt_output *text = &document->text_buffer;
    kt_output_write_string(text, "The timeline has ");
    kt_format_grouped_number(text, (double)encoder->slice_count);
    kt_output_write_string(text, " of ");
    kt_format_grouped_number(text, (double)filter->total_slice_count);
    kt_output_write_string(text, " slices. It omits those shorter than ");
    kt_write_duration(text, filter->min_ticks, filter->recording->ticks_per_us);
    if (filter->complete_frame_count) {
        kt_output_write_string(text, ", except in the ");
        kt_format_grouped_number(text, (double)filter->complete_frame_count);
        kt_output_printf(text, " worst frame%s",
                         kt_get_plural_suffix(filter->complete_frame_count));
    }
    kt_output_write_string(text, ". All other figures cover everything.");
    kt_html_document_flush_note(document);
}

/* Adds nothing to `document` on failure. Sets `*is_too_large` if the cause is the slice count. */
[[nodiscard]] static bool encode_timeline(kt_html_document *document, kt_json object,
                                          const kt_timeline_request *request,
                                          const kt_slice_filter *filter, bool *is_too_large,
                                          kt_error *error) {
    static const kt_layout_callbacks callbacks = {.open_slice = encode_slice,
                                                  .add_instant = encode_instant,
                                                  .add_sample = collect_sample,
                                                  .check_status = check_encoder_status,
                                                  .use_display_names = true,
                                                  .skip_arguments = true};
    timeline_encoder encoder = {.filter = filter, .max_slice_count = request->max_slice_count};
    kt_series_collector_init(&encoder.series, request->selection);
    bool has_succeeded =
        kt_track_layout_build(&encoder.layout, request->selection, 0, &callbacks, &encoder, error);
    if (has_succeeded) {
        add_rows_and_lanes(document, object, &encoder);
        add_classes(object, &encoder);
        kt_html_add_series(document, object, &encoder.series, &encoder.layout, request->counters);
        if (filter)
            add_omission_note(document, &encoder);
    }
    *is_too_large = !has_succeeded && error->status == KT_ERR_LIMIT &&
                    encoder.slice_count > encoder.max_slice_count;
    free_encoder(&encoder);
    return has_succeeded;
}

bool kt_html_add_timeline(kt_html_document *document, kt_json object,
                          const kt_timeline_request *request, kt_error *error) {
    bool is_too_large;
    if (encode_timeline(document, object, request, nullptr, &is_too_large, error))
        return true;
    kt_slice_filter filter;
    if (!is_too_large || !kt_slice_filter_init(&filter, request->selection, request->stall_ticks,
                                               request->max_slice_count, error))
        return false;
    bool has_succeeded = encode_timeline(document, object, request, &filter, &is_too_large, error);
    kt_slice_filter_free(&filter);
    return has_succeeded;
}
