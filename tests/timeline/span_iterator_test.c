/* The span iterator, and through it the event iterator, the linker and lookahead. */
#include "analysis/aggregate.h"
#include "analysis/span_groups.h"
#include "base/random.h"
#include "base/text.h"
#include "index/recording.h"
#include "kuitrace/timeline.h"
#include "support/assertions.h"
#include "support/random_recording.h"
#include "timeline/event_iterator.h"
#include "timeline/selection.h"

#include <unistd.h>

/* Several times what the event iterator holds before it looks ahead, at any block size. */
static constexpr uint32_t SPAN_COUNT = 2 * KT_BLOCK_BYTES + 2000;
static constexpr uint32_t TRACK_COUNT = 3;

/* A span of the generated recording. Its id is its index, and 0 is unused. */
typedef struct expected_span {
    uint64_t start_us, duration_us, self_us, write_time_us;
    uint32_t id, parent, depth, track;
} expected_span;

typedef enum record_order { ORDER_BY_START, ORDER_BY_END, ORDER_RANDOM } record_order;

typedef struct fixture {
    expected_span *spans;
    kt_recording *recording;
} fixture;

/* Returns false if `parent` has ended before `child` starts. */
static bool subtract_child(expected_span *parent, const expected_span *child) {
    uint64_t parent_end_us = parent->start_us + parent->duration_us;
    if (child->start_us > parent_end_us)
        return false;
    parent->self_us = kt_subtract_saturating(
        parent->self_us, kt_min(child->duration_us, parent_end_us - child->start_us));
    return true;
}

/* The first span and a few others are long. A parent is a long span or a recent one, on any track,
 * and may have ended. */
static expected_span *generate_spans(kt_random *random) {
    expected_span *spans = calloc(SPAN_COUNT + 1, sizeof *spans);
    require(spans);
    uint32_t long_id = 0;
    for (uint32_t id = 1; id <= SPAN_COUNT; id++) {
        expected_span *span = &spans[id];
        bool is_long = id == 1 || kt_random_next_one_in(random, SPAN_COUNT / 12);
        span->id = id;
        span->start_us = span[-1].start_us + kt_random_next_in_range(random, 0, 20);
        span->duration_us = is_long ? kt_random_next_in_range(random, 1, 10) * SPAN_COUNT
                                    : kt_random_next_in_range(random, 0, 12);
        span->self_us = span->duration_us;
        span->track = (uint32_t)kt_random_next_in_range(random, 0, TRACK_COUNT - 1) * 2;
        const uint32_t parents[] = {0, id > 1, long_id, id - 1};
        span->parent = parents[kt_random_next_in_range(random, 0, 3)];
        long_id = is_long ? id : long_id;
        if (span->parent && subtract_child(&spans[span->parent], span))
            span->depth = spans[span->parent].depth + 1;
    }
    return spans;
}

static int compare_write_times(const void *left, const void *right) {
    return KT_COMPARE(((const expected_span *)left)->write_time_us,
                      ((const expected_span *)right)->write_time_us);
}

static int compare_ids(const void *left, const void *right) {
    return KT_COMPARE(((const expected_span *)left)->id, ((const expected_span *)right)->id);
}

static fixture create_fixture(uint64_t seed, record_order order) {
    kt_random random = {seed};
    kt_error error;
    expected_span *spans = generate_spans(&random);
    for (expected_span *span = spans + 1; span <= spans + SPAN_COUNT; span++)
        span->write_time_us = order == ORDER_RANDOM   ? kt_random_next(&random)
                              : order == ORDER_BY_END ? span->start_us + span->duration_us
                                                      : span->start_us;
    qsort(spans + 1, SPAN_COUNT, sizeof *spans, compare_write_times);
    kt_writer *writer = kt_writer_open(get_temp_path("in"), &error);
    require(writer);
    uint32_t name = kt_writer_name(writer, KT_TEXT("work"));
    for (const expected_span *span = spans + 1; span <= spans + SPAN_COUNT; span++)
        kt_writer_put(writer, &(kt_record){.kind = KT_SPAN,
                                           .time_us = span->start_us,
                                           .span = {.track = span->track,
                                                    .id = span->id,
                                                    .parent = span->parent,
                                                    .name = name,
                                                    .duration_us = span->duration_us,
                                                    .cpu_us = KT_ABSENT}});
    qsort(spans + 1, SPAN_COUNT, sizeof *spans, compare_ids);
    return (fixture){spans, finish_and_open_recording(writer)};
}

static void free_fixture(fixture *test) {
    kt_recording_free(test->recording);
    free(test->spans);
}

/* Returns a copy of `spans` clipped to the time range of `scope`. The id of a span outside it is 0.
 */
static expected_span *clip_spans(const expected_span *spans, kt_scope scope) {
    expected_span *clipped = calloc(SPAN_COUNT + 1, sizeof *clipped);
    require(clipped);
    for (uint32_t id = 1; id <= SPAN_COUNT; id++) {
        expected_span span = spans[id];
        uint64_t end_us = kt_min(span.start_us + span.duration_us, scope.to);
        if (span.start_us >= scope.to || (span.start_us < scope.from && end_us <= scope.from))
            continue;
        span.start_us = kt_max(span.start_us, scope.from);
        span.self_us = span.duration_us = end_us - span.start_us;
        clipped[id] = span;
        if (clipped[span.parent].id)
            subtract_child(&clipped[span.parent], &span);
    }
    return clipped;
}

/* Checks the order, times and count of the spans that `options` selects. */
static void assert_iterated_spans(const fixture *test, const kt_span_iterator_options *options) {
    bool is_whole = options->scope.range == KT_RANGE_WHOLE;
    expected_span *spans =
        clip_spans(test->spans, is_whole ? (kt_scope){.to = UINT64_MAX} : options->scope);
    size_t expected_count = 0, actual_count = 0;
    for (const expected_span *span = spans + 1; span <= spans + SPAN_COUNT; span++)
        expected_count += span->id && span->duration_us * 1000 >= options->min_duration_ns;
    kt_error error;
    kt_span_iterator *iterator = kt_span_iterator_open(test->recording, options, &error);
    require(iterator);
    kt_span_info previous = {.duration_ns = UINT64_MAX};
    const kt_span_info *actual;
    for (; kt_span_iterator_next(iterator, &actual, &error) == KT_READ_RECORD; actual_count++) {
        const expected_span *expected = &spans[actual->id];
        assert_int_equal(actual->start_ns, expected->start_us * 1000);
        assert_int_equal(actual->self_ns, expected->self_us * 1000);
        assert_int_equal(actual->cpu_ns, KT_ABSENT);
        if (is_whole)
            assert_int_equal(actual->depth, expected->depth);
        assert_true(actual->start_ns >= previous.start_ns);
        assert_true(actual->start_ns > previous.start_ns ||
                    actual->duration_ns <= previous.duration_ns);
        previous = *actual;
    }
    assert_int_equal(kt_span_iterator_next(iterator, &actual, &error), KT_READ_END);
    assert_int_equal(actual_count, expected_count);
    kt_span_iterator_free(iterator);
    free(spans);
}

static void assert_track_sums(const fixture *test) {
    uint64_t expected_self_us[TRACK_COUNT] = {};
    for (const expected_span *span = test->spans + 1; span <= test->spans + SPAN_COUNT; span++)
        expected_self_us[span->track / 2] += span->self_us;
    kt_error error;
    kt_selection selection;
    kt_aggregate aggregate;
    require(kt_selection_init(test->recording, &(kt_scope){}, &selection, &error));
    require(kt_aggregate_compute(&aggregate, &selection, KT_AGGREGATE_TRACKS, nullptr, &error));
    assert_int_equal(aggregate.track_groups.list.count, TRACK_COUNT);
    for (size_t i = 0; i < TRACK_COUNT; i++) {
        const kt_span_group *group = &aggregate.track_groups.list.items[i];
        assert_int_equal(group->self_ticks, expected_self_us[group->name / 2]);
    }
    kt_aggregate_free(&aggregate);
    kt_selection_free(&selection);
}

TEST(test_span_iterator_is_exact_in_any_record_order) {
    for (record_order order = ORDER_BY_START; order <= ORDER_RANDOM; order++) {
        fixture test = create_fixture(order + 1, order);
        kt_span_iterator_options options = {.struct_size = sizeof options};
        assert_iterated_spans(&test, &options);
        assert_track_sums(&test);
        options.scope = (kt_scope){.range = KT_RANGE_TIME, .from = 500, .to = 4 * SPAN_COUNT};
        options.min_duration_ns = 2001;
        assert_iterated_spans(&test, &options);
        free_fixture(&test);
    }
}

TEST(test_event_iterator_batches_stay_small_inside_long_span) {
    fixture test = create_fixture(1, ORDER_BY_START);
    kt_error error;
    kt_event_iterator *iterator = kt_event_iterator_open(
        test.recording, &(kt_event_iterator_options){.to_ticks = UINT64_MAX}, &error);
    require(iterator);
    for (kt_event_batch batch; kt_event_iterator_next(iterator, &batch);)
        assert_in_range(batch.main_span_count + batch.other_span_count, 0, KT_BLOCK_BYTES);
    assert_true(kt_event_iterator_close(iterator));
    free_fixture(&test);
}

TEST(test_span_iterator_reports_names_and_frames) {
    kt_error error;
    kt_recording *recording = kt_recording_open("testdata/good/editor.kuitrace", nullptr, &error);
    require(recording);
    kt_span_iterator_options options = {.struct_size = sizeof options,
                                        .scope = {.range = KT_RANGE_FRAMES, .from = 9, .to = 9}};
    kt_span_iterator *iterator = kt_span_iterator_open(recording, &options, &error);
    require(iterator);
    size_t fill_count = 0;
    const kt_span_info *span;
    while (kt_span_iterator_next(iterator, &span, &error) == KT_READ_RECORD) {
        assert_true(span->has_frame);
        assert_int_equal(span->frame, 9);
        if (!kt_text_equals(span->recorded_name, KT_TEXT("fill kit")))
            continue;
        fill_count++;
        assert_true(kt_text_starts_with(span->name, KT_TEXT("kit/")));
        assert_string_equal(span->origin.data, "kit");
        assert_string_equal(span->track.data, "main");
        assert_int_equal(span->depth, 1);
    }
    assert_int_not_equal(fill_count, 0);
    kt_span_iterator_free(iterator);
    kt_recording_free(recording);
}

TEST(test_span_iterator_rejects_invalid_arguments) {
    fixture test = create_fixture(1, ORDER_BY_START);
    kt_error error;
    assert_null(kt_span_iterator_open(nullptr, nullptr, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    assert_null(kt_span_iterator_open(test.recording, &(kt_span_iterator_options){}, &error));
    assert_non_null(strstr(error.message, "struct_size"));
    kt_span_iterator_options options = {.struct_size = sizeof options, .scope.range = 3};
    assert_null(kt_span_iterator_open(test.recording, &options, &error));
    assert_non_null(strstr(error.message, "scope.range"));
    options.scope = (kt_scope){.verdict_count = 1};
    assert_null(kt_span_iterator_open(test.recording, &options, nullptr));
    free_fixture(&test);
}

TEST(test_span_iterator_repeats_read_error) {
    fixture test = create_fixture(1, ORDER_BY_START);
    require(!truncate(get_temp_path("in"), 100));
    kt_span_iterator *iterator = kt_span_iterator_open(test.recording, nullptr, nullptr);
    require(iterator);
    for (int attempt = 0; attempt < 2; attempt++) {
        kt_error error = {};
        const kt_span_info *span;
        assert_int_equal(kt_span_iterator_next(iterator, &span, &error), KT_READ_ERROR);
        assert_int_equal(error.status, KT_ERR_IO);
    }
    kt_span_iterator_free(iterator);
    free_fixture(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_span_iterator_is_exact_in_any_record_order),
        cmocka_unit_test(test_event_iterator_batches_stay_small_inside_long_span),
        cmocka_unit_test(test_span_iterator_reports_names_and_frames),
        cmocka_unit_test(test_span_iterator_rejects_invalid_arguments),
        cmocka_unit_test(test_span_iterator_repeats_read_error)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
