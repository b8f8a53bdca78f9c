/* Stalls and their causes, in recordings with a budget of 10 ms. Times are in microseconds. */
#include "analysis/aggregate.h"
#include "base/c_locale.h"
#include "base/text.h"
#include "index/recording.h"
#include "support/assertions.h"
#include "support/random_recording.h"
#include "timeline/frame_visitor.h"
#include "timeline/selection.h"
#include "timeline/stall.h"

static constexpr size_t MAX_FRAME_COUNT = 16;

typedef struct fixture {
    kt_writer *writer;
    uint32_t span_count;
    uint64_t frame_count;
    kt_recording *recording;
    kt_stall stalls[MAX_FRAME_COUNT];
} fixture;

static fixture start_recording(void) {
    kt_error error;
    fixture test = {.writer = kt_writer_open(get_temp_path("in"), &error)};
    require(test.writer);
    kt_writer_put(test.writer, &(kt_record){.kind = KT_SESSION,
                                            .session = {.kui = KT_TEXT("0.1"), .budget_ms = 10}});
    return test;
}

/* Returns the span's id. */
static uint32_t add_span(fixture *test, const char *name, uint64_t start_us, uint64_t duration_us,
                         uint32_t parent) {
    kt_span_record span = {.id = ++test->span_count,
                           .parent = parent,
                           .name = kt_writer_name(test->writer, kt_text_of(name)),
                           .duration_us = duration_us};
    kt_writer_put(test->writer, &(kt_record){.kind = KT_SPAN, .time_us = start_us, .span = span});
    return span.id;
}

static void add_frame(fixture *test, uint64_t begin_us, uint64_t end_us) {
    uint64_t frame = ++test->frame_count;
    kt_writer_put(test->writer,
                  &(kt_record){.kind = KT_FRAME_BEGIN, .time_us = begin_us, .begin.frame = frame});
    kt_writer_put(test->writer,
                  &(kt_record){.kind = KT_FRAME_END, .time_us = end_us, .end.frame = frame});
}

static void add_presented_frame(fixture *test, uint64_t begin_us, uint64_t end_us,
                                uint64_t render_us, uint64_t wait_us) {
    add_frame(test, begin_us, end_us);
    kt_writer_put(test->writer, &(kt_record){.kind = KT_PRESENT,
                                             .time_us = end_us + render_us + wait_us,
                                             .present = {test->frame_count, render_us, wait_us}});
}

static void add_sleep(fixture *test, uint64_t from_us, uint64_t to_us) {
    kt_writer_put(test->writer,
                  &(kt_record){.kind = KT_LOOP, .time_us = from_us, .loop.kind = KT_LOOP_SLEEP});
    kt_writer_put(test->writer,
                  &(kt_record){.kind = KT_LOOP, .time_us = to_us, .loop.kind = KT_LOOP_WOKE});
}

static bool store_stall(void *, const kt_frame_range *range, const kt_frame_events *events) {
    *(kt_stall *)range->row = events->metrics->stall;
    return true;
}

/* The aggregate computes causes only for hitches, and must agree with the frame visitor. */
static void assert_aggregate_matches(const fixture *test) {
    kt_error error;
    kt_selection selection;
    kt_aggregate aggregate;
    require(kt_selection_init(test->recording, &(kt_scope){}, &selection, &error));
    require(kt_aggregate_compute(&aggregate, &selection, KT_AGGREGATE_FRAMES | KT_AGGREGATE_STALLS,
                                 nullptr, &error));
    size_t hitch_count = 0;
    for (size_t i = 0; i < test->frame_count; i++) {
        assert_int_equal(aggregate.stall_ticks.items[i], test->stalls[i].ticks);
        if (!kt_stall_is_hitch(test->recording, test->stalls[i].ticks))
            continue;
        require(hitch_count < aggregate.hitches.count);
        const kt_hitch *hitch = &aggregate.hitches.items[hitch_count++];
        assert_int_equal(hitch->frame_index, i);
        assert_int_equal(hitch->cause.name, test->stalls[i].cause.name);
        assert_int_equal(hitch->cause.ticks, test->stalls[i].cause.ticks);
    }
    assert_int_equal(aggregate.hitches.count, hitch_count);
    kt_aggregate_free(&aggregate);
    kt_selection_free(&selection);
}

/* Visits each frame separately, so that no stall depends on where a pass starts. */
static void compute_stalls(fixture *test) {
    test->recording = finish_and_open_recording(test->writer);
    for (size_t i = 0; i < test->frame_count; i++) {
        kt_error error;
        kt_frame_range range = {i, i + 1, &test->stalls[i]};
        require(kt_visit_frames(test->recording, &range, 1, store_stall, nullptr, &error));
    }
    assert_aggregate_matches(test);
}

static void assert_stall(const fixture *test, size_t frame_index, uint64_t stall_us,
                         const char *cause, uint64_t cause_us) {
    const kt_stall *stall = &test->stalls[frame_index];
    assert_int_equal(stall->ticks, stall_us);
    assert_text(kt_stall_cause_get_name(test->recording, &stall->cause), cause);
    assert_int_equal(stall->cause.ticks, cause_us);
}

TEST(test_stall_cause_is_largest_of_spans_untimed_and_render) {
    fixture test = start_recording();
    add_span(&test, "child", 1000, 9000, add_span(&test, "parent", 0, 12'000, 0));
    add_presented_frame(&test, 0, 13'000, 500, 0);
    add_span(&test, "tiny", 100'000, 4, 0);
    add_presented_frame(&test, 100'000, 130'000, 500, 0);
    add_span(&test, "build", 200'000, 900, 0);
    add_presented_frame(&test, 200'000, 201'000, 20'000, 3000);
    compute_stalls(&test);
    assert_stall(&test, 0, 13'500, "child", 9000);
    assert_stall(&test, 1, 30'500, "(untimed)", 29'996);
    assert_stall(&test, 2, 21'000, "(render)", 20'000);
    kt_recording_free(test.recording);
}

TEST(test_stall_cause_sums_spans_of_one_name) {
    fixture test = start_recording();
    uint32_t longest_id = add_span(&test, "row", 0, 60, 0);
    for (uint64_t i = 2; i < 400; i++)
        add_span(&test, "row", 50 * i, 50, 0);
    add_span(&test, "layout", 20'000, 800, 0);
    add_presented_frame(&test, 0, 20'800, 700, 0);
    compute_stalls(&test);
    assert_stall(&test, 0, 21'500, "row", 19'960);
    assert_int_equal(test.stalls[0].cause.span_count, 399);
    assert_int_equal(test.stalls[0].cause.span_id, longest_id);
    kt_recording_free(test.recording);
}

TEST(test_stall_cause_is_found_among_many_names) {
    fixture test = start_recording();
    for (unsigned i = 0; i < 1000; i++) {
        char name[16];
        kt_snprintf(name, sizeof name, "name %u", i);
        add_span(&test, name, 2000 * i, i == 700 ? 2000 : 1999, 0);
    }
    add_presented_frame(&test, 0, 2'000'000, 0, 0);
    compute_stalls(&test);
    assert_stall(&test, 0, 2'000'000, "name 700", 2000);
    kt_recording_free(test.recording);
}

TEST(test_stall_includes_busy_gap_but_not_vsync_wait_or_sleep) {
    fixture test = start_recording();
    add_presented_frame(&test, 0, 1000, 500, 8000);
    add_sleep(&test, 9500, 500'000);
    add_span(&test, "save", 500'100, 2'000'000, 0);
    add_presented_frame(&test, 2'500'100, 2'501'100, 500, 8000);
    add_sleep(&test, 2'509'600, 2'600'000);
    add_presented_frame(&test, 2'650'000, 2'651'000, 500, 8000);
    compute_stalls(&test);
    assert_stall(&test, 1, 2'001'600, "save", 2'000'000);
    assert_stall(&test, 2, 51'500, "(untimed)", 51'000);
    kt_recording_free(test.recording);
}

TEST(test_stall_includes_freeze_before_sleep_but_not_idle_wakeups) {
    fixture test = start_recording();
    add_presented_frame(&test, 0, 1000, 0, 0);
    for (uint64_t time_us = 1000; time_us < 5'001'000; time_us += 1000) {
        add_sleep(&test, time_us, time_us + 900);
        add_span(&test, "timer", time_us + 900, 100, 0);
    }
    add_presented_frame(&test, 5'001'000, 5'002'000, 0, 0);
    add_span(&test, "index", 5'002'000, 300'000, 0);
    add_sleep(&test, 5'302'000, 9'000'000);
    add_presented_frame(&test, 9'000'000, 9'001'000, 0, 0);
    compute_stalls(&test);
    assert_stall(&test, 1, 1200, "(untimed)", 1000);
    assert_stall(&test, 2, 301'000, "index", 300'000);
    kt_recording_free(test.recording);
}

TEST(test_stall_counts_only_spans_in_gap_without_loop_records) {
    fixture test = start_recording();
    add_frame(&test, 0, 1000);
    add_span(&test, "task", 900'000, 30'000, 0);
    add_frame(&test, 931'000, 933'000);
    compute_stalls(&test);
    assert_stall(&test, 0, 1000, "(untimed)", 1000);
    assert_stall(&test, 1, 32'000, "task", 30'000);
    kt_recording_free(test.recording);
}

TEST(test_stall_joins_frames_of_one_present) {
    fixture test = start_recording();
    add_span(&test, "view", 0, 6000, 0);
    add_frame(&test, 0, 6000);
    add_span(&test, "handler", 6000, 300, 0);
    add_span(&test, "view", 6300, 6000, 0);
    add_presented_frame(&test, 6300, 12'300, 7000, 0);
    /* A covered window: its frames are a refresh interval apart. */
    add_frame(&test, 30'000, 36'000);
    add_presented_frame(&test, 40'000, 46'000, 0, 0);
    compute_stalls(&test);
    assert_int_equal(test.stalls[0].ticks, KT_ABSENT);
    assert_int_equal(kt_find_presenting_frame(test.recording, 0), 1);
    assert_stall(&test, 1, 19'300, "view", 12'000);
    assert_int_equal(test.stalls[1].frame_count, 2);
    assert_int_equal(test.stalls[2].ticks, 6000);
    assert_int_equal(test.stalls[3].ticks, 6000);
    kt_recording_free(test.recording);
}

TEST(test_stall_ignores_span_around_all_frames) {
    fixture test = start_recording();
    uint32_t main_id = add_span(&test, "main", 0, 900'000, 0);
    for (uint64_t time_us = 100'000; time_us < 300'000; time_us += 100'000) {
        add_span(&test, "draw", time_us, 2000, main_id);
        add_presented_frame(&test, time_us, time_us + 2000, 0, 0);
    }
    compute_stalls(&test);
    assert_stall(&test, 0, 2000, "draw", 2000);
    assert_stall(&test, 1, 2000, "draw", 2000);
    kt_recording_free(test.recording);
}

TEST(test_stall_cause_is_clipped_to_frame_end) {
    fixture test = start_recording();
    add_span(&test, "paint", 200, 10, add_span(&test, "task", 100, 40'000, 0));
    add_presented_frame(&test, 0, 40'000, 0, 0);
    add_span(&test, "decode", 100'000, 900'000, 0);
    add_presented_frame(&test, 100'000, 120'000, 0, 0);
    compute_stalls(&test);
    assert_stall(&test, 0, 40'000, "task", 39'890);
    assert_stall(&test, 1, 20'100, "decode", 20'000);
    kt_recording_free(test.recording);
}

TEST(test_stall_includes_span_that_starts_in_previous_frame) {
    fixture test = start_recording();
    add_frame(&test, 0, 1000);
    add_span(&test, "save", 20'900, 200'000, 0);
    add_frame(&test, 20'000, 21'000);
    add_frame(&test, 230'000, 231'000);
    /* A loop iteration that encloses a short frame and the idle time after it. */
    add_span(&test, "draw", 900'010, 300, add_span(&test, "iteration", 900'000, 100'000, 0));
    add_frame(&test, 900'010, 900'310);
    add_frame(&test, 1'010'000, 1'011'000);
    compute_stalls(&test);
    assert_stall(&test, 1, 1000, "(untimed)", 900);
    assert_stall(&test, 2, 200'900, "save", 199'900);
    assert_stall(&test, 3, 300, "draw", 300);
    assert_stall(&test, 4, 1000, "(untimed)", 1000);
    kt_recording_free(test.recording);
}

TEST(test_stall_cause_is_span_that_starts_just_before_adjacent_frame) {
    fixture test = start_recording();
    add_frame(&test, 0, 5000);
    add_span(&test, "update", 5010, 10, add_span(&test, "tick", 4995, 99'900, 0));
    add_frame(&test, 5000, 105'000);
    compute_stalls(&test);
    assert_stall(&test, 1, 100'000, "tick", 99'890);
    kt_recording_free(test.recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_stall_cause_is_largest_of_spans_untimed_and_render),
        cmocka_unit_test(test_stall_cause_sums_spans_of_one_name),
        cmocka_unit_test(test_stall_cause_is_found_among_many_names),
        cmocka_unit_test(test_stall_includes_busy_gap_but_not_vsync_wait_or_sleep),
        cmocka_unit_test(test_stall_includes_freeze_before_sleep_but_not_idle_wakeups),
        cmocka_unit_test(test_stall_counts_only_spans_in_gap_without_loop_records),
        cmocka_unit_test(test_stall_joins_frames_of_one_present),
        cmocka_unit_test(test_stall_includes_span_that_starts_in_previous_frame),
        cmocka_unit_test(test_stall_cause_is_span_that_starts_just_before_adjacent_frame),
        cmocka_unit_test(test_stall_ignores_span_around_all_frames),
        cmocka_unit_test(test_stall_cause_is_clipped_to_frame_end)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
