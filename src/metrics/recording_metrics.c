#include "metrics/recording_metrics.h"

#include "analysis/aggregate.h"
#include "analysis/stats.h"
#include "base/memory.h"
#include "base/text.h"
#include "index/frame_table.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"
#include "metrics/row_metrics.h"
#include "metrics/sample_collector.h"

#include <math.h>

/* The original divides by 1 if `count` is 0. */
static double divide_by_count(uint64_t sum, uint64_t count) {
    return (double)sum / (double)kt_max(count, 1);
}

static size_t count_selected_inputs(const kt_selection *selection) {
    size_t input_count = 0;
    for (size_t i = 0; i < selection->point_intervals.count; i++) {
        kt_interval interval = selection->point_intervals.items[i];
        input_count += kt_recording_count_inputs_before(selection->recording, interval.to_ticks) -
                       kt_recording_count_inputs_before(selection->recording, interval.from_ticks);
    }
    return input_count;
}

static void set_burn_extents(kt_metric_group *overview, const kt_selection *selection) {
    const kt_recording *recording = selection->recording;
    uint64_t duration_ticks = 0, trailing_frame_count = 0;
    for (size_t i = 0; i < recording->frames.burns.count; i++) {
        const kt_burn *burn = &recording->frames.burns.items[i];
        size_t first_index = kt_max(burn->first_frame_index, selection->first_frame_index);
        size_t end_index =
            kt_min(burn->first_frame_index + burn->frame_count, selection->end_frame_index);
        if (first_index >= end_index)
            continue;
        duration_ticks +=
            kt_subtract_saturating(kt_recording_get_frame(recording, end_index - 1)->end_ticks,
                                   kt_recording_get_frame(recording, first_index)->begin_ticks);
        if (end_index == selection->end_frame_index)
            trailing_frame_count = end_index - first_index;
    }
    kt_metric_group_set_value(overview, KT_METRIC_BURN_DURATION,
                              (double)duration_ticks / recording->ticks_per_us);
    kt_metric_group_set_value(overview, KT_METRIC_TRAILING_BURN_FRAMES,
                              (double)trailing_frame_count);
}

static void set_frame_metrics(kt_metric_group *overview, const kt_selection *selection,
                              const kt_stats *stats, const kt_aggregate *aggregate) {
    const kt_frame_sums *sums = &stats->sums;
    uint32_t ticks_per_us = selection->recording->ticks_per_us;
    uint64_t frame_count = sums->frame_count;
    size_t input_count = count_selected_inputs(selection);
    const kt_distribution *latency = &aggregate->latency_distribution;
    const struct {
        kt_metric_id id;
        double value; /* A time is in ticks. */
    } metrics[] = {
        {KT_METRIC_FRAMES, (double)frame_count},
        {KT_METRIC_INPUTS, (double)input_count},
        {KT_METRIC_BURNS, (double)stats->burn_count},
        {KT_METRIC_BURN_FRAMES, (double)stats->burn_frame_count},
        {KT_METRIC_UNCHANGED_SHARE,
         100 * divide_by_count(sums->unchanged_count, sums->unchanged_count + sums->changed_count)},
        {KT_METRIC_OVER_BUDGET_SHARE,
         100 * divide_by_count(sums->over_budget_count, sums->complete_count)},
        {KT_METRIC_OVERFLOW_SHARE,
         100 * divide_by_count(sums->overflowed_count, sums->finished_count)},
        {KT_METRIC_GAP, divide_by_count(sums->gap_ticks, frame_count)},
        {KT_METRIC_GAP_HANDLERS, divide_by_count(sums->gap_handler_ticks, frame_count)},
        {KT_METRIC_GAP_ASLEEP, divide_by_count(sums->gap_sleep_ticks, frame_count)},
        {KT_METRIC_GAP_BUSY, divide_by_count(stats->gap_busy_ticks, frame_count)},
        {KT_METRIC_LATENCY_P50, kt_convert_ticks_to_metric(latency->p50_us, 1)},
        {KT_METRIC_LATENCY_P95, kt_convert_ticks_to_metric(latency->p95_us, 1)},
        {KT_METRIC_LATENCY_P99, kt_convert_ticks_to_metric(latency->p99_us, 1)},
        {KT_METRIC_HANDLER_PER_INPUT,
         input_count ? divide_by_count(sums->handler_ticks, input_count) : NAN},
        {KT_METRIC_BURN_TIME, (double)sums->burn_ticks},
        {KT_METRIC_UNCHANGED_TIME, (double)sums->unchanged_ticks},
        {KT_METRIC_BUDGET, kt_convert_ticks_to_metric(selection->recording->budget_ticks, 1)}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(metrics); i++) {
        bool is_time = kt_metric_catalog[metrics[i].id].unit == KT_UNIT_TIME;
        kt_metric_group_set_value(overview, metrics[i].id,
                                  metrics[i].value / (is_time ? ticks_per_us : 1));
    }
    for (kt_phase phase = 0; phase < KT_PHASE_COUNT; phase++) {
        kt_distribution distribution =
            frame_count ? aggregate->phase_distributions[phase] : (kt_distribution){};
        kt_metric_group_set_distribution(overview, kt_get_phase_metric(phase), &distribution,
                                         ticks_per_us);
    }
    kt_metric_group_set_distribution(overview, KT_METRIC_WORK, &stats->work, ticks_per_us);
    set_burn_extents(overview, selection);
}

static bool add_groups(kt_metric_set *set, const kt_selection *selection, kt_run_kind kind,
                       const kt_stats *stats, const kt_aggregate *aggregate, kt_error *error) {
    uint32_t ticks_per_us = selection->recording->ticks_per_us;
    kt_metric_group *overview =
        kt_metric_set_add_group(set, KT_FAMILY_OVERVIEW, KT_TEXT(""), KT_TEXT(""), error);
    if (!overview)
        return false;
    kt_metric_group_set_value(overview, KT_METRIC_DURATION,
                              (double)stats->duration_ticks / ticks_per_us);
    double self_ticks = 0;
    for (size_t i = 0; i < stats->group_count; i++)
        self_ticks += (double)stats->groups[i].self_us;
    kt_metric_group_set_value(overview, KT_METRIC_TOTAL_SELF, self_ticks / ticks_per_us);
    if (kind == KT_RUN_FRAMES)
        set_frame_metrics(overview, selection, stats, aggregate);
    double frame_count = kind == KT_RUN_FRAMES ? (double)kt_max(stats->sums.frame_count, 1) : NAN;
    for (size_t i = 0; i < stats->group_count; i++)
        if (!kt_metric_set_add_span(set, &stats->groups[i], frame_count, ticks_per_us, error))
            return false;
    for (size_t i = 0; i < stats->series_count; i++)
        if (!kt_metric_set_add_series(set, &stats->series[i], error))
            return false;
    return kt_metric_set_copy_subjects(set, error);
}

/* A recording of kui without frames is an app that never drew, and keeps the rows of frames. */
static kt_run_kind get_run_kind(const kt_recording *recording, const kt_aggregate *aggregate) {
    if (kt_recording_get_frame_count(recording))
        return KT_RUN_FRAMES;
    bool is_trace = recording->is_imported ||
                    (!recording->is_from_kui_recorder && aggregate->groups.list.count);
    return is_trace ? KT_RUN_TRACE : KT_RUN_FRAMES;
}

static bool measure_selection(kt_run *run, kt_frame_subset subset, const kt_selection *selection,
                              unsigned flags, kt_error *error) {
    kt_metric_set *set = &run->sets[subset];
    kt_aggregate aggregate;
    if (!kt_aggregate_compute(&aggregate, selection, KT_STATS_AGGREGATE_FLAGS | KT_AGGREGATE_PHASES,
                              nullptr, error))
        return false;
    run->kind = get_run_kind(selection->recording, &aggregate);
    kt_stats stats;
    bool is_measured = kt_check_allocation(
        kt_stats_init_from_aggregate(&stats, selection, &aggregate, UINT64_MAX), error);
    if (is_measured) {
        is_measured = add_groups(set, selection, run->kind, &stats, &aggregate, error);
        kt_stats_free(&stats);
    }
    kt_sample_request request = {.has_summaries = flags & KT_MEASURE_SAMPLES,
                                 .has_call_percentiles = flags & KT_MEASURE_CALL_PERCENTILES};
    if (is_measured && (request.has_summaries || request.has_call_percentiles))
        is_measured = kt_collect_samples(set, selection, &aggregate, request, error);
    kt_aggregate_free(&aggregate);
    return is_measured;
}

static bool is_in_subset(const void *subset, const kt_recording *recording, size_t frame_index) {
    bool is_burn = kt_frame_table_find_burn(&recording->frames, frame_index) != nullptr;
    return is_burn == (*(const kt_frame_subset *)subset == KT_SUBSET_BURN);
}

static bool measure_burn_subsets(kt_run *run, const kt_selection *selection, unsigned flags,
                                 kt_error *error) {
    size_t burn_frame_count;
    kt_selection_count_burns(selection, &burn_frame_count);
    if (!burn_frame_count || burn_frame_count == selection->extent.frame_count)
        return true;
    for (kt_frame_subset subset = KT_SUBSET_BURN; subset < KT_SUBSET_COUNT; subset++) {
        kt_selection frames;
        if (!kt_selection_init_subset(selection, is_in_subset, &subset, &frames, error))
            return false;
        bool is_measured =
            measure_selection(run, subset, &frames, flags & KT_MEASURE_SAMPLES, error);
        kt_selection_free(&frames);
        if (!is_measured)
            return false;
    }
    return true;
}

static bool is_after_warmup(const void *warmup_frame_count, const kt_recording *,
                            size_t frame_index) {
    return frame_index >= *(const uint64_t *)warmup_frame_count;
}

bool kt_run_scope_select(const kt_recording *recording, const kt_run_scope *scope,
                         kt_selection *selection, kt_error *error) {
    if (!scope->warmup_frame_count)
        return kt_selection_init(recording, &scope->scope, selection, error);
    kt_selection parent;
    if (!kt_selection_init(recording, &scope->scope, &parent, error))
        return false;
    bool is_selected = kt_selection_init_subset(&parent, is_after_warmup,
                                                &scope->warmup_frame_count, selection, error);
    kt_selection_free(&parent);
    return is_selected;
}

static bool check_selection_not_empty(const kt_selection *selection, const kt_run_scope *scope,
                                      kt_error *error) {
    if (selection->is_unfiltered || selection->extent.interval_count)
        return true;
    char contents[KT_CONTENTS_BUFFER_SIZE];
    return kt_fail(error, KT_ERR_NOT_FOUND, "%s: nothing is left %s; %s",
                   selection->recording->file.name,
                   scope->warmup_frame_count ? "after the warm-up frames" : "in the range",
                   kt_recording_format_contents(selection->recording, contents));
}

bool kt_run_measure_recording(kt_run *run, const kt_recording *recording, const kt_run_scope *scope,
                              unsigned flags, kt_error *error) {
    run->is_imported = recording->is_imported;
    run->damage = recording->damage;
    run->import_counters = recording->import_counters;
    run->lacks_clock =
        kt_recording_get_frame_count(recording) && !kt_recording_has_clock(recording);
    kt_selection selection;
    if (!kt_run_copy_text(run, recording->metadata.session.app, &run->app, error) ||
        !kt_run_scope_select(recording, scope, &selection, error))
        return false;
    bool is_measured = check_selection_not_empty(&selection, scope, error) &&
                       measure_selection(run, KT_SUBSET_ALL, &selection, flags, error);
    if (is_measured && flags & KT_MEASURE_BURN_SUBSETS)
        is_measured = measure_burn_subsets(run, &selection, flags, error);
    kt_selection_free(&selection);
    return is_measured;
}
