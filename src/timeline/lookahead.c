#include "timeline/lookahead.h"

#include "base/error.h"
#include "timeline/block_decoder.h"
#include "timeline/span_linker.h"
#include "timeline/span_queue.h"

typedef struct lookahead {
    const kt_recording *recording;
    kt_span *const *open_spans;
    kt_hash_map last_index_by_id;
    kt_u32_vector previous_indexes; /* By open span: the previous one with its id, or KT_NONE. */
    uint32_t min_id, max_id;
    uint64_t max_end_ticks;
} lookahead;

/* Returns false if memory is exhausted. */
static bool index_open_spans(lookahead *state, size_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const kt_span *span = state->open_spans[i];
        if (!KT_VECTOR_PUSH(state->previous_indexes,
                            kt_hash_map_get(&state->last_index_by_id, span->id)) ||
            !kt_hash_map_put(&state->last_index_by_id, span->id, i))
            return false;
        state->min_id = (uint32_t)kt_min(state->min_id, span->id);
        state->max_id = (uint32_t)kt_max(state->max_id, span->id);
        state->max_end_ticks = kt_max(state->max_end_ticks, kt_span_get_end_ticks(span));
    }
    return true;
}

static bool subtract_children(const lookahead *state, const kt_span *spans, size_t count,
                              kt_error *error) {
    for (size_t i = 0; i < count; i++) {
        const kt_span *child = &spans[i];
        if (!child->parent || child->parent < state->min_id || child->parent > state->max_id)
            continue;
        size_t match_count = 0;
        for (uint32_t index = kt_hash_map_get(&state->last_index_by_id, child->parent);
             index != KT_NONE; index = state->previous_indexes.items[index]) {
            if (++match_count > KT_MAX_SHARED_IDS)
                return kt_fail_shared_ids(error, state->recording, child);
            if (kt_span_get_end_ticks(state->open_spans[index]) >= child->start_ticks)
                kt_span_subtract_child_time(state->open_spans[index], child);
        }
    }
    return true;
}

static bool scan_out_of_order_spans(const lookahead *state, const kt_span_vector *spans,
                                    uint64_t from_ticks, kt_error *error) {
    size_t first_index = KT_FIND_LOWER_BOUND(spans->items, spans->count, start_ticks, from_ticks);
    size_t end_index = KT_FIND_LOWER_BOUND(spans->items, spans->count, start_ticks,
                                           kt_add_saturating(state->max_end_ticks, 1));
    return first_index >= end_index ||
           subtract_children(state, spans->items + first_index, end_index - first_index, error);
}

static bool scan_blocks(const lookahead *state, uint64_t from_ticks, size_t *block_count,
                        kt_error *error) {
    const kt_recording *recording = state->recording;
    const kt_block_filter filter = {
        .from_ticks = from_ticks, .omitted_point_kinds = UINT32_MAX, .is_node_omitted = true};
    kt_byte_vector buffer = {};
    kt_event_set events = {};
    bool is_successful = true;
    for (size_t i = kt_recording_count_blocks_before(recording, from_ticks);
         is_successful && i < recording->blocks.count &&
         recording->blocks.items[i].watermark_ticks <= state->max_end_ticks;
         i++) {
        bool is_sorted = false; /* Order does not matter here. */
        events.main_spans.count = events.other_spans.count = 0;
        ++*block_count;
        is_successful =
            kt_block_decode(recording, i, &filter, &buffer, &events, &is_sorted, error) &&
            subtract_children(state, events.main_spans.items, events.main_spans.count, error) &&
            subtract_children(state, events.other_spans.items, events.other_spans.count, error);
    }
    KT_VECTOR_FREE(buffer);
    kt_event_set_free(&events);
    return is_successful;
}

static bool scan_recording(lookahead *state, size_t open_span_count, uint64_t from_ticks,
                           size_t *block_count, kt_error *error) {
    const kt_event_set *out_of_order_events = &state->recording->out_of_order_events;
    if (!index_open_spans(state, open_span_count))
        return kt_fail_memory(error);
    return scan_out_of_order_spans(state, &out_of_order_events->main_spans, from_ticks, error) &&
           scan_out_of_order_spans(state, &out_of_order_events->other_spans, from_ticks, error) &&
           scan_blocks(state, from_ticks, block_count, error);
}

bool kt_subtract_future_children(const kt_recording *recording,
                                 const kt_span_pointer_vector *open_spans, uint64_t from_ticks,
                                 size_t *block_count, kt_error *error) {
    if (!open_spans->count)
        return true;
    lookahead state = {
        .recording = recording, .open_spans = open_spans->items, .min_id = UINT32_MAX};
    bool is_successful = scan_recording(&state, open_spans->count, from_ticks, block_count, error);
    kt_hash_map_free(&state.last_index_by_id);
    KT_VECTOR_FREE(state.previous_indexes);
    return is_successful;
}
