/* Records 600 frames of real computation on the real clock, for tools/bench/gate.py.
 *
 *     gate_workload OUT PERCENT
 *
 * The span "highlight" does PERCENT of its usual work. */
#include "kuitrace/recorder.h"

#include <stdio.h>
#include <stdlib.h>

static constexpr int FRAME_COUNT = 600;
static constexpr size_t TABLE_SIZE = 1 << 18;

typedef struct workload_state {
    kt_recorder *recorder;
    uint32_t random_state, checksum;
    uint32_t table[TABLE_SIZE];
} workload_state;

static uint32_t next_random(workload_state *state) {
    return state->random_state = state->random_state * 1664525 + 1013904223;
}

static int compare_values(const void *left, const void *right) {
    uint32_t left_value = *(const uint32_t *)left, right_value = *(const uint32_t *)right;
    return (left_value > right_value) - (left_value < right_value);
}

/* The three kinds of work stress the branch predictor, the cache and the arithmetic units. */

static void sort_values(workload_state *state, const char *span_name, size_t count) {
    KT_SCOPED_SPAN(state->recorder, span_name);
    for (size_t i = 0; i < count; i++)
        state->table[i] = next_random(state);
    qsort(state->table, count, sizeof *state->table, compare_values);
}

static void probe_table(workload_state *state, const char *span_name, size_t count) {
    KT_SCOPED_SPAN(state->recorder, span_name);
    for (size_t i = 0; i < count; i++)
        state->checksum += state->table[(next_random(state) >> 8) % TABLE_SIZE]++;
}

static void format_numbers(workload_state *state, const char *span_name, size_t count) {
    KT_SCOPED_SPAN(state->recorder, span_name);
    for (size_t i = 0; i < count; i++) {
        char text[32];
        state->checksum += (uint32_t)snprintf(text, sizeof text, "%.3f", next_random(state) / 7.0);
    }
}

static void run_frame(workload_state *state, int frame_index, size_t highlight_percent) {
    kt_recorder_add_input(state->recorder, "key");
    format_numbers(state, "handler", 200);
    kt_recorder_begin_frame(state->recorder);
    {
        KT_SCOPED_SPAN(state->recorder, "view");
        format_numbers(state, "highlight", 10 * highlight_percent);
        sort_values(state, "rows", 1500);
        probe_table(state, "minimap", 20000);
        if (frame_index % 100 == 99)
            sort_values(state, "reflow", 50000);
    }
    sort_values(state, "arrange", 3000);
    format_numbers(state, "draw", 500);
    kt_recorder_end_frame(state->recorder);
}

int main(int argc, char **argv) {
    static workload_state state = {.random_state = 1};
    if (argc != 3) {
        (void)fputs("usage: gate_workload OUT PERCENT\n", stderr);
        return 2;
    }
    kt_error error;
    kt_recorder_options options = {sizeof options, "workload", 120};
    state.recorder = kt_recorder_open(argv[1], &options, &error);
    for (int i = 0; state.recorder && i < FRAME_COUNT; i++)
        run_frame(&state, i, strtoul(argv[2], nullptr, 10));
    kt_recorder_add_gauge(state.recorder, "checksum", state.checksum & 1);
    if (state.recorder && kt_recorder_close(state.recorder, &error))
        return 0;
    (void)fprintf(stderr, "%s\n", error.message);
    return 1;
}
