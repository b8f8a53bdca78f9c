/* Statistics over runs. A row holds one value per run: those of BEFORE, then those of AFTER. */
#ifndef KT_METRICS_SIGNIFICANCE_H
#define KT_METRICS_SIGNIFICANCE_H

#include <stddef.h>

typedef struct kt_run_counts {
    size_t before, after;
} kt_run_counts;

/* A difference is significant at this adjusted p-value or below. */
static constexpr double KT_SIGNIFICANCE_LEVEL = 0.02;

/* If the runs can be partitioned in more ways, the test uses a fixed sample of this size. */
static constexpr size_t KT_MAX_PERMUTATIONS = 20000;

/* Returns the number of ways to choose which runs are AFTER, or some number above
 * KT_MAX_PERMUTATIONS if it exceeds that. */
size_t kt_count_permutations(kt_run_counts counts);

/* Sorts `values` in ascending order. */
void kt_sort_doubles(double *values, size_t count);

/* Sorts `values` and returns their median. `count` must not be 0. */
double kt_compute_median(double *values, size_t count);

/* Returns a robust estimate of the standard deviation of `values`, from their median absolute
 * deviation. Overwrites `values`. `count` must not be 0. */
double kt_compute_robust_deviation(double *values, size_t count);

typedef struct kt_p_values {
    double p_increase, p_decrease;
} kt_p_values;

/* Westfall and Young's permutation test on the one-sided pooled t statistic. For each of the
 * `row_count` rows in `rows`, stores in `p_values` the share of partitions in which any row differs
 * at least as much in that direction, which adjusts for testing many rows. Both counts must be
 * above 0. Returns false if out of memory. */
[[nodiscard]] bool kt_run_permutation_test(const double *rows, size_t row_count,
                                           kt_run_counts counts, kt_p_values *p_values);

/* Each computes Hodges and Lehmann's 95% interval, the one that belongs to the rank-sum test.
 * `scratch` must hold counts.before * counts.after values. */

/* The interval of AFTER - BEFORE. */
void kt_compute_shift_interval(const double *row, kt_run_counts counts, double *scratch,
                               double *low, double *high);

/* The interval of AFTER / BEFORE, for a row without negative values. 0 / 0 counts as 1, and any
 * other division by 0 as infinity. */
void kt_compute_ratio_interval(const double *row, kt_run_counts counts, double *scratch,
                               double *low, double *high);

#endif
