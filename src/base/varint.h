/* Encoding of LEB128 varints, as in .kuitrace files and protobuf. format/cursor.h decodes them. */
#ifndef KT_BASE_VARINT_H
#define KT_BASE_VARINT_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>

static constexpr size_t KT_MAX_VARINT_SIZE = 10;

/* Writes the shortest encoding of `value` at `destination`, and returns its end. */
KT_INLINE char *kt_encode_varint(char *destination, uint64_t value) {
    for (; value > 0x7F; value >>= 7)
        *destination++ = (char)(value | 0x80);
    *destination = (char)value;
    return destination + 1;
}

/* Returns the number of bytes that kt_encode_varint writes for `value`. */
static inline size_t kt_get_varint_size(uint64_t value) {
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ... */
static inline uint64_t kt_encode_zigzag(int64_t value) {
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

/* The inverse of kt_encode_zigzag. */
static inline int64_t kt_decode_zigzag(uint64_t value) {
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

#endif
