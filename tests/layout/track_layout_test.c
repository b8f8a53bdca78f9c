/* The guarantees of kt_layout_callbacks, on inconsistent input. */
#include "index/recording.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/track_layout.h"
#include "support/assertions.h"
#include "support/random_recording.h"
#include "timeline/selection.h"

static constexpr uint32_t MAX_DEPTH = 4;
static constexpr uint32_t MAX_ROW_COUNT = 1024;

typedef struct row_state {
    uint64_t clock_ticks, end_ticks_by_depth[MAX_DEPTH];
    uint32_t depth;
} row_state;

typedef struct layout_checker {
    const kt_record *spans;
    unsigned open_counts[RANDOM_SPAN_COUNT];
    uint32_t row_count;
    uint64_t last_sample_ticks;
    row_state rows[MAX_ROW_COUNT];
} layout_checker;

static void check_row(void *context, uint32_t row_index) {
    layout_checker *checker = context;
    assert_int_equal(row_index, checker->row_count++);
    require(row_index < MAX_ROW_COUNT);
}

static void check_position(void *context, const kt_slice *slice) {
    layout_checker *checker = context;
    require(slice->row_index < checker->row_count);
    row_state *row = &checker->rows[slice->row_index];
    assert_in_range(slice->start_ticks, row->clock_ticks, UINT64_MAX);
    assert_int_equal(slice->depth, row->depth);
    if (slice->depth)
        assert_in_range(slice->start_ticks + slice->duration_ticks, 0,
                        row->end_ticks_by_depth[slice->depth - 1]);
    row->clock_ticks = slice->start_ticks;
}

static uint64_t check_open(void *context, const kt_slice *slice) {
    layout_checker *checker = context;
    check_position(checker, slice);
    require(slice->depth < MAX_DEPTH);
    row_state *row = &checker->rows[slice->row_index];
    row->end_ticks_by_depth[row->depth++] = slice->start_ticks + slice->duration_ticks;
    if (slice->span) {
        const kt_record *expected = &checker->spans[slice->span->node];
        checker->open_counts[slice->span->node]++;
        assert_int_equal(slice->start_ticks, expected->time_us);
        assert_int_equal(slice->duration_ticks, expected->span.duration_us);
    }
    return slice->depth;
}

static void check_close(void *context, uint32_t row_index, uint64_t end_ticks, uint64_t depth) {
    row_state *row = &((layout_checker *)context)->rows[row_index];
    assert_int_equal(depth, --row->depth);
    assert_int_equal(end_ticks, row->end_ticks_by_depth[depth]);
    assert_in_range(end_ticks, row->clock_ticks, UINT64_MAX);
    row->clock_ticks = end_ticks;
}

static void check_sample(void *context, const kt_series_sample *sample) {
    layout_checker *checker = context;
    assert_in_range(sample->time_ticks, checker->last_sample_ticks, UINT64_MAX);
    checker->last_sample_ticks = sample->time_ticks;
}

TEST(test_layout_emits_every_span_once_nested_and_in_order) {
    const kt_layout_callbacks callbacks = {check_row,      check_open,   check_close,
                                           check_position, check_sample, .max_depth = MAX_DEPTH};
    for (uint64_t seed = 0; seed < 200; seed++) {
        kt_record spans[RANDOM_SPAN_COUNT];
        kt_recording *recording = open_random_recording(seed, spans);
        layout_checker checker = {.spans = spans};
        kt_selection selection;
        kt_track_layout layout;
        kt_error error;
        require(kt_selection_init(recording, &(kt_scope){}, &selection, &error));
        require(kt_track_layout_build(&layout, &selection, 0, &callbacks, &checker, &error));
        for (size_t i = 0; i < RANDOM_SPAN_COUNT; i++)
            assert_int_equal(checker.open_counts[i], 1);
        for (size_t i = 0; i < checker.row_count; i++)
            assert_int_equal(checker.rows[i].depth, 0);
        assert_int_equal(layout.row_order.count, checker.row_count);
        kt_track_layout_free(&layout);
        kt_selection_free(&selection);
        kt_recording_free(recording);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_layout_emits_every_span_once_nested_and_in_order)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
