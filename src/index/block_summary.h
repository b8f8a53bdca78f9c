/* The parallel part of the first pass: reads one block and reduces it to a summary, without access
 * to the recording's tables.
 *
 * A block is the records that start in a given byte range. The format has no synchronization marker
 * and its times are deltas, so a range can be summarized ahead of its predecessors only
 * speculatively: from a guessed record boundary, and with an arbitrary clock value. Once the true
 * boundary and clock are known, kt_block_summary_rebase either confirms and corrects the summary,
 * or rejects it, and the range is summarized again.
 */
#ifndef KT_INDEX_BLOCK_SUMMARY_H
#define KT_INDEX_BLOCK_SUMMARY_H

#include "base/hash_map.h"
#include "io/input_file.h"

/* A record that the indexer must decode: one that changes a table, precedes the reorder threshold,
 * or is malformed. */
typedef struct kt_deferred_record {
    uint64_t clock_ticks;   /* The running time before it, without `clock_correction`. */
    uint32_t buffer_offset; /* Into kt_block_summary.bytes. */
} kt_deferred_record;

/* Empty if min_ticks > max_ticks. */
typedef struct kt_time_range {
    uint64_t min_ticks, max_ticks;
} kt_time_range;

static inline void kt_time_range_include(kt_time_range *range, uint64_t time_ticks) {
    range->min_ticks = kt_min(range->min_ticks, time_ticks);
    range->max_ticks = kt_max(range->max_ticks, time_ticks);
}

/* What must be known about the preceding blocks to summarize a block exactly. */
typedef struct kt_block_start {
    uint64_t offset; /* Of a record. */
    uint64_t clock_ticks;
    uint64_t reorder_threshold_ticks;
} kt_block_start;

/* Zero-initialize before the first use; the buffers are then reused for each block. */
typedef struct kt_block_summary {
    bool has_track_ids; /* Set by the caller to request `track_ids`. */

    kt_byte_vector bytes;  /* Contains the block. */
    uint64_t bytes_offset; /* The file offset of `bytes`. */
    uint64_t offset;       /* Of the block; KT_ABSENT if the speculation was abandoned. */
    uint32_t size;
    uint64_t checksum;
    uint64_t end_clock_ticks;
    /* The size of the incomplete record at which the block ends early, or 0. A lower bound. */
    uint64_t incomplete_record_size;

    KT_VECTOR(kt_deferred_record) deferred_records;
    uint64_t clock_correction;    /* To add to their clocks, modulo 2^64. */
    kt_time_range deferred_times; /* Of the clock after each of them. */

    /* These cover all other records. */
    kt_time_range times;
    uint64_t max_end_ticks; /* Of the spans; 0 if there are none. */
    bool has_loop;
    uint32_t max_track_id; /* Among those below KT_MAX_DENSE_TRACK_ID. */
    kt_hash_map track_ids; /* The keys are the ids of the spans' tracks other than main. */
} kt_block_summary;

/* Summarizes the complete records of `file` that start in [`start->offset`, `end_offset`), up to
 * the first that exceeds KT_MAX_RECORD_BYTES. Returns false and sets `error` if a read or an
 * allocation fails. */
[[nodiscard]] bool kt_block_summary_compute(kt_block_summary *summary, const kt_input_file *file,
                                            const kt_block_start *start, uint64_t end_offset,
                                            kt_error *error);

/* Like kt_block_summary_compute, for the records that appear to start in [`start_offset`,
 * `end_offset`). The result is usable only if kt_block_summary_rebase accepts it. */
[[nodiscard]] bool kt_block_summary_speculate(kt_block_summary *summary, const kt_input_file *file,
                                              uint64_t start_offset, uint64_t end_offset,
                                              kt_error *error);

/* Tries to convert a speculative `summary` to the one that kt_block_summary_compute would produce
 * from `start`. Returns false if the boundary was wrong, the clock saturates, or an event precedes
 * the reorder threshold. */
[[nodiscard]] bool kt_block_summary_rebase(kt_block_summary *summary, const kt_block_start *start);

void kt_block_summary_free(kt_block_summary *summary);

#endif
