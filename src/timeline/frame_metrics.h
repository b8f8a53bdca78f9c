/* Computes each frame's phases, gap, input path and stall from the batches of an event iterator. */
#ifndef KT_TIMELINE_FRAME_METRICS_H
#define KT_TIMELINE_FRAME_METRICS_H

#include "index/frame_table.h"
#include "index/recording.h"
#include "timeline/block_decoder.h"
#include "timeline/event_iterator.h"
#include "timeline/stall.h"

/* The kinds of points that the accumulator reads. */
constexpr uint32_t KT_FRAME_POINT_KINDS = KT_POINT_KIND_BIT(KT_LOOP) | KT_POINT_KIND_BIT(KT_INPUT);

typedef struct kt_frame_metrics {
    size_t frame_index;
    uint64_t phase_ticks[KT_PHASE_COUNT]; /* 0 for a phase that the frame lacks. */
    bool has_emit;

    uint64_t gap_handler_ticks, gap_sleep_ticks;
    uint64_t gap_span_ticks;   /* The sum of the main track's top-level spans in the gap. */
    uint64_t last_sleep_ticks; /* The time of the gap's last sleep, or KT_ABSENT. */

    uint64_t input_ticks; /* The time of the gap's first input, or KT_ABSENT. */
    uint32_t input_kind;
    uint64_t handler_start_ticks; /* The first handler from that input on, or KT_ABSENT. */
    uint64_t handler_ticks;

    /* Sums over the main track's top-level spans that start inside the frame. */
    uint64_t wall_ticks, cpu_ticks;
    bool has_cpu;

    /* The main-track span with the most self time among those that start inside the frame. */
    uint64_t dominant_span_self_ticks; /* KT_ABSENT if there is none. */
    uint32_t dominant_span_name, dominant_span_display_name, dominant_span_id;

    kt_stall stall;
} kt_frame_metrics;

/* How much the accumulator computes, most first. Each level omits what its comment names. */
typedef enum kt_frame_metrics_level {
    KT_FRAME_METRICS_FULL,
    KT_FRAME_METRICS_STALLS, /* No dominant span, and a stall has a cause only if it is a hitch. */
    KT_FRAME_METRICS_PHASES  /* No dominant span and no stall. */
} kt_frame_metrics_level;

typedef struct kt_frame_accumulator {
    const kt_recording *recording;
    kt_frame_metrics_level
        level; /* KT_FRAME_METRICS_FULL; may be changed before the first batch. */
    size_t first_frame_index, next_frame_index, end_frame_index;
    kt_event_batch batch;
    size_t span_index, point_index; /* The first events of `batch` that are not yet consumed. */
    bool is_frame_open;             /* The current frame continues in the next batch. */
    kt_frame_bounds bounds;
    uint64_t sleep_start_ticks;
    kt_frame_metrics metrics;
    kt_stall_tracker stall_tracker;
} kt_frame_accumulator;

/* Prepares `accumulator` for the frames [first_frame_index, end_frame_index), and sets the time
 * range in `options` to the one that the event iterator must cover. Stall causes use display names
 * only if the caller sets `options->has_display_names`. There is nothing to free. */
void kt_frame_accumulator_init(kt_frame_accumulator *accumulator, const kt_recording *recording,
                               size_t first_frame_index, size_t end_frame_index,
                               kt_event_iterator_options *options);

/* Supplies the next batch. Then call kt_frame_accumulator_next until it returns null. */
void kt_frame_accumulator_set_batch(kt_frame_accumulator *accumulator, const kt_event_batch *batch);

/* Returns the metrics of the next frame, valid until the next call, or null if the frame needs
 * another batch or no frame is left. */
const kt_frame_metrics *kt_frame_accumulator_next(kt_frame_accumulator *accumulator);

/* Returns whether `frame` is complete and its work exceeds the budget. False without a budget. */
static inline bool kt_frame_is_over_budget(const kt_recording *recording, const kt_frame *frame) {
    uint64_t work_ticks = kt_frame_get_work_ticks(frame);
    return work_ticks != KT_ABSENT && work_ticks > recording->budget_ticks;
}

/* Returns the verdict of the frame of `metrics`. Its times are in ticks. */
kt_verdict kt_frame_metrics_get_verdict(const kt_recording *recording,
                                        const kt_frame_metrics *metrics);

/* Returns the part of the frame's begin-to-end time that no phase covers. */
uint64_t kt_frame_metrics_get_unphased_ticks(const kt_recording *recording,
                                             const kt_frame_metrics *metrics);

/* Returns whether kui's recorder probably dropped spans of the frame. It drops the spans that close
 * last, and `emit` is the very last. Always false for a recording from another producer. */
static inline bool kt_frame_metrics_has_overflowed(const kt_recording *recording,
                                                   const kt_frame_metrics *metrics) {
    return !metrics->has_emit && recording->is_from_kui_recorder &&
           kt_recording_get_frame(recording, metrics->frame_index)->is_finished;
}

#endif
