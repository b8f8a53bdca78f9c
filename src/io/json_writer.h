/* A streaming JSON writer that allocates nothing.
 *
 * Values are written in document order. Adding a value to a container closes all containers nested
 * in it, so only the root is closed explicitly:
 *
 *     kt_json_writer writer;
 *     kt_json root = kt_json_begin_object(&writer, output);
 *     kt_json rows = kt_json_add_array(root, "rows");
 *     kt_json_add_u64(rows, nullptr, 1);
 *     kt_json_add_bool(root, "truncated", false);
 *     kt_json_end(root);
 *
 * Adding to a closed container fails an assertion. Write errors are stored in the kt_output.
 */
#ifndef KT_IO_JSON_WRITER_H
#define KT_IO_JSON_WRITER_H

#include "io/output.h"

static constexpr uint32_t KT_JSON_WRITER_MAX_DEPTH = 16;

typedef struct kt_json_writer {
    uint32_t depth;           /* The number of open containers. */
    uint32_t container_count; /* Opened so far; the source of container ids. */
    bool has_value;           /* The innermost open container is not empty. */
    struct {
        uint32_t id;
        char closing_bracket;
    } open_containers[KT_JSON_WRITER_MAX_DEPTH];
} kt_json_writer;

/* A handle of an open object or array, passed by value. */
typedef struct kt_json {
    kt_output *output;
    kt_json_writer *writer;
    uint32_t depth, id;
} kt_json;

/* Writes `text` as a quoted JSON string. Control characters are escaped, including DEL, C1 and bidi
 * controls, which would act on a terminal. */
void kt_output_write_json_string(kt_output *output, kt_text text);

/* Also escapes '<', '>', '&', U+2028 and U+2029, for JSON inside an HTML script element. */
void kt_output_write_html_safe_json_string(kt_output *output, kt_text text);

/* Both initialize `writer`, open the root container on `output`, and return it. */
kt_json kt_json_begin_object(kt_json_writer *writer, kt_output *output);
kt_json kt_json_begin_array(kt_json_writer *writer, kt_output *output);

/* Closes `container` and all containers nested in it. */
void kt_json_end(kt_json container);

/* Each function below adds a value to `parent`. If `parent` is an object, `key` is the member's
 * name, which must not need escaping. If it is an array, `key` is null. */

/* Writes only the separator and the key. The caller must write exactly one JSON value to the
 * returned output. */
kt_output *kt_json_begin_value(kt_json parent, const char *key);

/* Both return the new container. */
kt_json kt_json_add_object(kt_json parent, const char *key);
kt_json kt_json_add_array(kt_json parent, const char *key);

void kt_json_add_null(kt_json parent, const char *key);
void kt_json_add_bool(kt_json parent, const char *key, bool value);
void kt_json_add_i64(kt_json parent, const char *key, int64_t value);

/* Adds a string if `value` exceeds INT64_MAX, because many parsers reject such a number. */
void kt_json_add_u64(kt_json parent, const char *key, uint64_t value);

/* Adds null unless `is_present`. */
void kt_json_add_optional_u64(kt_json parent, const char *key, bool is_present, uint64_t value);

/* Adds null unless `value` is finite. */
void kt_json_add_double(kt_json parent, const char *key, double value);

/* Both add a time without trailing zeros, or null if `ticks` is KT_ABSENT. */
void kt_json_add_ticks_as_ms(kt_json parent, const char *key, uint64_t ticks,
                             uint32_t ticks_per_us);
void kt_json_add_ticks_as_us(kt_json parent, const char *key, uint64_t ticks,
                             uint32_t ticks_per_us);

/* Adds the microseconds `us` in milliseconds, or null if `us` is KT_ABSENT. */
void kt_json_add_ms(kt_json parent, const char *key, uint64_t us);

/* Both add null if the pointer to the characters is null. */
void kt_json_add_text(kt_json parent, const char *key, kt_text text);
void kt_json_add_string(kt_json parent, const char *key, const char *string);

/* Adds an array of `count` strings. */
void kt_json_add_text_array(kt_json parent, const char *key, const kt_text *texts, size_t count);

/* Adds `json`, which must be one valid JSON value, unchanged. */
void kt_json_add_raw(kt_json parent, const char *key, const char *json);

#endif
