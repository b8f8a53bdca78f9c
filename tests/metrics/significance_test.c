#include "base/random.h"
#include "metrics/significance.h"
#include "support/assertions.h"

#include <math.h>

#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-12)

TEST(test_permutation_count_is_a_binomial) {
    assert_int_equal(kt_count_permutations((kt_run_counts){3, 3}), 20);
    assert_int_equal(kt_count_permutations((kt_run_counts){4, 4}), 70);
    assert_int_equal(kt_count_permutations((kt_run_counts){3, 5}), 56);
    assert_int_equal(kt_count_permutations((kt_run_counts){8, 8}), 12870);
    assert_true(kt_count_permutations((kt_run_counts){200, 200}) > KT_MAX_PERMUTATIONS);
}

static kt_p_values compute_p_values(const double *rows, size_t count, kt_run_counts run_counts,
                                    size_t row) {
    kt_p_values p_values[8];
    require(kt_run_permutation_test(rows, count, run_counts, p_values));
    return p_values[row];
}

/* Each is worked out by counting among the 70 ways to pick four runs of eight. */
TEST(test_permutation_test_matches_manual_counts) {
    const kt_run_counts run_counts = {4, 4};
    /* Only the observed split reaches the largest sum; every split reaches the least. */
    const double separated[] = {1, 2, 3, 4, 5, 6, 7, 8};
    assert_near(compute_p_values(separated, 1, run_counts, 0).p_increase, 1.0 / 70);
    assert_near(compute_p_values(separated, 1, run_counts, 0).p_decrease, 1);
    /* Sums of 24 or more: 5678, 4678, 3678 and 4578. */
    const double mixed[] = {1, 2, 4, 5, 3, 6, 7, 8};
    assert_near(compute_p_values(mixed, 1, run_counts, 0).p_increase, 4.0 / 70);
    /* Ties: any four of the five ones. */
    const double tied[] = {0, 0, 0, 0.1, 0.1, 0.1, 0.1, 0.1};
    assert_near(compute_p_values(tied, 1, run_counts, 0).p_increase, 5.0 / 70);
    /* A constant row is never significant and hides nothing; nor does t = infinity break. */
    const double constant[] = {0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 3, 3, 3, 3, 9, 9, 9, 9};
    assert_near(compute_p_values(constant, 1, run_counts, 0).p_increase, 1);
    assert_near(compute_p_values(constant, 2, run_counts, 1).p_increase, 1.0 / 70);
    /* A second row that one other split separates just as well doubles the p. */
    const double competing[] = {3, 3, 3, 3, 9, 9, 9, 9, 1, 2, 1, 2, 1, 2, 1, 2};
    assert_near(compute_p_values(competing, 2, run_counts, 0).p_increase, 2.0 / 70);
}

/* The pooled t statistic, with the runs in `mask` as AFTER. */
static double compute_pooled_t(const double *values, unsigned run_count, unsigned mask) {
    double sums[2] = {}, counts[2] = {}, squares = 0;
    for (unsigned i = 0; i < run_count; i++) {
        sums[mask >> i & 1] += values[i];
        counts[mask >> i & 1]++;
    }
    for (unsigned i = 0; i < run_count; i++)
        squares += pow(values[i] - sums[mask >> i & 1] / counts[mask >> i & 1], 2);
    double difference = sums[1] / counts[1] - sums[0] / counts[0];
    return fabs(difference) < 1e-12
               ? 0
               : difference / sqrt(squares / (run_count - 2) * (1 / counts[0] + 1 / counts[1]));
}

static double compute_reference_p(const double *rows, size_t count, kt_run_counts run_counts,
                                  size_t row) {
    unsigned run_count = (unsigned)(run_counts.before + run_counts.after), partition_count = 0,
             extreme_count = 0;
    double observed = compute_pooled_t(rows + row * run_count, run_count,
                                       ((1U << run_counts.after) - 1) << run_counts.before);
    for (unsigned mask = 0; mask < 1U << run_count; mask++) {
        if ((size_t)__builtin_popcount(mask) != run_counts.after)
            continue;
        double max_t = -INFINITY;
        for (size_t i = 0; i < count; i++)
            max_t = fmax(max_t, compute_pooled_t(rows + i * run_count, run_count, mask));
        partition_count++;
        extreme_count += max_t >= observed - 1e-7;
    }
    return (double)extreme_count / partition_count;
}

static void fill_rows(double *rows, size_t count, kt_run_counts run_counts, kt_random *random) {
    size_t run_count = run_counts.before + run_counts.after;
    for (size_t i = 0; i < count * run_count; i++)
        rows[i] = (double)(kt_random_next_in_range(random, 0, i / run_count * i / run_count) +
                           (i % run_count >= run_counts.before && i / run_count % 2));
}

TEST(test_permutation_test_matches_the_reference) {
    kt_random random = {2};
    for (int round = 0; round < 40; round++) {
        kt_run_counts run_counts = {3 + (size_t)round % 3, 3 + (size_t)round % 4};
        double rows[5 * 12];
        fill_rows(rows, 5, run_counts, &random);
        for (size_t row = 0; row < 5; row++)
            assert_near(compute_p_values(rows, 5, run_counts, row).p_increase,
                        compute_reference_p(rows, 5, run_counts, row));
    }
}

TEST(test_sampled_permutations_are_repeatable_and_near_exact) {
    const kt_run_counts run_counts = {9, 9};
    double rows[4 * 18];
    fill_rows(rows, 4, run_counts, &(kt_random){3});
    assert_true(kt_count_permutations(run_counts) > KT_MAX_PERMUTATIONS);
    for (size_t row = 1; row < 4; row += 2) {
        double sampled = compute_p_values(rows, 4, run_counts, row).p_increase;
        assert_true(sampled > 0);
        assert_true(sampled == compute_p_values(rows, 4, run_counts, row).p_increase);
        assert_true(fabs(sampled - compute_reference_p(rows, 4, run_counts, row)) < 0.015);
    }
}

/* Published two-sided 5% critical values of Mann and Whitney's U: 2 for 5 and 5, 0 for 4 and 4. */
TEST(test_shift_interval_drops_the_critical_number_of_pairs) {
    double scratch[25], low, high;
    kt_compute_shift_interval((const double[]){0, 1, 2, 3, 4, 10, 20, 30, 40, 50},
                              (kt_run_counts){5, 5}, scratch, &low, &high);
    assert_near(low, 8);
    assert_near(high, 48);
    kt_compute_shift_interval((const double[]){0, 1, 2, 3, 10, 20, 30, 40}, (kt_run_counts){4, 4},
                              scratch, &low, &high);
    assert_near(low, 7);
    assert_near(high, 40);
}

TEST(test_ratio_interval_is_never_negative) {
    double scratch[16], low, high;
    kt_compute_ratio_interval((const double[]){0, 1, 2, 900, 0, 1, 1, 1}, (kt_run_counts){4, 4},
                              scratch, &low, &high);
    assert_near(low, 0);
    assert_true(isinf(high));
}

TEST(test_median_and_deviation_ignore_an_outlier) {
    assert_near(kt_compute_median((double[]){900, 1, 4, 2}, 4), 3);
    assert_near(kt_compute_median((double[]){900, 1, 4}, 3), 4);
    assert_near(kt_compute_robust_deviation((double[]){900, 1, 2, 3, 4}, 5), 1.4826);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_permutation_count_is_a_binomial),
        cmocka_unit_test(test_permutation_test_matches_manual_counts),
        cmocka_unit_test(test_permutation_test_matches_the_reference),
        cmocka_unit_test(test_sampled_permutations_are_repeatable_and_near_exact),
        cmocka_unit_test(test_shift_interval_drops_the_critical_number_of_pairs),
        cmocka_unit_test(test_ratio_interval_is_never_negative),
        cmocka_unit_test(test_median_and_deviation_ignore_an_outlier)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
