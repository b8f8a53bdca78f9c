#include "analysis/aggregate.h"

bool kt_aggregate_reserve_frames(kt_aggregate *aggregate, unsigned flags, size_t frame_count) {
    return KT_VECTOR_RESERVE(aggregate->work_ticks,
                             flags & KT_AGGREGATE_FRAMES ? frame_count : 0) &&
           KT_VECTOR_RESERVE(aggregate->stall_ticks, flags & KT_AGGREGATE_STALLS ? frame_count : 0);
}

static void add_to(uint64_t *sum, uint64_t value) {
    *sum = kt_add_saturating(*sum, value);
}

static void merge_frame_sums(kt_frame_sums *sums, const kt_frame_sums *source) {
    sums->frame_count += source->frame_count;
    sums->finished_count += source->finished_count;
    sums->complete_count += source->complete_count;
    sums->changed_count += source->changed_count;
    sums->unchanged_count += source->unchanged_count;
    sums->overflowed_count += source->overflowed_count;
    sums->over_budget_count += source->over_budget_count;
    add_to(&sums->handler_ticks, source->handler_ticks);
    add_to(&sums->burn_ticks, source->burn_ticks);
    add_to(&sums->unchanged_ticks, source->unchanged_ticks);
    add_to(&sums->gap_ticks, source->gap_ticks);
    add_to(&sums->gap_handler_ticks, source->gap_handler_ticks);
    add_to(&sums->gap_sleep_ticks, source->gap_sleep_ticks);
}

bool kt_aggregate_merge(kt_aggregate *aggregate, const kt_aggregate *source) {
    merge_frame_sums(&aggregate->sums, &source->sums);
    return kt_span_groups_merge(&aggregate->groups, &source->groups) &&
           kt_span_groups_merge(&aggregate->track_groups, &source->track_groups) &&
           kt_series_vector_merge(&aggregate->series, &source->series);
}

void kt_aggregate_free(kt_aggregate *aggregate) {
    kt_span_groups_free(&aggregate->groups);
    kt_span_groups_free(&aggregate->track_groups);
    KT_VECTOR_FREE(aggregate->open_span_ids);
    KT_VECTOR_FREE(aggregate->series);
    KT_VECTOR_FREE(aggregate->marks);
    KT_VECTOR_FREE(aggregate->placement_counts);
    KT_VECTOR_FREE(aggregate->work_ticks);
    KT_VECTOR_FREE(aggregate->stall_ticks);
    KT_VECTOR_FREE(aggregate->hitches);
    *aggregate = (kt_aggregate){};
}
