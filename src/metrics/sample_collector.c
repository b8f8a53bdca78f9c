#include "metrics/sample_collector.h"

#include "analysis/distribution.h"
#include "analysis/series.h"
#include "analysis/span_groups.h"
#include "base/heap.h"
#include "base/memory.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "metrics/catalog.h"
#include "metrics/sample_series.h"
#include "timeline/event_iterator.h"
#include "timeline/frame_metrics.h"

#include <math.h>

/* The per-frame series behind the metrics of the overview. The first are the phases. */
typedef enum frame_series : uint8_t {
    SERIES_WORK = KT_PHASE_COUNT,
    SERIES_GAP_HANDLERS,
    SERIES_GAP_BUSY,
    SERIES_OVER_BUDGET,
    SERIES_LATENCY,
    SERIES_BURN_WORK,
    SERIES_UNCHANGED_WORK,
    SERIES_PRESENT_WORK,
    SERIES_STALL,
    SERIES_SPAN_SELF, /* Only without frames, and with one sample per span. */
    FRAME_SERIES_COUNT
} frame_series;

/* The sample of a frame within the budget. It is positive so that the batches of `over budget
 * share` are consecutive frames, and not only the slow ones. */
static constexpr double WITHIN_BUDGET_SAMPLE = 1e-6;

/* The state of one span group or counter. */
typedef struct subject_samples {
    kt_sample_series times, counts;
    uint32_t frame_index; /* The frame of the two pending sums. */
    uint64_t pending_ticks, pending_call_count;
    kt_heap longest_calls; /* Keys are durations. */
    size_t longest_call_capacity;
} subject_samples;

/* The position in one time-ordered stream of spans. */
typedef struct span_cursor {
    size_t interval_index; /* For kt_selection_has_next_span. */
    uint32_t frame_index;
    kt_interval owned; /* The span starts that belong to that frame. */
} span_cursor;

typedef struct sample_collector {
    const kt_recording *recording;
    const kt_selection *selection;
    kt_sample_request request;
    bool has_frames;
    double us_per_tick;
    subject_samples *subjects; /* Index i belongs to group i + 1 of the metric set. */
    size_t subject_count;
    kt_hash_map span_indexes, counter_indexes; /* Into `subjects`. */
    span_cursor main_cursor, other_cursor;
    kt_frame_accumulator accumulator;
    kt_sample_series frame_series[FRAME_SERIES_COUNT];
    uint64_t present_count, present_work_ticks, longest_stall_ticks;
} sample_collector;

static bool index_subjects(sample_collector *collector, const kt_aggregate *aggregate) {
    size_t span_count = aggregate->groups.list.count;
    for (size_t i = 0; i < span_count; i++) {
        const kt_span_group *group = &aggregate->groups.list.items[i];
        if (collector->request.has_call_percentiles)
            collector->subjects[i].longest_call_capacity =
                group->call_count - kt_get_percentile_rank(group->call_count, 0.95);
        if (!kt_hash_map_put(&collector->span_indexes, kt_pack_u32_pair(group->name, group->origin),
                             (uint32_t)i))
            return false;
    }
    for (size_t i = 0; i < aggregate->series.count; i++) {
        const kt_series *series = &aggregate->series.items[i];
        if (!series->is_gauge &&
            !kt_hash_map_put(&collector->counter_indexes, series->name, (uint32_t)(span_count + i)))
            return false;
    }
    return true;
}

static bool flush_pending_sums(const sample_collector *collector, subject_samples *subject) {
    double time_us = (double)subject->pending_ticks * collector->us_per_tick;
    double call_count = (double)subject->pending_call_count;
    subject->pending_ticks = subject->pending_call_count = 0;
    return kt_sample_series_add(&subject->times, time_us) &&
           kt_sample_series_add(&subject->counts, call_count);
}

static uint32_t find_owner_frame(const kt_recording *recording, span_cursor *cursor,
                                 uint64_t start_ticks) {
    if (start_ticks >= cursor->owned.from_ticks && start_ticks < cursor->owned.to_ticks)
        return cursor->frame_index;
    cursor->frame_index = kt_recording_find_owner_frame(recording, start_ticks);
    cursor->owned = (kt_interval){};
    if (cursor->frame_index != KT_NONE) {
        cursor->owned.from_ticks = kt_recording_get_owned_start(recording, cursor->frame_index);
        cursor->owned.to_ticks = kt_recording_get_owned_end(recording, cursor->frame_index);
    }
    return cursor->frame_index;
}

static bool add_call_duration(subject_samples *subject, uint64_t duration_ticks) {
    kt_heap *heap = &subject->longest_calls;
    if (heap->count == subject->longest_call_capacity) {
        if (!heap->count || duration_ticks <= heap->items[0].key)
            return true;
        kt_heap_pop(heap);
    }
    return kt_heap_push(heap, duration_ticks, 0);
}

/* With frames, a sample is the sum over one frame. Without, it is one call. */
static bool add_span_sample(sample_collector *collector, subject_samples *subject,
                            span_cursor *cursor, const kt_span *span) {
    if (!collector->has_frames)
        return kt_sample_series_add(&subject->times,
                                    (double)span->duration_ticks * collector->us_per_tick) &&
               kt_sample_series_add(&collector->frame_series[SERIES_SPAN_SELF],
                                    (double)span->self_ticks * collector->us_per_tick);
    uint32_t frame_index = find_owner_frame(collector->recording, cursor, span->start_ticks);
    if (frame_index != subject->frame_index && !flush_pending_sums(collector, subject))
        return false;
    subject->frame_index = frame_index;
    subject->pending_ticks = kt_add_saturating(subject->pending_ticks, span->duration_ticks);
    subject->pending_call_count++;
    return true;
}

static bool add_spans(sample_collector *collector, span_cursor *cursor, const kt_span *spans,
                      size_t span_count) {
    const kt_selection *selection = collector->selection;
    for (const kt_span *span = spans; span_count--; span++) {
        if (!kt_selection_has_next_span(selection, &cursor->interval_index, span))
            continue;
        uint32_t index =
            kt_hash_map_get(&collector->span_indexes, kt_pack_u32_pair(span->name, span->origin));
        if (index == KT_NONE)
            continue;
        subject_samples *subject = &collector->subjects[index];
        if (!add_call_duration(subject, span->duration_ticks))
            return false;
        if (collector->request.has_summaries && !add_span_sample(collector, subject, cursor, span))
            return false;
    }
    return true;
}

static bool add_counters(const sample_collector *collector, const kt_point *points,
                         size_t point_count) {
    for (const kt_point *point = points; point_count--; point++) {
        if (point->kind != KT_COUNTER ||
            !kt_selection_has_frame(collector->selection, point->frame_rank - 1))
            continue;
        uint32_t index = kt_hash_map_get(&collector->counter_indexes, point->name);
        if (index != KT_NONE &&
            !kt_sample_series_add(&collector->subjects[index].counts, (double)point->counter_value))
            return false;
    }
    return true;
}

/* The busy time of a gap, less the wait for vsync, which grows when frames get shorter. */
static uint64_t get_gap_busy_ticks(const kt_recording *recording, const kt_frame_metrics *metrics) {
    if (!metrics->frame_index || !recording->has_loop)
        return 0;
    const kt_frame *frame = kt_recording_get_frame(recording, metrics->frame_index);
    uint64_t busy_ticks = kt_subtract_saturating(frame->begin_ticks, frame[-1].end_ticks);
    busy_ticks = kt_subtract_saturating(busy_ticks, metrics->gap_handler_ticks);
    busy_ticks = kt_subtract_saturating(busy_ticks, metrics->gap_sleep_ticks);
    return kt_subtract_saturating(busy_ticks, frame[-1].wait_ticks);
}

static bool add_frame_samples(sample_collector *collector, const kt_frame_metrics *metrics) {
    const kt_recording *recording = collector->recording;
    const kt_frame *frame = kt_recording_get_frame(recording, metrics->frame_index);
    uint64_t work_ticks = kt_frame_get_partial_work_ticks(frame);
    bool is_burn = kt_frame_table_find_burn(&recording->frames, metrics->frame_index) != nullptr;
    uint64_t sample_ticks[FRAME_SERIES_COUNT] = {
        [SERIES_WORK] = work_ticks,
        [SERIES_GAP_HANDLERS] = metrics->gap_handler_ticks,
        [SERIES_GAP_BUSY] = get_gap_busy_ticks(recording, metrics),
        [SERIES_LATENCY] = kt_frame_get_latency_ticks(frame, metrics->input_ticks),
        [SERIES_BURN_WORK] = is_burn ? work_ticks : 0,
        [SERIES_UNCHANGED_WORK] = frame->change == KT_UNCHANGED ? work_ticks : 0,
        [SERIES_PRESENT_WORK] = metrics->stall.ticks == KT_ABSENT ? 0 : metrics->stall.work_ticks,
        [SERIES_STALL] = metrics->stall.ticks};
    memcpy(sample_ticks, metrics->phase_ticks, sizeof metrics->phase_ticks);
    for (size_t i = 0; i < FRAME_SERIES_COUNT; i++)
        if (sample_ticks[i] != KT_ABSENT &&
            !kt_sample_series_add(&collector->frame_series[i],
                                  (double)sample_ticks[i] * collector->us_per_tick))
            return false;
    return kt_sample_series_add(&collector->frame_series[SERIES_OVER_BUDGET],
                                work_ticks > recording->budget_ticks ? 100 : WITHIN_BUDGET_SAMPLE);
}

static bool add_frames(sample_collector *collector, const kt_event_batch *batch) {
    kt_frame_accumulator_set_batch(&collector->accumulator, batch);
    const kt_frame_metrics *metrics;
    while ((metrics = kt_frame_accumulator_next(&collector->accumulator))) {
        if (!kt_selection_has_frame(collector->selection, metrics->frame_index))
            continue;
        if (metrics->stall.ticks != KT_ABSENT) {
            collector->present_count++;
            collector->present_work_ticks =
                kt_add_saturating(collector->present_work_ticks, metrics->stall.work_ticks);
            collector->longest_stall_ticks =
                kt_max(collector->longest_stall_ticks, metrics->stall.ticks);
        }
        if (collector->request.has_summaries && !add_frame_samples(collector, metrics))
            return false;
    }
    return true;
}

static bool add_batch(sample_collector *collector, const kt_event_batch *batch) {
    return add_spans(collector, &collector->main_cursor, batch->main_spans,
                     batch->main_span_count) &&
           add_spans(collector, &collector->other_cursor, batch->other_spans,
                     batch->other_span_count) &&
           add_counters(collector, batch->points, batch->point_count) &&
           add_frames(collector, batch);
}

static bool read_events(sample_collector *collector, kt_error *error) {
    const kt_selection *selection = collector->selection;
    kt_event_iterator_options options = kt_selection_get_iterator_options(selection);
    options.is_node_omitted = true;
    options.omitted_point_kinds = ~(KT_FRAME_POINT_KINDS | 1U << KT_COUNTER);
    kt_event_iterator_options frame_options = {};
    kt_frame_accumulator_init(&collector->accumulator, collector->recording,
                              selection->first_frame_index, selection->end_frame_index,
                              &frame_options);
    collector->accumulator.level = KT_FRAME_METRICS_STALLS;
    if (selection->extent.frame_count) {
        options.from_ticks = kt_min(options.from_ticks, frame_options.from_ticks);
        options.to_ticks = kt_max(options.to_ticks, frame_options.to_ticks);
    }
    kt_event_iterator *iterator = kt_event_iterator_open(collector->recording, &options, error);
    if (!iterator)
        return false;
    bool is_allocated = true;
    for (kt_event_batch batch; is_allocated && kt_event_iterator_next(iterator, &batch);)
        is_allocated = add_batch(collector, &batch);
    return kt_event_iterator_close(iterator) && kt_check_allocation(is_allocated, error);
}

/* Attaches the summary of `series` to metric `id` of `group`. See kt_summary_options for `divisor`.
 */
static bool attach_summary(const sample_collector *collector, kt_metric_set *set,
                           kt_metric_group *group, kt_metric_id id, const kt_sample_series *series,
                           double divisor, kt_error *error) {
    if (!series->retained.count)
        return true;
    const kt_metric_definition *definition = &kt_metric_catalog[id];
    kt_summary_options options = {
        .statistic = definition->statistic,
        .divisor = fmax(divisor, 1),
        .resolution = definition->unit == KT_UNIT_TIME ? collector->us_per_tick : 0};
    float batches[KT_MAX_BATCH_COUNT];
    kt_sample_summary summary = kt_sample_series_summarize(series, options, batches);
    return kt_metric_set_add_summary(set, group, id, &summary, error);
}

static bool attach_overview_summaries(const sample_collector *collector, kt_metric_set *set,
                                      kt_error *error) {
    kt_metric_group *overview = &set->groups.items[0];
    double frame_count = kt_metric_group_get_value(overview, KT_METRIC_FRAMES);
    const struct {
        kt_metric_id id;
        size_t series_index;
        double divisor;
    } metrics[] = {
        {KT_METRIC_WORK + (int)KT_STATISTIC_MEAN, SERIES_WORK, frame_count},
        {KT_METRIC_WORK + (int)KT_STATISTIC_P95, SERIES_WORK, 1},
        {KT_METRIC_WORK + (int)KT_STATISTIC_P99, SERIES_WORK, 1},
        {KT_METRIC_GAP_HANDLERS, SERIES_GAP_HANDLERS, frame_count},
        {KT_METRIC_GAP_BUSY, SERIES_GAP_BUSY, frame_count},
        {KT_METRIC_OVER_BUDGET_SHARE, SERIES_OVER_BUDGET, frame_count},
        {KT_METRIC_LATENCY_P50, SERIES_LATENCY, 1},
        {KT_METRIC_LATENCY_P95, SERIES_LATENCY, 1},
        {KT_METRIC_HANDLER_PER_INPUT, KT_PHASE_HANDLER,
         kt_metric_group_get_value(overview, KT_METRIC_INPUTS)},
        {KT_METRIC_BURN_TIME, SERIES_BURN_WORK, 1},
        {KT_METRIC_UNCHANGED_TIME, SERIES_UNCHANGED_WORK, 1},
        {KT_METRIC_WORK_PER_PRESENT, SERIES_PRESENT_WORK, (double)collector->present_count},
        {KT_METRIC_LONGEST_STALL, SERIES_STALL, 1},
        {KT_METRIC_TOTAL_SELF, SERIES_SPAN_SELF, 1}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(metrics); i++)
        if (!attach_summary(collector, set, overview, metrics[i].id,
                            &collector->frame_series[metrics[i].series_index], metrics[i].divisor,
                            error))
            return false;
    for (kt_phase phase = 0; phase < KT_PHASE_VSYNC_WAIT; phase++) {
        kt_metric_id first_id = kt_get_phase_metric(phase);
        const kt_sample_series *series = &collector->frame_series[phase];
        if (!attach_summary(collector, set, overview, first_id, series, frame_count, error) ||
            !attach_summary(collector, set, overview, first_id + (int)KT_STATISTIC_P95, series, 1,
                            error))
            return false;
    }
    return true;
}

/* Empties the heap, whose smallest key is the 95th percentile. */
static void set_call_percentiles(const sample_collector *collector, kt_metric_group *group,
                                 kt_heap *longest_calls) {
    size_t call_count = (size_t)kt_metric_group_get_value(group, KT_METRIC_SPAN_CALLS);
    size_t p99_heap_size = call_count - kt_get_percentile_rank(call_count, 0.99);
    uint32_t ticks_per_us = collector->recording->ticks_per_us;
    kt_metric_group_set_value(group, KT_METRIC_SPAN_P95,
                              (double)longest_calls->items[0].key / ticks_per_us);
    while (longest_calls->count > p99_heap_size)
        kt_heap_pop(longest_calls);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_P99,
                              (double)longest_calls->items[0].key / ticks_per_us);
}

static bool store_subject(const sample_collector *collector, kt_metric_set *set,
                          size_t subject_index, kt_error *error) {
    subject_samples *subject = &collector->subjects[subject_index];
    kt_metric_group *group = &set->groups.items[subject_index + 1];
    double frame_count = (double)collector->selection->extent.frame_count;
    if (subject->longest_calls.count)
        set_call_percentiles(collector, group, &subject->longest_calls);
    if (!collector->request.has_summaries || group->family == KT_FAMILY_GAUGE)
        return true;
    if (group->family == KT_FAMILY_COUNTER)
        return attach_summary(collector, set, group, KT_METRIC_COUNTER_MEAN, &subject->counts,
                              frame_count, error);
    if (!collector->has_frames)
        return attach_summary(collector, set, group, KT_METRIC_SPAN_TOTAL, &subject->times, 1,
                              error);
    if (!flush_pending_sums(collector, subject))
        return kt_fail_memory(error);
    return attach_summary(collector, set, group, KT_METRIC_SPAN_TOTAL_PER_FRAME, &subject->times,
                          frame_count, error) &&
           attach_summary(collector, set, group, KT_METRIC_SPAN_CALLS_PER_FRAME, &subject->counts,
                          frame_count, error);
}

static bool store_results(const sample_collector *collector, kt_metric_set *set, kt_error *error) {
    if (collector->present_count) {
        uint32_t ticks_per_us = collector->recording->ticks_per_us;
        kt_metric_group_set_value(set->groups.items, KT_METRIC_WORK_PER_PRESENT,
                                  (double)collector->present_work_ticks /
                                      (double)collector->present_count / ticks_per_us);
        kt_metric_group_set_value(set->groups.items, KT_METRIC_LONGEST_STALL,
                                  (double)collector->longest_stall_ticks / ticks_per_us);
    }
    for (size_t i = 0; i < collector->subject_count; i++)
        if (!store_subject(collector, set, i, error))
            return false;
    return attach_overview_summaries(collector, set, error);
}

static void free_collector(sample_collector *collector) {
    for (size_t i = 0; i < collector->subject_count; i++) {
        kt_sample_series_free(&collector->subjects[i].times);
        kt_sample_series_free(&collector->subjects[i].counts);
        KT_VECTOR_FREE(collector->subjects[i].longest_calls);
    }
    for (size_t i = 0; i < FRAME_SERIES_COUNT; i++)
        kt_sample_series_free(&collector->frame_series[i]);
    free(collector->subjects);
    kt_hash_map_free(&collector->span_indexes);
    kt_hash_map_free(&collector->counter_indexes);
}

bool kt_collect_samples(kt_metric_set *set, const kt_selection *selection,
                        const kt_aggregate *aggregate, kt_sample_request request, kt_error *error) {
    const kt_recording *recording = selection->recording;
    sample_collector collector = {.recording = recording,
                                  .selection = selection,
                                  .request = request,
                                  .has_frames = kt_recording_get_frame_count(recording) > 0,
                                  .us_per_tick = 1.0 / recording->ticks_per_us,
                                  .subject_count = set->groups.count - 1};
    collector.subjects = kt_allocate(collector.subject_count, sizeof *collector.subjects, error);
    if (!collector.subjects)
        return false;
    bool is_collected = kt_check_allocation(index_subjects(&collector, aggregate), error) &&
                        read_events(&collector, error) && store_results(&collector, set, error);
    free_collector(&collector);
    return is_collected;
}
