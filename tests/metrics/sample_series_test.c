#include "metrics/catalog.h"
#include "metrics/sample_series.h"
#include "support/assertions.h"

TEST(test_summary_skips_zeros_and_scales_batches) {
    kt_sample_series series = {};
    for (int i = 0; i < 240; i++)
        require(kt_sample_series_add(&series, i % 2 ? (i + 1) / 2.0 : 0));
    float batches[KT_MAX_BATCH_COUNT];
    kt_summary_options options = {KT_STATISTIC_MEAN, 240, 0};
    kt_sample_summary summary = kt_sample_series_summarize(&series, options, batches);
    assert_int_equal(summary.sample_count, 120);
    assert_float_equal(summary.lower_decile, 13, 0);
    assert_int_equal(summary.batch_count, 12);
    assert_float_equal(batches[0], 5.5F / 2, 0);
    options.statistic = KT_STATISTIC_MAX;
    kt_sample_series_summarize(&series, options, batches);
    assert_float_equal(batches[11], 120, 0);
    kt_sample_series_free(&series);
}

/* Keeping every second sample would see only one of the two values. */
TEST(test_long_series_is_bounded_and_does_not_alias) {
    kt_sample_series series = {};
    for (int i = 0; i < 300000; i++) {
        require(kt_sample_series_add(&series, i % 2 ? 300 : 100));
        require(series.retained.count <= KT_MAX_RETAINED_SAMPLES);
    }
    float batches[KT_MAX_BATCH_COUNT];
    kt_sample_summary summary = kt_sample_series_summarize(
        &series, (kt_summary_options){KT_STATISTIC_MEAN, 300000, 1}, batches);
    assert_int_equal(summary.sample_count, 300000);
    assert_float_equal(summary.lower_decile, 100, 0);
    for (size_t i = 0; i < KT_MAX_BATCH_COUNT; i++)
        assert_float_equal(batches[i], 200, 30);
    kt_sample_series_free(&series);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_summary_skips_zeros_and_scales_batches),
        cmocka_unit_test(test_long_series_is_bounded_and_does_not_alias)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
