/* A recording opened for queries and exports, and the scopes that select a part of it. */
#ifndef KUITRACE_RECORDING_H
#define KUITRACE_RECORDING_H

#include "kuitrace/record.h"

typedef struct kt_recording kt_recording;

/* Opens and indexes `path`, or standard input for "-": a .kuitrace recording, or a Chrome or
 * Perfetto trace. The format and gzip are detected by content. A pipe, gzip input or imported trace
 * is copied to an unlinked file in $TMPDIR. Queries read the file again, up to its current size,
 * and fail if that part has changed. `progress` may be NULL. Returns NULL and sets `error` on
 * failure. */
KT_API kt_recording *kt_recording_open(const char *path, const kt_progress *progress,
                                       kt_error *error);

/* Options of kt_recording_open_with_options. Zero-initialize the struct and set `struct_size` to
 * its sizeof; later versions append members. Every other member defaults when it is zero. */
typedef struct kt_open_options {
    size_t struct_size;
    const kt_progress *progress; /* Copied. Also receives the progress of later queries. */
    /* The pool for indexing, queries and exports, which must outlive the recording. If NULL, the
     * recording creates its own with `thread_count`, as kt_thread_pool_create does. */
    kt_thread_pool *thread_pool;
    size_t thread_count;
    const char *format; /* The name of the input format. By default it is detected by content. */
    /* For imported traces: the event argument, such as "data.url", to append to span names. */
    const char *label_argument;
    /* For imported traces, at most one of these: each span named `frame_span` is a frame, or each
     * instant named `frame_mark` starts one. */
    const char *frame_span, *frame_mark;
    uint64_t frame_budget_ns; /* Overrides the recording's frame budget. */
    /* If there are any, only spans and marks on tracks whose name matches one of these globs are
     * reported. Frames and self times are unaffected. */
    const char *const *track_patterns;
    size_t track_pattern_count;
} kt_open_options;

/* Like kt_recording_open. `options` may be NULL, and is not used after the call returns. */
KT_API kt_recording *
kt_recording_open_with_options(const char *path, const kt_open_options *options, kt_error *error);

/* `recording` may be NULL. */
KT_API void kt_recording_free(kt_recording *recording);

typedef struct kt_recording_info {
    const char *path;
    const kt_session *session; /* The last one, or NULL. */
    uint64_t budget_us;        /* Or KT_ABSENT. */
    uint64_t first_us, last_us;
    size_t frame_count;
    kt_damage damage;
} kt_recording_info;

/* Returns a summary whose pointers are valid while `recording` is. The times of an imported trace
 * are rounded to microseconds. */
KT_API kt_recording_info kt_recording_describe(const kt_recording *recording);

/* The diagnosis of a frame. The first kind that applies, in this order, is chosen. */
typedef enum kt_verdict_kind {
    KT_VERDICT_NONE,    /* No budget, or the frame lacks an end or a present. */
    KT_VERDICT_LATE,    /* It began more than a budget after its input. */
    KT_VERDICT_BLOCKED, /* The loop did not sleep in a gap of over two budgets. */
    KT_VERDICT_SLOW,    /* Its work is over the budget. */
    KT_VERDICT_WAITED,  /* Its spans spent a long time off the CPU. */
    KT_VERDICT_WASTED,  /* It drew nothing new. */
    KT_VERDICT_BURN,    /* It is one of a long run of frames that no input caused. */
    KT_VERDICT_FINE,
    KT_VERDICT_COUNT
} kt_verdict_kind;

typedef enum kt_phase {
    KT_PHASE_HANDLER,
    KT_PHASE_BUILD,
    KT_PHASE_DEVTOOLS,
    KT_PHASE_LAYOUT,
    KT_PHASE_EMIT,
    KT_PHASE_RENDER,
    KT_PHASE_VSYNC_WAIT,
    KT_PHASE_COUNT
} kt_phase;

/* Both return a static string; NULL for KT_VERDICT_NONE and for an invalid value. */
KT_API const char *kt_verdict_name(kt_verdict_kind kind);
KT_API const char *kt_phase_name(kt_phase phase);

/* A verdict with its evidence. Only the fields of its kind are set. */
typedef struct kt_verdict {
    kt_verdict_kind kind;
    uint64_t wait_us; /* Late: from the input to the begin, */
    bool slept;       /* and whether the loop slept in between. */
    uint64_t busy_us; /* Blocked: the part of the gap that no span explains. */
    kt_phase phase;   /* Slow: the largest phase. */
    uint64_t phase_us;
    uint64_t wall_us, cpu_us; /* Waited. */
    size_t position, length;  /* Burn: counted from 1. */
    float share;              /* Fine: work / budget. */
} kt_verdict;

typedef enum kt_range { KT_RANGE_WHOLE, KT_RANGE_FRAMES, KT_RANGE_TIME } kt_range;

/* Selects frames. A zero-initialized scope selects the whole recording. */
typedef struct kt_scope {
    kt_range range;
    uint64_t from, to; /* Frame numbers, both included; or microseconds, `to` excluded. */
    const kt_verdict_kind *verdicts; /* If there are any, only frames with one of them. */
    size_t verdict_count;
    bool hide_unchanged;
} kt_scope;

/* The extent of a selection. The frame numbers are valid only if `frame_count` is nonzero, and the
 * times only if `interval_count` is. */
typedef struct kt_extent {
    size_t frame_count;
    uint64_t first_frame, last_frame;
    size_t interval_count;
    uint64_t from_us, to_us;
    uint64_t duration_us; /* The sum over the intervals. */
} kt_extent;

#endif
