#include "timeline/frame_visitor.h"

#include "base/error.h"
#include "timeline/block_decoder.h"
#include "timeline/event_iterator.h"

/* Ranges closer than this share an iterator: opening one costs about as much as this many frames.
 */
static constexpr size_t MAX_SKIPPED_FRAME_COUNT = 300;

static constexpr uint32_t VISITED_POINT_KINDS =
    KT_FRAME_POINT_KINDS | KT_POINT_KIND_BIT(KT_HOLDER) | KT_POINT_KIND_BIT(KT_COUNTER) |
    KT_POINT_KIND_BIT(KT_NOTE) | KT_POINT_KIND_BIT(KT_PLACEMENT);

/* The points from `first_index` on may belong to a frame that is not yet visited. */
typedef struct point_queue {
    kt_point_vector points;
    size_t first_index;
} point_queue;

typedef struct visitor_state {
    const kt_recording *recording;
    const kt_frame_range *range; /* The current range, or the next. */
    kt_frame_visitor visitor;
    void *context;
    bool is_single_threaded;
    point_queue attributes, annotations;
} visitor_state;

/* Also allocates the vector, so that its `items` is never null. */
static bool compact_queue(point_queue *queue) {
    queue->first_index -= KT_VECTOR_COMPACT(queue->points, queue->first_index);
    return KT_VECTOR_RESERVE(queue->points, 1);
}

/* Returns the queue that `point` belongs in, or null. */
static point_queue *get_queue(visitor_state *state, const kt_point *point) {
    switch (point->kind) {
    case KT_HOLDER:
    case KT_COUNTER:
        return &state->attributes;
    case KT_NOTE:
        return &state->annotations;
    case KT_PLACEMENT:
        return kt_recording_get_name_role(state->recording, point->answer) == KT_ROLE_REPLAYED
                   ? nullptr
                   : &state->annotations;
    default:
        return nullptr;
    }
}

/* Returns false if memory is exhausted. */
static bool enqueue_points(visitor_state *state, const kt_event_batch *batch) {
    if (!compact_queue(&state->attributes) || !compact_queue(&state->annotations))
        return false;
    for (size_t i = 0; i < batch->point_count; i++) {
        point_queue *queue = get_queue(state, &batch->points[i]);
        if (queue && !KT_VECTOR_PUSH(queue->points, batch->points[i]))
            return false;
    }
    return true;
}

static void skip_earlier_points(visitor_state *state, size_t frame_index) {
    point_queue *queue = &state->attributes;
    while (queue->first_index < queue->points.count &&
           queue->points.items[queue->first_index].frame_rank <= frame_index)
        queue->first_index++;
    uint64_t gap_start_ticks = kt_recording_get_gap_start(state->recording, frame_index);
    queue = &state->annotations;
    while (queue->first_index < queue->points.count &&
           queue->points.items[queue->first_index].time_ticks < gap_start_ticks)
        queue->first_index++;
}

static bool visit_frame(visitor_state *state, const kt_frame_metrics *metrics) {
    size_t frame_index = metrics->frame_index;
    skip_earlier_points(state, frame_index);
    state->range += frame_index == state->range->end_frame_index;
    if (frame_index < state->range->first_frame_index)
        return true;
    const point_queue *attributes = &state->attributes, *annotations = &state->annotations;
    kt_frame_events events = {.metrics = metrics,
                              .attributes = attributes->points.items + attributes->first_index,
                              .annotations = annotations->points.items + annotations->first_index};
    while (attributes->first_index + events.attribute_count < attributes->points.count &&
           events.attributes[events.attribute_count].frame_rank == frame_index + 1)
        events.attribute_count++;
    events.annotation_count = KT_FIND_LOWER_BOUND(
        events.annotations, annotations->points.count - annotations->first_index, time_ticks,
        kt_recording_get_frame(state->recording, frame_index)->end_ticks + 1);
    return state->visitor(state->context, state->range, &events);
}

static bool visit_batch(visitor_state *state, kt_frame_accumulator *accumulator,
                        const kt_event_batch *batch, kt_error *error) {
    if (!enqueue_points(state, batch))
        return kt_fail_memory(error);
    kt_frame_accumulator_set_batch(accumulator, batch);
    for (const kt_frame_metrics *metrics; (metrics = kt_frame_accumulator_next(accumulator));)
        if (!visit_frame(state, metrics))
            return false;
    return true;
}

/* Visits the ranges from `state.range` up to the frame `end_frame_index` with one iterator. */
static bool visit_ranges(visitor_state state, size_t end_frame_index, kt_error *error) {
    kt_event_iterator_options options = {.has_display_names = true,
                                         .is_main_track_only = true,
                                         .is_single_threaded = state.is_single_threaded,
                                         .is_node_omitted = true,
                                         .omitted_point_kinds = ~VISITED_POINT_KINDS};
    kt_frame_accumulator accumulator;
    kt_frame_accumulator_init(&accumulator, state.recording, state.range->first_frame_index,
                              end_frame_index, &options);
    kt_event_iterator *iterator = kt_event_iterator_open(state.recording, &options, error);
    if (!iterator)
        return false;
    bool is_successful = true;
    for (kt_event_batch batch; is_successful && kt_event_iterator_next(iterator, &batch);)
        is_successful = visit_batch(&state, &accumulator, &batch, error);
    KT_VECTOR_FREE(state.attributes.points);
    KT_VECTOR_FREE(state.annotations.points);
    return kt_event_iterator_close(iterator) && is_successful;
}

static int compare_ranges(const void *left, const void *right) {
    return KT_COMPARE(((const kt_frame_range *)left)->first_frame_index,
                      ((const kt_frame_range *)right)->first_frame_index);
}

static bool visit_all_ranges(visitor_state state, kt_frame_range *ranges, size_t range_count,
                             kt_error *error) {
    kt_sort(ranges, range_count, sizeof *ranges, compare_ranges);
    for (size_t index = 0; index < range_count;) {
        state.range = &ranges[index];
        size_t end_frame_index = ranges[index++].end_frame_index;
        while (index < range_count &&
               ranges[index].first_frame_index <= end_frame_index + MAX_SKIPPED_FRAME_COUNT)
            end_frame_index = ranges[index++].end_frame_index;
        if (!visit_ranges(state, end_frame_index, error))
            return false;
    }
    return true;
}

bool kt_visit_frames(const kt_recording *recording, kt_frame_range *ranges, size_t range_count,
                     kt_frame_visitor visitor, void *context, kt_error *error) {
    visitor_state state = {.recording = recording, .visitor = visitor, .context = context};
    return visit_all_ranges(state, ranges, range_count, error);
}

bool kt_visit_frames_serially(const kt_recording *recording, kt_frame_range *ranges,
                              size_t range_count, kt_frame_visitor visitor, void *context,
                              kt_error *error) {
    visitor_state state = {
        .recording = recording, .visitor = visitor, .context = context, .is_single_threaded = true};
    return visit_all_ranges(state, ranges, range_count, error);
}
