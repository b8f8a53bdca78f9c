#include "analysis/distribution.h"
#include "analysis/order_statistics.h"
#include "base/random.h"
#include "support/assertions.h"

#include <math.h>

static constexpr unsigned ROUND_COUNT = 200;

/* Returns up to 300 values whose magnitude depends on `round`. */
static kt_u64_vector generate_values(unsigned round) {
    kt_random random = {round + 1};
    kt_u64_vector values = {};
    for (size_t count = kt_random_next_in_range(&random, 1, 300); values.count < count;) {
        uint64_t value = kt_random_next(&random) >> round % 64;
        require(KT_VECTOR_PUSH(values, value));
    }
    return values;
}

/* Sorts and frees `values`. */
static void assert_distribution(kt_distribution actual, kt_u64_vector *values) {
    KT_VECTOR_SORT(*values, kt_compare_u64);
    double last_index = (double)(values->count - 1), sum = 0;
    for (size_t i = 0; i < values->count; i++)
        sum += (double)values->items[i];
    assert_int_equal(actual.samples, values->count);
    assert_true(fabs(actual.avg_us * (double)values->count - sum) <= sum * 1e-12);
    assert_int_equal(actual.p50_us, values->items[values->count / 2]);
    assert_int_equal(actual.p95_us, values->items[(size_t)lround(last_index * 0.95)]);
    assert_int_equal(actual.p99_us, values->items[(size_t)lround(last_index * 0.99)]);
    assert_int_equal(actual.max_us, KT_VECTOR_LAST(*values));
    KT_VECTOR_FREE(*values);
}

TEST(test_distribution_matches_sorted_values) {
    for (unsigned round = 0; round < ROUND_COUNT; round++) {
        kt_u64_vector values = generate_values(round);
        assert_distribution(kt_distribution_compute(&values), &values);
    }
}

TEST(test_distribution_is_absent_without_values) {
    kt_distribution distribution = kt_distribution_compute(&(kt_u64_vector){});
    assert_int_equal(distribution.samples, 0);
    assert_true(isnan(distribution.avg_us));
    assert_int_equal(distribution.p50_us, KT_ABSENT);
    assert_int_equal(distribution.max_us, KT_ABSENT);
}

TEST(test_sample_set_matches_sorted_values) {
    for (unsigned round = 0; round < ROUND_COUNT; round++) {
        kt_u64_vector values = generate_values(round), more_values = generate_values(round + 7);
        kt_sample_set set = {};
        require(kt_sample_set_add(&set, &values));
        require(kt_sample_set_add(&set, &more_values));
        require(KT_VECTOR_APPEND(values, more_values));
        assert_distribution(kt_sample_set_get_distribution(&set), &values);
        kt_sample_set_free(&set);
        KT_VECTOR_FREE(more_values);
    }
}

TEST(test_order_statistics_selects_by_rank_after_removal) {
    for (unsigned round = 0; round < ROUND_COUNT; round++) {
        kt_u64_vector values = generate_values(round);
        kt_order_statistics statistics = {};
        require(kt_order_statistics_update(&statistics, 77, 1));
        for (size_t i = 0; i < values.count; i++)
            require(kt_order_statistics_update(&statistics, values.items[i], 1));
        require(kt_order_statistics_update(&statistics, 77, -1));
        KT_VECTOR_SORT(values, kt_compare_u64);
        for (size_t rank = 0; rank < values.count; rank += 17)
            assert_int_equal(kt_order_statistics_select(&statistics, rank),
                             kt_min(values.items[rank], UINT64_MAX >> 8));
        kt_order_statistics_free(&statistics);
        KT_VECTOR_FREE(values);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_distribution_matches_sorted_values),
        cmocka_unit_test(test_distribution_is_absent_without_values),
        cmocka_unit_test(test_sample_set_matches_sorted_values),
        cmocka_unit_test(test_order_statistics_selects_by_rank_after_removal)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
