#include "metrics/sample_series.h"

#include "analysis/distribution.h"
#include "base/arithmetic.h"
#include "base/random.h"

#include <math.h>

/* A fixed choice would alias with a workload that alternates between frames. */
static uint64_t hash_index(uint64_t index) {
    return kt_random_next(&(kt_random){index});
}

static void halve_retained_samples(kt_sample_series *series) {
    float *samples = series->retained.items;
    series->retained.count /= 2;
    series->stride_log2++;
    for (size_t i = 0; i < series->retained.count; i++)
        samples[i] = samples[2 * i + (hash_index(i + series->sample_count) & 1)];
}

bool kt_sample_series_add(kt_sample_series *series, double sample) {
    if (sample <= 0)
        return true;
    if (series->sample_count >> series->stride_log2 == KT_MAX_RETAINED_SAMPLES)
        halve_retained_samples(series);
    uint64_t index = series->sample_count++;
    uint64_t stride_mask = (1ULL << series->stride_log2) - 1;
    if ((index ^ hash_index(index >> series->stride_log2)) & stride_mask)
        return true;
    return KT_VECTOR_PUSH(series->retained, (float)sample);
}

/* Hoare's quickselect. Returns the sample of `rank`, and reorders `samples` so that no larger one
 * precedes it and no smaller one follows it. */
static float select_rank(float *samples, size_t count, size_t rank) {
    ptrdiff_t target = (ptrdiff_t)rank;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)count - 1; first < last;) {
        float pivot = samples[target];
        ptrdiff_t left = first, right = last;
        while (left <= right) {
            while (samples[left] < pivot)
                left++;
            while (samples[right] > pivot)
                right--;
            if (left > right)
                break;
            float swapped = samples[left];
            samples[left++] = samples[right];
            samples[right--] = swapped;
        }
        first = right < target ? left : first;
        last = target < left ? right : last;
    }
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `rank` is below `count`. */
    return samples[rank];
}

static double compute_statistic(const float *samples, size_t count, kt_statistic statistic) {
    static constexpr double QUANTILES[KT_STATISTIC_COUNT] = {[KT_STATISTIC_P50] = 0.5,
                                                             [KT_STATISTIC_P95] = 0.95,
                                                             [KT_STATISTIC_P99] = 0.99,
                                                             [KT_STATISTIC_MAX] = 1};
    if (statistic == KT_STATISTIC_MEAN) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += samples[i];
        return sum / (double)count;
    }
    float copy[KT_MAX_RETAINED_SAMPLES / KT_MAX_BATCH_COUNT + 1];
    memcpy(copy, samples, count * sizeof *samples);
    return select_rank(copy, count, kt_get_percentile_rank(count, QUANTILES[statistic]));
}

/* The rank of the decile among n samples has a standard deviation of sqrt(n * 0.1 * 0.9), so the
 * samples at that distance from it lie one standard error away. */
static void compute_lower_decile(const kt_sample_series *series, double resolution,
                                 kt_sample_summary *summary) {
    float samples[KT_MAX_RETAINED_SAMPLES];
    size_t count = series->retained.count;
    memcpy(samples, series->retained.items, count * sizeof *samples);
    size_t rank = kt_get_percentile_rank(count, 0.1);
    size_t rank_error = (size_t)round(0.3 * sqrt((double)count));
    size_t high_rank = kt_min(rank + rank_error, count - 1);
    double high = select_rank(samples, count, high_rank);
    summary->lower_decile = select_rank(samples, high_rank + 1, rank);
    double low = select_rank(samples, rank + 1, kt_subtract_saturating(rank, rank_error));
    summary->decile_error = (float)fmax(log(high / low) / 2, resolution / summary->lower_decile);
}

kt_sample_summary kt_sample_series_summarize(const kt_sample_series *series,
                                             kt_summary_options options,
                                             float batches[static KT_MAX_BATCH_COUNT]) {
    size_t count = series->retained.count;
    kt_sample_summary summary = {.sample_count = series->sample_count,
                                 .batches = batches,
                                 .batch_count = kt_min(count, KT_MAX_BATCH_COUNT)};
    compute_lower_decile(series, options.resolution, &summary);
    double scale =
        options.statistic == KT_STATISTIC_MEAN ? (double)series->sample_count / options.divisor : 1;
    for (size_t i = 0; i < summary.batch_count; i++) {
        size_t first = i * count / summary.batch_count, end = (i + 1) * count / summary.batch_count;
        batches[i] = (float)(scale * compute_statistic(series->retained.items + first, end - first,
                                                       options.statistic));
    }
    return summary;
}

void kt_sample_series_free(kt_sample_series *series) {
    KT_VECTOR_FREE(series->retained);
}
