/* One job of an aggregation: a range of frames, and the events in a range of time. */
#ifndef KT_ANALYSIS_AGGREGATE_PARTITION_H
#define KT_ANALYSIS_AGGREGATE_PARTITION_H

#include "analysis/aggregate.h"
#include "analysis/span_filter.h"
#include "timeline/selection.h"

#include <stdatomic.h>

/* What all partitions of one aggregation share. */
typedef struct kt_aggregate_request {
    const kt_selection *selection;
    kt_compiled_span_filter filter;
    unsigned flags;
    size_t expected_batch_count; /* These two are for progress reports. */
    atomic_size_t completed_batch_count;
} kt_aggregate_request;

/* The per-frame values that have a distribution in kt_aggregate. The phases come first. */
typedef enum kt_frame_sample {
    KT_FRAME_SAMPLE_UNPHASED = KT_PHASE_COUNT,
    KT_FRAME_SAMPLE_LATENCY,
    KT_FRAME_SAMPLE_COUNT
} kt_frame_sample;

typedef struct kt_aggregate_partition {
    kt_aggregate_request *request;
    size_t first_frame_index, end_frame_index;
    kt_interval interval;

    /* The results. The aggregate's series are unsorted, and its distributions are not set. */
    kt_aggregate aggregate;
    kt_u64_vector samples[KT_FRAME_SAMPLE_COUNT];
} kt_aggregate_partition;

/* Computes the results of `partition`, which must be empty. Returns false and sets `error` on
 * failure. */
[[nodiscard]] bool kt_aggregate_partition_run(kt_aggregate_partition *partition, kt_error *error);

/* Frees the results, and leaves them empty. */
void kt_aggregate_partition_free(kt_aggregate_partition *partition);

#endif
