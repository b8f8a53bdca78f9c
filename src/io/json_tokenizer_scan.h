/* Scans of JSON text that test many bytes per step. Each may read 16 bytes past where it stops. */
#ifndef KT_IO_JSON_TOKENIZER_SCAN_H
#define KT_IO_JSON_TOKENIZER_SCAN_H

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Returns the first quote, backslash or control character at or after `cursor`. Scanning 16 bytes
 * per step resolves nearly every key and name without a data-dependent branch. */
KT_INLINE const char *kt_json_find_string_delimiter(const char *cursor) {
#ifdef __SSE2__
    for (;; cursor += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)cursor);
        __m128i controls = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1F)), bytes);
        __m128i delimiters = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                          _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        unsigned mask = (unsigned)_mm_movemask_epi8(_mm_or_si128(controls, delimiters));
        if (mask)
            return cursor + __builtin_ctz(mask);
    }
#else
    while (*cursor != '"' && *cursor != '\\' && (uint8_t)*cursor >= ' ')
        cursor++;
    return cursor;
#endif
}

/* Returns the eight bytes at `cursor`, with each digit replaced by its value. */
KT_INLINE uint64_t kt_json_load_digits(const char *cursor) {
    uint64_t word;
    memcpy(&word, cursor, sizeof word);
    return word ^ 0x3030303030303030ULL;
}

/* Returns the number of consecutive digits at `cursor`, at most 8, without a branch per digit. */
KT_INLINE size_t kt_json_count_digits(const char *cursor) {
    uint64_t word = kt_json_load_digits(cursor);
    uint64_t non_digits = (word | (word + 0x7676767676767676ULL)) & 0x8080808080808080ULL;
    return non_digits ? (size_t)__builtin_ctzll(non_digits) / 8 : 8;
}

/* Returns the value of the `count` digits at `cursor`; `count` is from 1 to 8. Adjacent groups of
 * digits are combined pairwise, in all lanes of the word at once. */
KT_INLINE uint64_t kt_json_parse_digits(const char *cursor, size_t count) {
    uint64_t word = kt_json_load_digits(cursor) << (64 - 8 * count);
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFULL;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFULL;
    return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

#endif
