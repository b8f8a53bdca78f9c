/* The compressed line against a plain array of the same slices. */
#include "base/arithmetic.h"
#include "base/random.h"
#include "layout/slice_line.h"
#include "support/assertions.h"

#include <math.h>

static constexpr size_t SLICE_COUNT = 100;

/* Returns 0, a small value or a value of any magnitude below 2^`max_bit_count`. */
static uint64_t generate_value(kt_random *random, unsigned max_bit_count) {
    if (kt_random_next_one_in(random, 2))
        return kt_random_next_in_range(random, 0, 2);
    return kt_random_next(random) >> kt_random_next_in_range(random, 64 - max_bit_count, 63);
}

static void fill_line(kt_slice_line *line, kt_indexed_slice *slices, uint64_t seed) {
    kt_random random = {seed};
    uint64_t time_ticks = 0;
    for (size_t i = 0; i < SLICE_COUNT; i++) {
        kt_indexed_slice *slice = &slices[i];
        slice->start_ticks = time_ticks += generate_value(&random, 54);
        slice->end_ticks = time_ticks += generate_value(&random, 54);
        slice->class_index = (uint32_t)generate_value(&random, 32);
        slice->id = (uint32_t)generate_value(&random, 32);
        slice->self_ticks = generate_value(&random, 64);
        slice->cpu_ticks = i % 3 ? generate_value(&random, 62) : KT_ABSENT;
        slice->value = (double)generate_value(&random, 64) / (i % 2 ? -3 : 1);
        require(kt_slice_line_append(line, slice));
    }
}

static void assert_prefix(const kt_slice_line *line, const kt_indexed_slice *slices,
                          uint64_t time_ticks) {
    kt_line_prefix expected = {}, actual = kt_slice_line_get_prefix(line, time_ticks);
    for (size_t i = 0; i < SLICE_COUNT && slices[i].start_ticks < time_ticks; i++) {
        expected.started_count++;
        expected.ended_count += slices[i].end_ticks < time_ticks;
        expected.covered_ticks += kt_min(slices[i].end_ticks, time_ticks) - slices[i].start_ticks;
    }
    assert_int_equal(actual.started_count, expected.started_count);
    assert_int_equal(actual.ended_count, expected.ended_count);
    assert_int_equal(actual.covered_ticks, expected.covered_ticks);
}

TEST(test_slice_line_returns_each_slice_and_prefix) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        kt_slice_line line = {};
        kt_indexed_slice slices[SLICE_COUNT];
        fill_line(&line, slices, seed);
        for (size_t i = 0; i < SLICE_COUNT; i++) {
            kt_indexed_slice actual = kt_slice_line_get(&line, i);
            assert_int_equal(actual.start_ticks, slices[i].start_ticks);
            assert_int_equal(actual.end_ticks, slices[i].end_ticks);
            assert_int_equal(actual.class_index, slices[i].class_index);
            assert_int_equal(actual.id, slices[i].id);
            assert_int_equal(actual.self_ticks, slices[i].self_ticks);
            assert_int_equal(actual.cpu_ticks, slices[i].cpu_ticks);
            for (uint64_t offset = 0; offset < 2; offset++) {
                assert_prefix(&line, slices, slices[i].start_ticks + offset);
                assert_prefix(&line, slices, slices[i].end_ticks + offset);
            }
        }
        kt_slice_line_free(&line);
    }
}

TEST(test_slice_line_summarizes_every_range_of_values) {
    for (uint64_t seed = 0; seed < 5; seed++) {
        kt_slice_line line = {.is_series = true};
        kt_indexed_slice slices[SLICE_COUNT];
        fill_line(&line, slices, seed);
        for (size_t first = 0; first < SLICE_COUNT; first++) {
            double expected_max = -INFINITY, expected_sum = 0, magnitude = 0;
            for (size_t last = first; last < SLICE_COUNT; last++) {
                expected_max = fmax(expected_max, slices[last].value);
                expected_sum += slices[last].value;
                magnitude += fabs(slices[last].value);
                kt_value_summary actual = kt_slice_line_summarize_values(&line, first, last + 1);
                assert_true(actual.max == expected_max);
                assert_true(fabs(actual.sum - expected_sum) <= magnitude * 1e-12);
            }
        }
        kt_slice_line_free(&line);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_slice_line_returns_each_slice_and_prefix),
        cmocka_unit_test(test_slice_line_summarizes_every_range_of_values)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
