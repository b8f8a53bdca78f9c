/* Comparing, hashing, matching, decoding and measuring a kt_text. */
#ifndef KT_BASE_TEXT_H
#define KT_BASE_TEXT_H

#include "base/compiler.h"
#include "kuitrace/base.h"

#include <string.h>

/* The kt_text of a string literal. */
#define KT_TEXT(literal) ((kt_text){literal, sizeof(literal) - 1})

static inline bool kt_text_starts_with(kt_text text, kt_text prefix) {
    return text.size >= prefix.size &&
           (!prefix.size || !memcmp(text.data, prefix.data, prefix.size));
}

static inline bool kt_text_ends_with(kt_text text, kt_text suffix) {
    return text.size >= suffix.size &&
           (!suffix.size || !memcmp(text.data + text.size - suffix.size, suffix.data, suffix.size));
}

static inline bool kt_text_equals(kt_text left, kt_text right) {
    return left.size == right.size && kt_text_starts_with(left, right);
}

/* Returns `text` without its first `size` <= text.size bytes. */
static inline kt_text kt_text_remove_prefix(kt_text text, size_t size) {
    return (kt_text){size ? text.data + size : text.data, text.size - size};
}

/* Returns a hash of `text` for hash tables. The last loads may overlap, which avoids a loop of
 * unpredictable length. */
KT_INLINE uint64_t kt_text_hash(kt_text text) {
    uint64_t hash = text.size, word = 0;
    for (size_t offset = 0; offset + 8 < text.size; offset += 8) {
        memcpy(&word, text.data + offset, 8);
        hash = (hash ^ hash >> 29 ^ word) * 0xBF58476D1CE4E5B9ULL;
    }
    if (text.size >= 8) {
        memcpy(&word, text.data + text.size - 8, 8);
    } else if (text.size >= 4) {
        uint32_t head, tail;
        memcpy(&head, text.data, 4);
        memcpy(&tail, text.data + text.size - 4, 4);
        word = (uint64_t)head << 32 | tail;
    } else {
        for (size_t offset = 0; offset < text.size; offset++)
            word = word << 8 | (uint8_t)text.data[offset];
    }
    return (hash ^ hash >> 29) * 0x94D049BB133111EBULL + word;
}

/* Prefetches the first and the last cache line of `text`. */
KT_INLINE void kt_text_prefetch(kt_text text) {
    __builtin_prefetch(text.data);
    __builtin_prefetch(text.data + text.size);
}

/* Compares bytewise, and returns a negative, zero or positive value like memcmp. */
int kt_text_compare(kt_text left, kt_text right);

bool kt_text_contains(kt_text text, kt_text substring);

/* Returns whether `string` matches the fnmatch glob `pattern`. Names often contain brackets, so the
 * pattern is also tried with its brackets as literal characters. */
bool kt_glob_matches(const char *pattern, const char *string);

/* Decodes the first code point of the non-empty `text` into `code_point`, and returns its size in
 * bytes. Each maximal subpart of an invalid sequence decodes as one U+FFFD. */
size_t kt_text_decode_code_point(kt_text text, int32_t *code_point);

/* Removes the first code point from the non-empty `text`, and returns it. */
int32_t kt_text_read_code_point(kt_text *text);

/* Both return a width in terminal columns, independent of the locale. */
size_t kt_code_point_get_width(int32_t code_point);
size_t kt_text_get_width(kt_text text);

/* Returns whether `code_point` has the Unicode property Bidi_Control. These characters reorder the
 * text around them, so a name that contains one could disguise the figures beside it. */
static inline bool kt_code_point_is_bidi_control(int32_t code_point) {
    return code_point == 0x061C || code_point == 0x200E || code_point == 0x200F ||
           (code_point >= 0x202A && code_point <= 0x202E) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

/* Returns whether `code_point` must be escaped for display: C0, DEL, C1 or a bidi control. */
static inline bool kt_code_point_is_control(int32_t code_point) {
    if (code_point < 0x7F)
        return code_point < 0x20;
    return code_point <= 0x9F || kt_code_point_is_bidi_control(code_point);
}

#endif
