/* The results of `stats`, which `diff` also compares. Every selected frame counts, finished or not.
 * All times are in ticks, except those in `recording`. */
#ifndef KT_ANALYSIS_STATS_H
#define KT_ANALYSIS_STATS_H

#include "analysis/aggregate.h"
#include "format/metadata.h"
#include "index/recording.h"
#include "timeline/selection.h"

/* The kt_aggregate_flag values that kt_stats_init_from_aggregate requires. */
constexpr unsigned KT_STATS_AGGREGATE_FLAGS = KT_AGGREGATE_GROUPS | KT_AGGREGATE_SERIES |
                                              KT_AGGREGATE_FRAMES | KT_AGGREGATE_INCOMPLETE_FRAMES;

typedef struct kt_stats {
    kt_recording_info recording;
    uint32_t ticks_per_us;
    uint64_t duration_ticks;
    kt_frame_sums sums;
    kt_distribution work;    /* All zero without frames. */
    size_t burn_count;       /* The burns with a selected frame, */
    size_t burn_frame_count; /* and the number of those frames. */
    bool has_loop;
    uint64_t gap_busy_ticks;
    kt_group_row *groups; /* By descending total time. */
    size_t group_count;
    size_t total_group_count; /* Before the limit. */
    kt_series_row *series;
    size_t series_count;

    /* By descending self time, which is the time that a track was busy. Empty unless the aggregate
     * has KT_AGGREGATE_TRACKS. */
    kt_group_row *tracks;
    size_t track_count;
    size_t total_track_count; /* Before the limit. */
    char (*track_name_buffers)[KT_TRACK_NAME_BUFFER_SIZE];
} kt_stats;

/* Returns KT_STATS_AGGREGATE_FLAGS, with KT_AGGREGATE_TRACKS if `recording` has no frames. */
unsigned kt_stats_get_aggregate_flags(const kt_recording *recording);

/* Computes the stats of `scope`, with at most `row_limit` groups and as many tracks. They refer to
 * the text of `recording`. On failure returns false, sets `error`, and leaves `stats` empty. */
[[nodiscard]] bool kt_stats_compute(kt_stats *stats, const kt_recording *recording,
                                    const kt_scope *scope, uint64_t row_limit, kt_error *error);

/* Like kt_stats_compute, from an existing `aggregate` of `selection`, whose groups it reorders.
 * Returns false if memory is exhausted. */
[[nodiscard]] bool kt_stats_init_from_aggregate(kt_stats *stats, const kt_selection *selection,
                                                kt_aggregate *aggregate, uint64_t row_limit);

/* Leaves `stats` empty. */
void kt_stats_free(kt_stats *stats);

#endif
