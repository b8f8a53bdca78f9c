/* A frame's stall: how long the main thread was unavailable to the user because of it, and why.
 *
 * The stall is the frame's work plus the time that the main thread was busy in its gap. Frames that
 * were built for one present have one stall together, which belongs to the presented frame.
 *
 * The main thread is busy while a main-track span is open, and while the loop records show it awake
 * after the previous present. Busy time forms periods: a period ends once the thread has been idle
 * for as long as it was busy. A gap contributes the period that leads up to the frame and the
 * longest earlier one, so that thousands of short wake-ups in an idle minute are not a stall.
 *
 * The part of a span after its frame's end counts toward the next frame, if it ends by the end of
 * that frame. */
#ifndef KT_TIMELINE_STALL_H
#define KT_TIMELINE_STALL_H

#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording.h"

typedef enum kt_stall_cause_kind {
    KT_STALL_CAUSE_NONE, /* The stall is 0, or the cause was not requested. */
    KT_STALL_CAUSE_SPAN,
    KT_STALL_CAUSE_UNTIMED, /* Time that no span covers. */
    KT_STALL_CAUSE_RENDER
} kt_stall_cause_kind;

/* The largest part of a stall. Main-track spans of one display name and origin are one part. */
typedef struct kt_stall_cause {
    kt_stall_cause_kind kind;
    uint64_t ticks; /* For spans, the sum of their self times. */
    /* The remaining fields are set for KT_STALL_CAUSE_SPAN only. */
    uint32_t name, origin;   /* `name` is the display name's id. */
    uint32_t span_id;        /* The span with the most self time, */
    uint64_t max_self_ticks; /* and that self time. */
    uint64_t span_count;
} kt_stall_cause;

typedef struct kt_stall {
    /* work_ticks + gap_busy_ticks, or KT_ABSENT if the frame counts toward a later frame's stall.
     */
    uint64_t ticks;
    uint64_t work_ticks; /* End - begin + render, over `frame_count` frames. */
    uint64_t gap_busy_ticks;
    uint32_t frame_count; /* This frame and the preceding ones that were built for its present. */
    kt_stall_cause cause;
} kt_stall;

/* Returns whether a stall of `stall_ticks`, which may be KT_ABSENT, exceeds the frame budget. */
static inline bool kt_stall_is_hitch(const kt_recording *recording, uint64_t stall_ticks) {
    return stall_ticks != KT_ABSENT && stall_ticks > recording->budget_ticks;
}

/* Returns the display name of the spans of `cause`, "(untimed)", "(render)", or "" for none. */
kt_text kt_stall_cause_get_name(const kt_recording *recording, const kt_stall_cause *cause);

/* Returns the index of the frame whose stall includes frame `frame_index`: the frame itself, unless
 * it was rebuilt at once and only the rebuilt frame was presented. */
size_t kt_find_presenting_frame(const kt_recording *recording, size_t frame_index);

/* Returns the index of the first frame that was built for the same present as `frame_index`. */
size_t kt_find_first_built_frame(const kt_recording *recording, size_t frame_index);

/* ---- The tracker, which the frame accumulator drives. ---- */

/* Distinct (name, origin) pairs that are summed in one stall. Further spans compete singly. */
constexpr size_t KT_STALL_MAX_SUMMED_NAMES = 192;

/* Spans that continue from one frame into the next. Further spans replace the last. */
constexpr size_t KT_STALL_MAX_CARRIED_SPANS = 32;

/* Self time by (display name, origin), in a fixed-size hash table. All zero is empty. */
typedef struct kt_cause_table {
    uint8_t buckets[256];                                 /* 1 + an index into `causes`, or 0. */
    kt_stall_cause causes[KT_STALL_MAX_SUMMED_NAMES + 1]; /* The last takes the overflow. */
    uint8_t bucket_indexes[KT_STALL_MAX_SUMMED_NAMES];
    size_t count;
    uint64_t untimed_ticks, render_ticks;
} kt_cause_table;

/* The times of one frame, adjusted so that they never decrease from one frame to the next. */
typedef struct kt_frame_bounds {
    uint64_t gap_start_ticks, begin_ticks, end_ticks;
} kt_frame_bounds;

/* Initialize with only the first two fields set. */
typedef struct kt_stall_tracker {
    const kt_recording *recording;
    bool has_all_causes; /* If false, only hitches get a cause. */

    const kt_frame *frame;
    kt_frame_bounds bounds;
    bool is_rebuilt;        /* The stall continues in the next frame. */
    bool is_gap_open;       /* The gap is not yet accounted up to the frame's begin. */
    uint64_t cursor_ticks;  /* The gap is accounted up to this time. */
    uint64_t awake_ticks;   /* The loop is awake from this time on; KT_ABSENT if it is not. */
    uint64_t covered_ticks; /* The latest end among the spans so far. */
    uint64_t backlog_ticks; /* Busy minus idle time in the current period. */
    uint64_t uncovered_work_ticks;
    uint64_t longest_period_ticks; /* Among the periods that have ended, and its cause. */
    kt_stall_cause longest_period_cause;
    kt_stall stall; /* `gap_busy_ticks` holds the current period until the stall is complete. */
    kt_cause_table cause_table;
    /* The parts of spans after the frame's end that count toward the next frame. */
    kt_span carried_spans[KT_STALL_MAX_CARRIED_SPANS];
    size_t carried_count;
} kt_stall_tracker;

/* Starts frame `frame_index`, which must follow the previous one, if any. Its stall is
 * correct only if the tracker started before its kt_find_first_built_frame, or at frame 0. */
void kt_stall_tracker_begin_frame(kt_stall_tracker *tracker, size_t frame_index,
                                  kt_frame_bounds bounds);

/* The part of kt_stall_tracker_begin_frame that also accepts a `frame` that is not the recording's.
 * `frame[-1]` must then be its predecessor, and no span may outlast `frame`. */
void kt_stall_tracker_begin_gap(kt_stall_tracker *tracker, const kt_frame *frame,
                                kt_frame_bounds bounds);

/* Adds the next main-track spans and points of the gap, both in time order. */
void kt_stall_tracker_add_gap_events(kt_stall_tracker *tracker, const kt_span *spans,
                                     size_t span_count, const kt_point *points, size_t point_count);

/* Adds the next main-track spans that start inside the frame. The gap must be complete. */
void kt_stall_tracker_add_frame_spans(kt_stall_tracker *tracker, const kt_span *spans,
                                      size_t span_count);

/* Completes the current frame and stores its stall in `stall`. */
void kt_stall_tracker_end_frame(kt_stall_tracker *tracker, kt_stall *stall);

#endif
