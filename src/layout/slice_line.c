#include "layout/slice_line.h"

#include "base/arithmetic.h"
#include "format/cursor.h"

#include <math.h>

/* Six varints, and the padding that kt_cursor may load after the last. */
static constexpr size_t MAX_ENCODED_SIZE = 7 * KT_MAX_VARINT_SIZE;

/* Swapping the bytes moves the mantissa's trailing zeros to the top, where a varint omits them. */
static uint64_t encode_value(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return __builtin_bswap64(bits);
}

static double decode_value(uint64_t encoded) {
    uint64_t bits = __builtin_bswap64(encoded);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void merge_values(kt_value_summary *summary, kt_value_summary other) {
    summary->max = fmax(summary->max, other.max);
    summary->sum += other.sum;
}

static bool begin_block(kt_slice_line *line, const kt_indexed_slice *first) {
    kt_slice_block block = {.start_ticks = first->start_ticks, .byte_offset = line->bytes.count};
    if (line->is_series)
        block.values = (kt_value_summary){.max = first->value};
    else
        block.preceding_ticks = line->total_ticks;
    line->end_ticks = first->start_ticks;
    line->last_id = 0;
    return KT_VECTOR_PUSH(line->blocks, block);
}

bool kt_slice_line_append(kt_slice_line *line, const kt_indexed_slice *slice) {
    if (!KT_VECTOR_RESERVE(line->bytes, MAX_ENCODED_SIZE) ||
        (line->count % KT_SLICES_PER_BLOCK == 0 && !begin_block(line, slice)))
        return false;
    kt_slice_block *block = &KT_VECTOR_LAST(line->blocks);
    uint64_t duration_ticks = slice->end_ticks - slice->start_ticks;
    char *start = (char *)line->bytes.items + line->bytes.count;
    char *cursor = kt_encode_varint(start, slice->start_ticks - line->end_ticks);
    cursor = kt_encode_varint(cursor, duration_ticks);
    cursor = kt_encode_varint(cursor, slice->class_index);
    if (line->is_series) {
        cursor = kt_encode_varint(cursor, encode_value(slice->value));
        merge_values(&block->values, (kt_value_summary){slice->value, slice->value});
        line->min_value = line->count ? fmin(line->min_value, slice->value) : slice->value;
        line->max_value = line->count ? fmax(line->max_value, slice->value) : slice->value;
    } else {
        /* Self and CPU times are usually close to the duration. The differences wrap around. */
        uint64_t cpu_delta = kt_encode_zigzag((int64_t)(slice->cpu_ticks - duration_ticks));
        cursor = kt_encode_varint(cursor, kt_encode_zigzag((int32_t)(slice->id - line->last_id)));
        cursor = kt_encode_varint(cursor, duration_ticks - slice->self_ticks);
        cursor = kt_encode_varint(cursor, slice->cpu_ticks == KT_ABSENT ? 0 : cpu_delta + 1);
    }
    line->bytes.count += (size_t)(cursor - start);
    block->class_mask |= 1ULL << slice->class_index % 64;
    line->count++;
    line->end_ticks = slice->end_ticks;
    line->total_ticks += duration_ticks;
    line->last_id = slice->id;
    return true;
}

typedef struct block_decoder {
    kt_cursor cursor;
    bool is_series;
    size_t remaining_count;
    kt_indexed_slice slice; /* The one decoded last. */
} block_decoder;

static block_decoder open_block(const kt_slice_line *line, size_t block_index) {
    const kt_slice_block *block = &line->blocks.items[block_index];
    return (block_decoder){
        .cursor = {line->bytes.items + block->byte_offset, line->bytes.items + line->bytes.count},
        .is_series = line->is_series,
        .remaining_count =
            kt_min(line->count - block_index * KT_SLICES_PER_BLOCK, KT_SLICES_PER_BLOCK),
        .slice.end_ticks = block->start_ticks};
}

/* Returns false at the end of the block. */
KT_INLINE bool decode_next(block_decoder *decoder) {
    if (!decoder->remaining_count)
        return false;
    decoder->remaining_count--;
    kt_cursor *cursor = &decoder->cursor;
    kt_indexed_slice *slice = &decoder->slice;
    slice->start_ticks = slice->end_ticks + kt_cursor_read_varint(cursor);
    uint64_t duration_ticks = kt_cursor_read_varint(cursor);
    slice->end_ticks = slice->start_ticks + duration_ticks;
    slice->class_index = kt_cursor_read_u32(cursor);
    if (decoder->is_series) {
        slice->value = decode_value(kt_cursor_read_varint(cursor));
        return true;
    }
    slice->id += (uint32_t)kt_cursor_read_zigzag(cursor);
    slice->self_ticks = duration_ticks - kt_cursor_read_varint(cursor);
    uint64_t cpu_delta = kt_cursor_read_varint(cursor);
    slice->cpu_ticks =
        cpu_delta ? duration_ticks + (uint64_t)kt_decode_zigzag(cpu_delta - 1) : KT_ABSENT;
    return true;
}

size_t kt_slice_line_decode_block(const kt_slice_line *line, size_t block_index,
                                  kt_indexed_slice slices[static KT_SLICES_PER_BLOCK]) {
    size_t count = 0;
    for (block_decoder decoder = open_block(line, block_index); decode_next(&decoder);)
        slices[count++] = decoder.slice;
    return count;
}

kt_indexed_slice kt_slice_line_get(const kt_slice_line *line, size_t position) {
    block_decoder decoder = open_block(line, position / KT_SLICES_PER_BLOCK);
    for (size_t i = 0; i <= position % KT_SLICES_PER_BLOCK; i++)
        decode_next(&decoder);
    return decoder.slice;
}

kt_line_prefix kt_slice_line_get_prefix(const kt_slice_line *line, uint64_t time_ticks) {
    size_t block_count =
        KT_FIND_LOWER_BOUND(line->blocks.items, line->blocks.count, start_ticks, time_ticks);
    if (!block_count)
        return (kt_line_prefix){};
    size_t position = (block_count - 1) * KT_SLICES_PER_BLOCK;
    kt_line_prefix prefix = {position, position,
                             line->blocks.items[block_count - 1].preceding_ticks};
    block_decoder decoder = open_block(line, block_count - 1);
    while (decode_next(&decoder) && decoder.slice.start_ticks < time_ticks) {
        prefix.started_count++;
        prefix.ended_count += decoder.slice.end_ticks < time_ticks;
        prefix.covered_ticks +=
            kt_min(decoder.slice.end_ticks, time_ticks) - decoder.slice.start_ticks;
    }
    return prefix;
}

kt_value_summary kt_slice_line_summarize_values(const kt_slice_line *line, size_t first,
                                                size_t end) {
    kt_value_summary summary = {.max = line->min_value};
    for (size_t block_index = first / KT_SLICES_PER_BLOCK; block_index * KT_SLICES_PER_BLOCK < end;
         block_index++) {
        size_t position = block_index * KT_SLICES_PER_BLOCK;
        if (position >= first && position + KT_SLICES_PER_BLOCK <= end) {
            merge_values(&summary, line->blocks.items[block_index].values);
            continue;
        }
        block_decoder decoder = open_block(line, block_index);
        for (; position < end && decode_next(&decoder); position++)
            if (position >= first)
                merge_values(&summary,
                             (kt_value_summary){decoder.slice.value, decoder.slice.value});
    }
    return summary;
}

void kt_slice_line_free(kt_slice_line *line) {
    KT_VECTOR_FREE(line->blocks);
    KT_VECTOR_FREE(line->bytes);
}
