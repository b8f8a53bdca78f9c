#include "index/block_summary.h"

#include "base/error.h"
#include "format/cursor.h"
#include "format/record_decoder.h"
#include "index/block_reader.h"
#include "index/recording.h"

/* The bytes read on each side of a range: before it to find a record boundary, and after it for the
 * record that crosses its end. */
static constexpr size_t MARGIN_SIZE = KT_BLOCK_BYTES < 1024 ? KT_BLOCK_BYTES / 2 : 512;

/* The middle of the clock's range, so that deltas of either sign do not saturate. */
static constexpr uint64_t SPECULATIVE_CLOCK_TICKS = 1ULL << 62;

static constexpr kt_time_range EMPTY_RANGE = {UINT64_MAX, 0};

/* The kinds that affect the metadata, the frame table or the list of inputs, and marks, which are
 * rare and have a track. For counters, see is_summarizable. */
static constexpr uint32_t DEFERRED_KINDS =
    1U << KT_SESSION | 1U << KT_NAME | 1U << KT_TRACK | 1U << KT_FRAME_BEGIN | 1U << KT_HOLDER |
    1U << KT_FRAME_END | 1U << KT_PRESENT | 1U << KT_INPUT | 1U << KT_MARK;

static bool add_track_id(kt_block_summary *summary, uint32_t track_id) {
    if (track_id < KT_MAX_DENSE_TRACK_ID)
        summary->max_track_id = (uint32_t)kt_max(summary->max_track_id, track_id);
    return !summary->has_track_ids ||
           kt_hash_map_get_or_assign_id(&summary->track_ids, track_id) != KT_NONE;
}

/* The latest frame begin in a block. */
typedef struct open_frame {
    bool is_known; /* It is valid, and does not precede the reorder threshold. */
    uint64_t number;
} open_frame;

/* `body` is positioned after the time field. */
KT_INLINE open_frame read_frame_begin(kt_cursor body, bool is_in_order) {
    uint64_t number = kt_cursor_read_varint(&body);
    uint64_t cause_count = kt_cursor_read_short_varint(&body);
    for (uint64_t i = 0; i < cause_count && kt_cursor_is_in_bounds(&body); i++)
        kt_cursor_read_name_id(&body);
    return (open_frame){is_in_order && kt_cursor_is_in_bounds(&body), number};
}

/* Returns whether the timed record `raw`, whose time has been read, is valid and changes no table.
 * That includes a counter of `frame`, for which the frame's begin does all the accounting. */
KT_INLINE bool is_summarizable(kt_raw_record *raw, open_frame frame) {
    if (raw->tag == KT_COUNTER) {
        kt_record record = {.kind = KT_COUNTER};
        kt_decode_timed_fields(&raw->body, &record);
        return frame.is_known && record.counter.frame == frame.number &&
               kt_cursor_is_in_bounds(&raw->body);
    }
    if (DEFERRED_KINDS >> raw->tag & 1)
        return false;
    kt_decode_timed_fields(&raw->body, &(kt_record){.kind = (kt_kind)raw->tag});
    return kt_cursor_is_in_bounds(&raw->body);
}

/* Summarizes the complete records that start before `range_end`, and advances `shared_decoder` past
 * them. Returns false if memory is exhausted. The loop's state is in locals, so that it stays in
 * registers; of a decoded record, only the time, the validity and a span's extent are computed. */
static bool summarize_records(kt_block_summary *summary, kt_record_decoder *shared_decoder,
                              const uint8_t *range_end, uint64_t threshold_ticks) {
    kt_record_decoder decoder = *shared_decoder;
    kt_time_range times = summary->times;
    uint64_t max_end_ticks = summary->max_end_ticks;
    open_frame frame = {};
    while (decoder.position < range_end) {
        const uint8_t *record_start = decoder.position;
        uint64_t previous_clock_ticks = decoder.clock_ticks;
        kt_raw_record raw;
        if (!kt_record_decoder_read_raw(&decoder, &raw))
            break;
        if (KT_LIKELY(raw.tag == KT_SPAN)) {
            kt_span_record span;
            if (KT_LIKELY(kt_record_decoder_decode_span_without_node(&decoder, raw.body, &span) &&
                          decoder.clock_ticks >= threshold_ticks)) {
                kt_time_range_include(&times, decoder.clock_ticks);
                max_end_ticks =
                    kt_max(max_end_ticks, kt_add_saturating(decoder.clock_ticks, span.duration_us));
                if (KT_UNLIKELY(span.track) && !add_track_id(summary, span.track))
                    return false;
                continue;
            }
        } else if (raw.tag < KT_SESSION || raw.tag > KT_PLACEMENT) {
            continue;
        } else if (kt_kind_is_timed(raw.tag)) {
            kt_cursor_read_time(&raw.body, &decoder.clock_ticks);
            bool is_in_order = decoder.clock_ticks >= threshold_ticks;
            if (raw.tag == KT_FRAME_BEGIN) {
                frame = read_frame_begin(raw.body, is_in_order);
                /* So that a rebase checks it against the true threshold. */
                if (frame.is_known)
                    kt_time_range_include(&times, decoder.clock_ticks);
            } else if (is_in_order && is_summarizable(&raw, frame)) {
                kt_time_range_include(&times, decoder.clock_ticks);
                summary->has_loop |= raw.tag == KT_LOOP;
                continue;
            }
        }
        kt_time_range_include(&summary->deferred_times, decoder.clock_ticks);
        kt_deferred_record deferred = {previous_clock_ticks,
                                       (uint32_t)(record_start - summary->bytes.items)};
        if (!KT_VECTOR_PUSH(summary->deferred_records, deferred))
            return false;
    }
    *shared_decoder = decoder;
    summary->times = times;
    summary->max_end_ticks = max_end_ticks;
    return true;
}

/* Summarizes the records in `summary->bytes` from `start` that start before `end_offset`. */
static bool summarize_buffer(kt_block_summary *summary, const kt_block_start *start,
                             uint64_t end_offset, kt_error *error) {
    summary->deferred_records.count = 0;
    summary->clock_correction = summary->max_end_ticks = summary->max_track_id = 0;
    summary->times = summary->deferred_times = EMPTY_RANGE;
    summary->has_loop = false;
    kt_hash_map_free(&summary->track_ids);
    const uint8_t *buffer = summary->bytes.items;
    const uint8_t *block_start = buffer + (start->offset - summary->bytes_offset);
    const uint8_t *range_end = buffer + (end_offset - summary->bytes_offset);
    kt_record_decoder decoder = {.position = block_start,
                                 .end = buffer + summary->bytes.count,
                                 .clock_ticks = start->clock_ticks};
    if (!summarize_records(summary, &decoder, range_end, start->reorder_threshold_ticks))
        return kt_fail_memory(error);
    summary->offset = start->offset;
    summary->size = (uint32_t)(decoder.position - block_start);
    summary->checksum = kt_compute_block_checksum(block_start, summary->size);
    summary->end_clock_ticks = decoder.clock_ticks;
    summary->incomplete_record_size =
        decoder.position < range_end ? kt_record_decoder_get_required_size(&decoder) : 0;
    return true;
}

/* Reads the bytes [`start_offset`, `end_offset`) of `file`, or up to its end. */
static bool read_range(kt_block_summary *summary, const kt_input_file *file, uint64_t start_offset,
                       uint64_t end_offset, kt_error *error) {
    summary->bytes_offset = start_offset;
    return kt_input_file_read(file, start_offset, kt_min(end_offset, file->size) - start_offset,
                              &summary->bytes, error);
}

bool kt_block_summary_compute(kt_block_summary *summary, const kt_input_file *file,
                              const kt_block_start *start, uint64_t end_offset, kt_error *error) {
    for (uint64_t read_end_offset = end_offset + MARGIN_SIZE;;) {
        if (!read_range(summary, file, start->offset, read_end_offset, error) ||
            !summarize_buffer(summary, start, end_offset, error))
            return false;
        uint64_t record_offset = summary->offset + summary->size;
        uint64_t record_size = summary->incomplete_record_size;
        if (!record_size || record_size > kt_min(file->size - record_offset, KT_MAX_RECORD_BYTES))
            return true;
        /* Doubled, because the size is only a lower bound while the length field is incomplete. */
        read_end_offset = record_offset + kt_min(2 * record_size, KT_MAX_RECORD_BYTES);
    }
}

/* Returns the probable offset in `bytes` of the first record at or after `target_offset`, or
 * SIZE_MAX. Tries each earlier offset as the start of a chain of short records with known tags that
 * extends a margin past the target. A chain from a wrong offset either breaks or joins the true
 * chain within a few records, so starting a margin early makes the result reliable. */
static size_t guess_record_boundary(const kt_byte_vector *bytes, size_t target_offset) {
    size_t end_offset = kt_min(target_offset + MARGIN_SIZE, bytes->count);
    for (size_t first_offset = 0; first_offset <= target_offset; first_offset++) {
        size_t boundary = SIZE_MAX;
        size_t offset = first_offset;
        while (offset < end_offset) {
            if (offset >= target_offset)
                boundary = kt_min(boundary, offset);
            uint8_t tag = bytes->items[offset], body_size = bytes->items[offset + 1];
            if (tag < KT_SESSION || tag > KT_PLACEMENT || body_size >= 0x80)
                break;
            offset += 2U + body_size;
        }
        if (offset >= end_offset)
            return boundary;
    }
    return SIZE_MAX;
}

bool kt_block_summary_speculate(kt_block_summary *summary, const kt_input_file *file,
                                uint64_t start_offset, uint64_t end_offset, kt_error *error) {
    uint64_t read_offset = kt_subtract_saturating(start_offset, MARGIN_SIZE);
    if (!read_range(summary, file, read_offset, end_offset + MARGIN_SIZE, error))
        return false;
    size_t boundary = guess_record_boundary(&summary->bytes, start_offset - read_offset);
    summary->offset = KT_ABSENT;
    if (boundary == SIZE_MAX)
        return true;
    kt_block_start start = {.offset = read_offset + boundary,
                            .clock_ticks = SPECULATIVE_CLOCK_TICKS};
    return summarize_buffer(summary, &start, end_offset, error);
}

/* Adds `correction` to the speculative `range`. Returns false if the speculative clock saturated,
 * or if the corrected range is not within [`min_ticks`, INT64_MAX]. */
static bool rebase_range(kt_time_range *range, uint64_t correction, uint64_t min_ticks) {
    if (range->min_ticks > range->max_ticks)
        return true;
    if (!range->min_ticks || range->max_ticks >= INT64_MAX)
        return false;
    range->min_ticks += correction;
    range->max_ticks += correction;
    /* A negative time wraps around to a value above INT64_MAX. */
    return range->min_ticks >= min_ticks && range->min_ticks <= INT64_MAX &&
           range->max_ticks <= INT64_MAX;
}

bool kt_block_summary_rebase(kt_block_summary *summary, const kt_block_start *start) {
    if (summary->offset != start->offset || summary->incomplete_record_size ||
        summary->max_end_ticks > INT64_MAX)
        return false;
    uint64_t correction = start->clock_ticks - SPECULATIVE_CLOCK_TICKS;
    if (!rebase_range(&summary->times, correction, start->reorder_threshold_ticks) ||
        !rebase_range(&summary->deferred_times, correction, 0))
        return false;
    summary->clock_correction = correction;
    summary->end_clock_ticks += correction;
    if (summary->max_end_ticks)
        summary->max_end_ticks += correction;
    return true;
}

void kt_block_summary_free(kt_block_summary *summary) {
    KT_VECTOR_FREE(summary->bytes);
    KT_VECTOR_FREE(summary->deferred_records);
    kt_hash_map_free(&summary->track_ids);
}
