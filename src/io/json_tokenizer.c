/* No scan checks the window's bounds: the zero padding after the window stops every loop, and only
 * the slow paths, which a zero byte leads to, distinguish it from input and refill the window. */
#include "io/json_tokenizer.h"

#include "base/arithmetic.h"
#include "base/c_locale.h"
#include "base/error.h"
#include "base/number_parse.h"
#include "base/text.h"
#include "kuitrace/limits.h"

#include <inttypes.h>
#include <math.h>
#include <utf8proc.h>

static constexpr size_t MAX_NUMBER_LENGTH = 1024;
static constexpr size_t SURROGATE_PAIR_LENGTH = sizeof "\\ud83d\\ude00" - 1;
static constexpr size_t MAX_KEYWORD_LENGTH = sizeof "-Infinity" - 1;

static const char empty_window[KT_PADDING] = {};

static const char *get_input_name(const kt_json_tokenizer *json) {
    return json->file ? json->file->name : "JSON text";
}

/* Empties the window, so that every later call reaches a slow path and sees the failure. */
static bool set_failed(kt_json_tokenizer *json) {
    json->end_offset = kt_json_get_position(json).offset;
    json->cursor = json->end = empty_window;
    json->has_failed = true;
    return false;
}

static bool fail_memory(kt_json_tokenizer *json) {
    kt_fail_memory(&json->error);
    return set_failed(json);
}

static bool fail_limit(kt_json_tokenizer *json, uint64_t limit, const char *unit) {
    kt_fail_limit(&json->error, get_input_name(json), kt_json_get_position(json).offset, limit,
                  unit);
    return set_failed(json);
}

bool kt_json_fail(kt_json_tokenizer *json, const char *format, ...) {
    if (json->has_failed)
        return false;
    char message[256];
    va_list arguments;
    va_start(arguments);
    kt_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    uint64_t offset = kt_json_get_position(json).offset;
    kt_error_set(&json->error, KT_ERR_FORMAT, "%s: %s (at byte %" PRIu64 ")", get_input_name(json),
                 message, offset);
    json->error.offset = offset;
    return set_failed(json);
}

/* Fails because the byte at the cursor does not start `expected`. */
[[gnu::cold]] static bool fail_syntax(kt_json_tokenizer *json, const char *expected) {
    if (json->has_failed)
        return false;
    if (json->cursor >= json->end) {
        json->is_truncated = true;
        return kt_json_fail(json, "truncated JSON: expected %s", expected);
    }
    uint8_t byte = (uint8_t)*json->cursor;
    if (byte > ' ' && byte < 0x7F)
        return kt_json_fail(json, "invalid JSON: expected %s, found '%c'", expected, byte);
    return kt_json_fail(json, "invalid JSON: expected %s, found byte 0x%02x", expected, byte);
}

/* Moves the window to start at the cursor and extends it by a block. Returns false at the end of
 * the input and on failure. */
static bool refill_window(kt_json_tokenizer *json) {
    if (!json->file || json->has_failed || json->end_offset >= json->file->size)
        return false;
    uint64_t offset = kt_json_get_position(json).offset;
    uint64_t end_offset = kt_min(json->end_offset + 2ULL * KT_BLOCK_BYTES, json->file->size);
    json->cursor = json->end = empty_window;
    json->end_offset = offset;
    if (!kt_input_file_read(json->file, offset, end_offset - offset, &json->window, &json->error))
        return set_failed(json);
    json->cursor = (const char *)json->window.items;
    json->end = json->cursor + json->window.count;
    json->end_offset = end_offset;
    return true;
}

/* Makes `size` bytes after the cursor available, unless the input ends earlier. */
static void request_bytes(kt_json_tokenizer *json, size_t size) {
    if ((size_t)(json->end - json->cursor) < size)
        refill_window(json);
}

static void skip_byte_order_mark(kt_json_tokenizer *json) {
    request_bytes(json, 3);
    if (!memcmp(json->cursor, "\xEF\xBB\xBF", 3))
        json->cursor += 3;
}

void kt_json_tokenizer_init(kt_json_tokenizer *json, const kt_input_file *file) {
    *json = (kt_json_tokenizer){.cursor = empty_window, .end = empty_window, .file = file};
    skip_byte_order_mark(json);
}

/* Copies `text` to `buffer`, pads it, and makes it the whole input. */
static void load_text(kt_json_tokenizer *json, kt_text text, char *buffer) {
    if (text.size)
        memcpy(buffer, text.data, text.size);
    json->cursor = buffer;
    json->end = memset(buffer + text.size, 0, KT_PADDING);
    json->end_offset = json->window.count = text.size;
    skip_byte_order_mark(json);
}

void kt_json_tokenizer_init_prefix(kt_json_tokenizer *json, kt_text prefix,
                                   char buffer[KT_JSON_PREFIX_BUFFER_SIZE]) {
    *json = (kt_json_tokenizer){};
    load_text(json, (kt_text){prefix.data, kt_min(prefix.size, KT_INPUT_PREFIX_SIZE)}, buffer);
}

void kt_json_tokenizer_init_text(kt_json_tokenizer *json, kt_text text) {
    *json = (kt_json_tokenizer){.cursor = empty_window, .end = empty_window};
    size_t size = kt_add_saturating(text.size, KT_PADDING);
    if (kt_vector_grow(&json->window.items, &json->window.capacity, 0, size, 1))
        load_text(json, text, (char *)json->window.items);
    else
        fail_memory(json);
}

void kt_json_tokenizer_free(kt_json_tokenizer *json) {
    KT_VECTOR_FREE(json->window);
    KT_VECTOR_FREE(json->unescaped);
}

bool kt_json_tokenizer_check(const kt_json_tokenizer *json, kt_error *error) {
    if (json->has_failed)
        return kt_fail_with(error, &json->error);
    return true;
}

void kt_json_seek(kt_json_tokenizer *json, kt_json_position position) {
    if (json->has_failed)
        return;
    json->follows_value = position.follows_value;
    if (position.offset <= json->end_offset &&
        json->end_offset - position.offset <= json->window.count) {
        json->cursor = json->end - (json->end_offset - position.offset);
        return;
    }
    json->cursor = json->end = empty_window;
    json->end_offset = position.offset;
    json->window.count = 0;
}

static char skip_whitespace(kt_json_tokenizer *json) {
    do {
        const char *cursor = json->cursor;
        while (*cursor == '\n' || *cursor == ' ' || *cursor == '\t' || *cursor == '\r')
            cursor++;
        json->cursor = cursor;
    } while (json->cursor == json->end && refill_window(json));
    return *json->cursor;
}

/* Skips whitespace and returns the next byte: 0 at the end of the input and after a failure. */
KT_INLINE char peek_byte(kt_json_tokenizer *json) {
    char byte = *json->cursor;
    return KT_LIKELY((uint8_t)byte > ' ') ? byte : skip_whitespace(json);
}

KT_INLINE bool consume_byte(kt_json_tokenizer *json, char byte, const char *expected) {
    if (KT_UNLIKELY(*json->cursor != byte && skip_whitespace(json) != byte))
        return fail_syntax(json, expected);
    json->cursor++;
    return true;
}

static bool append_unescaped(kt_json_tokenizer *json, const void *bytes, size_t size) {
    if (json->unescaped.count + size > KT_MAX_JSON_STRING_BYTES)
        return fail_limit(json, KT_MAX_JSON_STRING_BYTES, "bytes in one JSON string");
    if (!KT_VECTOR_RESERVE(json->unescaped, size + KT_PADDING))
        return fail_memory(json);
    if (size)
        memcpy(json->unescaped.items + json->unescaped.count, bytes, size);
    json->unescaped.count += size;
    json->unescaped.items[json->unescaped.count] = 0;
    return true;
}

/* Parses up to four hexadecimal digits into `value` and returns how many there were. */
static size_t parse_hex_digits(const char *digits, int32_t *value) {
    *value = 0;
    for (size_t i = 0; i < 4; i++) {
        int letter = digits[i] | 0x20;
        if (digits[i] >= '0' && digits[i] <= '9')
            *value = *value * 16 + digits[i] - '0';
        else if (letter >= 'a' && letter <= 'f')
            *value = *value * 16 + letter - 'a' + 10;
        else
            return i;
    }
    return 4;
}

/* Consumes the escape sequence at the cursor. An unpaired surrogate becomes U+FFFD. */
static bool read_escape(kt_json_tokenizer *json, int32_t *code_point) {
    static const char letters[] = "\"\\/bfnrt", values[] = "\"\\/\b\f\n\r\t";
    request_bytes(json, SURROGATE_PAIR_LENGTH);
    if (json->has_failed)
        return false;
    const char *letter = memchr(letters, *++json->cursor, sizeof letters - 1);
    if (letter) {
        *code_point = (uint8_t)values[letter - letters];
        json->cursor++;
        return true;
    }
    if (*json->cursor != 'u')
        return fail_syntax(json, "an escape character");
    size_t digit_count = parse_hex_digits(json->cursor + 1, code_point);
    json->cursor += 1 + digit_count;
    if (digit_count < 4)
        return fail_syntax(json, "a hexadecimal digit");
    int32_t low;
    if (*code_point >> 10 == 0xD800 >> 10 && !memcmp(json->cursor, "\\u", 2) &&
        parse_hex_digits(json->cursor + 2, &low) == 4 && low >> 10 == 0xDC00 >> 10) {
        *code_point = 0x10000 + ((*code_point & 0x3FF) << 10 | (low & 0x3FF));
        json->cursor += 6;
    } else if (*code_point >> 11 == 0xD800 >> 11) {
        *code_point = 0xFFFD;
    }
    return true;
}

/* Handles a string that has escapes or crosses the end of the window. */
[[gnu::noinline]] static bool scan_string_slow_path(kt_json_tokenizer *json, kt_text *text) {
    json->unescaped.count = 0;
    for (;;) {
        const char *delimiter = kt_json_find_string_delimiter(json->cursor);
        if (text && !append_unescaped(json, json->cursor, (size_t)(delimiter - json->cursor)))
            return false;
        json->cursor = delimiter;
        if (*delimiter == '"')
            break;
        if (*delimiter == '\\') {
            int32_t code_point = 0;
            uint8_t bytes[4];
            if (!read_escape(json, &code_point))
                return false;
            if (text &&
                !append_unescaped(json, bytes, (size_t)utf8proc_encode_char(code_point, bytes)))
                return false;
        } else if (delimiter < json->end || !refill_window(json)) {
            return fail_syntax(json, "the closing quote of a string");
        }
    }
    json->cursor++;
    if (text)
        *text = (kt_text){(const char *)json->unescaped.items, json->unescaped.count};
    return true;
}

/* Consumes a string whose opening quote precedes the cursor. `text` may be null. */
KT_INLINE bool scan_string(kt_json_tokenizer *json, kt_text *text) {
    const char *start = json->cursor, *delimiter = kt_json_find_string_delimiter(start);
    if (KT_UNLIKELY(*delimiter != '"'))
        return scan_string_slow_path(json, text);
    json->cursor = delimiter + 1;
    if (text)
        *text = (kt_text){start, (size_t)(delimiter - start)};
    return true;
}

KT_INLINE bool is_digit(char byte) {
    return (unsigned)(byte - '0') < 10;
}

KT_INLINE const char *skip_digits(const char *cursor) {
    size_t count;
    do
        cursor += count = kt_json_count_digits(cursor);
    while (count == 8);
    return cursor;
}

static bool scan_keyword(kt_json_tokenizer *json, const char *keyword) {
    request_bytes(json, MAX_KEYWORD_LENGTH);
    for (const char *expected = keyword; *expected; expected++, json->cursor++)
        if (*json->cursor != *expected)
            return fail_syntax(json, keyword);
    return true;
}

/* Returns the end of the longest prefix at `cursor` that can start a number. The prefix is a
 * complete number if it ends in a digit. */
KT_INLINE const char *find_number_end(const char *cursor) {
    cursor += *cursor == '-';
    if (!is_digit(*cursor))
        return cursor;
    cursor = *cursor == '0' ? cursor + 1 : skip_digits(cursor);
    if (*cursor == '.') {
        if (!is_digit(*++cursor))
            return cursor;
        cursor = skip_digits(cursor);
    }
    if (KT_UNLIKELY((*cursor | 0x20) == 'e'))
        return skip_digits(cursor + 1 + (cursor[1] == '+' || cursor[1] == '-'));
    return cursor;
}

/* Handles a number that is not finite, is invalid, or crosses the end of the window. */
[[gnu::noinline]] static bool scan_number_slow_path(kt_json_tokenizer *json, kt_text *literal) {
    request_bytes(json, MAX_KEYWORD_LENGTH);
    const char *keyword = *json->cursor == 'N'             ? "NaN"
                          : *json->cursor == 'I'           ? "Infinity"
                          : !memcmp(json->cursor, "-I", 2) ? "-Infinity"
                                                           : nullptr;
    if (keyword) {
        *literal = kt_text_of(keyword);
        return scan_keyword(json, keyword);
    }
    const char *end;
    do {
        end = find_number_end(json->cursor);
        if ((size_t)(end - json->cursor) > MAX_NUMBER_LENGTH)
            return fail_limit(json, MAX_NUMBER_LENGTH, "characters in one JSON number");
    } while (end == json->end && refill_window(json));
    if (json->has_failed)
        return false;
    *literal = (kt_text){json->cursor, (size_t)(end - json->cursor)};
    json->cursor = end;
    if (literal->size && is_digit(end[-1]))
        return true;
    return fail_syntax(json, literal->size ? "a digit" : "a number");
}

KT_INLINE bool scan_number(kt_json_tokenizer *json, kt_text *literal) {
    const char *start = json->cursor, *end = find_number_end(start);
    size_t size = (size_t)(end - start);
    if (KT_UNLIKELY(size - 1 >= MAX_NUMBER_LENGTH || end == json->end || !is_digit(end[-1])))
        return scan_number_slow_path(json, literal);
    *literal = (kt_text){start, size};
    json->cursor = end;
    return true;
}

KT_INLINE kt_json_type peek_type(kt_json_tokenizer *json) {
    static const uint8_t types[256] = {
        ['{'] = KT_JSON_OBJECT,  ['['] = KT_JSON_ARRAY,   ['"'] = KT_JSON_STRING,
        ['t'] = KT_JSON_BOOLEAN, ['f'] = KT_JSON_BOOLEAN, ['n'] = KT_JSON_NULL,
        ['-'] = KT_JSON_NUMBER,  ['N'] = KT_JSON_NUMBER,  ['I'] = KT_JSON_NUMBER};
    char byte = peek_byte(json);
    kt_json_type type = is_digit(byte) ? KT_JSON_NUMBER : (kt_json_type)types[(uint8_t)byte];
    if (KT_UNLIKELY(type == KT_JSON_INVALID))
        fail_syntax(json, "a value");
    return type;
}

kt_json_type kt_json_peek_type(kt_json_tokenizer *json) {
    return peek_type(json);
}

bool kt_json_enter_object(kt_json_tokenizer *json) {
    json->follows_value = false;
    return consume_byte(json, '{', "an object");
}

bool kt_json_enter_array(kt_json_tokenizer *json) {
    json->follows_value = false;
    return consume_byte(json, '[', "an array");
}

/* Consumes the comma before the next item, or the closing bracket. Returns whether an item
 * follows. */
KT_INLINE bool advance_to_item(kt_json_tokenizer *json, char closing_bracket) {
    char byte = peek_byte(json);
    if (json->follows_value && byte != closing_bracket) {
        if (KT_UNLIKELY(byte != ','))
            return fail_syntax(json, closing_bracket == '}' ? "',' or '}'" : "',' or ']'");
        json->cursor++;
        byte = peek_byte(json);
    }
    json->follows_value = byte == closing_bracket;
    json->cursor += byte == closing_bracket;
    return byte != closing_bracket && !json->has_failed;
}

/* Copies `key` out of the window, which the search for the colon may move. */
[[gnu::noinline]] static bool consume_colon_slow_path(kt_json_tokenizer *json, kt_text *key) {
    if (key && key->data != (const char *)json->unescaped.items) {
        json->unescaped.count = 0;
        if (!append_unescaped(json, key->data, key->size))
            return false;
        key->data = (const char *)json->unescaped.items;
    }
    return consume_byte(json, ':', "':'");
}

/* `key` may be null. */
KT_INLINE bool advance_to_member(kt_json_tokenizer *json, kt_text *key) {
    if (!advance_to_item(json, '}') || !consume_byte(json, '"', "a key") || !scan_string(json, key))
        return false;
    if (KT_UNLIKELY(*json->cursor != ':'))
        return consume_colon_slow_path(json, key);
    json->cursor++;
    return true;
}

bool kt_json_next_member_slow_path(kt_json_tokenizer *json, kt_text *key) {
    *key = (kt_text){};
    return advance_to_member(json, key);
}

bool kt_json_next_element(kt_json_tokenizer *json) {
    return advance_to_item(json, ']');
}

bool kt_json_read_string(kt_json_tokenizer *json, kt_text *text) {
    json->follows_value = true;
    return consume_byte(json, '"', "a string") && scan_string(json, text);
}

bool kt_json_read_number(kt_json_tokenizer *json, kt_text *literal) {
    json->follows_value = true;
    peek_byte(json);
    return scan_number(json, literal);
}

bool kt_json_read_double(kt_json_tokenizer *json, double *value) {
    kt_text literal;
    if (!kt_json_read_number(json, &literal))
        return false;
    char terminated[MAX_NUMBER_LENGTH + 1];
    memcpy(terminated, literal.data, literal.size);
    terminated[literal.size] = '\0';
    *value = kt_strtod(terminated, nullptr);
    return true;
}

bool kt_json_read_i64(kt_json_tokenizer *json, int64_t *value) {
    kt_text literal;
    if (!kt_json_read_number(json, &literal))
        return false;
    bool is_negative = literal.data[0] == '-';
    kt_text digits = {literal.data + is_negative, literal.size - is_negative};
    uint64_t magnitude;
    if (kt_parse_u64(digits, &magnitude) && magnitude <= (uint64_t)INT64_MAX + is_negative) {
        *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
        return true;
    }
    double real;
    if (!kt_parse_double(literal, &real) || real != trunc(real) || fabs(real) >= 0x1p63)
        return kt_json_fail(json, "expected a 64-bit integer, found %.*s",
                            (int)kt_min(literal.size, 32), literal.data);
    *value = (int64_t)real;
    return true;
}

bool kt_json_read_boolean(kt_json_tokenizer *json, bool *value) {
    json->follows_value = true;
    char byte = peek_byte(json);
    if (byte != 't' && byte != 'f')
        return fail_syntax(json, "true or false");
    *value = byte == 't';
    return scan_keyword(json, *value ? "true" : "false");
}

KT_INLINE bool skip_scalar(kt_json_tokenizer *json, kt_json_type type) {
    kt_text literal;
    json->follows_value = true;
    if (type == KT_JSON_STRING) {
        json->cursor++;
        return scan_string(json, nullptr);
    }
    if (type == KT_JSON_NUMBER)
        return scan_number(json, &literal);
    if (type == KT_JSON_INVALID)
        return false;
    return scan_keyword(json, type == KT_JSON_NULL   ? "null"
                              : *json->cursor == 't' ? "true"
                                                     : "false");
}

bool kt_json_skip_value(kt_json_tokenizer *json) {
    bool is_object[KT_MAX_JSON_DEPTH];
    size_t depth = 0;
    do {
        kt_json_type type = peek_type(json);
        if (type == KT_JSON_OBJECT || type == KT_JSON_ARRAY) {
            if (KT_UNLIKELY(depth == KT_MAX_JSON_DEPTH))
                return fail_limit(json, KT_MAX_JSON_DEPTH, "levels of JSON nesting");
            is_object[depth++] = type == KT_JSON_OBJECT;
            json->follows_value = false;
            json->cursor++;
        } else if (!skip_scalar(json, type)) {
            return false;
        }
        while (depth && !(is_object[depth - 1] ? advance_to_member(json, nullptr)
                                               : advance_to_item(json, ']')))
            depth--;
    } while (depth);
    return !json->has_failed;
}

bool kt_json_read_scalar_slow_path(kt_json_tokenizer *json, kt_text *text) {
    bool value = false;
    switch (kt_json_peek_type(json)) {
    case KT_JSON_STRING:
        return kt_json_read_string(json, text);
    case KT_JSON_NUMBER:
        return kt_json_read_number(json, text);
    case KT_JSON_BOOLEAN:
        if (!kt_json_read_boolean(json, &value))
            return false;
        *text = value ? KT_TEXT("true") : KT_TEXT("false");
        return true;
    default:
        kt_json_skip_value(json);
        return false;
    }
}

bool kt_json_is_at_end(kt_json_tokenizer *json) {
    peek_byte(json);
    return json->cursor == json->end && !json->has_failed;
}

bool kt_json_expect_end(kt_json_tokenizer *json) {
    return kt_json_is_at_end(json) || fail_syntax(json, "the end of the input");
}

/* Enters the object at the current position, and stops at the value of its member `key`. */
static bool find_member(kt_json_tokenizer *json, const char *key) {
    kt_json_enter_object(json);
    for (kt_text member = {}; kt_json_next_member(json, &member); kt_json_skip_value(json))
        if (kt_text_equals(member, kt_text_of(key)))
            return true;
    return false;
}

bool kt_json_prefix_has_nested_key(kt_text prefix, const char *outer_key, const char *key) {
    kt_json_tokenizer json;
    char buffer[KT_JSON_PREFIX_BUFFER_SIZE];
    kt_json_tokenizer_init_prefix(&json, prefix, buffer);
    bool has_key = (!outer_key || find_member(&json, outer_key)) && find_member(&json, key);
    kt_json_tokenizer_free(&json);
    return has_key;
}
