/* Reads the fields of a record's body.
 *
 * No read checks its bounds: a read past the end of the body falls into the KT_PADDING bytes that
 * follow every input buffer. The caller checks once, with kt_cursor_is_in_bounds, after the last
 * field. Everything is inline, because these are the innermost operations of every pass.
 */
#ifndef KT_FORMAT_CURSOR_H
#define KT_FORMAT_CURSOR_H

#include "base/arithmetic.h"
#include "base/config.h"
#include "base/varint.h"
#include "kuitrace/base.h"

#include <string.h>

typedef struct kt_cursor {
    const uint8_t *position, *end;
} kt_cursor;

/* Returns whether all fields read so far were inside the body. */
KT_INLINE bool kt_cursor_is_in_bounds(const kt_cursor *cursor) {
    return cursor->position <= cursor->end;
}

/* Concatenates the low seven bits of each byte of `word`. */
KT_INLINE uint64_t kt_pack_varint_groups(uint64_t word) {
    word = (word & 0x007F007F007F007FULL) | (word & 0x7F007F007F007F00ULL) >> 1;
    word = (word & 0x00003FFF00003FFFULL) | (word & 0x3FFF00003FFF0000ULL) >> 2;
    return (word & 0x0FFFFFFF) | (word >> 32) << 28;
}

/* Reads a varint with one 8-byte load and no branch on its length: for a field that is usually
 * long. Overlong encodings are accepted, and bits past 64 are dropped. */
KT_INLINE uint64_t kt_cursor_read_long_varint(kt_cursor *cursor) {
    uint64_t word;
    memcpy(&word, cursor->position, 8);
    uint64_t terminators = ~word & 0x8080808080808080ULL;
    if (KT_LIKELY(terminators)) {
        cursor->position += (unsigned)__builtin_ctzll(terminators) / 8 + 1;
        return kt_pack_varint_groups(word & (terminators ^ (terminators - 1)));
    }
    /* Nine or ten bytes, as node keys have. */
    uint64_t ninth_byte = cursor->position[8];
    uint64_t tenth_byte = cursor->position[9] & (0 - (ninth_byte >> 7));
    cursor->position += 9 + (ninth_byte >> 7);
    if (KT_UNLIKELY(tenth_byte & 0x80)) {
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): KT_PADDING bytes follow `end`.
        while (cursor->position <= cursor->end && *cursor->position++ & 0x80)
            continue;
        if (cursor->position > cursor->end)
            cursor->position = cursor->end + 1;
    }
    return kt_pack_varint_groups(word) | (ninth_byte & 0x7F) << 56 | tenth_byte << 63;
}

/* Reads a varint that usually has up to three bytes. A field's length tends to repeat, so the
 * branches are predicted and the next field is decoded speculatively. */
KT_INLINE uint64_t kt_cursor_read_varint(kt_cursor *cursor) {
    const uint8_t *bytes = cursor->position;
    uint64_t value = bytes[0];
    cursor->position++;
    if (value < 0x80)
        return value;
    value += ((uint64_t)bytes[1] << 7) - 0x80;
    cursor->position++;
    if (KT_LIKELY(bytes[1] < 0x80))
        return value;
    value += ((uint64_t)bytes[2] << 14) - 0x4000;
    cursor->position++;
    if (KT_LIKELY(bytes[2] < 0x80))
        return value;
    cursor->position = bytes;
    return kt_cursor_read_long_varint(cursor);
}

/* Reads a varint that nearly always has one byte. */
KT_INLINE uint64_t kt_cursor_read_short_varint(kt_cursor *cursor) {
    return KT_LIKELY(*cursor->position < 0x80) ? *cursor->position++
                                               : kt_cursor_read_long_varint(cursor);
}

/* Like kt_cursor_read_short_varint, but returns at most `max_value`, which is at least 127. */
KT_INLINE uint64_t kt_cursor_read_capped_varint(kt_cursor *cursor, uint64_t max_value) {
    return KT_LIKELY(*cursor->position < 0x80)
               ? *cursor->position++
               : kt_min(kt_cursor_read_long_varint(cursor), max_value);
}

/* Both read a varint and truncate it to 32 bits. */
KT_INLINE uint32_t kt_cursor_read_u32(kt_cursor *cursor) {
    return (uint32_t)kt_cursor_read_varint(cursor);
}

KT_INLINE uint32_t kt_cursor_read_name_id(kt_cursor *cursor) {
    return (uint32_t)kt_cursor_read_short_varint(cursor);
}

KT_INLINE int64_t kt_cursor_read_zigzag(kt_cursor *cursor) {
    return kt_decode_zigzag(kt_cursor_read_varint(cursor));
}

/* Reads an optional value, which is stored incremented by one. Returns KT_ABSENT if it is absent.
 */
KT_INLINE uint64_t kt_cursor_read_optional(kt_cursor *cursor) {
    return kt_cursor_read_varint(cursor) - 1;
}

/* Returns `clock_ticks` + `delta`, clamped to [0, INT64_MAX]. */
KT_INLINE uint64_t kt_advance_clock(uint64_t clock_ticks, int64_t delta) {
    uint64_t sum = clock_ticks + (uint64_t)delta;
    if (KT_UNLIKELY(sum > INT64_MAX))
        return delta < 0 ? 0 : INT64_MAX;
    return sum;
}

/* Reads a time delta, adds it to `clock_ticks` if the field is inside the body, and returns that.
 */
KT_INLINE uint64_t kt_cursor_read_time(kt_cursor *cursor, uint64_t *clock_ticks) {
    int64_t delta = kt_cursor_read_zigzag(cursor);
    if (KT_LIKELY(kt_cursor_is_in_bounds(cursor)))
        *clock_ticks = kt_advance_clock(*clock_ticks, delta);
    return *clock_ticks;
}

/* Copies a field of `size` <= 8 bytes to `destination`. */
KT_INLINE void kt_cursor_read_bytes(kt_cursor *cursor, void *destination, size_t size) {
    memcpy(destination, cursor->position, size);
    cursor->position += size;
}

/* Reads a length-prefixed string. The result points into the body and may be invalid UTF-8. */
KT_INLINE kt_text kt_cursor_read_text(kt_cursor *cursor) {
    uint64_t size = kt_cursor_read_short_varint(cursor);
    kt_text text = {(const char *)cursor->position, 0};
    if (kt_cursor_is_in_bounds(cursor) && size <= (uint64_t)(cursor->end - cursor->position)) {
        text.size = size;
        cursor->position += size;
    } else {
        cursor->position = cursor->end + 1;
    }
    return text;
}

#endif
