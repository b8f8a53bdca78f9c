#include "io/json_writer.h"

#include "base/text.h"
#include "io/escape.h"

#include <assert.h>
#include <math.h>

static bool escape_for_json(kt_output *output, int32_t code_point) {
    static const char short_escapes[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                         ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    if ((size_t)code_point < sizeof short_escapes && short_escapes[code_point]) {
        kt_output_write_char(output, '\\');
        kt_output_write_char(output, short_escapes[code_point]);
        return true;
    }
    if (!kt_code_point_is_control(code_point))
        return false;
    kt_output_printf(output, "\\u%04x", (unsigned)code_point);
    return true;
}

static bool escape_for_json_in_html(kt_output *output, int32_t code_point) {
    if (code_point != '<' && code_point != '>' && code_point != '&' && code_point != 0x2028 &&
        code_point != 0x2029)
        return escape_for_json(output, code_point);
    kt_output_printf(output, "\\u%04x", (unsigned)code_point);
    return true;
}

void kt_output_write_json_string(kt_output *output, kt_text text) {
    /* Most strings are short printable ASCII, which is copied without decoding. */
    char *destination = kt_output_reserve(output);
    *destination++ = '"';
    size_t size = 0;
    for (size_t max_size = kt_min(text.size, KT_OUTPUT_RESERVE_SIZE - 1); size < max_size; size++) {
        char byte = text.data[size];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            break;
        destination[size] = byte;
    }
    output->cursor = destination + size;
    if (size < text.size)
        kt_output_write_escaped(output, kt_text_remove_prefix(text, size), escape_for_json);
    kt_output_write_char(output, '"');
}

void kt_output_write_html_safe_json_string(kt_output *output, kt_text text) {
    kt_output_write_char(output, '"');
    kt_output_write_escaped(output, text, escape_for_json_in_html);
    kt_output_write_char(output, '"');
}

static kt_json open_container(kt_json_writer *writer, kt_output *output, const char brackets[2]) {
    assert(writer->depth < KT_JSON_WRITER_MAX_DEPTH);
    kt_json container = {.output = output,
                         .writer = writer,
                         .depth = writer->depth++,
                         .id = writer->container_count++};
    writer->open_containers[container.depth].id = container.id;
    writer->open_containers[container.depth].closing_bracket = brackets[1];
    writer->has_value = false;
    kt_output_write_char(output, brackets[0]);
    return container;
}

/* Closes containers until `open_count` remain. `container` must be open. */
KT_INLINE void close_containers(kt_json container, uint32_t open_count) {
    kt_json_writer *writer = container.writer;
    assert(container.depth < writer->depth &&
           writer->open_containers[container.depth].id == container.id);
    while (writer->depth > open_count) {
        kt_output_write_char(container.output,
                             writer->open_containers[--writer->depth].closing_bracket);
        writer->has_value = true;
    }
}

kt_json kt_json_begin_object(kt_json_writer *writer, kt_output *output) {
    writer->depth = writer->container_count = 0;
    return open_container(writer, output, "{}");
}

kt_json kt_json_begin_array(kt_json_writer *writer, kt_output *output) {
    writer->depth = writer->container_count = 0;
    return open_container(writer, output, "[]");
}

void kt_json_end(kt_json container) {
    close_containers(container, container.depth);
}

kt_output *kt_json_begin_value(kt_json parent, const char *key) {
    close_containers(parent, parent.depth + 1);
    char *destination = kt_output_reserve(parent.output);
    *destination = ',';
    destination += parent.writer->has_value;
    parent.writer->has_value = true;
    if (key) {
        size_t key_size = strlen(key);
        assert(key_size <= KT_OUTPUT_RESERVE_SIZE - strlen(",\"\":"));
        *destination++ = '"';
        memcpy(destination, key, key_size + 1);
        destination = KT_FORMAT_LITERAL(destination + key_size, "\":");
    }
    parent.output->cursor = destination;
    return parent.output;
}

kt_json kt_json_add_object(kt_json parent, const char *key) {
    return open_container(parent.writer, kt_json_begin_value(parent, key), "{}");
}

kt_json kt_json_add_array(kt_json parent, const char *key) {
    return open_container(parent.writer, kt_json_begin_value(parent, key), "[]");
}

void kt_json_add_raw(kt_json parent, const char *key, const char *json) {
    kt_output_write_string(kt_json_begin_value(parent, key), json);
}

void kt_json_add_null(kt_json parent, const char *key) {
    kt_output_write_string(kt_json_begin_value(parent, key), "null");
}

void kt_json_add_bool(kt_json parent, const char *key, bool value) {
    kt_json_add_raw(parent, key, value ? "true" : "false");
}

void kt_json_add_i64(kt_json parent, const char *key, int64_t value) {
    kt_output_write_i64(kt_json_begin_value(parent, key), value);
}

void kt_json_add_u64(kt_json parent, const char *key, uint64_t value) {
    kt_output *output = kt_json_begin_value(parent, key);
    if (value > INT64_MAX)
        kt_output_write_char(output, '"');
    kt_output_write_u64(output, value);
    if (value > INT64_MAX)
        kt_output_write_char(output, '"');
}

void kt_json_add_optional_u64(kt_json parent, const char *key, bool is_present, uint64_t value) {
    if (is_present)
        kt_json_add_u64(parent, key, value);
    else
        kt_json_add_null(parent, key);
}

void kt_json_add_double(kt_json parent, const char *key, double value) {
    if (isfinite(value))
        kt_output_write_double(kt_json_begin_value(parent, key), value);
    else
        kt_json_add_null(parent, key);
}

void kt_json_add_ticks_as_ms(kt_json parent, const char *key, uint64_t ticks,
                             uint32_t ticks_per_us) {
    /* From 16 digits on, the text is that of the nearest double, which is what parsers read. */
    if (KT_UNLIKELY(ticks >= 1'000'000'000'000'000)) {
        double ms = ticks == KT_ABSENT ? NAN : (double)ticks / (1000.0 * ticks_per_us);
        kt_json_add_double(parent, key, ms);
        return;
    }
    kt_output *output = kt_json_begin_value(parent, key);
    kt_output_write_ticks_as_ms(output, ticks, ticks_per_us);
    output->cursor = kt_trim_fraction(output->cursor);
}

void kt_json_add_ticks_as_us(kt_json parent, const char *key, uint64_t ticks,
                             uint32_t ticks_per_us) {
    if (ticks_per_us == 1)
        kt_json_add_optional_u64(parent, key, ticks != KT_ABSENT, ticks);
    else /* Nanoseconds are to microseconds as microseconds are to milliseconds. */
        kt_json_add_ms(parent, key, ticks);
}

void kt_json_add_ms(kt_json parent, const char *key, uint64_t us) {
    kt_json_add_ticks_as_ms(parent, key, us, 1);
}

void kt_json_add_text(kt_json parent, const char *key, kt_text text) {
    if (text.data)
        kt_output_write_json_string(kt_json_begin_value(parent, key), text);
    else
        kt_json_add_null(parent, key);
}

void kt_json_add_string(kt_json parent, const char *key, const char *string) {
    kt_json_add_text(parent, key, kt_text_of(string));
}

void kt_json_add_text_array(kt_json parent, const char *key, const kt_text *texts, size_t count) {
    kt_json array = kt_json_add_array(parent, key);
    for (size_t i = 0; i < count; i++)
        kt_json_add_text(array, nullptr, texts[i]);
}
