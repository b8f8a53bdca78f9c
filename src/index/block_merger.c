#include "index/block_merger.h"

#include "base/memory.h"
#include "format/metadata.h"
#include "format/record_decoder.h"
#include "index/event.h"
#include "index/frame_table.h"

/* The state of merging one summary. */
typedef struct block_merge {
    kt_recording *recording;
    kt_block block;
    kt_time_range times;
    uint64_t max_end_ticks; /* Of the spans and inputs. */
    kt_error *error;
} block_merge;

static bool fail_limit(const block_merge *merge, const kt_record *record, uint64_t limit,
                       const char *unit) {
    return kt_fail_limit(merge->error, merge->recording->file.name, record->offset, limit, unit);
}

static bool add_track_id(block_merge *merge, uint32_t track_id) {
    kt_recording *recording = merge->recording;
    if (track_id < KT_MAX_DENSE_TRACK_ID)
        recording->max_track_id = (uint32_t)kt_max(recording->max_track_id, track_id);
    if (recording->has_track_filter &&
        kt_hash_map_get_or_assign_id(&recording->used_track_ids, track_id) == KT_NONE)
        return kt_fail_memory(merge->error);
    return true;
}

/* Stores `record` in the out-of-order events. `frame_index` is the frame that it belongs to, or
 * KT_NONE. The structs are passed by value, so that the caller's copies can stay in registers. */
[[gnu::noinline]] static bool add_out_of_order_event(block_merge *merge, kt_record_decoder decoder,
                                                     kt_record record, uint32_t frame_index) {
    kt_event_set *events = &merge->recording->out_of_order_events;
    if (kt_event_set_get_count(events) == KT_MAX_HELD_RECORDS)
        return fail_limit(merge, &record, KT_MAX_HELD_RECORDS, "records out of order");
    if (record.kind == KT_SPAN)
        return kt_check_allocation(kt_event_set_add_span(events, &record), merge->error);
    kt_point point;
    kt_point_init(&decoder, &record, &point);
    if (frame_index != KT_NONE) {
        point.frame_rank = frame_index + 1;
        point.time_ticks = kt_recording_get_frame(merge->recording, frame_index)->begin_ticks;
    }
    return kt_check_allocation(KT_VECTOR_PUSH(events->points, point), merge->error);
}

/* Accounts for the event that `record` yields at `time_ticks`. */
KT_INLINE bool add_event(block_merge *merge, const kt_record_decoder *decoder,
                         const kt_record *record, uint64_t time_ticks, uint32_t frame_index) {
    /* A later pass can attribute a record only to the latest frame. */
    bool is_in_earlier_frame =
        frame_index != KT_NONE && frame_index + 1 != kt_recording_get_frame_count(merge->recording);
    if (KT_UNLIKELY(time_ticks < merge->block.reorder_threshold_ticks || is_in_earlier_frame))
        return add_out_of_order_event(merge, *decoder, *record, frame_index);
    merge->block.watermark_ticks = kt_min(merge->block.watermark_ticks, time_ticks);
    return true;
}

/* Returns the index of the frame `number`, or KT_NONE, and records the block's reference to it. */
KT_INLINE uint32_t resolve_frame(block_merge *merge, uint64_t number) {
    uint32_t frame_index = kt_frame_table_find_frame(&merge->recording->frames, number);
    merge->block.oldest_frame_index =
        (uint32_t)kt_min(merge->block.oldest_frame_index, frame_index);
    return frame_index;
}

/* Accounts for a frame begin, holder or counter of the frame `number`. */
KT_INLINE bool add_frame_event(block_merge *merge, const kt_record_decoder *decoder,
                               const kt_record *record, uint64_t number) {
    uint32_t frame_index = resolve_frame(merge, number);
    if (frame_index == KT_NONE)
        return true;
    uint64_t begin_ticks = kt_recording_get_frame(merge->recording, frame_index)->begin_ticks;
    return add_event(merge, decoder, record, begin_ticks, frame_index);
}

KT_INLINE bool begin_frame(block_merge *merge, const kt_record_decoder *decoder,
                           const kt_record *record) {
    if (kt_recording_get_frame_count(merge->recording) == KT_MAX_FRAMES)
        return fail_limit(merge, record, KT_MAX_FRAMES, "frames");
    if (!kt_frame_table_add_frame(&merge->recording->frames, record))
        return kt_fail_memory(merge->error);
    return add_frame_event(merge, decoder, record, record->begin.frame);
}

KT_INLINE void end_frame(block_merge *merge, const kt_record *record) {
    uint32_t frame_index = resolve_frame(merge, record->end.frame);
    if (frame_index == KT_NONE)
        return;
    kt_frame_table *table = &merge->recording->frames;
    kt_frame *frame = &table->list.items[frame_index];
    frame->is_finished = true;
    frame->end_ticks = record->time_us;
    frame->change = (uint8_t)record->end.change;
    frame->node_count = record->end.nodes;
    table->first_stale_index = kt_min(table->first_stale_index, frame_index);
}

KT_INLINE void present_frame(block_merge *merge, const kt_record *record) {
    uint32_t frame_index = resolve_frame(merge, record->present.frame);
    if (frame_index == KT_NONE)
        return;
    kt_frame *frame = &merge->recording->frames.list.items[frame_index];
    frame->is_presented = true;
    frame->present_ticks = record->time_us;
    frame->render_ticks = record->present.render_us;
    frame->wait_ticks = record->present.wait_us;
}

KT_INLINE void include_end(block_merge *merge, const kt_record *record, uint64_t duration_ticks) {
    merge->max_end_ticks =
        kt_max(merge->max_end_ticks, kt_add_saturating(record->time_us, duration_ticks));
}

KT_INLINE bool add_input(block_merge *merge, const kt_record *record) {
    kt_recording *recording = merge->recording;
    include_end(merge, record, record->input.length_us);
    if (recording->inputs.count == KT_MAX_INPUTS)
        return fail_limit(merge, record, KT_MAX_INPUTS, "inputs");
    kt_input_event input = {record->time_us, record->input.kind};
    return kt_check_allocation(KT_VECTOR_PUSH(recording->inputs, input), merge->error);
}

/* Inlined with its callees, so that this switch is merged with the decoder's. */
KT_INLINE bool merge_record(block_merge *merge, const kt_record_decoder *decoder,
                            const kt_record *record) {
    kt_recording *recording = merge->recording;
    if (kt_kind_is_timed(record->kind))
        kt_time_range_include(&merge->times, record->time_us);
    switch (record->kind) {
    case KT_SESSION:
    case KT_NAME:
    case KT_TRACK:
        return kt_metadata_add_record(&recording->metadata, record, recording->file.name,
                                      merge->error);
    case KT_FRAME_BEGIN:
        return begin_frame(merge, decoder, record);
    case KT_HOLDER:
        return add_frame_event(merge, decoder, record, record->holder.frame);
    case KT_COUNTER:
        return add_frame_event(merge, decoder, record, record->counter.frame);
    case KT_FRAME_END:
        end_frame(merge, record);
        return true;
    case KT_PRESENT:
        present_frame(merge, record);
        return true;
    case KT_INPUT:
        if (!add_input(merge, record))
            return false;
        break;
    case KT_SPAN:
        include_end(merge, record, record->span.duration_us);
        if (!add_track_id(merge, record->span.track))
            return false;
        break;
    case KT_MARK:
        if (!add_track_id(merge, record->mark.track))
            return false;
        break;
    case KT_LOOP:
        recording->has_loop = true;
        break;
    default:
        break;
    }
    return add_event(merge, decoder, record, record->time_us, KT_NONE);
}

static bool merge_deferred_records(block_merge *merge, const kt_block_summary *summary) {
    kt_recording *recording = merge->recording;
    uint32_t causes[KT_MAX_CAUSES];
    kt_record_decoder decoder = {.end = summary->bytes.items + summary->bytes.count,
                                 .end_offset = summary->bytes_offset + summary->bytes.count,
                                 .causes = causes};
    for (size_t i = 0; i < summary->deferred_records.count; i++) {
        kt_deferred_record deferred = summary->deferred_records.items[i];
        decoder.position = summary->bytes.items + deferred.buffer_offset;
        decoder.clock_ticks = deferred.clock_ticks + summary->clock_correction;
        kt_raw_record raw;
        if (!kt_record_decoder_read_raw(&decoder, &raw))
            unreachable(); /* The summary has only complete records. */
        kt_record record;
        kt_decode_status status = kt_record_decoder_decode(&decoder, &raw, &record);
        if (KT_LIKELY(status == KT_DECODE_OK)) {
            if (!merge_record(merge, &decoder, &record))
                return false;
        } else if (!kt_damage_add_skipped_record(&recording->damage, status, raw.offset,
                                                 recording->file.name, merge->error)) {
            return false;
        }
    }
    return true;
}

static bool merge_track_ids(block_merge *merge, const kt_block_summary *summary) {
    kt_recording *recording = merge->recording;
    recording->max_track_id = (uint32_t)kt_max(recording->max_track_id, summary->max_track_id);
    const kt_hash_map *track_ids = &summary->track_ids;
    for (size_t i = 0; track_ids->slots && i <= track_ids->mask; i++)
        if (track_ids->slots[i].value_plus_one &&
            !add_track_id(merge, (uint32_t)track_ids->slots[i].key))
            return false;
    return true;
}

static bool append_block(block_merge *merge) {
    kt_recording *recording = merge->recording;
    kt_time_range times = merge->times;
    if (times.min_ticks <= times.max_ticks) {
        recording->first_ticks =
            kt_min(recording->has_time ? recording->first_ticks : UINT64_MAX, times.min_ticks);
        recording->last_ticks =
            kt_max(recording->last_ticks, kt_max(times.max_ticks, merge->max_end_ticks));
        recording->has_time = true;
    }
    kt_block *blocks = recording->blocks.items;
    size_t block_count = recording->blocks.count;
    kt_block block = merge->block;
    block.min_time_ticks = times.min_ticks;
    block.max_end_ticks = merge->max_end_ticks;
    block.max_time_ticks =
        kt_max(times.max_ticks, block_count ? blocks[block_count - 1].max_time_ticks : 0);
    for (size_t i = block_count; i && blocks[i - 1].watermark_ticks > block.watermark_ticks; i--)
        blocks[i - 1].watermark_ticks = block.watermark_ticks;
    return kt_check_allocation(KT_VECTOR_PUSH(recording->blocks, block), merge->error);
}

bool kt_recording_merge_summary(kt_recording *recording, const kt_block_summary *summary,
                                const kt_block_start *start, kt_error *error) {
    block_merge merge = {
        .recording = recording,
        .block = {.offset = summary->offset,
                  .size = summary->size,
                  .checksum = summary->checksum,
                  .start_clock_ticks = start->clock_ticks,
                  .reorder_threshold_ticks = start->reorder_threshold_ticks,
                  .watermark_ticks = summary->times.min_ticks,
                  .preceding_frame_count = (uint32_t)kt_recording_get_frame_count(recording),
                  .oldest_frame_index = KT_NONE},
        .times = summary->times,
        .max_end_ticks = summary->max_end_ticks,
        .error = error};
    recording->has_loop |= summary->has_loop;
    recording->indexed_size += summary->size;
    return merge_deferred_records(&merge, summary) && merge_track_ids(&merge, summary) &&
           append_block(&merge);
}
