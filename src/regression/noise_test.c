#include "regression/noise_test.h"

#include "kuitrace/limits.h"
#include "metrics/significance.h"

#include <math.h>

/* A lower decile must pass the threshold by this many standard errors. */
static constexpr double DECILE_MARGIN = 2;

static constexpr double MIN_ORDERED_PAIR_SHARE = 0.8;

/* The gap between the sides, as a multiple of the sum of their ranges. */
static constexpr double MIN_SEPARATION = 2;

kt_evidence kt_test_single_runs(const kt_sample_summary *lower, const kt_sample_summary *higher,
                                double threshold) {
    if (!lower || !higher || !lower->batch_count || lower->batch_count != higher->batch_count)
        return KT_EVIDENCE_UNTESTED;
    if (kt_sample_summary_has_decile(lower) && kt_sample_summary_has_decile(higher)) {
        double shift = log((double)higher->lower_decile / lower->lower_decile);
        double error = hypot((double)lower->decile_error, (double)higher->decile_error);
        if (shift > log1p(threshold) + DECILE_MARGIN * error)
            return KT_EVIDENCE_LOWER_DECILE;
    }
    for (size_t i = 0; i < lower->batch_count; i++)
        if (higher->batches[i] <= lower->batches[i] * (1 + threshold))
            return KT_EVIDENCE_NONE;
    return KT_EVIDENCE_BATCHES;
}

bool kt_side_has_deciles(kt_side_samples side) {
    for (size_t i = 0; i < side.run_count; i++)
        if (!kt_sample_summary_has_decile(side.summaries[i]))
            return false;
    return true;
}

typedef struct decile_medians {
    double decile, error;
} decile_medians;

static decile_medians compute_decile_medians(kt_side_samples side) {
    double deciles[KT_MAX_RUNS], errors[KT_MAX_RUNS];
    for (size_t i = 0; i < side.run_count; i++) {
        deciles[i] = side.summaries[i]->lower_decile;
        errors[i] = side.summaries[i]->decile_error;
    }
    return (decile_medians){kt_compute_median(deciles, side.run_count),
                            kt_compute_median(errors, side.run_count)};
}

double kt_test_lower_deciles(kt_side_samples lower, kt_side_samples higher, double threshold) {
    if (!kt_side_has_deciles(lower) || !kt_side_has_deciles(higher))
        return 0;
    decile_medians low = compute_decile_medians(lower), high = compute_decile_medians(higher);
    double ratio = high.decile / low.decile;
    if (log(ratio) <= log1p(threshold) + DECILE_MARGIN * (low.error + high.error) / 2)
        return 0;
    size_t pair_count = lower.run_count * higher.run_count, ordered_count = 0;
    for (size_t i = 0; i < pair_count; i++)
        ordered_count += higher.summaries[i % higher.run_count]->lower_decile >
                         lower.summaries[i / higher.run_count]->lower_decile;
    return (double)ordered_count >= MIN_ORDERED_PAIR_SHARE * (double)pair_count ? ratio : 0;
}

bool kt_test_trimmed_separation(kt_side_samples lower, kt_side_samples higher, double threshold) {
    if (lower.run_count < 4 || higher.run_count < 4)
        return false;
    double low[KT_MAX_RUNS], high[KT_MAX_RUNS];
    memcpy(low, lower.values, lower.run_count * sizeof *low);
    memcpy(high, higher.values, higher.run_count * sizeof *high);
    kt_sort_doubles(low, lower.run_count);
    kt_sort_doubles(high, higher.run_count);
    double low_max = low[lower.run_count - 2], gap = high[1] - low_max;
    double spread = (low_max - low[0]) + (high[higher.run_count - 1] - high[1]);
    return gap > threshold * fabs(low_max) && gap > MIN_SEPARATION * spread;
}
