/* A merge of the blocks and the out-of-order events, driven by a watermark.
 *
 * Each step reads a block into the queues. The index gives the earliest time in all later blocks,
 * so every event before that watermark is then known. Spans before it are linked to their parents,
 * and a span that also ends before it is finished: no further child can appear. Finished spans are
 * released in order of start, so one open span holds back those after it. If it holds back too
 * many, lookahead finishes it early. */
#include "timeline/event_iterator.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/thread_pool.h"
#include "index/event_sort.h"
#include "timeline/block_decoder.h"
#include "timeline/clipping.h"
#include "timeline/lookahead.h"
#include "timeline/placement_matcher.h"
#include "timeline/span_linker.h"
#include "timeline/span_queue.h"

/* Fewer blocks than this are decoded on the caller's thread. */
static constexpr size_t MIN_PARALLEL_BLOCK_COUNT = 8;
/* With more events than this beyond the watermark, merging block by block would be quadratic. */
static constexpr size_t MAX_MERGED_EVENT_COUNT = KT_BLOCK_BYTES / 8;
/* Lookahead starts when an open span holds back this many events, about a dozen blocks. */
static constexpr size_t MAX_HELD_EVENT_COUNT = KT_BLOCK_BYTES / 2;
/* It also starts after this many steps beyond `to_ticks`, because it is cheaper than they are. */
static constexpr size_t MAX_TRAILING_STEP_COUNT = 3;

typedef struct decoded_block {
    kt_byte_vector buffer;
    kt_event_set events;
} decoded_block;

struct kt_event_iterator {
    const kt_recording *recording;
    kt_event_iterator_options options;
    kt_error *error;
    bool has_failed, is_done;

    kt_block_filter block_filter;
    kt_job_queue *job_queue; /* Null if blocks are decoded directly into the queues. */
    decoded_block slots[KT_MAX_JOB_SLOTS];
    size_t slot_count;
    size_t first_block_index, next_block_index, expected_block_count;
    /* The first of the recording's out-of-order events that are not yet merged. */
    size_t next_main_index, next_other_index, next_point_index;

    uint64_t watermark_ticks; /* Spans before this time are linked. */
    kt_span_linker linker;
    kt_placement_matcher placement_matcher;
    kt_point_vector points;
    size_t released_point_count, ordered_point_count; /* The latter precede the watermark. */

    size_t max_held_count, trailing_step_count, lookahead_block_count;
};

static size_t count_spans_before(const kt_span *spans, size_t count, uint64_t time_ticks) {
    return KT_FIND_LOWER_BOUND(spans, count, start_ticks, time_ticks);
}

static size_t count_points_before(const kt_point_vector *points, uint64_t time_ticks) {
    return KT_FIND_LOWER_BOUND(points->items, points->count, time_ticks, time_ticks);
}

/* ---- Reading blocks. ---- */

/* A job that decodes and sorts one block in its slot. */
static bool decode_into_slot(void *context, size_t block_index, kt_error *error) {
    kt_event_iterator *iterator = context;
    decoded_block *slot = &iterator->slots[block_index % iterator->slot_count];
    /* A local copy, because neighbouring slots share cache lines. */
    kt_event_set events = slot->events;
    events.main_spans.count = events.other_spans.count = events.points.count = 0;
    bool is_sorted = true;
    bool is_decoded = kt_block_decode(iterator->recording, block_index, &iterator->block_filter,
                                      &slot->buffer, &events, &is_sorted, error);
    if (!is_sorted) {
        kt_sort_spans(events.main_spans.items, events.main_spans.count, 0);
        kt_sort_spans(events.other_spans.items, events.other_spans.count, 0);
        kt_sort_points(events.points.items, events.points.count, 0);
    }
    slot->events = events;
    return is_decoded;
}

static bool merge_next_slot(kt_event_iterator *iterator, bool is_sorted) {
    if (!kt_job_queue_wait_next(iterator->job_queue, iterator->error))
        return false;
    const kt_event_set *events =
        &iterator->slots[iterator->next_block_index % iterator->slot_count].events;
    kt_span_linker *linker = &iterator->linker;
    return kt_check_allocation(kt_merge_spans(&linker->main_queue.spans, events->main_spans.items,
                                              events->main_spans.count, is_sorted) &&
                                   kt_merge_spans(&linker->other_queue.spans,
                                                  events->other_spans.items,
                                                  events->other_spans.count, is_sorted) &&
                                   kt_merge_points(&iterator->points, events->points.items,
                                                   events->points.count, is_sorted),
                               iterator->error);
}

static bool decode_into_queues(kt_event_iterator *iterator, bool *is_sorted) {
    kt_span_linker *linker = &iterator->linker;
    kt_event_set events = {.main_spans = linker->main_queue.spans,
                           .other_spans = linker->other_queue.spans,
                           .points = iterator->points};
    bool is_decoded =
        kt_block_decode(iterator->recording, iterator->next_block_index, &iterator->block_filter,
                        &iterator->slots[0].buffer, &events, is_sorted, iterator->error);
    linker->main_queue.spans = events.main_spans;
    linker->other_queue.spans = events.other_spans;
    iterator->points = events.points;
    return is_decoded;
}

/* Adds the next block to the queues. They stay sorted if `is_sorted` is true afterwards. */
static bool read_block(kt_event_iterator *iterator, bool *is_sorted) {
    if (iterator->job_queue ? !merge_next_slot(iterator, *is_sorted)
                            : !decode_into_queues(iterator, is_sorted))
        return false;
    size_t block_count = ++iterator->next_block_index - iterator->first_block_index;
    if (!iterator->options.is_single_threaded)
        kt_progress_report(&iterator->recording->progress, "working", block_count,
                           kt_max(iterator->expected_block_count, block_count));
    return true;
}

static size_t count_pending_events(const kt_event_iterator *iterator) {
    const kt_span_queue *main_queue = &iterator->linker.main_queue;
    const kt_span_queue *other_queue = &iterator->linker.other_queue;
    return main_queue->spans.count - main_queue->linked_count + other_queue->spans.count -
           other_queue->linked_count + iterator->points.count - iterator->ordered_point_count;
}

static void sort_pending_spans(kt_span_queue *queue) {
    if (queue->spans.count > queue->linked_count)
        kt_sort_spans(queue->spans.items + queue->linked_count,
                      queue->spans.count - queue->linked_count, 0);
}

/* Reads one block. If many events are pending, reads until they have doubled, and sorts once. */
static bool read_blocks(kt_event_iterator *iterator) {
    size_t block_count = iterator->recording->blocks.count;
    size_t pending_count = count_pending_events(iterator);
    bool is_merging = pending_count <= MAX_MERGED_EVENT_COUNT, is_sorted = is_merging;
    while (iterator->next_block_index < block_count) {
        if (!read_block(iterator, &is_sorted))
            return false;
        if (is_merging || count_pending_events(iterator) >= 2 * pending_count)
            break;
    }
    if (is_sorted)
        return true;
    sort_pending_spans(&iterator->linker.main_queue);
    sort_pending_spans(&iterator->linker.other_queue);
    if (iterator->points.count > iterator->ordered_point_count)
        kt_sort_points(iterator->points.items + iterator->ordered_point_count,
                       iterator->points.count - iterator->ordered_point_count, 0);
    return true;
}

/* ---- Advancing the watermark. A function without an error fails only for lack of memory. ---- */

static bool merge_spans_before(kt_span_queue *queue, const kt_span_vector *spans,
                               size_t *next_index, uint64_t to_ticks) {
    size_t first_index = *next_index;
    *next_index = kt_max(first_index, count_spans_before(spans->items, spans->count, to_ticks));
    return *next_index == first_index || kt_merge_spans(&queue->spans, spans->items + first_index,
                                                        *next_index - first_index, true);
}

static bool merge_out_of_order_events(kt_event_iterator *iterator, uint64_t to_ticks) {
    const kt_event_set *events = &iterator->recording->out_of_order_events;
    if (!merge_spans_before(&iterator->linker.main_queue, &events->main_spans,
                            &iterator->next_main_index, to_ticks) ||
        !merge_spans_before(&iterator->linker.other_queue, &events->other_spans,
                            &iterator->next_other_index, to_ticks))
        return false;
    size_t first_index = iterator->next_point_index;
    size_t end_index = kt_max(first_index, count_points_before(&events->points, to_ticks));
    iterator->next_point_index = end_index;
    return end_index == first_index ||
           kt_merge_points(&iterator->points, events->points.items + first_index,
                           end_index - first_index, true);
}

static uint64_t name_spans(const kt_event_iterator *iterator, const kt_span_queue *queue,
                           uint64_t watermark_ticks) {
    if (queue->linked_count == queue->spans.count)
        return UINT64_MAX;
    return kt_placement_matcher_name_spans(&iterator->placement_matcher,
                                           queue->spans.items + queue->linked_count,
                                           queue->spans.count - queue->linked_count,
                                           kt_min(watermark_ticks, iterator->options.to_ticks));
}

/* A stack needs the display name, so spans are named before they are linked. Lowers the watermark
 * to the first span that cannot be named yet. */
static bool set_display_names(kt_event_iterator *iterator) {
    uint64_t watermark_ticks = iterator->watermark_ticks;
    if (!kt_placement_matcher_add(&iterator->placement_matcher, &iterator->points, watermark_ticks))
        return false;
    watermark_ticks = kt_min(watermark_ticks,
                             name_spans(iterator, &iterator->linker.main_queue, watermark_ticks));
    if (!iterator->options.is_main_track_only)
        watermark_ticks = kt_min(
            watermark_ticks, name_spans(iterator, &iterator->linker.other_queue, watermark_ticks));
    kt_placement_matcher_trim(&iterator->placement_matcher, watermark_ticks);
    iterator->watermark_ticks = watermark_ticks;
    return true;
}

/* Adds a KT_OTHER_TRACK_HANDLER point for each handler linked from `first_index` on. */
static bool add_handler_points(kt_event_iterator *iterator, size_t first_index) {
    const kt_span_queue *queue = &iterator->linker.other_queue;
    kt_point_vector *points = &iterator->points;
    size_t sorted_count = points->count, ordered_count = iterator->ordered_point_count;
    for (size_t i = first_index; i < queue->linked_count; i++) {
        const kt_span *span = &queue->spans.items[i];
        if (kt_recording_get_name_role(iterator->recording, span->name) == KT_ROLE_HANDLER &&
            !KT_VECTOR_PUSH(*points, (kt_point){.time_ticks = span->start_ticks,
                                                .offset = span->offset,
                                                .kind = KT_OTHER_TRACK_HANDLER,
                                                .duration_ticks = span->duration_ticks}))
            return false;
    }
    if (points->count > sorted_count)
        kt_sort_points(points->items + ordered_count, points->count - ordered_count,
                       sorted_count - ordered_count);
    return true;
}

static void remove_released_events(kt_event_iterator *iterator) {
    kt_span_queue_compact(&iterator->linker.main_queue);
    kt_span_queue_compact(&iterator->linker.other_queue);
    size_t removed_count = KT_VECTOR_COMPACT(iterator->points, iterator->released_point_count);
    iterator->released_point_count -= removed_count;
    iterator->ordered_point_count -= removed_count;
}

static void clip_pending_spans(kt_span_queue *queue, kt_interval interval) {
    if (queue->spans.count > queue->linked_count)
        kt_clip_spans(queue->spans.items + queue->linked_count,
                      queue->spans.count - queue->linked_count, interval);
}

/* Reads more of the file, and links the spans before the new watermark. */
static bool advance_watermark(kt_event_iterator *iterator) {
    const kt_recording *recording = iterator->recording;
    kt_span_linker *linker = &iterator->linker;
    remove_released_events(iterator);
    if (!read_blocks(iterator))
        return false;
    iterator->watermark_ticks =
        iterator->next_block_index < recording->blocks.count
            ? recording->blocks.items[iterator->next_block_index].watermark_ticks
            : UINT64_MAX;
    if (!merge_out_of_order_events(iterator, iterator->watermark_ticks))
        return kt_fail_memory(iterator->error);
    if (linker->main_queue.spans.count + linker->other_queue.spans.count + iterator->points.count >
        KT_MAX_HELD_RECORDS)
        return kt_fail_limit(iterator->error, recording->file.name, KT_ABSENT, KT_MAX_HELD_RECORDS,
                             "records out of order or inside one span");
    if (iterator->options.clip_interval) {
        clip_pending_spans(&linker->main_queue, *iterator->options.clip_interval);
        clip_pending_spans(&linker->other_queue, *iterator->options.clip_interval);
    }
    if (iterator->options.has_display_names && !set_display_names(iterator))
        return kt_fail_memory(iterator->error);
    size_t first_other_index = linker->other_queue.linked_count;
    if (!kt_span_linker_link(linker, iterator->watermark_ticks, iterator->error))
        return false;
    if (!add_handler_points(iterator, first_other_index))
        return kt_fail_memory(iterator->error);
    iterator->ordered_point_count =
        count_points_before(&iterator->points, iterator->watermark_ticks);
    return true;
}

/* ---- Finishing and releasing. ---- */

/* Marks the spans that end before the watermark as finished. Returns the start of the first that
 * does not, or the watermark. */
static uint64_t finish_spans(kt_span_queue *queue, uint64_t watermark_ticks) {
    size_t index = watermark_ticks == UINT64_MAX
                       ? queue->linked_count
                       : kt_max(queue->finished_count, queue->detached_count);
    while (index < queue->linked_count &&
           kt_span_get_end_ticks(&queue->spans.items[index]) < watermark_ticks)
        index++;
    queue->finished_count = index;
    return index < queue->linked_count ? queue->spans.items[index].start_ticks : watermark_ticks;
}

/* Appends the open spans of `queue` that the caller will receive. */
static bool collect_open_spans(const kt_event_iterator *iterator, kt_span_queue *queue,
                               kt_span_pointer_vector *open_spans) {
    for (size_t i = queue->finished_count; i < queue->linked_count; i++) {
        kt_span *span = &queue->spans.items[i];
        if (span->start_ticks < iterator->options.to_ticks &&
            kt_span_get_end_ticks(span) >= iterator->watermark_ticks &&
            !KT_VECTOR_PUSH(*open_spans, span))
            return false;
    }
    return true;
}

/* Finishes every linked span by lookahead. */
static bool finish_open_spans(kt_event_iterator *iterator) {
    kt_span_linker *linker = &iterator->linker;
    kt_span_pointer_vector open_spans = {};
    bool is_allocated = collect_open_spans(iterator, &linker->main_queue, &open_spans) &&
                        (iterator->options.is_main_track_only ||
                         collect_open_spans(iterator, &linker->other_queue, &open_spans));
    bool is_successful =
        kt_check_allocation(is_allocated, iterator->error) &&
        kt_subtract_future_children(iterator->recording, &open_spans, iterator->watermark_ticks,
                                    &iterator->lookahead_block_count, iterator->error);
    KT_VECTOR_FREE(open_spans);
    if (!is_successful)
        return false;
    /* Many staggered long spans would make the scans quadratic, so trade memory for time. */
    if (iterator->lookahead_block_count > 4 * iterator->recording->blocks.count)
        iterator->max_held_count *= 2;
    return kt_check_allocation(kt_span_linker_detach(linker, iterator->watermark_ticks),
                               iterator->error);
}

/* Releases the finished spans before `to_ticks`. Returns those that the options cover, and stores
 * their number in `count`. */
static const kt_span *release_spans(const kt_event_iterator *iterator, kt_span_queue *queue,
                                    uint64_t to_ticks, size_t *count) {
    *count = 0;
    if (queue->finished_count == queue->released_count)
        return nullptr;
    const kt_span *first = queue->spans.items + queue->released_count;
    size_t released_count =
        count_spans_before(first, queue->finished_count - queue->released_count, to_ticks);
    queue->released_count += released_count;
    *count = count_spans_before(first, released_count, iterator->options.to_ticks);
    return first;
}

static void release_batch(kt_event_iterator *iterator, kt_event_batch *batch) {
    const kt_event_iterator_options *options = &iterator->options;
    kt_span_queue *main_queue = &iterator->linker.main_queue;
    kt_span_queue *other_queue = &iterator->linker.other_queue;
    uint64_t main_ticks = finish_spans(main_queue, iterator->watermark_ticks);
    uint64_t other_ticks = kt_min(finish_spans(other_queue, iterator->watermark_ticks), main_ticks);
    if (options->has_aligned_tracks)
        main_ticks = other_ticks;

    batch->to_ticks = kt_min(main_ticks, options->to_ticks);
    batch->main_spans = release_spans(iterator, main_queue, main_ticks, &batch->main_span_count);
    batch->other_spans =
        release_spans(iterator, other_queue, other_ticks, &batch->other_span_count);
    if (options->is_main_track_only)
        batch->other_span_count = 0;
    size_t first_index = iterator->released_point_count;
    iterator->released_point_count = count_points_before(&iterator->points, main_ticks);
    batch->point_count = kt_subtract_saturating(
        count_points_before(&iterator->points, batch->to_ticks), first_index);
    batch->points = batch->point_count ? iterator->points.items + first_index : nullptr;
    iterator->is_done =
        (options->is_main_track_only ? main_ticks : other_ticks) >= options->to_ticks;
}

/* Returns the number of events before the watermark that an open span holds back. */
static size_t count_held_events(const kt_event_iterator *iterator) {
    const kt_span_queue *main_queue = &iterator->linker.main_queue;
    const kt_span_queue *other_queue = &iterator->linker.other_queue;
    return main_queue->linked_count - main_queue->released_count + other_queue->linked_count -
           other_queue->released_count + iterator->ordered_point_count -
           iterator->released_point_count;
}

static bool prepare_batch(kt_event_iterator *iterator) {
    iterator->trailing_step_count += iterator->watermark_ticks >= iterator->options.to_ticks;
    bool is_lookahead_due = count_held_events(iterator) > iterator->max_held_count ||
                            iterator->trailing_step_count > MAX_TRAILING_STEP_COUNT;
    if (!advance_watermark(iterator))
        return false;
    return !is_lookahead_due || finish_open_spans(iterator);
}

bool kt_event_iterator_next(kt_event_iterator *iterator, kt_event_batch *batch) {
    if (iterator->is_done || iterator->has_failed)
        return false;
    iterator->has_failed = !prepare_batch(iterator);
    if (iterator->has_failed)
        return false;
    release_batch(iterator, batch);
    return true;
}

/* ---- Opening and closing. ---- */

/* Skips the blocks and the out-of-order events that precede the options' time range. */
static void seek_to_start(kt_event_iterator *iterator) {
    const kt_recording *recording = iterator->recording;
    const kt_event_set *events = &recording->out_of_order_events;
    uint64_t from_ticks = iterator->options.from_ticks;
    iterator->next_main_index =
        count_spans_before(events->main_spans.items, events->main_spans.count, from_ticks);
    iterator->next_other_index =
        count_spans_before(events->other_spans.items, events->other_spans.count, from_ticks);
    iterator->next_point_index = count_points_before(&events->points, from_ticks);
    iterator->first_block_index = kt_recording_count_blocks_before(recording, from_ticks);
    iterator->next_block_index = iterator->first_block_index;
    iterator->expected_block_count = kt_subtract_saturating(
        kt_recording_count_blocks_before(recording, iterator->options.to_ticks),
        iterator->first_block_index);
}

/* If the time range includes the start of the clip interval, starts it there, with the spans that
 * are open at that time. */
static bool queue_leading_spans(kt_event_iterator *iterator) {
    kt_event_iterator_options *options = &iterator->options;
    if (!options->clip_interval || options->from_ticks > options->clip_interval->from_ticks)
        return true;
    options->from_ticks = options->clip_interval->from_ticks;
    kt_event_set events = {};
    bool is_read = kt_read_leading_spans(iterator->recording, *options->clip_interval, &events,
                                         iterator->error);
    iterator->linker.main_queue.spans = events.main_spans;
    iterator->linker.other_queue.spans = events.other_spans;
    return is_read;
}

/* Decodes blocks on the thread pool if there are enough of them. */
static bool start_decoding(kt_event_iterator *iterator) {
    const kt_recording *recording = iterator->recording;
    const kt_event_iterator_options *options = &iterator->options;
    iterator->block_filter = (kt_block_filter){.from_ticks = options->from_ticks,
                                               .omitted_point_kinds = options->omitted_point_kinds,
                                               .is_node_omitted = options->is_node_omitted};
    if (options->has_display_names)
        iterator->block_filter.omitted_point_kinds &= ~KT_POINT_KIND_BIT(KT_PLACEMENT);
    seek_to_start(iterator);
    if (options->is_single_threaded || iterator->expected_block_count < MIN_PARALLEL_BLOCK_COUNT ||
        kt_thread_pool_get_thread_count(recording->thread_pool) == 1)
        return true;
    iterator->slot_count = kt_thread_pool_get_slot_count(recording->thread_pool);
    iterator->job_queue =
        kt_job_queue_create(recording->thread_pool, iterator->first_block_index,
                            recording->blocks.count, decode_into_slot, iterator, iterator->error);
    return iterator->job_queue != nullptr;
}

kt_event_iterator *kt_event_iterator_open(const kt_recording *recording,
                                          const kt_event_iterator_options *options,
                                          kt_error *error) {
    kt_event_iterator *iterator = kt_allocate(1, sizeof *iterator, error);
    if (!iterator)
        return nullptr;
    iterator->recording = recording;
    iterator->options = *options;
    iterator->error = error;
    iterator->linker = (kt_span_linker){.recording = recording, .stacks = options->stacks};
    iterator->placement_matcher.recording = recording;
    iterator->max_held_count = MAX_HELD_EVENT_COUNT;
    iterator->slot_count = 1;
    if (queue_leading_spans(iterator) && start_decoding(iterator))
        return iterator;
    kt_event_iterator_close(iterator);
    return nullptr;
}

bool kt_event_iterator_close(kt_event_iterator *iterator) {
    if (!iterator)
        return false;
    bool has_failed = iterator->has_failed;
    kt_job_queue_free(iterator->job_queue);
    for (size_t i = 0; i < iterator->slot_count; i++) {
        KT_VECTOR_FREE(iterator->slots[i].buffer);
        kt_event_set_free(&iterator->slots[i].events);
    }
    kt_span_linker_free(&iterator->linker);
    kt_placement_matcher_free(&iterator->placement_matcher);
    KT_VECTOR_FREE(iterator->points);
    free(iterator);
    return !has_failed;
}
