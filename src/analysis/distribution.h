/* Averages and exact percentiles. Results are in the unit of the values. */
#ifndef KT_ANALYSIS_DISTRIBUTION_H
#define KT_ANALYSIS_DISTRIBUTION_H

#include "base/vector.h"
#include "kuitrace/query.h"

/* Returns the index of `quantile`, from 0 to 1, among `count` > 0 ascending values. */
size_t kt_get_percentile_rank(size_t count, double quantile);

/* Returns the distribution of `values`. Without values, the average is NaN and the percentiles and
 * the maximum are KT_ABSENT. */
kt_distribution kt_distribution_compute(const kt_u64_vector *values);

/* A multiset that stores only a count for each small value, so that its size does not grow with the
 * number of frames in the usual case. All zero is empty. */
typedef struct kt_sample_set {
    kt_u32_vector counts; /* By value. */
    kt_u64_vector large_values;
} kt_sample_set;

/* Adds `values` to `set`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_sample_set_add(kt_sample_set *set, const kt_u64_vector *values);

/* Returns what kt_distribution_compute would return for the values in `set`. */
kt_distribution kt_sample_set_get_distribution(const kt_sample_set *set);

void kt_sample_set_free(kt_sample_set *set);

#endif
