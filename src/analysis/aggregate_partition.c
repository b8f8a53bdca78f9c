#include "analysis/aggregate_partition.h"

#include "analysis/series.h"
#include "analysis/span_groups.h"
#include "base/memory.h"
#include "base/progress.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "timeline/block_decoder.h"
#include "timeline/event_iterator.h"
#include "timeline/frame_metrics.h"
#include "timeline/stall.h"

#include <math.h>

/* On the job's stack, so that no cache line is shared with another thread. */
typedef struct partition_state {
    kt_aggregate_partition partition;
    const kt_selection *selection;
    const kt_recording *recording;
    unsigned flags;
    kt_frame_accumulator accumulator;
    size_t main_cursor, other_cursor, point_cursor; /* Into the selection's intervals. */
    kt_hash_map series_index_by_key, reason_ids, placement_index_by_key;
} partition_state;

/* ---- Spans. Like the point and frame functions, these return false if memory is exhausted. ----
 */

KT_INLINE uint32_t get_group_name(const kt_span *span, bool has_display_names) {
    return has_display_names ? span->display_name : span->name;
}

KT_INLINE bool add_to_group(kt_span_groups *groups, uint32_t name, uint32_t origin,
                            const kt_span *span) {
    kt_span_group *group = kt_span_groups_get_or_add(groups, name, origin);
    if (!group)
        return false;
    kt_span_group_merge(group, kt_span_group_from_span(span));
    return true;
}

/* The usual case, which is worth a loop without any condition. */
KT_INLINE bool add_all_to_groups(partition_state *state, const kt_span *spans, size_t count,
                                 bool has_display_names) {
    kt_span_groups *groups = &state->partition.aggregate.groups;
    const kt_span *span = spans, *end = spans + count;
    while (span < end) {
        /* A local copy stays in registers, although the stores to groups could alias the original.
         */
        const kt_span_groups known_groups = *groups;
        for (; span < end; span++) {
            kt_span_group *group = kt_span_groups_find_by_name(
                &known_groups, get_group_name(span, has_display_names), span->origin);
            if (KT_UNLIKELY(!group))
                break;
            kt_span_group_merge(group, kt_span_group_from_span(span));
        }
        if (span == end)
            break;
        if (!add_to_group(groups, get_group_name(span, has_display_names), span->origin, span))
            return false;
        span++;
    }
    return true;
}

static bool add_selected_to_groups(partition_state *state, const kt_span *spans, size_t count,
                                   size_t *cursor) {
    kt_aggregate *aggregate = &state->partition.aggregate;
    const kt_compiled_span_filter filter = state->partition.request->filter;
    const unsigned flags = state->flags;
    for (const kt_span *span = spans; span < spans + count; span++) {
        if (!kt_selection_has_next_span(state->selection, cursor, span) ||
            !kt_compiled_span_filter_matches(&filter, span))
            continue;
        uint32_t name = flags & KT_AGGREGATE_DISPLAY_NAMES ? span->display_name : span->name;
        if (flags & KT_AGGREGATE_GROUPS &&
            !add_to_group(&aggregate->groups, name, span->origin, span))
            return false;
        if (flags & KT_AGGREGATE_TRACKS &&
            !add_to_group(&aggregate->track_groups, span->track, 0, span))
            return false;
    }
    return true;
}

static bool add_open_spans(partition_state *state, const kt_span *spans, size_t count) {
    uint64_t to_ticks = state->selection->extent.to_us;
    for (const kt_span *span = spans; span < spans + count; span++)
        if (span->start_ticks < to_ticks && kt_span_get_end_ticks(span) > to_ticks &&
            !KT_VECTOR_PUSH(state->partition.aggregate.open_span_ids, span->id))
            return false;
    return true;
}

/* Skips the spans outside the partition's interval, which were read only for its frames. */
static bool add_spans(partition_state *state, const kt_span *spans, size_t count, size_t *cursor) {
    kt_interval interval = state->partition.interval;
    size_t first_index = KT_FIND_LOWER_BOUND(spans, count, start_ticks, interval.from_ticks);
    size_t end_index = KT_FIND_LOWER_BOUND(spans, count, start_ticks, interval.to_ticks);
    if (first_index >= end_index)
        return true;
    spans += first_index;
    count = end_index - first_index;
    if (state->flags & KT_AGGREGATE_OPEN_SPANS && !add_open_spans(state, spans, count))
        return false;
    unsigned group_flags = state->flags & (KT_AGGREGATE_GROUPS | KT_AGGREGATE_TRACKS);
    const kt_compiled_span_filter *filter = &state->partition.request->filter;
    if (group_flags == KT_AGGREGATE_GROUPS && state->selection->is_unfiltered &&
        !state->recording->has_track_filter && !filter->match_flags && !filter->min_ticks)
        return state->flags & KT_AGGREGATE_DISPLAY_NAMES
                   ? add_all_to_groups(state, spans, count, true)
                   : add_all_to_groups(state, spans, count, false);
    return !group_flags || add_selected_to_groups(state, spans, count, cursor);
}

/* ---- Points. ---- */

static bool add_placement(partition_state *state, const kt_point *point) {
    kt_aggregate *aggregate = &state->partition.aggregate;
    uint32_t reason_id = kt_hash_map_get_or_assign_id(&state->reason_ids,
                                                      kt_pack_u32_pair(point->answer, point->why));
    uint32_t index = kt_hash_map_get_or_assign_id(&state->placement_index_by_key,
                                                  kt_pack_u32_pair(point->name, reason_id));
    if (reason_id == KT_NONE || index == KT_NONE)
        return false;
    kt_placement_count empty = {
        .component = point->name, .answer = point->answer, .why = point->why};
    if (index == aggregate->placement_counts.count &&
        !KT_VECTOR_PUSH(aggregate->placement_counts, empty))
        return false;
    aggregate->placement_counts.items[index].count++;
    return true;
}

static bool add_series_sample(partition_state *state, const kt_point *point) {
    kt_series sample = {.name = point->name, .is_gauge = point->kind == KT_GAUGE};
    if (sample.is_gauge) {
        sample.last_value = sample.min_value = sample.max_value = point->gauge_value;
    } else {
        sample.max_count = point->counter_value;
        sample.sum = (double)point->counter_value;
    }
    return kt_series_vector_add(&state->partition.aggregate.series, &state->series_index_by_key,
                                &sample);
}

static bool add_point(partition_state *state, const kt_point *point) {
    const kt_selection *selection = state->selection;
    if (point->kind == KT_COUNTER)
        return !kt_selection_has_frame(selection, point->frame_rank - 1) ||
               add_series_sample(state, point);
    if (!kt_intervals_contain_next(&selection->point_intervals, &state->point_cursor,
                                   point->time_ticks))
        return true;
    if (point->kind == KT_PLACEMENT)
        return add_placement(state, point);
    if (point->kind == KT_MARK)
        return !kt_recording_is_track_selected(state->recording, point->track) ||
               KT_VECTOR_PUSH(state->partition.aggregate.marks, *point);
    return !isfinite(point->gauge_value) || add_series_sample(state, point);
}

/* Returns the set of point kinds that `flags` aggregates. */
static uint32_t get_point_kinds(unsigned flags) {
    uint32_t kinds = 0;
    if (flags & KT_AGGREGATE_SERIES)
        kinds |= KT_POINT_KIND_BIT(KT_COUNTER) | KT_POINT_KIND_BIT(KT_GAUGE);
    if (flags & KT_AGGREGATE_MARKS)
        kinds |= KT_POINT_KIND_BIT(KT_MARK);
    if (flags & KT_AGGREGATE_PLACEMENTS)
        kinds |= KT_POINT_KIND_BIT(KT_PLACEMENT);
    return kinds;
}

static bool add_points(partition_state *state, const kt_point *points, size_t count) {
    uint32_t kinds = get_point_kinds(state->flags);
    if (!kinds)
        return true;
    kt_interval interval = state->partition.interval;
    size_t end_index = KT_FIND_LOWER_BOUND(points, count, time_ticks, interval.to_ticks);
    for (size_t i = KT_FIND_LOWER_BOUND(points, count, time_ticks, interval.from_ticks);
         i < end_index; i++)
        if (kinds & KT_POINT_KIND_BIT(points[i].kind) && !add_point(state, &points[i]))
            return false;
    return true;
}

/* ---- Frames. ---- */

static void add_to_sums(partition_state *state, const kt_frame *frame,
                        const kt_frame_metrics *metrics) {
    const kt_recording *recording = state->recording;
    kt_frame_sums *sums = &state->partition.aggregate.sums;
    uint64_t partial_work_ticks = kt_frame_get_partial_work_ticks(frame);
    bool is_complete = kt_frame_get_work_ticks(frame) != KT_ABSENT;
    bool is_unchanged = frame->change == KT_UNCHANGED;
    sums->frame_count++;
    sums->finished_count += frame->is_finished;
    sums->complete_count += is_complete;
    sums->changed_count += frame->change == KT_CHANGED;
    sums->unchanged_count += is_unchanged;
    sums->over_budget_count += kt_frame_is_over_budget(recording, frame);
    sums->handler_ticks =
        kt_add_saturating(sums->handler_ticks, metrics->phase_ticks[KT_PHASE_HANDLER]);
    sums->unchanged_ticks =
        kt_add_saturating(sums->unchanged_ticks, is_unchanged ? partial_work_ticks : 0);
    if (kt_frame_metrics_has_overflowed(recording, metrics) && !sums->overflowed_count++)
        state->partition.aggregate.first_overflowed_frame = frame->number;
    if (kt_frame_table_find_burn(&recording->frames, metrics->frame_index))
        sums->burn_ticks = kt_add_saturating(sums->burn_ticks, partial_work_ticks);
    if (!metrics->frame_index)
        return;
    sums->gap_ticks = kt_add_saturating(
        sums->gap_ticks, kt_subtract_saturating(frame->begin_ticks, frame[-1].end_ticks));
    sums->gap_handler_ticks =
        kt_add_saturating(sums->gap_handler_ticks, metrics->gap_handler_ticks);
    sums->gap_sleep_ticks = kt_add_saturating(sums->gap_sleep_ticks, metrics->gap_sleep_ticks);
}

static bool add_phases(partition_state *state, const kt_frame *frame,
                       const kt_frame_metrics *metrics) {
    kt_u64_vector *samples = state->partition.samples;
    size_t phase_count = state->flags & KT_AGGREGATE_INCOMPLETE_FRAMES
                             ? KT_PHASE_COUNT
                             : kt_frame_get_phase_count(frame);
    for (size_t phase = 0; phase < phase_count; phase++)
        if (!KT_VECTOR_PUSH(samples[phase], metrics->phase_ticks[phase]))
            return false;
    if (phase_count &&
        !KT_VECTOR_PUSH(samples[KT_FRAME_SAMPLE_UNPHASED],
                        kt_frame_metrics_get_unphased_ticks(state->recording, metrics)))
        return false;
    kt_verdict_kind verdict_kind = kt_frame_metrics_get_verdict(state->recording, metrics).kind;
    state->partition.aggregate.verdict_counts[verdict_kind]++;
    return metrics->input_ticks == KT_ABSENT ||
           KT_VECTOR_PUSH(samples[KT_FRAME_SAMPLE_LATENCY],
                          kt_frame_get_latency_ticks(frame, metrics->input_ticks));
}

static bool add_stall(partition_state *state, const kt_frame_metrics *metrics, bool is_selected) {
    kt_aggregate *aggregate = &state->partition.aggregate;
    uint64_t stall_ticks = is_selected ? metrics->stall.ticks : KT_ABSENT;
    if (kt_stall_is_hitch(state->recording, stall_ticks) &&
        !KT_VECTOR_PUSH(aggregate->hitches,
                        (kt_hitch){metrics->frame_index, stall_ticks, metrics->stall.cause}))
        return false;
    return KT_VECTOR_PUSH(aggregate->stall_ticks, stall_ticks);
}

static bool add_frame(partition_state *state, const kt_frame_metrics *metrics) {
    bool is_selected = kt_selection_has_frame(state->selection, metrics->frame_index);
    if (state->flags & KT_AGGREGATE_STALLS && !add_stall(state, metrics, is_selected))
        return false;
    if (!is_selected)
        return true;
    const kt_frame *frame = kt_recording_get_frame(state->recording, metrics->frame_index);
    add_to_sums(state, frame, metrics);
    bool has_work = state->flags & KT_AGGREGATE_INCOMPLETE_FRAMES ||
                    kt_frame_get_work_ticks(frame) != KT_ABSENT;
    if (has_work && !KT_VECTOR_PUSH(state->partition.aggregate.work_ticks,
                                    kt_frame_get_partial_work_ticks(frame)))
        return false;
    return !(state->flags & KT_AGGREGATE_PHASES) || add_phases(state, frame, metrics);
}

static bool add_batch(partition_state *state, const kt_event_batch *batch) {
    if (!add_spans(state, batch->main_spans, batch->main_span_count, &state->main_cursor) ||
        !add_spans(state, batch->other_spans, batch->other_span_count, &state->other_cursor) ||
        !add_points(state, batch->points, batch->point_count))
        return false;
    kt_frame_accumulator_set_batch(&state->accumulator, batch);
    for (const kt_frame_metrics *metrics;
         (metrics = kt_frame_accumulator_next(&state->accumulator));)
        if (!add_frame(state, metrics))
            return false;
    return true;
}

/* Initializes the frame accumulator, and returns options that cover its frames and the interval. */
static kt_event_iterator_options prepare_iteration(partition_state *state) {
    const kt_aggregate_partition *partition = &state->partition;
    const unsigned flags = state->flags;
    kt_event_iterator_options options = {
        .clip_interval = state->selection->clip_interval,
        .has_display_names = flags & (KT_AGGREGATE_DISPLAY_NAMES | KT_AGGREGATE_STALLS),
        .is_main_track_only =
            !(flags & (KT_AGGREGATE_GROUPS | KT_AGGREGATE_TRACKS | KT_AGGREGATE_OPEN_SPANS)),
        .is_single_threaded = true,
        .is_node_omitted = true};
    size_t end_frame_index =
        flags & KT_AGGREGATE_FRAMES ? partition->end_frame_index : partition->first_frame_index;
    kt_frame_accumulator_init(&state->accumulator, state->recording, partition->first_frame_index,
                              end_frame_index, &options);
    state->accumulator.level =
        flags & KT_AGGREGATE_STALLS ? KT_FRAME_METRICS_STALLS : KT_FRAME_METRICS_PHASES;
    bool has_frames = partition->first_frame_index < end_frame_index;
    options.from_ticks =
        kt_min(has_frames ? options.from_ticks : UINT64_MAX, partition->interval.from_ticks);
    options.to_ticks = kt_max(options.to_ticks, partition->interval.to_ticks);
    uint32_t point_kinds = get_point_kinds(flags);
    if (has_frames)
        point_kinds |=
            flags & KT_AGGREGATE_PHASES ? KT_FRAME_POINT_KINDS : KT_POINT_KIND_BIT(KT_LOOP);
    options.omitted_point_kinds = ~point_kinds;
    return options;
}

/* Growing these vectors step by step would cost more in copies and page faults than filling them.
 */
static bool reserve_frames(kt_aggregate_partition *partition, unsigned flags) {
    size_t frame_count = partition->end_frame_index - partition->first_frame_index;
    for (size_t i = 0; flags & KT_AGGREGATE_PHASES && i < KT_FRAME_SAMPLE_COUNT; i++)
        if (!KT_VECTOR_RESERVE(partition->samples[i], frame_count))
            return false;
    return kt_aggregate_reserve_frames(&partition->aggregate, flags, frame_count);
}

static bool add_all_batches(partition_state *state, kt_error *error) {
    if (!reserve_frames(&state->partition, state->flags))
        return kt_fail_memory(error);
    kt_aggregate_request *request = state->partition.request;
    kt_event_iterator_options options = prepare_iteration(state);
    kt_event_iterator *iterator = kt_event_iterator_open(state->recording, &options, error);
    if (!iterator)
        return false;
    bool is_allocated = true;
    for (kt_event_batch batch; is_allocated && kt_event_iterator_next(iterator, &batch);) {
        is_allocated = add_batch(state, &batch);
        size_t batch_count = ++request->completed_batch_count;
        kt_progress_report(&state->recording->progress, "working", batch_count,
                           kt_max(batch_count, request->expected_batch_count));
    }
    return kt_event_iterator_close(iterator) && kt_check_allocation(is_allocated, error);
}

bool kt_aggregate_partition_run(kt_aggregate_partition *partition, kt_error *error) {
    const kt_selection *selection = partition->request->selection;
    partition_state state = {.partition = *partition,
                             .selection = selection,
                             .recording = selection->recording,
                             .flags = partition->request->flags};
    bool is_complete = add_all_batches(&state, error);
    *partition = state.partition;
    kt_hash_map_free(&state.series_index_by_key);
    kt_hash_map_free(&state.reason_ids);
    kt_hash_map_free(&state.placement_index_by_key);
    return is_complete;
}

void kt_aggregate_partition_free(kt_aggregate_partition *partition) {
    kt_aggregate_free(&partition->aggregate);
    for (size_t i = 0; i < KT_FRAME_SAMPLE_COUNT; i++)
        KT_VECTOR_FREE(partition->samples[i]);
}
