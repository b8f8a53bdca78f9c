#include "regression/metric_limit.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text.h"
#include "io/input_file.h"
#include "kuitrace/limits.h"

#include <math.h>

static bool is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r';
}

static kt_text trim_blanks(kt_text text) {
    while (text.size && is_blank(text.data[0]))
        text = kt_text_remove_prefix(text, 1);
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool kt_metric_limits_parse(kt_metric_limits *limits, kt_text text, kt_error *error) {
    size_t value_offset = text.size;
    while (value_offset && text.data[value_offset - 1] != '=')
        value_offset--;
    kt_text pattern = trim_blanks((kt_text){text.data, kt_subtract_saturating(value_offset, 1)});
    kt_quantity quantity;
    if (!pattern.size ||
        !kt_parse_quantity(trim_blanks(kt_text_remove_prefix(text, value_offset)), &quantity) ||
        quantity.dimension == KT_DIMENSION_FACTOR)
        return kt_fail(
            error, KT_ERR_ARGUMENT,
            "invalid limit '%.*s': expected ROW=VALUE, such as 'frame work p95=8ms'; the "
            "units are ns, us, ms, s, %%, B, KiB, MiB and GiB",
            (int)kt_min(text.size, 300), text.data);
    if (quantity.dimension == KT_DIMENSION_DURATION)
        quantity.value = round(quantity.value) / 1000;
    if (!kt_arena_copy_text(&limits->arena, &pattern) ||
        !KT_VECTOR_PUSH(limits->list,
                        (kt_metric_limit){pattern.data, quantity.value, quantity.dimension}))
        return kt_fail_memory(error);
    return true;
}

static bool parse_lines(kt_metric_limits *limits, kt_text content, const char *name,
                        kt_error *error) {
    if (content.size && memchr(content.data, '\0', content.size))
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "%s: not a limits file: expected UTF-8 text, not UTF-16 or binary data",
                       name);
    if (kt_text_starts_with(content, KT_TEXT("\xEF\xBB\xBF")))
        content = kt_text_remove_prefix(content, 3);
    size_t previous_count = limits->list.count;
    for (size_t line_number = 1; content.size; line_number++) {
        size_t length = 0;
        while (length < content.size && content.data[length] != '\n' &&
               content.data[length] != '\r')
            length++;
        kt_text line = trim_blanks((kt_text){content.data, length});
        content = kt_text_remove_prefix(content, length);
        content = kt_text_remove_prefix(
            content, kt_text_starts_with(content, KT_TEXT("\r\n")) ? 2 : kt_min(content.size, 1));
        kt_error cause;
        if (line.size && line.data[0] != '#' && !kt_metric_limits_parse(limits, line, &cause))
            return kt_fail(error, cause.status, "%s:%zu: %s", name, line_number, cause.message);
    }
    if (limits->list.count == previous_count)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "%s: no limit in this file; expected ROW=VALUE lines", name);
    return true;
}

bool kt_metric_limits_read_file(kt_metric_limits *limits, const char *path, kt_error *error) {
    kt_input_file file;
    if (!kt_input_file_open(&file, path, nullptr, nullptr, error))
        return false;
    kt_byte_vector content = {};
    bool is_read = file.size <= KT_MAX_LIMITS_FILE_BYTES
                       ? kt_input_file_read(&file, 0, file.size, &content, error)
                       : kt_fail_limit(error, file.name, KT_ABSENT, KT_MAX_LIMITS_FILE_BYTES,
                                       "bytes in a limits file");
    if (is_read)
        is_read = parse_lines(limits, (kt_text){(const char *)content.items, file.size}, file.name,
                              error);
    KT_VECTOR_FREE(content);
    kt_input_file_close(&file);
    return is_read;
}

bool kt_metric_limit_fits_unit(const kt_metric_limit *limit, kt_metric_unit unit) {
    switch (limit->dimension) {
    case KT_DIMENSION_DURATION:
        return unit == KT_UNIT_TIME;
    case KT_DIMENSION_PERCENT:
        return unit == KT_UNIT_PERCENT || unit == KT_UNIT_VALUE;
    default:
        /* Counters, gauges and folded stacks do not say whether they count bytes. */
        return (limit->max_value == 0 && limit->dimension == KT_DIMENSION_NONE) ||
               (unit != KT_UNIT_TIME && unit != KT_UNIT_PERCENT);
    }
}

void kt_metric_limits_free(kt_metric_limits *limits) {
    KT_VECTOR_FREE(limits->list);
    kt_arena_free(&limits->arena);
}
