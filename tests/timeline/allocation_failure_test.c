/* Allocation failures in the parts of the second pass that only a large recording reaches. */
#include "analysis/stats.h"
#include "index/recording.h"
#include "kuitrace/timeline.h"
#include "support/allocation_failure.h"
#include "support/assertions.h"

static constexpr uint32_t CHILD_COUNT = KT_BLOCK_BYTES + 1000;
static constexpr uint32_t NAME_COUNT = 300;

/* One span around enough children to cause lookahead, with enough names for the radix sort. */
static const char *write_recording(void) {
    kt_error error;
    kt_writer *writer = kt_writer_open(get_temp_path("in"), &error);
    require(writer);
    for (uint32_t i = 0; i <= CHILD_COUNT; i++)
        kt_writer_put(writer, &(kt_record){.kind = KT_SPAN,
                                           .time_us = 2 * i,
                                           .span = {.id = i + 1,
                                                    .parent = i > 0,
                                                    .name = i % NAME_COUNT,
                                                    .duration_us = i ? 1 : 3 * CHILD_COUNT}});
    require(kt_writer_finish(writer, &error));
    kt_writer_free(writer);
    return get_temp_path("in");
}

static bool iterate_spans(const kt_recording *recording, kt_error *error) {
    kt_span_iterator *iterator = kt_span_iterator_open(recording, nullptr, error);
    if (!iterator)
        return false;
    const kt_span_info *span;
    kt_read status;
    size_t span_count = 0;
    while ((status = kt_span_iterator_next(iterator, &span, error)) == KT_READ_RECORD)
        span_count++;
    kt_span_iterator_free(iterator);
    assert_true(status == KT_READ_ERROR || span_count == CHILD_COUNT + 1);
    return status == KT_READ_END;
}

static bool compute_stats(const kt_recording *recording, kt_error *error) {
    kt_stats stats;
    if (!kt_stats_compute(&stats, recording, &(kt_scope){}, 1, error))
        return false;
    assert_int_equal(stats.total_group_count, NAME_COUNT);
    assert_int_equal(stats.tracks[0].self_us, 3 * CHILD_COUNT);
    kt_stats_free(&stats);
    return true;
}

static bool run_operation(const char *path, size_t index, kt_error *error) {
    kt_open_options options = {.struct_size = sizeof options, .thread_count = 1};
    kt_recording *recording = kt_recording_open_with_options(path, &options, error);
    if (!recording)
        return false;
    bool is_successful = index ? compute_stats(recording, error) : iterate_spans(recording, error);
    kt_recording_free(recording);
    return is_successful;
}

TEST(test_lookahead_reports_allocation_failures) {
    assert_allocation_failures_reported(run_operation, 2, write_recording(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_lookahead_reports_allocation_failures)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
