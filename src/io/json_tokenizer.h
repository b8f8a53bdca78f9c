/* A pull tokenizer for JSON documents of any size, which it reads through a sliding window.
 *
 *     kt_json_enter_object(json);
 *     for (kt_text key; kt_json_next_member(json, &key);)
 *         if (kt_text_equals(key, KT_TEXT("name")))
 *             kt_json_read_string(json, &name);
 *         else
 *             kt_json_skip_value(json);
 *     return kt_json_tokenizer_check(json, error);
 *
 * The caller consumes exactly one value per member or element. The first failure is stored, and
 * every later call returns false. Returned text is valid until the next call; it is unescaped but
 * not validated as UTF-8. Beyond RFC 8259, the tokenizer accepts a byte order mark, a trailing
 * comma, and the numbers NaN, Infinity and -Infinity.
 */
#ifndef KT_IO_JSON_TOKENIZER_H
#define KT_IO_JSON_TOKENIZER_H

#include "base/config.h"
#include "io/input_file.h"
#include "io/json_tokenizer_scan.h"

typedef enum kt_json_type {
    KT_JSON_INVALID, /* The tokenizer has failed. */
    KT_JSON_OBJECT,
    KT_JSON_ARRAY,
    KT_JSON_STRING,
    KT_JSON_NUMBER,
    KT_JSON_BOOLEAN,
    KT_JSON_NULL
} kt_json_type;

typedef struct kt_json_tokenizer {
    const char *cursor, *end; /* The unread part of `window`. Zero padding follows `end`. */
    bool follows_value;       /* A comma must precede the next member or element. */
    bool has_failed;
    bool is_truncated;         /* The failure is that the input ended. */
    uint64_t end_offset;       /* The input offset of `end`. */
    const kt_input_file *file; /* Null if `window` holds the whole input. */
    kt_byte_vector window, unescaped;
    kt_error error;
} kt_json_tokenizer;

/* A position that kt_json_seek can return to. */
typedef struct kt_json_position {
    uint64_t offset;
    bool follows_value;
} kt_json_position;

/* Starts at the beginning of `file`, which must outlive `json`, or of a copy of `text`. */
void kt_json_tokenizer_init(kt_json_tokenizer *json, const kt_input_file *file);
void kt_json_tokenizer_init_text(kt_json_tokenizer *json, kt_text text);

/* For format detection, which cannot report a failed allocation: copies up to
 * KT_INPUT_PREFIX_SIZE bytes of `prefix` to `buffer`, which must outlive `json`. */
constexpr size_t KT_JSON_PREFIX_BUFFER_SIZE = KT_INPUT_PREFIX_SIZE + KT_PADDING;
void kt_json_tokenizer_init_prefix(kt_json_tokenizer *json, kt_text prefix,
                                   char buffer[KT_JSON_PREFIX_BUFFER_SIZE]);

void kt_json_tokenizer_free(kt_json_tokenizer *json);

/* Returns false and sets `error` if any call has failed. The message has the path and the byte
 * offset. */
[[nodiscard]] bool kt_json_tokenizer_check(const kt_json_tokenizer *json, kt_error *error);

/* Fails with KT_ERR_FORMAT and "<path>: <message> (at byte <current offset>)". Returns false. */
KT_PRINTF(2, 3) bool kt_json_fail(kt_json_tokenizer *json, const char *format, ...);

/* Returns the type of the next value without consuming it. */
kt_json_type kt_json_peek_type(kt_json_tokenizer *json);

/* Each consumes the opening bracket, and fails if the next value has another type. */
bool kt_json_enter_object(kt_json_tokenizer *json);
bool kt_json_enter_array(kt_json_tokenizer *json);

/* Each advances to the next value of the current container. Returns false after consuming the
 * closing bracket, and on failure. */
KT_INLINE bool kt_json_next_member(kt_json_tokenizer *json, kt_text *key);
bool kt_json_next_element(kt_json_tokenizer *json);

/* Each consumes one value, and fails if it has another type. kt_json_read_number returns the
 * literal; kt_json_read_i64 also fails for a fraction or a value out of range. */
bool kt_json_read_string(kt_json_tokenizer *json, kt_text *text);
bool kt_json_read_number(kt_json_tokenizer *json, kt_text *literal);
bool kt_json_read_double(kt_json_tokenizer *json, double *value);
bool kt_json_read_i64(kt_json_tokenizer *json, int64_t *value);
bool kt_json_read_boolean(kt_json_tokenizer *json, bool *value);

/* Consumes a value of any type. For a string, number or boolean, sets `text` to it and returns
 * true. */
KT_INLINE bool kt_json_read_scalar(kt_json_tokenizer *json, kt_text *text);

/* If an unsigned integer of up to 15 digits is directly at the cursor, consumes it, sets `value`
 * and returns true. Otherwise consumes nothing, and the caller must use another function. */
KT_INLINE bool kt_json_try_read_short_integer(kt_json_tokenizer *json, uint64_t *value);

/* Validates and consumes one value of any type. Its strings may have any size. */
bool kt_json_skip_value(kt_json_tokenizer *json);

/* Skips whitespace and returns whether the input ends there. */
bool kt_json_is_at_end(kt_json_tokenizer *json);

/* Fails unless only whitespace remains. */
bool kt_json_expect_end(kt_json_tokenizer *json);

static inline kt_json_position kt_json_get_position(const kt_json_tokenizer *json) {
    return (kt_json_position){json->end_offset - (uint64_t)(json->end - json->cursor),
                              json->follows_value};
}

/* Continues from `position`, which may be earlier or later than the current one. */
void kt_json_seek(kt_json_tokenizer *json, kt_json_position position);

/* For format detection: whether `prefix` starts an object whose member `outer_key` is an object
 * with the member `key`. A null `outer_key` denotes the top-level object. */
bool kt_json_prefix_has_nested_key(kt_text prefix, const char *outer_key, const char *key);

static inline bool kt_json_prefix_has_key(kt_text prefix, const char *key) {
    return kt_json_prefix_has_nested_key(prefix, nullptr, key);
}

/* The functions below are called for every member of every event of a trace. Their inline parts
 * handle compact JSON without escapes. */

bool kt_json_next_member_slow_path(kt_json_tokenizer *json, kt_text *key);
bool kt_json_read_scalar_slow_path(kt_json_tokenizer *json, kt_text *text);

KT_INLINE bool kt_json_next_member(kt_json_tokenizer *json, kt_text *key) {
    const char *cursor = json->cursor;
    if (KT_LIKELY(json->follows_value ? *cursor++ == ',' : true) && KT_LIKELY(*cursor++ == '"')) {
        const char *delimiter = kt_json_find_string_delimiter(cursor);
        if (KT_LIKELY(!memcmp(delimiter, "\":", 2))) {
            *key = (kt_text){cursor, (size_t)(delimiter - cursor)};
            json->cursor = delimiter + 2;
            return true;
        }
    }
    return kt_json_next_member_slow_path(json, key);
}

KT_INLINE bool kt_json_read_scalar(kt_json_tokenizer *json, kt_text *text) {
    if (KT_LIKELY(*json->cursor == '"')) {
        const char *start = json->cursor + 1, *delimiter = kt_json_find_string_delimiter(start);
        if (KT_LIKELY(*delimiter == '"')) {
            *text = (kt_text){start, (size_t)(delimiter - start)};
            json->cursor = delimiter + 1;
            json->follows_value = true;
            return true;
        }
    }
    return kt_json_read_scalar_slow_path(json, text);
}

KT_INLINE bool kt_json_try_read_short_integer(kt_json_tokenizer *json, uint64_t *value) {
    static const uint32_t powers_of_ten[] = {1,      10,      100,       1000,
                                             10'000, 100'000, 1'000'000, 10'000'000};
    const char *start = json->cursor;
    size_t count = kt_json_count_digits(start);
    if (!count || (*start == '0' && count > 1))
        return false;
    *value = kt_json_parse_digits(start, count);
    if (count == 8) {
        size_t low_count = kt_json_count_digits(start + 8) % 8;
        if (low_count)
            *value = *value * powers_of_ten[low_count] + kt_json_parse_digits(start + 8, low_count);
        count += low_count;
    }
    if (start[count] != ',' && start[count] != '}')
        return false;
    json->cursor = start + count;
    json->follows_value = true;
    return true;
}

#endif
