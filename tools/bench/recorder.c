/* Measures the cost of a span in kt_recorder beyond its two clock reads, encoding and writing
 * included, and prints a Markdown table.
 *
 *     recorder OUT
 */
#include <kuitrace/recorder.h>

#include <math.h>
#include <stdio.h>
#include <time.h>

static constexpr int SPAN_COUNT = 1000000;
static constexpr int RUN_COUNT = 9;

static double read_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Returns the nanoseconds that two clock reads take. */
static double measure_clock_reads(void) {
    double start_ns = read_clock_ns();
    struct timespec now;
    for (int i = 0; i < 2 * SPAN_COUNT; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    return (read_clock_ns() - start_ns) / SPAN_COUNT;
}

/* Returns the nanoseconds per span. There are no frames if `spans_per_frame` is 0. */
static double measure_spans(kt_recorder *recorder, int spans_per_frame) {
    static const char *const names[] = {"layout", "measure text", "paint", "hit test"};
    double start_ns = read_clock_ns();
    for (int i = 0, next_frame_index = 0; i < SPAN_COUNT; i += 2) {
        if (spans_per_frame && i == next_frame_index) {
            kt_recorder_begin_frame(recorder);
            next_frame_index += spans_per_frame;
        }
        KT_SCOPED_SPAN(recorder, "update");
        KT_SCOPED_SPAN(recorder, names[i / 2 % 4]);
    }
    return (read_clock_ns() - start_ns) / SPAN_COUNT;
}

int main(int argc, char **argv) {
    static const int spans_per_frame[] = {0, 1000, 100, 20};
    kt_error error = {.message = "usage: recorder OUT"};
    printf("| Spans per frame | ns per span | Two clock reads | Difference |\n|--:|--:|--:|--:|\n");
    for (size_t i = 0; i < sizeof spans_per_frame / sizeof *spans_per_frame; i++) {
        double span_ns = 1e9, clock_ns = 1e9;
        for (int run = 0; run < RUN_COUNT; run++) {
            kt_recorder *recorder =
                argc == 2 ? kt_recorder_open(argv[1], nullptr, &error) : nullptr;
            span_ns = fmin(span_ns, measure_spans(recorder, spans_per_frame[i]));
            clock_ns = fmin(clock_ns, measure_clock_reads());
            if (!recorder || !kt_recorder_close(recorder, &error)) {
                fprintf(stderr, "%s\n", error.message);
                return 1;
            }
        }
        printf("| %d | %.1f | %.1f | %.1f |\n", spans_per_frame[i], span_ns, clock_ns,
               span_ns - clock_ns);
    }
    return 0;
}
