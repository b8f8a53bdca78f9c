/* Decides whether a change of one metric is more than noise explains. */
#ifndef KT_REGRESSION_NOISE_TEST_H
#define KT_REGRESSION_NOISE_TEST_H

#include "metrics/sample_series.h"

/* Why a change is not noise. */
typedef enum kt_evidence : uint8_t {
    KT_EVIDENCE_NONE,
    KT_EVIDENCE_UNTESTED, /* The tests were skipped, or there are too few samples for them. */
    KT_EVIDENCE_DOUBLED,
    KT_EVIDENCE_LOWER_DECILE,
    KT_EVIDENCE_BATCHES,     /* Every consecutive batch of samples changed. */
    KT_EVIDENCE_PERMUTATION, /* The permutation test over runs is significant. */
    KT_EVIDENCE_SEPARATION,  /* The sides are far apart, except for one run of each. */
    KT_EVIDENCE_COUNT
} kt_evidence;

/* One metric in the runs of one side. */
typedef struct kt_side_samples {
    size_t run_count;
    const double *values;
    const kt_sample_summary *const *summaries; /* An entry is null if its run has no samples. */
} kt_side_samples;

/* The tests are for an increase from `lower` to `higher`; swap the sides to test a decrease.
 * `threshold` is a fraction. */

/* Tests single runs by the lower decile and by batches. */
kt_evidence kt_test_single_runs(const kt_sample_summary *lower, const kt_sample_summary *higher,
                                double threshold);

/* Returns whether every run has a lower decile. */
bool kt_side_has_deciles(kt_side_samples side);

/* Returns the ratio of the sides' median lower deciles if it exceeds 1 + `threshold` by more than
 * its error and at least 80% of the pairs of runs are in order; otherwise 0. One disturbed run
 * cannot hide such a change. */
double kt_test_lower_deciles(kt_side_samples lower, kt_side_samples higher, double threshold);

/* Returns whether, without the highest run of `lower` and the lowest of `higher`, the sides are
 * more than `threshold` apart, and that gap is more than twice the sum of their ranges. */
bool kt_test_trimmed_separation(kt_side_samples lower, kt_side_samples higher, double threshold);

#endif
