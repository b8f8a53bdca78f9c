#include "metrics/significance.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sums of the same scores in different orders differ by less than this. */
static constexpr double TIE_TOLERANCE = 1e-9;

size_t kt_count_permutations(kt_run_counts counts) {
    size_t permutation_count = 1;
    for (size_t i = 1; i <= counts.after && permutation_count <= KT_MAX_PERMUTATIONS; i++)
        permutation_count = permutation_count * (counts.before + i) / i;
    return permutation_count;
}

static int compare_doubles(const void *left, const void *right) {
    return KT_COMPARE(*(const double *)left, *(const double *)right);
}

void kt_sort_doubles(double *values, size_t count) {
    kt_sort(values, count, sizeof *values, compare_doubles);
}

double kt_compute_median(double *values, size_t count) {
    kt_sort_doubles(values, count);
    return count % 2 ? values[count / 2] : values[count / 2 - 1] / 2 + values[count / 2] / 2;
}

double kt_compute_robust_deviation(double *values, size_t count) {
    static constexpr double NORMAL_CONSISTENCY_FACTOR = 1.4826;
    double median = kt_compute_median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - median);
    return NORMAL_CONSISTENCY_FACTOR * kt_compute_median(values, count);
}

/* Drops from each end of `pairs` as many values as the critical value of the rank sum, which comes
 * from its normal approximation. */
static void select_interval(double *pairs, kt_run_counts counts, double *low, double *high) {
    static constexpr double NORMAL_QUANTILE_975 = 1.959964;
    size_t pair_count = counts.before * counts.after;
    kt_sort_doubles(pairs, pair_count);
    double deviation = sqrt((double)pair_count * (double)(counts.before + counts.after + 1) / 12);
    size_t dropped_count =
        (size_t)fmax((double)pair_count / 2 - NORMAL_QUANTILE_975 * deviation - 0.5, 0);
    *low = pairs[dropped_count];
    *high = pairs[pair_count - 1 - dropped_count];
}

void kt_compute_shift_interval(const double *row, kt_run_counts counts, double *scratch,
                               double *low, double *high) {
    for (size_t i = 0; i < counts.before * counts.after; i++)
        scratch[i] = row[counts.before + i % counts.after] - row[i / counts.after];
    select_interval(scratch, counts, low, high);
}

void kt_compute_ratio_interval(const double *row, kt_run_counts counts, double *scratch,
                               double *low, double *high) {
    for (size_t i = 0; i < counts.before * counts.after; i++) {
        double before = row[i / counts.after], after = row[counts.before + i % counts.after];
        scratch[i] = after == before ? 1 : before > 0 ? after / before : INFINITY;
    }
    select_interval(scratch, counts, low, high);
}

/* Each row is centered and scaled to a sum of squares of 1. Its t statistic under any partition is
 * then an increasing function, the same for every row, of the sum of its scores over AFTER. The
 * test compares those sums, which cost less than t and stay finite when one side is constant. */
typedef struct permutation_test {
    kt_run_counts counts;
    size_t row_count;
    double *scores; /* Run-major. */
    double *observed_sums, *sums;
    size_t *run_order; /* Its first `counts.after` runs are AFTER in the current partition. */
    kt_p_values *p_values;
} permutation_test;

static void compute_scores(permutation_test *test, const double *values, size_t row_index) {
    size_t run_count = test->counts.before + test->counts.after;
    double mean = 0, sum_of_squares = 0;
    /* Subtracting the first value makes a constant row exactly 0. */
    for (size_t i = 0; i < run_count; i++)
        mean += (values[i] - values[0]) / (double)run_count;
    for (size_t i = 0; i < run_count; i++)
        sum_of_squares += (values[i] - values[0] - mean) * (values[i] - values[0] - mean);
    for (size_t i = 0; sum_of_squares > 0 && i < run_count; i++) {
        double score = (values[i] - values[0] - mean) / sqrt(sum_of_squares);
        test->scores[i * test->row_count + row_index] = score;
        test->observed_sums[row_index] += i < test->counts.before ? 0 : score;
    }
}

static void evaluate_partition(const permutation_test *test) {
    memset(test->sums, 0, test->row_count * sizeof *test->sums);
    for (size_t i = 0; i < test->counts.after; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): before + after does not wrap. */
        const double *scores = test->scores + test->run_order[i] * test->row_count;
        for (size_t row_index = 0; row_index < test->row_count; row_index++)
            test->sums[row_index] += scores[row_index];
    }
    double max_sum = -INFINITY, min_sum = INFINITY;
    for (size_t i = 0; i < test->row_count; i++) {
        max_sum = test->sums[i] > max_sum ? test->sums[i] : max_sum;
        min_sum = test->sums[i] < min_sum ? test->sums[i] : min_sum;
    }
    for (size_t i = 0; i < test->row_count; i++) {
        test->p_values[i].p_increase += max_sum >= test->observed_sums[i] - TIE_TOLERANCE;
        test->p_values[i].p_decrease += min_sum <= test->observed_sums[i] + TIE_TOLERANCE;
    }
}

/* Advances to the next combination in lexicographic order, which must exist. */
static void advance_partition(const permutation_test *test) {
    size_t index = test->counts.after - 1;
    while (index && test->run_order[index] == test->counts.before + index)
        index--;
    test->run_order[index]++;
    for (index++; index < test->counts.after; index++)
        test->run_order[index] = test->run_order[index - 1] + 1;
}

/* A partial Fisher-Yates shuffle. */
static void shuffle_partition(const permutation_test *test, kt_random *random) {
    size_t last_index = test->counts.before + test->counts.after - 1;
    for (size_t i = 0; i < test->counts.after; i++) {
        size_t other_index = kt_random_next_in_range(random, i, last_index);
        size_t run_index = test->run_order[other_index];
        test->run_order[other_index] = test->run_order[i];
        test->run_order[i] = run_index;
    }
}

static void compute_p_values(permutation_test *test, const double *rows) {
    size_t run_count = test->counts.before + test->counts.after;
    size_t partition_count = kt_count_permutations(test->counts);
    bool is_exhaustive = partition_count <= KT_MAX_PERMUTATIONS;
    partition_count = kt_min(partition_count, KT_MAX_PERMUTATIONS);
    for (size_t i = 0; i < test->row_count; i++) {
        compute_scores(test, rows + i * run_count, i);
        test->p_values[i] = (kt_p_values){};
    }
    /* A sample starts with the observed partition, so that no p-value is 0. */
    for (size_t i = 0; i < run_count; i++)
        test->run_order[i] = is_exhaustive ? i : run_count - 1 - i;
    kt_random random = {1};
    evaluate_partition(test);
    for (size_t i = 1; i < partition_count; i++) {
        if (is_exhaustive)
            advance_partition(test);
        else
            shuffle_partition(test, &random);
        evaluate_partition(test);
    }
    for (size_t i = 0; i < test->row_count; i++) {
        test->p_values[i].p_increase /= (double)partition_count;
        test->p_values[i].p_decrease /= (double)partition_count;
    }
}

bool kt_run_permutation_test(const double *rows, size_t row_count, kt_run_counts counts,
                             kt_p_values *p_values) {
    size_t run_count = counts.before + counts.after;
    double *buffer = calloc(row_count + 1, (run_count + 2) * sizeof *buffer);
    size_t *run_order = calloc(run_count + 1, sizeof *run_order);
    bool is_allocated = buffer && run_order;
    if (is_allocated) {
        permutation_test test = {.counts = counts,
                                 .row_count = row_count,
                                 .observed_sums = buffer,
                                 .sums = buffer + row_count,
                                 .scores = buffer + 2 * row_count,
                                 .run_order = run_order,
                                 .p_values = p_values};
        compute_p_values(&test, rows);
    }
    free(buffer);
    free(run_order);
    return is_allocated;
}
