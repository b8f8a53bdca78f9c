/* Operations on kt_text for parsers of line-oriented formats. A blank is a space or a tab, and a
 * word is a run of other bytes. Every result points into the argument. */
#ifndef KT_BASE_TEXT_SCAN_H
#define KT_BASE_TEXT_SCAN_H

#include "base/text.h"

static inline bool kt_is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline kt_text kt_text_trim_start(kt_text text) {
    while (text.size && kt_is_blank(text.data[0]))
        text = kt_text_remove_prefix(text, 1);
    return text;
}

static inline kt_text kt_text_trim_end(kt_text text) {
    while (text.size && kt_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline kt_text kt_text_trim(kt_text text) {
    return kt_text_trim_start(kt_text_trim_end(text));
}

/* Each removes the affix from `text` if it is there, and returns whether it was. */
static inline bool kt_text_consume_prefix(kt_text *text, kt_text prefix) {
    if (!kt_text_starts_with(*text, prefix))
        return false;
    *text = kt_text_remove_prefix(*text, prefix.size);
    return true;
}

static inline bool kt_text_consume_suffix(kt_text *text, kt_text suffix) {
    if (!kt_text_ends_with(*text, suffix))
        return false;
    text->size -= suffix.size;
    return true;
}

/* Removes the leading blanks and the first word from `text`, and returns the word. */
static inline kt_text kt_text_consume_word(kt_text *text) {
    kt_text rest = kt_text_trim_start(*text), word = {rest.data, 0};
    while (word.size < rest.size && !kt_is_blank(rest.data[word.size]))
        word.size++;
    *text = kt_text_remove_prefix(rest, word.size);
    return word;
}

/* Returns the bytes after the last blank, or all of `text` if it has none. */
static inline kt_text kt_text_get_last_word(kt_text text) {
    size_t offset = text.size;
    while (offset && !kt_is_blank(text.data[offset - 1]))
        offset--;
    return kt_text_remove_prefix(text, offset);
}

/* Returns the bytes after the last '/', or all of `path` if it has none. */
static inline kt_text kt_text_get_basename(kt_text path) {
    size_t offset = path.size;
    while (offset && path.data[offset - 1] != '/')
        offset--;
    return kt_text_remove_prefix(path, offset);
}

/* Returns the offset of the first `pattern` in `text`, or `text.size` if there is none. */
static inline size_t kt_text_find(kt_text text, kt_text pattern) {
    const char *match =
        text.size ? memmem(text.data, text.size, pattern.data, pattern.size) : nullptr;
    return match ? (size_t)(match - text.data) : text.size;
}

static inline bool kt_is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool kt_is_hex_digit(char character) {
    return kt_is_digit(character) || ((character | 0x20) >= 'a' && (character | 0x20) <= 'f');
}

static inline bool kt_is_identifier_character(char character) {
    return kt_is_digit(character) || character == '_' ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

/* Each removes the longest run of bytes that satisfy `predicate` from one end of `text`, and
 * returns whether the run is not empty. */
static inline bool kt_text_consume_leading(kt_text *text, bool (*predicate)(char)) {
    size_t size = text->size;
    while (text->size && predicate(text->data[0]))
        *text = kt_text_remove_prefix(*text, 1);
    return text->size < size;
}

static inline bool kt_text_consume_trailing(kt_text *text, bool (*predicate)(char)) {
    size_t size = text->size;
    while (text->size && predicate(text->data[text->size - 1]))
        text->size--;
    return text->size < size;
}

/* Returns whether `text` is not empty and all its bytes satisfy `predicate`. */
static inline bool kt_text_consists_of(kt_text text, bool (*predicate)(char)) {
    return kt_text_consume_leading(&text, predicate) && !text.size;
}

#endif
