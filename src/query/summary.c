#include "query/summary.h"

#include "analysis/distribution.h"
#include "analysis/top_k.h"
#include "index/frame_table.h"
#include "query/burns.h"
#include "query/frames.h"
#include "query/hitches.h"
#include "query/spans.h"
#include "timeline/selection.h"

#include <math.h>

/* Returns a value of the selected frame `frame_index`, or KT_ABSENT if it has none. */
typedef uint64_t (*frame_value_getter)(const kt_selection *selection, size_t frame_index);

static uint64_t get_pacing_ticks(const kt_selection *selection, size_t frame_index) {
    if (!frame_index || !kt_selection_has_frame(selection, frame_index - 1))
        return KT_ABSENT;
    const kt_frame *frame = kt_recording_get_frame(selection->recording, frame_index);
    return kt_subtract_saturating(frame->begin_ticks, frame[-1].begin_ticks);
}

static uint64_t get_unpresented_work_ticks(const kt_selection *selection, size_t frame_index) {
    const kt_frame *frame = kt_recording_get_frame(selection->recording, frame_index);
    return frame->is_finished ? kt_frame_get_partial_work_ticks(frame) : KT_ABSENT;
}

/* Sets the empty `values` to those of the selected frames. Returns false if an allocation fails. */
static bool collect_frame_values(const kt_selection *selection, frame_value_getter get_value,
                                 kt_u64_vector *values) {
    for (size_t i = selection->first_frame_index; i < selection->end_frame_index; i++) {
        uint64_t value = kt_selection_has_frame(selection, i) ? get_value(selection, i) : KT_ABSENT;
        if (value != KT_ABSENT && !KT_VECTOR_PUSH(*values, value)) {
            KT_VECTOR_FREE(*values);
            return false;
        }
    }
    return true;
}

/* The bins end at 1/4, 1/2, 3/4, 1 and 2 budgets. Without a budget, they divide the range up to
 * `max_work_ticks` equally. */
static void fill_histogram(kt_histogram_bar *bins, const kt_u64_vector *work_values,
                           uint64_t budget_ticks, uint64_t max_work_ticks) {
    static const unsigned budget_quarters[KT_HISTOGRAM_BARS - 1] = {1, 2, 3, 4, 8};
    uint64_t bin_width = work_values->count ? max_work_ticks / KT_HISTOGRAM_BARS : 0;
    for (size_t bin = 0; bin < KT_ARRAY_LENGTH(budget_quarters); bin++)
        bins[bin].to_us = budget_ticks == KT_ABSENT
                              ? bin_width * (bin + 1)
                              : (uint64_t)((double)budget_ticks * budget_quarters[bin] / 4);
    bins[KT_HISTOGRAM_BARS - 1].to_us = KT_ABSENT;
    for (size_t i = 0; i < work_values->count; i++) {
        size_t bin = 0;
        for (size_t edge = 0; edge < KT_ARRAY_LENGTH(budget_quarters); edge++)
            bin += work_values->items[i] > bins[edge].to_us;
        bins[bin].frames++;
    }
}

static void add_aggregate_metrics(kt_query_context *context) {
    const kt_aggregate *aggregate = &context->aggregate;
    kt_summary *summary = context->result->base.summary;
    uint64_t budget_ticks = context->recording->budget_ticks;
    summary->complete_frames = aggregate->work_ticks.count;
    summary->unchanged = aggregate->sums.unchanged_count;
    summary->over_budget = KT_ABSENT;
    summary->over_budget_percent = NAN;
    if (budget_ticks != KT_ABSENT && summary->complete_frames) {
        summary->over_budget = aggregate->sums.over_budget_count;
        summary->over_budget_percent =
            100 * (double)summary->over_budget / (double)summary->complete_frames;
    }
    summary->overflowed = aggregate->sums.overflowed_count;
    summary->first_overflowed = aggregate->first_overflowed_frame;
    summary->work = kt_distribution_compute(&aggregate->work_ticks);
    summary->latency = aggregate->latency_distribution;
    memcpy(summary->phases, aggregate->phase_distributions, sizeof summary->phases);
    context->result->summary.unphased_work = aggregate->unphased_distribution;
    memcpy(summary->verdicts, aggregate->verdict_counts, sizeof summary->verdicts);
    fill_histogram(summary->histogram, &aggregate->work_ticks, budget_ticks, summary->work.max_us);
    summary->burns = kt_selection_count_burns(&context->selection, &summary->burn_frames);
}

static bool add_pacing(kt_query_context *context) {
    kt_u64_vector values = {};
    if (!collect_frame_values(&context->selection, get_pacing_ticks, &values))
        return kt_fail_memory(context->error);
    context->result->base.summary->pacing = kt_distribution_compute(&values);
    KT_VECTOR_FREE(values);
    return true;
}

/* If no frame is complete, as when the host records no presents, work runs from begin to end. */
static bool add_unpresented_work(kt_query_context *context) {
    kt_summary_extension *extension = &context->result->summary;
    kt_u64_vector values = {};
    if (!context->result->base.summary->complete_frames &&
        !collect_frame_values(&context->selection, get_unpresented_work_ticks, &values))
        return kt_fail_memory(context->error);
    extension->unpresented_work = kt_distribution_compute(&values);
    fill_histogram(extension->unpresented_histogram, &values, context->recording->budget_ticks,
                   extension->unpresented_work.max_us);
    KT_VECTOR_FREE(values);
    return true;
}

static bool add_worst_frames(kt_query_context *context) {
    const kt_u64_vector *stalls = &context->aggregate.stall_ticks;
    kt_top_k top_k = {.limit = KT_SUMMARY_WORST, .is_descending = true};
    for (size_t i = 0; i < stalls->count; i++) {
        size_t frame_index = context->selection.first_frame_index + i;
        if (stalls->items[i] != KT_ABSENT)
            kt_top_k_insert(&top_k, kt_make_frame_sort_entry(context->recording, frame_index,
                                                             stalls->items[i]));
    }
    uint32_t *frame_indexes = kt_query_get_ranked_frames(context, &top_k);
    size_t count = context->result->base.summary->worst_count = top_k.entries.count;
    kt_top_k_free(&top_k);
    return frame_indexes && kt_query_read_frames(context, frame_indexes, count);
}

static bool add_longest_burns(kt_query_context *context) {
    kt_summary *summary = context->result->base.summary;
    kt_top_k top_k = {.limit = KT_SUMMARY_BURNS, .is_descending = true};
    summary->longest_burns = kt_query_list_burns(context, KT_BY_FRAMES, &top_k);
    summary->longest_burn_count = top_k.entries.count;
    kt_top_k_free(&top_k);
    return summary->longest_burns != nullptr;
}

static bool add_hitches(kt_query_context *context) {
    kt_summary_extension *extension = &context->result->summary;
    kt_top_k top_k = {.limit = KT_SUMMARY_MAX_HITCH_CAUSES, .is_descending = true};
    extension->hitches = kt_query_list_hitches(context, KT_BY_LOST, &top_k);
    extension->hitch_row_count = top_k.entries.count;
    extension->hitch_cause_count = top_k.inserted_count;
    kt_top_k_free(&top_k);
    return extension->hitches != nullptr;
}

static bool add_top_groups(kt_query_context *context, kt_grouping grouping, kt_group_list *list) {
    kt_top_k top_k = {.limit = KT_SUMMARY_MAX_GROUPS, .is_descending = true};
    list->rows = kt_query_list_groups(context, grouping, KT_BY_SELF, &top_k);
    list->count = top_k.entries.count;
    list->matched_count = top_k.inserted_count;
    kt_top_k_free(&top_k);
    return list->rows != nullptr;
}

static bool compute_summary(kt_query_context *context, unsigned flags) {
    kt_query_result *result = context->result;
    bool has_frames = kt_recording_get_frame_count(context->recording);
    flags |= KT_AGGREGATE_FRAMES | KT_AGGREGATE_PHASES | KT_AGGREGATE_STALLS |
             KT_AGGREGATE_DISPLAY_NAMES;
    if (!has_frames)
        flags |= KT_AGGREGATE_GROUPS | KT_AGGREGATE_TRACKS;
    if (!KT_QUERY_ALLOCATE(context, result->base.summary, 1) ||
        !kt_query_context_aggregate(context, flags))
        return false;
    add_aggregate_metrics(context);
    if (!add_pacing(context) || !add_unpresented_work(context) || !add_worst_frames(context) ||
        !add_longest_burns(context) || !add_hitches(context))
        return false;
    if (has_frames)
        return true;
    return add_top_groups(context, KT_GROUP_BY_TRACK, &result->summary.tracks) &&
           add_top_groups(context, KT_GROUP_BY_NAME, &result->summary.spans);
}

bool kt_query_run_summary(kt_query_context *context) {
    return compute_summary(context, 0);
}

static bool run_summary_with_groups(kt_query_context *context) {
    return compute_summary(context, KT_AGGREGATE_GROUPS | KT_AGGREGATE_SERIES);
}

kt_query_result *kt_query_summarize(const kt_recording *recording, const kt_query *query,
                                    kt_aggregate *aggregate, kt_error *error) {
    return kt_query_run_handler(recording, query, run_summary_with_groups, aggregate, error);
}
