#include "layout/track_layout.h"

#include "index/event.h"
#include "layout/builder.h"
#include "layout/counter_samples.h"
#include "layout/frame_slices.h"
#include "layout/instant_slices.h"
#include "layout/labels.h"
#include "layout/row_allocator.h"
#include "layout/span_slices.h"
#include "timeline/event_iterator.h"

/* The position of each event stream in the selection's intervals. */
typedef struct interval_cursors {
    size_t main_span_index, other_span_index, point_index;
} interval_cursors;

/* Emits the leading spans that share a start time, if it is selected. Returns their count. */
KT_INLINE size_t emit_leading_spans(kt_layout_builder *builder, const kt_span *spans, size_t count,
                                    size_t *interval_index) {
    size_t tied_count = 1;
    while (tied_count < count && spans[tied_count].start_ticks == spans->start_ticks)
        tied_count++;
    if (kt_intervals_contain_next(&builder->selection->span_intervals, interval_index,
                                  spans->start_ticks))
        kt_layout_emit_spans(builder, spans, tied_count);
    return tied_count;
}

/* Emits the first point, or the leading points that belong to one frame. Returns their count. */
static size_t emit_leading_points(kt_layout_builder *builder, const kt_point *points, size_t count,
                                  size_t *interval_index) {
    if (!points->frame_rank) {
        kt_layout_emit_point(builder, points,
                             kt_intervals_contain_next(&builder->selection->point_intervals,
                                                       interval_index, points->time_ticks));
        return 1;
    }
    size_t frame_point_count = 1;
    while (frame_point_count < count && points[frame_point_count].frame_rank == points->frame_rank)
        frame_point_count++;
    kt_layout_emit_frame(builder, points, frame_point_count);
    return frame_point_count;
}

/* At equal times spans precede points, because an instant closes the slices that end there. */
static void emit_batch(kt_layout_builder *builder, const kt_event_batch *batch,
                       interval_cursors *cursors) {
    size_t span_index = 0, point_index = 0;
    while (span_index < batch->main_span_count || point_index < batch->point_count) {
        bool has_point = point_index < batch->point_count;
        uint64_t point_ticks = has_point ? batch->points[point_index].time_ticks : UINT64_MAX;
        while (span_index < batch->main_span_count &&
               batch->main_spans[span_index].start_ticks <= point_ticks)
            span_index +=
                emit_leading_spans(builder, batch->main_spans + span_index,
                                   batch->main_span_count - span_index, &cursors->main_span_index);
        if (has_point)
            point_index +=
                emit_leading_points(builder, batch->points + point_index,
                                    batch->point_count - point_index, &cursors->point_index);
    }
    for (span_index = 0; span_index < batch->other_span_count;) {
        kt_layout_emit_other_marks(builder, batch->other_spans[span_index].start_ticks);
        span_index +=
            emit_leading_spans(builder, batch->other_spans + span_index,
                               batch->other_span_count - span_index, &cursors->other_span_index);
    }
}

/* Returns false and sets `error` if the builder or the callbacks have failed. */
static bool check_status(const kt_layout_builder *builder, kt_error *error) {
    if (kt_layout_has_failed(builder))
        return kt_fail_with(error, &builder->error);
    return !builder->callbacks.check_status ||
           builder->callbacks.check_status(builder->context, error);
}

static bool emit_events(kt_layout_builder *builder, const kt_event_iterator_options *options,
                        kt_error *error) {
    kt_event_iterator *iterator = kt_event_iterator_open(builder->recording, options, error);
    if (!iterator)
        return false;
    interval_cursors cursors = {};
    bool has_succeeded = true;
    for (kt_event_batch batch; has_succeeded && kt_event_iterator_next(iterator, &batch);) {
        emit_batch(builder, &batch, &cursors);
        has_succeeded = check_status(builder, error);
    }
    return kt_event_iterator_close(iterator) && has_succeeded;
}

static bool run_builder(kt_layout_builder *builder, kt_error *error) {
    kt_layout_init_labels(builder);
    if (!kt_layout_has_failed(builder))
        kt_layout_init_rows(builder);
    kt_event_iterator_options options = kt_selection_get_iterator_options(builder->selection);
    options.has_display_names = builder->callbacks.use_display_names;
    if (!check_status(builder, error) || !emit_events(builder, &options, error))
        return false;
    kt_layout_finish_points(builder, kt_min(options.to_ticks, builder->recording->last_ticks));
    kt_layout_finish_series(builder);
    kt_layout_finish_rows(builder);
    return check_status(builder, error);
}

static void free_builder(kt_layout_builder *builder) {
    for (size_t i = 0; i < builder->stacks.count; i++)
        KT_VECTOR_FREE(builder->stacks.items[i]);
    for (size_t i = 0; i < builder->groups.count; i++) {
        kt_row_group *group = &builder->groups.items[i];
        KT_VECTOR_FREE(group->busy_rows);
        KT_VECTOR_FREE(group->free_rows);
        kt_hash_map_free(&group->row_index_by_parent_id);
    }
    KT_VECTOR_FREE(builder->label_by_text_index);
    KT_VECTOR_FREE(builder->label_by_cause_list);
    KT_VECTOR_FREE(builder->stacks);
    KT_VECTOR_FREE(builder->groups);
    KT_VECTOR_FREE(builder->tied_spans);
    KT_VECTOR_FREE(builder->tied_span_keys);
    KT_VECTOR_FREE(builder->note_bytes);
    KT_VECTOR_FREE(builder->sleep_points);
    KT_VECTOR_FREE(builder->other_marks);
    KT_VECTOR_FREE(builder->series);
    kt_hash_map_free(&builder->label_by_pair);
    kt_hash_map_free(&builder->group_index_by_key);
    kt_hash_map_free(&builder->series_index_by_key);
    kt_output_free(&builder->text_buffer);
    kt_output_free(&builder->row_name);
}

bool kt_track_layout_build(kt_track_layout *layout, const kt_selection *selection,
                           uint64_t min_ticks, const kt_layout_callbacks *callbacks, void *context,
                           kt_error *error) {
    uint32_t ticks_per_us = selection->recording->ticks_per_us;
    uint64_t max_ticks = KT_LAYOUT_MAX_US * ticks_per_us;
    *layout = (kt_track_layout){.start_ticks = kt_min(selection->extent.from_us, max_ticks),
                                .max_ticks = max_ticks,
                                .ticks_per_us = ticks_per_us};
    kt_layout_builder builder = {.layout = layout,
                                 .recording = selection->recording,
                                 .selection = selection,
                                 .callbacks = *callbacks,
                                 .context = context,
                                 .min_ticks = min_ticks,
                                 .gap_frame_index = selection->first_frame_index};
    kt_output_init(&builder.text_buffer);
    kt_output_init(&builder.row_name);
    bool is_built = run_builder(&builder, error);
    free_builder(&builder);
    if (!is_built)
        kt_track_layout_free(layout);
    return is_built;
}

void kt_track_layout_free(kt_track_layout *layout) {
    kt_string_table_free(&layout->labels);
    KT_VECTOR_FREE(layout->rows);
    KT_VECTOR_FREE(layout->row_order);
}
