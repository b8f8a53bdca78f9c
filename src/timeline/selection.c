#include "timeline/selection.h"

#include "base/error.h"
#include "timeline/frame_metrics.h"

/* `frame_index` must be above that of every frame selected so far. */
static bool select_frame(kt_selection *selection, size_t frame_index) {
    if (!selection->end_frame_index)
        selection->first_frame_index = frame_index;
    selection->end_frame_index = frame_index + 1;
    return KT_VECTOR_EXTEND(selection->frame_flags, frame_index - selection->first_frame_index) &&
           KT_VECTOR_PUSH(selection->frame_flags, true);
}

/* Adds an interval that starts no earlier than the last one, merging the two if they touch. */
static bool add_interval(kt_intervals *intervals, uint64_t from_ticks, uint64_t to_ticks) {
    if (intervals->count && from_ticks <= KT_VECTOR_LAST(*intervals).to_ticks) {
        KT_VECTOR_LAST(*intervals).to_ticks = kt_max(KT_VECTOR_LAST(*intervals).to_ticks, to_ticks);
        return true;
    }
    if (to_ticks <= from_ticks)
        return true;
    return KT_VECTOR_PUSH(*intervals,
                          (kt_interval){.from_ticks = from_ticks, .to_ticks = to_ticks});
}

/* Selects all spans and points in the part of `interval` that the recording covers. */
static bool select_interval(kt_selection *selection, kt_interval interval) {
    const kt_recording *recording = selection->recording;
    if (!recording->has_time)
        return true;
    uint64_t from_ticks = kt_max(interval.from_ticks, recording->first_ticks);
    uint64_t to_ticks = kt_min(interval.to_ticks, kt_add_saturating(recording->last_ticks, 1));
    return add_interval(&selection->span_intervals, from_ticks, to_ticks) &&
           add_interval(&selection->point_intervals, from_ticks, to_ticks);
}

static bool add_frame_intervals(kt_selection *selection) {
    const kt_recording *recording = selection->recording;
    for (size_t i = selection->first_frame_index; i < selection->end_frame_index; i++) {
        if (!kt_selection_has_frame(selection, i))
            continue;
        if (!add_interval(&selection->span_intervals, kt_recording_get_owned_start(recording, i),
                          kt_recording_get_owned_end(recording, i)) ||
            !add_interval(&selection->point_intervals, kt_recording_get_gap_start(recording, i),
                          kt_recording_get_accounted_end(recording, i)))
            return false;
    }
    return true;
}

static kt_extent compute_extent(const kt_selection *selection) {
    const kt_intervals *intervals = &selection->point_intervals;
    kt_extent extent = {.interval_count = intervals->count};
    size_t first_index = 0, last_index = 0;
    for (size_t i = selection->first_frame_index; i < selection->end_frame_index; i++) {
        if (!kt_selection_has_frame(selection, i))
            continue;
        first_index = extent.frame_count++ ? first_index : i;
        last_index = i;
    }
    if (extent.frame_count) {
        extent.first_frame = kt_recording_get_frame(selection->recording, first_index)->number;
        extent.last_frame = kt_recording_get_frame(selection->recording, last_index)->number;
    }
    for (size_t i = 0; i < intervals->count; i++) {
        extent.from_us = intervals->items[0].from_ticks;
        extent.to_us = intervals->items[i].to_ticks;
        extent.duration_us += intervals->items[i].to_ticks - intervals->items[i].from_ticks;
    }
    return extent;
}

static bool fail_allocation(kt_selection *selection, kt_error *error) {
    kt_selection_free(selection);
    return kt_fail_memory(error);
}

/* Derives the intervals and the extent from the selected frames. */
static bool finish_selection(kt_selection *selection, kt_error *error) {
    bool is_allocated = selection->is_unfiltered
                            ? select_interval(selection, (kt_interval){.to_ticks = UINT64_MAX})
                            : add_frame_intervals(selection);
    if (!is_allocated)
        return fail_allocation(selection, error);
    selection->extent = compute_extent(selection);
    return true;
}

/* The times of `scope` are in ticks. Ignores its verdict filter. */
static bool is_frame_in_scope(const kt_scope *scope, const kt_recording *recording,
                              size_t frame_index) {
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    if (scope->hide_unchanged && frame->change == KT_UNCHANGED)
        return false;
    if (scope->range == KT_RANGE_WHOLE)
        return true;
    if (scope->range == KT_RANGE_FRAMES)
        return scope->from <= frame->number && frame->number <= scope->to;
    return kt_recording_get_gap_start(recording, frame_index) < scope->to &&
           kt_recording_get_accounted_end(recording, frame_index) > scope->from;
}

static bool has_verdict(const kt_scope *scope, kt_verdict_kind kind) {
    for (size_t i = 0; i < scope->verdict_count; i++)
        if (scope->verdicts[i] == kind && kind != KT_VERDICT_NONE)
            return true;
    return false;
}

/* Deselects the frames whose verdict `scope` does not list. */
static bool filter_by_verdict(kt_selection *selection, const kt_scope *scope, kt_error *error) {
    const kt_recording *recording = selection->recording;
    kt_event_iterator_options options = {.is_main_track_only = true,
                                         .is_node_omitted = true,
                                         .omitted_point_kinds = ~KT_FRAME_POINT_KINDS};
    kt_frame_accumulator accumulator;
    kt_frame_accumulator_init(&accumulator, recording, selection->first_frame_index,
                              selection->end_frame_index, &options);
    accumulator.level = KT_FRAME_METRICS_PHASES;
    kt_event_iterator *iterator = kt_event_iterator_open(recording, &options, error);
    if (!iterator)
        return false;
    for (kt_event_batch batch; kt_event_iterator_next(iterator, &batch);) {
        kt_frame_accumulator_set_batch(&accumulator, &batch);
        for (const kt_frame_metrics *metrics; (metrics = kt_frame_accumulator_next(&accumulator));)
            if (!has_verdict(scope, kt_frame_metrics_get_verdict(recording, metrics).kind))
                selection->frame_flags.items[metrics->frame_index - selection->first_frame_index] =
                    false;
    }
    return kt_event_iterator_close(iterator);
}

static bool validate_scope(const kt_scope *scope, kt_error *error) {
    if ((unsigned)scope->range > KT_RANGE_TIME)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid scope.range %u: expected 0 to %d",
                       (unsigned)scope->range, KT_RANGE_TIME);
    if (scope->verdict_count && !kt_check_not_null(scope->verdicts, "scope.verdicts", error))
        return false;
    for (size_t i = 0; i < scope->verdict_count; i++)
        if ((unsigned)scope->verdicts[i] >= KT_VERDICT_COUNT)
            return kt_fail(error, KT_ERR_ARGUMENT,
                           "invalid scope.verdicts[%zu] %u: expected 0 to %d", i,
                           (unsigned)scope->verdicts[i], KT_VERDICT_COUNT - 1);
    return true;
}

bool kt_selection_init(const kt_recording *recording, const kt_scope *scope,
                       kt_selection *selection, kt_error *error) {
    *selection =
        (kt_selection){.recording = recording, .is_unfiltered = kt_scope_is_unfiltered(scope)};
    if (!validate_scope(scope, error))
        return false;
    size_t frame_count = kt_recording_get_frame_count(recording);
    kt_scope tick_scope = *scope;
    if (scope->range == KT_RANGE_TIME) {
        tick_scope.from = kt_convert_us_to_ticks(scope->from, recording->ticks_per_us);
        tick_scope.to = kt_convert_us_to_ticks(scope->to, recording->ticks_per_us);
        kt_interval interval = {.from_ticks = tick_scope.from, .to_ticks = tick_scope.to};
        if (!frame_count && !scope->verdict_count && !select_interval(selection, interval))
            return fail_allocation(selection, error);
        if (selection->span_intervals.count)
            selection->clip_interval = selection->span_intervals.items;
    }
    for (size_t i = 0; i < frame_count; i++)
        if (is_frame_in_scope(&tick_scope, recording, i) && !select_frame(selection, i))
            return fail_allocation(selection, error);
    if (scope->verdict_count && selection->end_frame_index &&
        !filter_by_verdict(selection, scope, error)) {
        kt_selection_free(selection);
        return false;
    }
    return finish_selection(selection, error);
}

bool kt_selection_init_subset(const kt_selection *parent, kt_frame_predicate predicate,
                              const void *context, kt_selection *subset, kt_error *error) {
    *subset = (kt_selection){.recording = parent->recording};
    for (size_t i = parent->first_frame_index; i < parent->end_frame_index; i++)
        if (kt_selection_has_frame(parent, i) && predicate(context, parent->recording, i) &&
            !select_frame(subset, i))
            return fail_allocation(subset, error);
    return finish_selection(subset, error);
}

bool kt_selection_init_by_interval(const kt_recording *recording, size_t first_frame_index,
                                   size_t end_frame_index, kt_interval interval,
                                   kt_selection *selection, kt_error *error) {
    *selection = (kt_selection){.recording = recording,
                                .extent = {.frame_count = end_frame_index - first_frame_index,
                                           .from_us = interval.from_ticks,
                                           .to_us = interval.to_ticks}};
    for (size_t i = first_frame_index; i < end_frame_index; i++)
        if (!select_frame(selection, i))
            return fail_allocation(selection, error);
    if (!KT_VECTOR_PUSH(selection->span_intervals, interval) ||
        !KT_VECTOR_PUSH(selection->point_intervals, interval))
        return fail_allocation(selection, error);
    return true;
}

void kt_selection_free(kt_selection *selection) {
    KT_VECTOR_FREE(selection->frame_flags);
    KT_VECTOR_FREE(selection->span_intervals);
    KT_VECTOR_FREE(selection->point_intervals);
    *selection = (kt_selection){};
}

size_t kt_selection_count_burn_frames(const kt_selection *selection, const kt_burn *burn) {
    if (selection->is_unfiltered)
        return burn->frame_count;
    size_t frame_count = 0;
    for (size_t i = 0; i < burn->frame_count; i++)
        frame_count += kt_selection_has_frame(selection, burn->first_frame_index + i);
    return frame_count;
}

size_t kt_selection_count_burns(const kt_selection *selection, size_t *frame_count) {
    const kt_frame_table *frames = &selection->recording->frames;
    size_t burn_count = 0;
    *frame_count = 0;
    for (size_t i = 0; i < frames->burns.count; i++) {
        size_t selected_count = kt_selection_count_burn_frames(selection, &frames->burns.items[i]);
        burn_count += selected_count > 0;
        *frame_count += selected_count;
    }
    return burn_count;
}

kt_event_iterator_options kt_selection_get_iterator_options(const kt_selection *selection) {
    if (selection->is_unfiltered)
        return (kt_event_iterator_options){.to_ticks = UINT64_MAX};
    return (kt_event_iterator_options){.from_ticks = selection->extent.from_us,
                                       .to_ticks = selection->extent.to_us,
                                       .clip_interval = selection->clip_interval};
}

kt_split_position kt_get_split_position(const kt_recording *recording, size_t block_index) {
    const kt_block *block = &recording->blocks.items[block_index];
    return (kt_split_position){block->preceding_frame_count, block->start_clock_ticks};
}

bool kt_intervals_contain(const kt_intervals *intervals, uint64_t time_ticks) {
    size_t cursor = KT_FIND_LOWER_BOUND(intervals->items, intervals->count, to_ticks, time_ticks);
    return kt_intervals_contain_next(intervals, &cursor, time_ticks);
}
