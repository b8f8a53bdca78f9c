/* The stats of a file that is still being written, in time proportional to what was appended.
 *
 * A frame is committed once the next one has ended: its sums are retained, and only later events
 * are read again. A new record that affects the committed part discards it, so the results always
 * equal those of the file as it stands. A job on another track, which the recorder writes only when
 * it ends, is added to the committed part directly. */
#ifndef KT_ANALYSIS_INCREMENTAL_STATS_H
#define KT_ANALYSIS_INCREMENTAL_STATS_H

#include "analysis/aggregate.h"
#include "analysis/order_statistics.h"
#include "analysis/stats.h"
#include "index/recording.h"
#include "io/file_watcher.h"

/* Initialize with only `watcher.path` and `open_options` set. */
typedef struct kt_incremental_stats {
    kt_file_watcher watcher;
    const kt_open_options *open_options; /* May be null. */
    kt_recording *recording;             /* Null until the file has a header. */
    size_t checked_block_count;          /* Blocks checked against the committed part. */
    uint32_t max_parent_id;              /* Among the spans in those blocks. */
    size_t redefinition_count;           /* The metadata's count at the last check. */

    size_t committed_frame_count;
    uint64_t committed_ticks; /* The end of the committed part. */
    kt_aggregate committed;
    kt_order_statistics work_values;
    double work_sum_ticks;
    kt_hash_map open_span_ids; /* The committed spans that could still get a child. */
} kt_incremental_stats;

/* Checks the file once, without blocking, and sets `has_changed` to whether the stats may have
 * changed. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_incremental_stats_poll(kt_incremental_stats *state, bool *has_changed,
                                             kt_error *error);

/* Like kt_stats_compute for the whole of `state->recording`, which must not be null. `stats` is
 * valid until the next poll. */
[[nodiscard]] bool kt_incremental_stats_compute(kt_incremental_stats *state, uint64_t row_limit,
                                                kt_stats *stats, kt_error *error);

void kt_incremental_stats_free(kt_incremental_stats *state);

#endif
