#include "base/random.h"
#include "metrics/change_point.h"
#include "support/assertions.h"

#include <math.h>

static constexpr size_t MAX_LENGTH = 1000;

/* A series that is flat, rises by `shift` from `onset_index` to `end_index`, and is flat again. */
typedef struct series_shape {
    size_t length, onset_index, end_index;
    double shift, noise;
} series_shape;

/* The sum of 12 uniform values is close to normal. */
static double generate_normal(kt_random *random) {
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)(kt_random_next(random) >> 11) * 0x1p-53;
    return sum;
}

static void generate_series(double *series, series_shape shape, kt_random *random) {
    for (size_t i = 0; i < shape.length; i++) {
        double progress = ((double)i + 1 - (double)shape.onset_index) /
                          (double)(shape.end_index - shape.onset_index + 1);
        series[i] =
            5 + shape.shift * fmax(0, fmin(progress, 1)) + shape.noise * generate_normal(random);
    }
}

/* Returns the number of changes, and stores the first in `first_change`. */
static size_t find_changes(const double *series, size_t length, bool has_outliers,
                           kt_change_point *first_change) {
    kt_change_points changes = {};
    require(kt_find_change_points(series, length, (kt_change_point_options){log(1.1), has_outliers},
                                  &changes));
    size_t count = changes.count;
    *first_change = count ? changes.items[0] : (kt_change_point){};
    KT_VECTOR_FREE(changes);
    return count;
}

/* Returns how many of 200 series give one change that begins within `tolerance` of the onset. */
static size_t count_located_changes(series_shape shape, size_t tolerance) {
    kt_random random = {1};
    size_t located_count = 0;
    for (int trial = 0; trial < 200; trial++) {
        double series[MAX_LENGTH];
        kt_change_point change;
        generate_series(series, shape, &random);
        located_count += find_changes(series, shape.length, true, &change) == 1 &&
                         change.onset_index + tolerance >= shape.onset_index &&
                         change.onset_index <= shape.onset_index + tolerance;
    }
    return located_count;
}

TEST(test_noiseless_changes_are_exact) {
    const series_shape shapes[] = {{30, 17, 17, 0.2, 0},  {30, 12, 29, 0.45, 0},
                                   {30, 29, 29, -0.2, 0}, {2, 1, 1, 0.2, 0},
                                   {5, 2, 2, 0.2, 0},     {1000, 301, 777, 0.5, 0}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(shapes); i++) {
        double series[MAX_LENGTH];
        kt_change_point change;
        generate_series(series, shapes[i], &(kt_random){});
        assert_int_equal(find_changes(series, shapes[i].length, true, &change), 1);
        assert_int_equal(change.onset_index, shapes[i].onset_index);
        assert_int_equal(change.end_index, shapes[i].end_index);
        assert_true(fabs(change.shift - shapes[i].shift) < 1e-6);
    }
}

TEST(test_noisy_changes_are_located) {
    assert_in_range(count_located_changes((series_shape){30, 17, 17, log(1.2), 0.025}, 1), 196,
                    200);
    assert_in_range(count_located_changes((series_shape){30, 12, 29, 18 * log(1.025), 0.025}, 4),
                    196, 200);
    assert_in_range(count_located_changes((series_shape){1000, 600, 600, log(1.2), 0.025}, 1), 196,
                    200);
}

TEST(test_flat_series_has_no_change) {
    kt_random random = {2};
    size_t alarm_count = 0;
    for (size_t trial = 0; trial < 2000; trial++) {
        double series[MAX_LENGTH];
        kt_change_point change;
        size_t length = 10 + trial % 50;
        generate_series(series, (series_shape){length, 1, 1, 0, 0.02 * (double)(1 + trial % 7)},
                        &random);
        series[1 + trial % (length - 2)] += (double)(trial % 2);
        alarm_count += find_changes(series, length, true, &change);
    }
    assert_in_range(alarm_count, 0, 2);
}

TEST(test_spike_does_not_hide_a_step) {
    double series[30];
    kt_change_point change;
    generate_series(series, (series_shape){30, 17, 17, log(1.2), 0.01}, &(kt_random){3});
    series[5] += 3;
    assert_int_equal(find_changes(series, 30, true, &change), 1);
    assert_int_equal(change.onset_index, 17);
}

TEST(test_small_steps_add_up_and_large_ones_stay_separate) {
    double series[40];
    kt_change_point change;
    for (size_t i = 0; i < 40; i++)
        series[i] = 0.05 * floor((double)i / 10);
    assert_int_equal(find_changes(series, 40, true, &change), 1);
    assert_true(change.end_index > change.onset_index);
    for (size_t i = 0; i < 40; i++)
        series[i] *= 4;
    assert_int_equal(find_changes(series, 40, true, &change), 3);
    assert_int_equal(change.onset_index, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_noiseless_changes_are_exact),
        cmocka_unit_test(test_noisy_changes_are_located),
        cmocka_unit_test(test_flat_series_has_no_change),
        cmocka_unit_test(test_spike_does_not_hide_a_step),
        cmocka_unit_test(test_small_steps_add_up_and_large_ones_stay_separate)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
