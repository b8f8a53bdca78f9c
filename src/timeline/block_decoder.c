/* An insertion sort fused with decoding. A recorder writes a span when it closes, so only its
 * descendants have to move, and they are still in the first-level cache. */
#include "timeline/block_decoder.h"

#include "base/memory.h"
#include "format/cursor.h"
#include "format/record_decoder.h"
#include "index/block_reader.h"
#include "index/frame_table.h"

/* The insertion sort stops after this many moves per byte of the block. */
static constexpr size_t MAX_MOVES_PER_BYTE = 1;

/* A tag, a length and ten fields. */
static constexpr size_t MIN_SPAN_RECORD_SIZE = 12;

typedef struct block_state {
    const kt_recording *recording;
    kt_block_filter filter;
    size_t started_frame_count;
    ptrdiff_t remaining_move_count; /* Negative once sorting has been abandoned. */
} block_state;

/* Inserts a span into the sorted [first, end), which has capacity for it. A span that ties with an
 * existing one follows it in the file, so offsets need no comparison. */
KT_INLINE void insert_span(kt_span *first, kt_span *end, const kt_span_record *record,
                           uint64_t start_ticks, uint64_t offset, ptrdiff_t *remaining_move_count) {
    kt_span *slot = end;
    while (slot > first && slot[-1].start_ticks >= start_ticks &&
           (slot[-1].start_ticks > start_ticks || slot[-1].duration_ticks < record->duration_us) &&
           --*remaining_move_count >= 0) {
        *slot = slot[-1];
        slot--;
    }
    kt_span_init(slot, record, start_ticks, offset);
}

/* Moves a frame begin, holder or counter to the begin of the latest frame. Returns false if it
 * belongs to another frame, in which case the index already holds it. */
KT_INLINE bool attach_to_frame(const block_state *state, const kt_record *record, kt_point *point) {
    size_t frame_rank = state->started_frame_count;
    if (!frame_rank || frame_rank > kt_recording_get_frame_count(state->recording))
        return false;
    const kt_frame *frame = kt_recording_get_frame(state->recording, frame_rank - 1);
    point->frame_rank = (uint32_t)frame_rank;
    point->time_ticks = frame->begin_ticks;
    if (record->kind == KT_FRAME_BEGIN)
        return true;
    return frame->number ==
           (record->kind == KT_HOLDER ? record->holder.frame : record->counter.frame);
}

/* Returns false if memory is exhausted. A point that ties with one in `points` follows it in the
 * file. */
KT_INLINE bool insert_point(block_state *state, kt_record_decoder *decoder,
                            const kt_raw_record *raw, kt_point_vector *points) {
    kt_record record = {.kind = (kt_kind)raw->tag};
    if (kt_record_decoder_decode(decoder, raw, &record) != KT_DECODE_OK)
        return true;
    state->started_frame_count += raw->tag == KT_FRAME_BEGIN;
    if (state->filter.omitted_point_kinds & KT_POINT_KIND_BIT(raw->tag))
        return true;
    if (!KT_VECTOR_RESERVE(*points, 1))
        return false;
    kt_point *first = points->items, *slot = first + points->count;
    bool is_frame_attribute =
        raw->tag == KT_FRAME_BEGIN || raw->tag == KT_HOLDER || raw->tag == KT_COUNTER;
    if (!kt_point_init(decoder, &record, slot) ||
        (is_frame_attribute && !attach_to_frame(state, &record, slot)) ||
        slot->time_ticks < state->filter.from_ticks)
        return true;
    points->count++;
    if (slot == first || !kt_point_is_before(slot, slot - 1))
        return true;
    const kt_point point = *slot;
    for (;
         slot > first && kt_point_is_before(&point, slot - 1) && --state->remaining_move_count >= 0;
         slot--)
        *slot = slot[-1];
    *slot = point;
    return true;
}

KT_INLINE bool insert_point_of_kind(block_state *state, kt_record_decoder *decoder,
                                    kt_raw_record raw, kt_kind kind, kt_point_vector *points) {
    raw.tag = kind;
    return insert_point(state, decoder, &raw, points);
}

/* Specializes insert_point for the frequent kinds, which saves two indirect jumps. */
KT_INLINE bool dispatch_point(block_state *state, kt_record_decoder *decoder,
                              const kt_raw_record *raw, kt_point_vector *points) {
    if (raw->tag == KT_LOOP)
        return insert_point_of_kind(state, decoder, *raw, KT_LOOP, points);
    if (raw->tag == KT_PLACEMENT)
        return insert_point_of_kind(state, decoder, *raw, KT_PLACEMENT, points);
    if (raw->tag == KT_COUNTER)
        return insert_point_of_kind(state, decoder, *raw, KT_COUNTER, points);
    if (raw->tag == KT_FRAME_BEGIN)
        return insert_point_of_kind(state, decoder, *raw, KT_FRAME_BEGIN, points);
    return insert_point(state, decoder, raw, points);
}

/* Returns the kinds of which more than the time has to be decoded. */
static uint32_t get_decoded_kinds(const kt_block_filter *filter) {
    uint32_t kinds = ~(filter->omitted_point_kinds | KT_POINT_KIND_BIT(KT_FRAME_END) |
                       KT_POINT_KIND_BIT(KT_PRESENT));
    if (kinds & (KT_POINT_KIND_BIT(KT_HOLDER) | KT_POINT_KIND_BIT(KT_COUNTER)))
        kinds |= KT_POINT_KIND_BIT(KT_FRAME_BEGIN);
    return kinds;
}

/* Inlined for each value of `is_node_omitted`. The span vectors must have capacity for the block.
 */
KT_INLINE bool decode_records(block_state *state, kt_record_decoder decoder, bool is_node_omitted,
                              kt_event_set *events) {
    const uint32_t decoded_kinds = get_decoded_kinds(&state->filter);
    kt_span *main_end = events->main_spans.items + events->main_spans.count;
    for (kt_raw_record raw; kt_record_decoder_read_raw(&decoder, &raw);) {
        if (raw.tag == KT_SPAN) {
            kt_span_record span;
            bool is_valid =
                is_node_omitted
                    ? kt_record_decoder_decode_span_without_node(&decoder, raw.body, &span)
                    : kt_record_decoder_decode_span(&decoder, raw.body, &span);
            if (KT_UNLIKELY(!is_valid || decoder.clock_ticks < state->filter.from_ticks))
                continue;
            kt_span_vector *other_spans = &events->other_spans;
            if (!span.track)
                insert_span(events->main_spans.items, main_end++, &span, decoder.clock_ticks,
                            raw.offset, &state->remaining_move_count);
            else
                insert_span(other_spans->items, other_spans->items + other_spans->count++, &span,
                            decoder.clock_ticks, raw.offset, &state->remaining_move_count);
        } else if (raw.tag <= KT_PLACEMENT && decoded_kinds & KT_POINT_KIND_BIT(raw.tag)) {
            if (!dispatch_point(state, &decoder, &raw, &events->points))
                return false;
        } else if (kt_kind_is_timed(raw.tag)) {
            kt_cursor_read_time(&raw.body, &decoder.clock_ticks);
        }
    }
    events->main_spans.count = (size_t)(main_end - events->main_spans.items);
    return true;
}

/* Reserves double, because growing again later would copy, and so touch, the unused capacity. */
static bool reserve_spans(kt_span_vector *spans, const kt_block *block) {
    size_t max_count = block->size / MIN_SPAN_RECORD_SIZE + 1;
    return KT_VECTOR_HAS_CAPACITY(*spans, max_count) || KT_VECTOR_RESERVE(*spans, 2 * max_count);
}

bool kt_block_decode(const kt_recording *recording, size_t block_index,
                     const kt_block_filter *filter, kt_byte_vector *buffer, kt_event_set *events,
                     bool *is_sorted, kt_error *error) {
    const kt_block *block = &recording->blocks.items[block_index];
    uint32_t causes[KT_MAX_CAUSES];
    kt_record_decoder decoder;
    if (!kt_recording_open_block(recording, block_index, buffer, causes, &decoder, error))
        return false;
    if (!reserve_spans(&events->main_spans, block) || !reserve_spans(&events->other_spans, block))
        return kt_fail_memory(error);
    block_state state = {.recording = recording,
                         .filter = *filter,
                         .started_frame_count = block->preceding_frame_count,
                         .remaining_move_count =
                             *is_sorted ? (ptrdiff_t)(MAX_MOVES_PER_BYTE * block->size) : -1};
    state.filter.from_ticks = kt_max(filter->from_ticks, block->reorder_threshold_ticks);
    bool is_allocated = filter->is_node_omitted ? decode_records(&state, decoder, true, events)
                                                : decode_records(&state, decoder, false, events);
    *is_sorted = state.remaining_move_count >= 0;
    return kt_check_allocation(is_allocated, error);
}
