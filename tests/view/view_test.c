/* The timeline's screen content and input handling, without a terminal. */
#include "base/random.h"
#include "base/text.h"
#include "index/recording.h"
#include "io/escape.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/draw.h"
#include "kui-trace/view/keys.h"
#include "kui-trace/view/line_sweep.h"
#include "kui-trace/view/mouse.h"
#include "kui-trace/view/navigation.h"
#include "kui-trace/view/state.h"
#include "kui-trace/view/viewport.h"
#include "layout/slice_search.h"
#include "support/assertions.h"
#include "support/random_recording.h"

#include <glob.h>
#include <math.h>

static kt_recording *recording;
static view_state view;
static kt_output screen_text;
static kt_error error;

/* At this size the time axis has 70 columns. */
static void open_view(kt_recording *opened_recording) {
    require(recording = opened_recording);
    require(view_init(&view, recording, nullptr, &error));
    require(view_resize(&view, 80, 24, &error));
    kt_output_init(&screen_text);
}

static void open_file(const char *path) {
    open_view(kt_recording_open(path, nullptr, &error));
}

static void close_view(void) {
    kt_output_free(&screen_text);
    view_free(&view);
    kt_recording_free(recording);
}

/* Draws the screen and returns its text. Asserts that each line has the screen's width and no
 * control character. */
static const char *render_screen(void) {
    require(view_draw(&view, &error));
    kt_output_clear(&screen_text);
    for (int y = 0; y < view.canvas.height; y++) {
        size_t width = 0;
        for (int x = 0; x < view.canvas.width; x++) {
            int32_t code_point = view_canvas_get_cell(&view.canvas, x, y)->code_point;
            if (!code_point)
                continue;
            assert_false(kt_code_point_is_control(code_point));
            kt_output_write_code_point(&screen_text, code_point);
            width += kt_code_point_get_width(code_point);
        }
        assert_int_equal(width, view.canvas.width);
        kt_output_write_char(&screen_text, '\n');
    }
    return kt_output_get_string(&screen_text);
}

static void assert_screen_contains(const char *expected) {
    const char *actual = render_screen();
    if (!strstr(actual, expected))
        fail_msg("expected '%s' in\n%s", expected, actual);
}

static void press_key(int32_t key) {
    require(view_handle_key(&view, key, &error));
}

static void type_text(const char *text) {
    while (*text)
        press_key(*text++);
}

static uint32_t press_and_get_selected_id(int32_t key) {
    press_key(key);
    require(view.selected.is_valid);
    return view.selected.slice.id;
}

static kt_writer *open_writer(void) {
    kt_writer *writer = kt_writer_open(get_temp_path("in"), &error);
    require(writer);
    return writer;
}

typedef struct span_spec {
    const char *name;
    uint64_t start_us, duration_us;
    uint32_t parent_id, track_id;
} span_spec;

static void write_span(kt_writer *writer, uint32_t id, span_spec span) {
    uint32_t name_id = kt_writer_name(writer, kt_text_of(span.name));
    kt_writer_put(writer, &(kt_record){KT_SPAN, span.start_us,
                                       .span = {.id = id,
                                                .name = name_id,
                                                .parent = span.parent_id,
                                                .track = span.track_id,
                                                .duration_us = span.duration_us,
                                                .cpu_us = span.duration_us / 2}});
}

static void write_frame(kt_writer *writer, uint64_t number, uint64_t begin_us, uint64_t end_us) {
    kt_writer_put(writer, &(kt_record){KT_FRAME_BEGIN, begin_us, .begin = {.frame = number}});
    kt_writer_put(writer, &(kt_record){KT_FRAME_END, end_us, .end = {.frame = number}});
    kt_writer_put(writer, &(kt_record){KT_PRESENT, end_us, .present = {.frame = number}});
}

/* The spans' ids count from 1. */
static void open_spans(const span_spec *spans, size_t count) {
    kt_writer *writer = open_writer();
    for (uint32_t i = 0; i < count; i++)
        write_span(writer, i + 1, spans[i]);
    open_view(finish_and_open_recording(writer));
}

#define OPEN_SPANS(...)                                                                            \
    open_spans((span_spec[]){__VA_ARGS__}, KT_ARRAY_LENGTH(((span_spec[]){__VA_ARGS__})))

TEST(test_labels_are_truncated_and_stay_in_the_visible_part) {
    OPEN_SPANS({"root", 0, 700, 0, 0}, {"a long name", 0, 80, 1, 0}, {"日本語の名前", 80, 80, 1, 0},
               {"\x1b[2J", 160, 100, 1, 0}, {"x", 300, 2, 1, 0}, {"x", 305, 2, 1, 0},
               {"x", 311, 2, 1, 0});
    assert_screen_contains("main      [root 700 µs──");
    assert_screen_contains("          [a lon…][日本… ][\\x1b[2J─]    ░░  ");
    view_set_range(&view, 350, 0, 70);
    assert_screen_contains("main      root 700 µs──");
    close_view();
}

TEST(test_ruler_adapts_to_zoom_and_width) {
    OPEN_SPANS({"root", 0, 7000000, 0, 0});
    assert_screen_contains("▏0 s      ▏1 s      ▏2 s");
    view_set_range(&view, 0, 0, 7000);
    assert_screen_contains("▏0 ms     ▏1 ms     ▏2 ms");
    view_set_range(&view, 0, 0, 70);
    assert_screen_contains("▏0 µs     ▏10 µs    ▏20 µs");
    require(view_resize(&view, 40, 24, &error));
    assert_screen_contains("▏0 µs     ▏20 µs   ▏40 µs");
    close_view();
}

TEST(test_ruler_shows_offsets_at_deep_zoom) {
    OPEN_SPANS({"root", 0, 600'000'000, 0, 0});
    view_set_range(&view, 421'853'620, 0, 70);
    assert_screen_contains("421.853 s ▏+620 µs            ▏+640 µs");
    assert_screen_contains("70 µs from 421.853620 s");
    view_set_range(&view, 421'850'000, 0, 70'000);
    assert_screen_contains("421 s               ▏+860 ms");
    press_key('F');
    assert_screen_contains("600.000 s from 0.000 s");
    close_view();
}

TEST(test_navigation_follows_the_recorded_parent) {
    OPEN_SPANS({"first", 0, 100, 0, 0}, {"at its end", 100, 0, 1, 0}, {"second", 100, 100, 0, 0},
               {"inner", 150, 25, 3, 0}, {"job", 160, 400, 4, 2});
    require(view_go_to_span_id(&view, 2, &error));
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_UP), 1);
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_DOWN), 2);
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_UP), 1);
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_RIGHT), 3);
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_RIGHT), 3);
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_DOWN), 4);
    assert_screen_contains("25.0% of second");
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_DOWN), 5);
    assert_int_equal(press_and_get_selected_id(VIEW_KEY_UP), 4);
    close_view();
}

TEST(test_details_are_exact_for_durations_of_hours) {
    OPEN_SPANS({"hours", 0, 10000000000, 0, 0}, {"second", 0, 1000000, 1, 0});
    require(view_go_to_span_id(&view, 1, &error));
    assert_screen_contains("10000.000 s · self 9999.000 s · CPU 5000.000 s · 100.0% of the view");
    close_view();
}

TEST(test_search_ignores_case_and_visits_each_match_once) {
    OPEN_SPANS({"Éclair", 0, 100, 0, 0}, {"éclair", 0, 50, 1, 0}, {"other", 60, 10, 1, 0},
               {"ÉCLAIRS", 200, 50, 0, 2});
    type_text("/");
    press_key(0xE9);
    type_text("Cl");
    const int32_t keys[] = {'\n', 'n', 'n', 'n', 'N', 'N', 'N'};
    const uint32_t expected_ids[] = {1, 2, 4, 1, 4, 2, 1};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(keys); i++)
        assert_int_equal(press_and_get_selected_id(keys[i]), expected_ids[i]);
    type_text("/absent\n");
    assert_screen_contains("No name matches the search");
    close_view();
}

TEST(test_search_crosses_blocks_in_both_directions) {
    kt_writer *writer = open_writer();
    for (uint32_t id = 1; id <= 200; id++)
        write_span(writer, id, (span_spec){id % 48 < 2 ? "rare" : "common", id * 10, 10, 0, 0});
    open_view(finish_and_open_recording(writer));
    type_text("/rare");
    const uint32_t expected_ids[] = {1, 48, 49, 96, 97, 144, 145, 192, 193};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(expected_ids); i++)
        assert_int_equal(press_and_get_selected_id(i ? 'n' : '\n'), expected_ids[i]);
    for (size_t i = KT_ARRAY_LENGTH(expected_ids) - 1; i--;)
        assert_int_equal(press_and_get_selected_id('N'), expected_ids[i]);
    close_view();
}

TEST(test_keys_visit_every_hitch_and_every_burn) {
    open_file("testdata/good/launch.kuitrace");
    for (uint32_t i = 0; i < kt_recording_get_frame_count(recording); i++)
        if (view_is_over_budget(&view, i))
            assert_int_equal(press_and_get_selected_id(']'), i);
    require(view.selected.is_valid);
    type_text("]");
    assert_screen_contains("No later frame is over budget");
    type_text("\x1b\x1b");
    require(recording->frames.burns.count > 1);
    for (size_t i = recording->frames.burns.count; i--;)
        assert_int_equal(press_and_get_selected_id('{'),
                         recording->frames.burns.items[i].first_frame_index);
    close_view();
}

TEST(test_worst_frame_is_the_longest_stall) {
    kt_writer *writer = open_writer();
    kt_writer_put(writer, &(kt_record){KT_SESSION, .session = {.budget_ms = 10}});
    write_frame(writer, 1, 0, 30'000);
    write_span(writer, 7, (span_spec){"save file", 100'000, 2'000'000, 0, 0});
    write_frame(writer, 2, 2'100'000, 2'101'000);
    write_frame(writer, 3, 9'000'000, 9'001'000);
    open_view(finish_and_open_recording(writer));
    assert_int_equal(press_and_get_selected_id('w'), 1);
    assert_screen_contains("[save file 2.000 s");
    assert_int_equal(press_and_get_selected_id('c'), 7);
    close_view();
}

TEST(test_worst_without_frames_is_the_span_with_the_most_self_time) {
    OPEN_SPANS({"root", 0, 700, 0, 0}, {"heavy", 100, 400, 1, 0}, {"job", 0, 350, 0, 2});
    assert_int_equal(press_and_get_selected_id('w'), 2);
    close_view();
}

TEST(test_series_are_rows_of_selectable_values) {
    kt_writer *writer = open_writer();
    uint32_t counter_id = kt_writer_name(writer, KT_TEXT("rows"));
    uint32_t gauge_id = kt_writer_name(writer, KT_TEXT("heap"));
    for (uint64_t i = 0; i < 2; i++) {
        write_frame(writer, i, i * 100, i * 100 + 50);
        kt_writer_put(writer,
                      &(kt_record){KT_COUNTER, i * 100 + 50, .counter = {i, counter_id, 4 << i}});
    }
    const double values[] = {0.25, 2, NAN, 1};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(values); i++)
        kt_writer_put(writer, &(kt_record){KT_GAUGE, 10 + i * 20, .gauge = {gauge_id, values[i]}});
    write_span(writer, 1, (span_spec){"root", 0, 700, 0, 0});
    open_view(finish_and_open_recording(writer));
    assert_screen_contains("rows      ▄▄▄▄▄     ▇▇▇▇▇  ");
    assert_screen_contains("heap       ▁▁▇▇▇▇▃1▃▃");
    view.selected = view_find_slice_at(&view, 11, view.geometry.rows_y + 3);
    assert_screen_contains("heap  gauge");
    assert_screen_contains("0.25 · the row ranges from 0.25 to 2");
    press_key(VIEW_KEY_RIGHT);
    assert_screen_contains("at 0.000030 s");
    close_view();
}

TEST(test_dense_lines_show_coverage_and_density) {
    kt_writer *writer = open_writer();
    for (uint32_t i = 0; i < 700; i++) {
        write_span(writer, i + 1, (span_spec){"step", i * 100, i < 20 ? 25 : 100, 0, 0});
        for (unsigned k = 0; k < (i == 25 ? 30 : 1); k++)
            kt_writer_put(writer, &(kt_record){KT_MARK, i * 100, .mark = {}});
    }
    open_view(finish_and_open_recording(writer));
    assert_screen_contains("main      ··:···");
    assert_screen_contains("          ▂▂▇▇▇▇");
    close_view();
}

TEST(test_imported_trace_has_a_nanosecond_ruler_and_split_track_names) {
    open_file(write_temp_file(
        "in.json",
        KT_TEXT(
            "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"Renderer\"}},"
            "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":1,\"args\":{\"name\":"
            "\"Worker\"}},"
            "{\"ph\":\"X\",\"name\":\"early\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":0.005},"
            "{\"ph\":\"X\",\"name\":\"outer\",\"pid\":1,\"tid\":1,\"ts\":1700000000000000,\"dur\":"
            "1.5},"
            "{\"ph\":\"X\",\"name\":\"inner\",\"pid\":1,\"tid\":1,\"ts\":1700000000000000.101,"
            "\"dur\":0.342}]")));
    press_key('w');
    assert_screen_contains("1.500 µs · self 1.158 µs");
    press_key(VIEW_KEY_DOWN);
    press_key('\n');
    assert_screen_contains("342 ns · self 342 ns · 22.8% of outer");
    assert_screen_contains("at 1700000000.000000101 s on Renderer: Worker");
    assert_screen_contains("▏+200 ns");
    assert_screen_contains("\nWorker       outer");
    assert_screen_contains("\nRenderer        [inner 342 ns");
    close_view();
}

TEST(test_wheel_keeps_the_time_under_the_pointer) {
    open_file("testdata/good/launch.kuitrace");
    double expected_ticks = (double)view.from_ticks + view_get_column_offset(&view, 20.5);
    for (int i = 0; i < 12; i++)
        view_handle_mouse(&view, VIEW_MOUSE_WHEEL_UP, view.geometry.axis_x + 20,
                          view.geometry.rows_y, 1);
    assert_in_range(view.width_ticks, 100000, 120000);
    assert_in_range((double)view.from_ticks + view_get_column_offset(&view, 20.5),
                    expected_ticks - 12, expected_ticks + 12);
    close_view();
}

/* Skipping through dense runs must neither hide a slice nor show one at another time. */
static void assert_line_matches_screen(size_t line_index, int y) {
    for (size_t position = 0; position < view.index.lines.items[line_index].count; position++) {
        kt_slice_ref ref = kt_slice_index_get_ref(&view.index, line_index, position);
        double start = view_get_column(&view, ref.slice.start_ticks);
        double end = view_get_column(&view, ref.slice.end_ticks);
        double column = end - start < 1 ? start : (start + end) / 2;
        if (column < 0 || column >= view.geometry.axis_width - 1)
            continue;
        kt_slice_ref actual = view_find_slice_at(&view, view.geometry.axis_x + (int)column, y);
        require(actual.is_valid);
        if (end - start >= 2)
            assert_int_equal(actual.position, position);
        assert_true(view_get_column(&view, actual.slice.start_ticks) < column + 1);
        assert_true(view_get_column(&view, actual.slice.end_ticks) > column - 1);
    }
}

static int generate_int(kt_random *random, int min_value, int max_value) {
    return (int)kt_random_next_in_range(random, (uint64_t)min_value, (uint64_t)max_value);
}

static void apply_random_input(kt_random *random) {
    static const char keys[] = "+++-f\x1b\n\t[]{}wcnN/d?e";
    int choice = generate_int(random, 0, 50);
    if (choice == 0) {
        int width = generate_int(random, 1, 210);
        require(view_resize(&view, width, generate_int(random, 1, 50), &error));
    } else if (choice % 3 == 0) {
        press_key(keys[generate_int(random, 0, sizeof keys - 2)]);
    } else if (choice % 3 == 1) {
        press_key(generate_int(random, VIEW_KEY_LEFT, VIEW_KEY_BACK_TAB));
    } else {
        int action = generate_int(random, VIEW_MOUSE_PRESS, VIEW_MOUSE_WHEEL_RIGHT);
        int x = generate_int(random, 0, 90);
        view_handle_mouse(&view, (view_mouse_action)action, x, generate_int(random, 0, 30), 1);
    }
}

static void run_random_session(kt_random *random) {
    for (int step = 0; step < 200; step++) {
        apply_random_input(random);
        render_screen();
        assert_in_range(view.from_ticks, view.index.from_ticks, view.index.to_ticks - 1);
        assert_in_range(view_get_end_ticks(&view), view.from_ticks + 1, view.index.to_ticks);
        for (int i = 0; step % 50 == 49 && i < view.geometry.rows_height; i++)
            assert_line_matches_screen(view.top_line_index + (size_t)i, view.geometry.rows_y + i);
    }
    close_view();
}

TEST(test_random_input_keeps_the_screen_consistent) {
    glob_t files;
    require(!glob("testdata/good/*.kuitrace", 0, nullptr, &files));
    kt_random random = {6};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (strstr(files.gl_pathv[i], "header-only"))
            continue;
        open_file(files.gl_pathv[i]);
        run_random_session(&random);
    }
    globfree(&files);
    for (uint64_t seed = 0; seed < 40; seed += 8) {
        kt_record spans[RANDOM_SPAN_COUNT];
        open_view(open_random_recording(seed, spans));
        run_random_session(&random);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_labels_are_truncated_and_stay_in_the_visible_part),
        cmocka_unit_test(test_ruler_adapts_to_zoom_and_width),
        cmocka_unit_test(test_ruler_shows_offsets_at_deep_zoom),
        cmocka_unit_test(test_navigation_follows_the_recorded_parent),
        cmocka_unit_test(test_details_are_exact_for_durations_of_hours),
        cmocka_unit_test(test_search_ignores_case_and_visits_each_match_once),
        cmocka_unit_test(test_search_crosses_blocks_in_both_directions),
        cmocka_unit_test(test_keys_visit_every_hitch_and_every_burn),
        cmocka_unit_test(test_worst_frame_is_the_longest_stall),
        cmocka_unit_test(test_worst_without_frames_is_the_span_with_the_most_self_time),
        cmocka_unit_test(test_series_are_rows_of_selectable_values),
        cmocka_unit_test(test_dense_lines_show_coverage_and_density),
        cmocka_unit_test(test_imported_trace_has_a_nanosecond_ruler_and_split_track_names),
        cmocka_unit_test(test_wheel_keeps_the_time_under_the_pointer),
        cmocka_unit_test(test_random_input_keeps_the_screen_consistent)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
