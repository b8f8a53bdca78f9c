/* Records a running program's frames, spans, counters, gauges, marks and inputs to a .kuitrace
 * file.
 *
 *     kt_recorder *recorder = kt_recorder_open(getenv("KUI_PERF_TRACE"), NULL, &error);
 *     while (is_running) {
 *         kt_recorder_begin_frame(recorder);
 *         {
 *             KT_SCOPED_SPAN(recorder, "layout");
 *             compute_layout();
 *         }
 *         kt_recorder_end_frame(recorder);
 *     }
 *     kt_recorder_close(recorder, &error);
 *
 * Every function does nothing if `recorder` is NULL, so instrumentation can stay in a release
 * build. Any number of threads may record at once, each on its own track. The functions are not
 * async-signal-safe, and a child process must not use a recorder that it inherited through fork.
 *
 * A `name` is a NUL-terminated UTF-8 string, and need not outlive the call. Recording never fails
 * visibly: after a write or an allocation fails, the recorder discards further events, and
 * kt_recorder_close reports the cause.
 */
#ifndef KUITRACE_RECORDER_H
#define KUITRACE_RECORDER_H

#include "kuitrace/base.h"

typedef struct kt_recorder kt_recorder;

/* Zero-initialize it and set `struct_size`; a zero field has its default. */
typedef struct kt_recorder_options {
    size_t struct_size;   /* sizeof(kt_recorder_options) */
    const char *app_name; /* Shown in reports. */
    double refresh_hz;    /* From 1 to 10000; the frame budget is its period. The default is 60. */
} kt_recorder_options;

/* Creates or truncates the regular file `path`, and starts the recording's clock. `options` may be
 * NULL. Returns NULL and sets `error` on failure. If `path` is NULL or empty, returns NULL with
 * `error->status` set to KT_OK. `error` may be NULL. */
KT_API kt_recorder *kt_recorder_open(const char *path, const kt_recorder_options *options,
                                     kt_error *error);

/* Writes the remaining events and frees `recorder`. A span that is still open is recorded as cut.
 * No other thread may use `recorder` during or after the call. Returns false and sets `error`,
 * which may be NULL, if any event was lost; the file is then valid up to the failure. */
KT_API bool kt_recorder_close(kt_recorder *recorder, kt_error *error);

/* Begins a frame, first ending the previous one if it is open. The calling thread becomes the main
 * track, which is the thread that opened the recorder until then. */
KT_API void kt_recorder_begin_frame(kt_recorder *recorder);

/* Ends the open frame, which counts as presented now, and writes the completed events of all
 * threads to the file. They then survive a crash of the process. */
KT_API void kt_recorder_end_frame(kt_recorder *recorder);

/* Begins a span, as a child of the calling thread's innermost open span. */
KT_API void kt_recorder_begin_span(kt_recorder *recorder, const char *name);

/* Ends the calling thread's innermost open span, if there is one. */
KT_API void kt_recorder_end_span(kt_recorder *recorder);

/* Adds `value` to the counter `name` of the next frame to end. If the recording has no frames, the
 * total becomes a gauge when it is closed. */
KT_API void kt_recorder_add_counter(kt_recorder *recorder, const char *name, int64_t value);

/* Records the current `value` of a quantity, such as the memory in use. */
KT_API void kt_recorder_add_gauge(kt_recorder *recorder, const char *name, double value);

/* Records an instant on the calling thread's track. */
KT_API void kt_recorder_add_mark(kt_recorder *recorder, const char *name);

/* Records a user input of a kind such as "key". Its latency runs to the end of the next frame. */
KT_API void kt_recorder_add_input(kt_recorder *recorder, const char *name);

/* Names the calling thread's track, which is otherwise "thread N". Call it before the thread
 * records anything. The main track is always named "main". */
KT_API void kt_recorder_set_thread_name(kt_recorder *recorder, const char *name);

/* A declaration that begins a span, which ends when the enclosing block is left. It uses the
 * cleanup attribute of GCC and clang, in C and in C++. */
#define KT_SCOPED_SPAN(recorder, name) KT_SCOPED_SPAN_EXPAND(recorder, name, __LINE__)

/* The implementation of KT_SCOPED_SPAN. */
#define KT_SCOPED_SPAN_EXPAND(recorder, name, line) KT_SCOPED_SPAN_DECLARE(recorder, name, line)
#define KT_SCOPED_SPAN_DECLARE(recorder, name, line)                                               \
    kt_recorder *const kt_scoped_span_##line                                                       \
        __attribute__((cleanup(kt_end_scoped_span), unused)) =                                     \
            kt_begin_scoped_span(recorder, name)

static inline kt_recorder *kt_begin_scoped_span(kt_recorder *recorder, const char *name) {
    if (recorder)
        kt_recorder_begin_span(recorder, name);
    return recorder;
}

static inline void kt_end_scoped_span(kt_recorder *const *recorder) {
    if (*recorder)
        kt_recorder_end_span(*recorder);
}

#endif
