/* Records 60 frames of a program, one of which is slow. Valid as C and C++.
 *
 *     cc record_frames.c $(pkg-config --cflags --libs kuitrace) -o record_frames
 *     KUI_PERF_TRACE=app.kuitrace ./record_frames
 *     kui-trace summary app.kuitrace
 */
#include <kuitrace/recorder.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

/* Stands in for real work. */
static void sleep_ms(int duration_ms) {
    poll(NULL, 0, duration_ms);
}

static void load_font(kt_recorder *recorder) {
    KT_SCOPED_SPAN(recorder, "load font");
    sleep_ms(200);
}

static void draw_frame(kt_recorder *recorder, int frame_number) {
    KT_SCOPED_SPAN(recorder, "draw");
    if (frame_number == 42)
        load_font(recorder);
    sleep_ms(1);
    kt_recorder_add_counter(recorder, "glyphs", 120);
}

int main(void) {
    /* Without the variable, the recorder is NULL and every call on it does nothing. */
    kt_error error;
    kt_recorder *recorder = kt_recorder_open(getenv("KUI_PERF_TRACE"), NULL, &error);
    if (error.status != KT_OK)
        fprintf(stderr, "not recording: %s\n", error.message);

    for (int frame_number = 1; frame_number <= 60; frame_number++) {
        kt_recorder_begin_frame(recorder);
        draw_frame(recorder, frame_number);
        kt_recorder_end_frame(recorder);
    }

    if (!kt_recorder_close(recorder, &error))
        fprintf(stderr, "the recording is incomplete: %s\n", error.message);
    return 0;
}
