#include "timeline/frame_metrics.h"

#include "index/event.h"

void kt_frame_accumulator_init(kt_frame_accumulator *accumulator, const kt_recording *recording,
                               size_t first_frame_index, size_t end_frame_index,
                               kt_event_iterator_options *options) {
    *accumulator = (kt_frame_accumulator){.recording = recording,
                                          .first_frame_index = first_frame_index,
                                          .next_frame_index = first_frame_index,
                                          .end_frame_index = end_frame_index,
                                          .bounds.gap_start_ticks = KT_ABSENT,
                                          .stall_tracker.recording = recording};
    options->from_ticks = options->to_ticks = 0;
    if (first_frame_index >= end_frame_index)
        return;
    /* The first stall may include earlier frames, and spans that start in the frame before them. */
    size_t start_index =
        kt_subtract_saturating(kt_find_first_built_frame(recording, first_frame_index), 1);
    accumulator->next_frame_index = start_index;
    accumulator->bounds.end_ticks = kt_recording_get_gap_start(recording, start_index);
    uint64_t max_time_ticks = options->from_ticks = accumulator->bounds.end_ticks;
    for (size_t i = start_index; i < end_frame_index; i++) {
        const kt_frame *frame = kt_recording_get_frame(recording, i);
        max_time_ticks = kt_max(max_time_ticks, kt_max(frame->begin_ticks, frame->end_ticks));
    }
    options->to_ticks = max_time_ticks + 1;
}

void kt_frame_accumulator_set_batch(kt_frame_accumulator *accumulator,
                                    const kt_event_batch *batch) {
    accumulator->batch = *batch;
    accumulator->span_index = accumulator->point_index = 0;
}

static void add_handler(kt_frame_accumulator *accumulator, uint64_t start_ticks,
                        uint64_t duration_ticks) {
    kt_frame_metrics *metrics = &accumulator->metrics;
    uint64_t clipped_ticks = kt_min(duration_ticks, accumulator->bounds.begin_ticks - start_ticks);
    metrics->gap_handler_ticks = kt_add_saturating(metrics->gap_handler_ticks, clipped_ticks);
    bool is_first =
        start_ticks < metrics->handler_start_ticks ||
        (start_ticks == metrics->handler_start_ticks && duration_ticks > metrics->handler_ticks);
    if (start_ticks >= metrics->input_ticks && is_first) {
        metrics->handler_start_ticks = start_ticks;
        metrics->handler_ticks = duration_ticks;
    }
}

static void add_loop_point(kt_frame_accumulator *accumulator, const kt_point *point) {
    if (point->loop_kind == KT_LOOP_SLEEP) {
        accumulator->metrics.last_sleep_ticks = accumulator->sleep_start_ticks = point->time_ticks;
    } else if (point->loop_kind == KT_LOOP_WOKE) {
        accumulator->metrics.gap_sleep_ticks +=
            kt_subtract_saturating(point->time_ticks, accumulator->sleep_start_ticks);
        accumulator->sleep_start_ticks = KT_ABSENT;
    }
}

/* Runs before the handlers are added, because a handler at the input's own time counts even if it
 * precedes the input in the file. */
static void find_first_input(kt_frame_accumulator *accumulator) {
    const kt_event_batch *batch = &accumulator->batch;
    kt_frame_metrics *metrics = &accumulator->metrics;
    uint64_t to_ticks =
        kt_max(accumulator->bounds.begin_ticks, accumulator->bounds.gap_start_ticks + 1);
    for (size_t i = accumulator->point_index;
         i < batch->point_count && batch->points[i].time_ticks < to_ticks; i++) {
        if (batch->points[i].kind == KT_INPUT) {
            metrics->input_ticks = batch->points[i].time_ticks;
            metrics->input_kind = batch->points[i].name;
            return;
        }
    }
}

/* Consumes the batch's points up to the frame's begin, and returns how many lie in the gap. */
static size_t add_gap_points(kt_frame_accumulator *accumulator) {
    const kt_point *points = accumulator->batch.points;
    size_t count = accumulator->batch.point_count, index = accumulator->point_index;
    while (index < count && points[index].time_ticks < accumulator->bounds.gap_start_ticks)
        index++;
    size_t first_index = accumulator->point_index = index;
    if (accumulator->metrics.input_ticks == KT_ABSENT)
        find_first_input(accumulator);
    for (; index < count && points[index].time_ticks < accumulator->bounds.begin_ticks; index++) {
        if (points[index].kind == KT_LOOP)
            add_loop_point(accumulator, &points[index]);
        else if (points[index].kind == KT_OTHER_TRACK_HANDLER)
            add_handler(accumulator, points[index].time_ticks, points[index].duration_ticks);
    }
    accumulator->point_index = index;
    return index - first_index;
}

KT_INLINE void add_phase_span(kt_frame_metrics *metrics, const kt_span *span, kt_name_role role) {
    if (role < KT_ROLE_BUILD || role > KT_ROLE_EMIT || span->origin != KT_ORIGIN_KUI)
        return;
    uint64_t *phase_ticks = &metrics->phase_ticks[role - KT_ROLE_HANDLER];
    *phase_ticks = kt_add_saturating(*phase_ticks, span->duration_ticks);
    metrics->has_emit |= role == KT_ROLE_EMIT;
}

static void add_gap_span(kt_frame_accumulator *accumulator, const kt_span *span) {
    kt_frame_metrics *metrics = &accumulator->metrics;
    kt_name_role role = kt_recording_get_name_role(accumulator->recording, span->name);
    add_phase_span(metrics, span, role);
    if (!span->parent)
        metrics->gap_span_ticks = kt_add_saturating(metrics->gap_span_ticks, span->duration_ticks);
    if (role != KT_ROLE_HANDLER)
        return;
    metrics->phase_ticks[KT_PHASE_HANDLER] =
        kt_add_saturating(metrics->phase_ticks[KT_PHASE_HANDLER], span->duration_ticks);
    add_handler(accumulator, span->start_ticks, span->duration_ticks);
}

KT_INLINE void add_frame_span(kt_frame_accumulator *accumulator, const kt_span *span) {
    kt_frame_metrics *metrics = &accumulator->metrics;
    if (span->origin == KT_ORIGIN_KUI)
        add_phase_span(metrics, span,
                       kt_recording_get_name_role(accumulator->recording, span->name));
    if (span->parent)
        return;
    bool has_cpu = span->cpu_ticks != KT_ABSENT;
    metrics->wall_ticks = kt_add_saturating(metrics->wall_ticks, span->duration_ticks);
    metrics->cpu_ticks = kt_add_saturating(metrics->cpu_ticks, has_cpu ? span->cpu_ticks : 0);
    metrics->has_cpu |= has_cpu;
}

/* The later span wins a tie. */
static void update_dominant_span(kt_frame_metrics *metrics, const kt_span *spans, size_t count) {
    for (const kt_span *span = spans; span < spans + count; span++) {
        if (metrics->dominant_span_self_ticks != KT_ABSENT &&
            span->self_ticks < metrics->dominant_span_self_ticks)
            continue;
        metrics->dominant_span_self_ticks = span->self_ticks;
        metrics->dominant_span_name = span->name;
        metrics->dominant_span_display_name = span->display_name;
        metrics->dominant_span_id = span->id;
    }
}

/* Consumes the events of the batch that belong to the current frame or its gap. */
static void add_batch_events(kt_frame_accumulator *accumulator) {
    const kt_frame_bounds bounds = accumulator->bounds;
    const kt_span *spans = accumulator->batch.main_spans;
    size_t count = accumulator->batch.main_span_count, index = accumulator->span_index;
    size_t gap_point_count = add_gap_points(accumulator);

    while (index < count && spans[index].start_ticks < bounds.gap_start_ticks)
        index++;
    size_t gap_index = index;
    for (; index < count && spans[index].start_ticks < bounds.begin_ticks; index++)
        add_gap_span(accumulator, &spans[index]);
    size_t frame_index = index;
    uint64_t to_ticks = kt_max(bounds.end_ticks, bounds.begin_ticks + 1);
    for (; index < count && spans[index].start_ticks < to_ticks; index++)
        add_frame_span(accumulator, &spans[index]);
    /* An empty frame shares its one tick with the next frame's gap. */
    accumulator->span_index = bounds.end_ticks > bounds.begin_ticks ? index : frame_index;

    if (accumulator->level == KT_FRAME_METRICS_PHASES)
        return;
    kt_stall_tracker_add_gap_events(
        &accumulator->stall_tracker, spans + gap_index, frame_index - gap_index,
        accumulator->batch.points + accumulator->point_index - gap_point_count, gap_point_count);
    if (index > frame_index)
        kt_stall_tracker_add_frame_spans(&accumulator->stall_tracker, spans + frame_index,
                                         index - frame_index);
    if (accumulator->level == KT_FRAME_METRICS_FULL)
        update_dominant_span(&accumulator->metrics, spans + frame_index, index - frame_index);
}

/* Starts `frame`; times that run backwards are clamped to the time already reached. Returns false
 * if it has the same bounds as the previous frame, whose metrics are then reused. Without a clock,
 * that holds for every frame. */
static bool open_frame(kt_frame_accumulator *accumulator, const kt_frame *frame) {
    kt_frame_bounds bounds = {.gap_start_ticks = accumulator->bounds.end_ticks};
    bounds.begin_ticks = kt_max(frame->begin_ticks, bounds.gap_start_ticks);
    bounds.end_ticks = kt_max(frame->end_ticks, bounds.begin_ticks);
    if (accumulator->level != KT_FRAME_METRICS_PHASES) {
        accumulator->stall_tracker.has_all_causes = accumulator->level == KT_FRAME_METRICS_FULL;
        kt_stall_tracker_begin_frame(&accumulator->stall_tracker, accumulator->next_frame_index,
                                     bounds);
    }
    if (bounds.end_ticks == accumulator->bounds.gap_start_ticks)
        return false;
    accumulator->bounds = bounds;
    accumulator->sleep_start_ticks = KT_ABSENT;
    kt_frame_metrics *metrics = &accumulator->metrics;
    memset(metrics, 0, offsetof(kt_frame_metrics, stall));
    metrics->last_sleep_ticks = metrics->input_ticks = KT_ABSENT;
    metrics->handler_start_ticks = metrics->dominant_span_self_ticks = KT_ABSENT;
    return true;
}

/* Returns false if the next frame continues in a later batch. */
static bool complete_next_frame(kt_frame_accumulator *accumulator) {
    const kt_frame *frame =
        kt_recording_get_frame(accumulator->recording, accumulator->next_frame_index);
    kt_frame_metrics *metrics = &accumulator->metrics;
    if (accumulator->is_frame_open || open_frame(accumulator, frame)) {
        add_batch_events(accumulator);
        accumulator->is_frame_open = accumulator->batch.to_ticks <= accumulator->bounds.end_ticks;
        if (accumulator->is_frame_open)
            return false;
        metrics->gap_sleep_ticks +=
            kt_subtract_saturating(accumulator->bounds.begin_ticks, accumulator->sleep_start_ticks);
    }
    if (accumulator->level != KT_FRAME_METRICS_PHASES)
        kt_stall_tracker_end_frame(&accumulator->stall_tracker, &metrics->stall);
    metrics->frame_index = accumulator->next_frame_index++;
    metrics->phase_ticks[KT_PHASE_RENDER] = frame->render_ticks;
    metrics->phase_ticks[KT_PHASE_VSYNC_WAIT] = frame->wait_ticks;
    return true;
}

const kt_frame_metrics *kt_frame_accumulator_next(kt_frame_accumulator *accumulator) {
    while (accumulator->next_frame_index < accumulator->end_frame_index &&
           complete_next_frame(accumulator))
        if (accumulator->metrics.frame_index >= accumulator->first_frame_index)
            return &accumulator->metrics;
    return nullptr;
}

uint64_t kt_frame_metrics_get_unphased_ticks(const kt_recording *recording,
                                             const kt_frame_metrics *metrics) {
    const kt_frame *frame = kt_recording_get_frame(recording, metrics->frame_index);
    uint64_t ticks = kt_subtract_saturating(frame->end_ticks, frame->begin_ticks);
    for (kt_phase phase = KT_PHASE_BUILD; phase <= KT_PHASE_EMIT; phase++)
        ticks = kt_subtract_saturating(ticks, metrics->phase_ticks[phase]);
    return ticks;
}
