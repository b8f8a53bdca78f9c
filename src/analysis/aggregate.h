/* The sums and lists that one pass over a selection produces. Every command that counts or sums
 * spans, frames or points takes them from here. All times are in ticks. */
#ifndef KT_ANALYSIS_AGGREGATE_H
#define KT_ANALYSIS_AGGREGATE_H

#include "analysis/series.h"
#include "analysis/span_groups.h"
#include "index/event.h"
#include "timeline/selection.h"
#include "timeline/stall.h"

/* Which members of a kt_aggregate to compute. */
typedef enum kt_aggregate_flag {
    KT_AGGREGATE_GROUPS = 1 << 0,
    KT_AGGREGATE_DISPLAY_NAMES = 1 << 1, /* Group fill spans by the component that they drew. */
    KT_AGGREGATE_TRACKS = 1 << 2,
    KT_AGGREGATE_OPEN_SPANS = 1 << 3,
    KT_AGGREGATE_SERIES = 1 << 4,
    KT_AGGREGATE_MARKS = 1 << 5,
    KT_AGGREGATE_PLACEMENTS = 1 << 6,
    KT_AGGREGATE_FRAMES = 1 << 7,
    /* The remaining flags require KT_AGGREGATE_FRAMES. */
    KT_AGGREGATE_PHASES = 1 << 8,
    KT_AGGREGATE_STALLS = 1 << 9,
    /* Count a work or phase that a frame lacks as 0, instead of omitting the frame. */
    KT_AGGREGATE_INCOMPLETE_FRAMES = 1 << 10
} kt_aggregate_flag;

/* How often a component was placed with one answer and reason. */
typedef struct kt_placement_count {
    uint32_t component, answer, why;
    uint64_t count;
} kt_placement_count;

/* Sums over the selected frames. The gap sums omit the recording's first gap. */
typedef struct kt_frame_sums {
    uint64_t frame_count, finished_count, complete_count, changed_count, unchanged_count,
        overflowed_count, over_budget_count;
    uint64_t handler_ticks, burn_ticks, unchanged_ticks;
    uint64_t gap_ticks, gap_handler_ticks, gap_sleep_ticks;
} kt_frame_sums;

/* A stall that exceeds the frame budget. */
typedef struct kt_hitch {
    size_t frame_index;
    uint64_t stall_ticks;
    kt_stall_cause cause;
} kt_hitch;

/* All zero is empty. */
typedef struct kt_aggregate {
    /* Of the spans that pass the span filter and the recording's track filter: */
    kt_span_groups groups;       /* KT_AGGREGATE_GROUPS. */
    kt_span_groups track_groups; /* KT_AGGREGATE_TRACKS. */

    kt_u32_vector open_span_ids; /* KT_AGGREGATE_OPEN_SPANS: those that outlast the selection. */
    kt_series_vector series;     /* KT_AGGREGATE_SERIES, sorted by key. */
    kt_point_vector marks;       /* KT_AGGREGATE_MARKS, in time order. */
    /* KT_AGGREGATE_PLACEMENTS. One combination may have several items. */
    KT_VECTOR(kt_placement_count) placement_counts;

    /* KT_AGGREGATE_FRAMES: */
    kt_frame_sums sums;
    kt_u64_vector work_ticks;
    uint64_t first_overflowed_frame; /* A frame number, if sums.overflowed_count is not 0. */

    /* KT_AGGREGATE_PHASES: */
    kt_distribution phase_distributions[KT_PHASE_COUNT];
    kt_distribution unphased_distribution; /* Of kt_frame_metrics_get_unphased_ticks. */
    kt_distribution latency_distribution;
    size_t verdict_counts[KT_VERDICT_COUNT];

    /* KT_AGGREGATE_STALLS. Item i is the stall of frame selection->first_frame_index + i, or
     * KT_ABSENT if that frame is not selected or counts toward a later frame's stall. */
    kt_u64_vector stall_ticks;
    KT_VECTOR(kt_hitch) hitches; /* In frame order. */
} kt_aggregate;

/* Computes the members of `aggregate` that `flags`, a union of kt_aggregate_flag values, names.
 * `filter` may be null. On failure returns false, sets `error`, and leaves `aggregate` empty. */
[[nodiscard]] bool kt_aggregate_compute(kt_aggregate *aggregate, const kt_selection *selection,
                                        unsigned flags, const kt_span_filter *filter,
                                        kt_error *error);

/* Reserves the per-frame vectors that `flags` fills, for `frame_count` frames. Returns false if
 * memory is exhausted. */
[[nodiscard]] bool kt_aggregate_reserve_frames(kt_aggregate *aggregate, unsigned flags,
                                               size_t frame_count);

/* Adds the groups, series and frame sums of `source` to `aggregate`. Returns false if memory is
 * exhausted. */
[[nodiscard]] bool kt_aggregate_merge(kt_aggregate *aggregate, const kt_aggregate *source);

/* Leaves `aggregate` empty. */
void kt_aggregate_free(kt_aggregate *aggregate);

#endif
