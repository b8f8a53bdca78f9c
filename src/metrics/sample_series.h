/* The samples behind one metric of one run, such as a span's time in each frame, and their summary.
 *
 * Interference from other processes only adds time, and comes in bursts. It moves a mean or an
 * upper percentile, but rarely the lower decile, and rarely every consecutive batch of samples. */
#ifndef KT_METRICS_SAMPLE_SERIES_H
#define KT_METRICS_SAMPLE_SERIES_H

#include "base/vector.h"
#include "metrics/catalog.h"

/* A summary divides the samples into this many consecutive batches, or one per sample if fewer. */
static constexpr size_t KT_MAX_BATCH_COUNT = 12;

/* A lower decile of fewer samples is not used as evidence. */
static constexpr uint64_t KT_MIN_DECILE_SAMPLE_COUNT = 30;

/* A series retains at most this many samples. */
static constexpr size_t KT_MAX_RETAINED_SAMPLES = 4096;

/* The positive samples of a metric in order. Zero-initialized, it is empty. When `retained` is
 * full, it is thinned to one pseudo-random sample of every 2, 4, 8, ... consecutive ones. */
typedef struct kt_sample_series {
    KT_VECTOR(float) retained;
    uint64_t sample_count;
    unsigned stride_log2; /* Each retained sample represents 2^stride_log2 samples. */
} kt_sample_series;

typedef struct kt_sample_summary {
    uint64_t sample_count;
    float lower_decile;
    float decile_error; /* The standard error of log(lower_decile). */
    /* The value that the metric would have if the whole run were like each batch. */
    const float *batches;
    size_t batch_count;
} kt_sample_summary;

/* Appends `sample` unless it is 0 or negative. Returns false if out of memory. */
[[nodiscard]] bool kt_sample_series_add(kt_sample_series *series, double sample);

typedef struct kt_summary_options {
    kt_statistic statistic; /* Of each batch. */
    double divisor;         /* For a mean: the metric is the sum of the samples divided by this. */
    double resolution;      /* The smallest difference between samples, such as one tick. */
} kt_summary_options;

/* Summarizes `series`, which must not be empty. The result points to `batches`. */
kt_sample_summary kt_sample_series_summarize(const kt_sample_series *series,
                                             kt_summary_options options,
                                             float batches[static KT_MAX_BATCH_COUNT]);

void kt_sample_series_free(kt_sample_series *series);

/* Returns true if `summary` is not null and has enough samples for its lower decile. */
static inline bool kt_sample_summary_has_decile(const kt_sample_summary *summary) {
    return summary && summary->sample_count >= KT_MIN_DECILE_SAMPLE_COUNT;
}

#endif
