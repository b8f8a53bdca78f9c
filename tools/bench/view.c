/* Measures `kui-trace view` on a recording: the time to the first screen, peak memory, and redraws
 * at 200x50. A redraw includes handling the input and ncurses' output, which goes to /dev/null. */
#include "base/memory.h"
#include "base/random.h"
#include "index/recording.h"
#include "kui-trace/view/keys.h"
#include "kui-trace/view/mouse.h"
#include "kui-trace/view/screen.h"
#include "kui-trace/view/state.h"

#include <locale.h>
#include <sys/resource.h>
#include <time.h>

static constexpr int SCREEN_WIDTH = 200;
static constexpr int SCREEN_HEIGHT = 50;
static constexpr int ROUND_COUNT = 20;
static constexpr int WHEEL_STEP_COUNT = 40;

typedef struct benchmark {
    view_state view;
    view_screen *screen;
    kt_u64_vector redraw_durations_us;
    kt_error error;
} benchmark;

static uint64_t get_time_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static bool measure_redraw(benchmark *bench, uint64_t start_us) {
    if (!view_screen_update(bench->screen, &bench->view, &bench->error))
        return false;
    return kt_check_allocation(KT_VECTOR_PUSH(bench->redraw_durations_us, get_time_us() - start_us),
                               &bench->error);
}

static bool measure_mouse(benchmark *bench, view_mouse_action action, int x, int y) {
    uint64_t start_us = get_time_us();
    view_handle_mouse(&bench->view, action, x, y, start_us / 1000);
    return measure_redraw(bench, start_us);
}

static bool measure_key(benchmark *bench, int32_t key) {
    uint64_t start_us = get_time_us();
    return view_handle_key(&bench->view, key, &bench->error) && measure_redraw(bench, start_us);
}

/* Zooms in from the complete recording while panning and hovering, then navigates by keyboard. */
static bool run_round(benchmark *bench, kt_random *random) {
    /* clang-format off */
    static const int32_t keys[] = {
        'f', VIEW_KEY_RIGHT, '+', VIEW_KEY_SHIFT_RIGHT, VIEW_KEY_SHIFT_LEFT, ']', VIEW_KEY_DOWN,
        VIEW_KEY_RIGHT, VIEW_KEY_DOWN, '\n', '-', VIEW_KEY_UP, VIEW_KEY_LEFT, '\t', '}', '[',
        VIEW_KEY_PAGE_DOWN, 'w', 'f'};
    /* clang-format on */
    const view_geometry *geometry = &bench->view.geometry;
    int x = (int)kt_random_next_in_range(random, (uint64_t)geometry->axis_x, SCREEN_WIDTH - 1);
    for (int step = 0; step < WHEEL_STEP_COUNT; step++) {
        view_mouse_action pan = step % 2 ? VIEW_MOUSE_WHEEL_LEFT : VIEW_MOUSE_WHEEL_RIGHT;
        if (!measure_mouse(bench, VIEW_MOUSE_WHEEL_UP, x, geometry->rows_y) ||
            !measure_mouse(bench, pan, x, geometry->rows_y) ||
            !measure_mouse(bench, VIEW_MOUSE_HOVER, x, 1 + step % (geometry->pane_y - 1)))
            return false;
    }
    for (size_t i = 0; i < KT_ARRAY_LENGTH(keys); i++)
        if (!measure_key(bench, keys[i]))
            return false;
    return true;
}

static double get_peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return (double)usage.ru_maxrss;
#else
    return (double)usage.ru_maxrss * 1024;
#endif
}

static bool run_rounds(benchmark *bench, uint64_t start_us) {
    if (!view_screen_update(bench->screen, &bench->view, &bench->error))
        return false;
    uint64_t first_screen_us = get_time_us() - start_us;
    kt_random random = {1};
    for (int round = 0; round < ROUND_COUNT; round++)
        if (!run_round(bench, &random))
            return false;
    kt_u64_vector *durations = &bench->redraw_durations_us;
    size_t span_count = bench->view.index.span_count, median_index = durations->count / 2;
    KT_VECTOR_SORT(*durations, kt_compare_u64);
    printf("first screen: %.3f s for %zu spans\n", (double)first_screen_us / 1e6, span_count);
    printf("memory: %.1f bytes a span, %.0f MB at peak\n",
           get_peak_bytes() / (double)kt_max(span_count, 1), get_peak_bytes() / 1e6);
    printf("redraw at %dx%d: median %.2f ms, worst %.2f ms of %zu\n", SCREEN_WIDTH, SCREEN_HEIGHT,
           (double)durations->items[median_index] / 1e3, (double)KT_VECTOR_LAST(*durations) / 1e3,
           durations->count);
    return true;
}

static bool run_benchmark(benchmark *bench, const char *path, FILE *null_device) {
    uint64_t start_us = get_time_us();
    kt_recording *recording = kt_recording_open(path, nullptr, &bench->error);
    if (!recording || !view_init(&bench->view, recording, nullptr, &bench->error)) {
        kt_recording_free(recording);
        return false;
    }
    bench->screen =
        view_screen_open("xterm-256color", null_device, null_device, true, &bench->error);
    bool is_complete = bench->screen && run_rounds(bench, start_us);
    view_screen_close(bench->screen);
    KT_VECTOR_FREE(bench->redraw_durations_us);
    view_free(&bench->view);
    kt_recording_free(recording);
    return is_complete;
}

int main(int argc, char **argv) {
    FILE *null_device = argc == 2 ? fopen("/dev/null", "r+") : nullptr;
    if (!null_device) {
        fprintf(stderr, "usage: %s FILE\n", argv[0]);
        return 2;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("COLUMNS", "200", 1);
    setenv("LINES", "50", 1);
    benchmark bench = {};
    bool is_complete = run_benchmark(&bench, argv[1], null_device);
    if (!is_complete)
        fprintf(stderr, "%s\n", bench.error.message);
    fclose(null_device);
    return !is_complete;
}
