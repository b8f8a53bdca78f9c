#include "io/escape.h"

#include "base/text.h"

#include <utf8proc.h>

static constexpr int32_t CAPITAL_SIGMA = 0x3A3;
static constexpr int32_t FINAL_SIGMA = 0x3C2;
static constexpr int32_t CAPITAL_DOTTED_I = 0x130;
static constexpr int32_t COMBINING_DOT_ABOVE = 0x307;

void kt_output_write_code_point(kt_output *output, int32_t code_point) {
    if (KT_LIKELY(code_point < 0x80)) {
        kt_output_write_char(output, (char)code_point);
        return;
    }
    char *destination = kt_output_reserve(output);
    output->cursor = destination + utf8proc_encode_char(code_point, (uint8_t *)destination);
}

void kt_output_write_escaped(kt_output *output, kt_text text, kt_escape_function escape) {
    while (text.size) {
        int32_t code_point = kt_text_read_code_point(&text);
        if (!escape(output, code_point))
            kt_output_write_code_point(output, code_point);
    }
}

void kt_output_write_printable_prefix(kt_output *output, kt_text *text, char delimiter) {
    size_t size = 0;
    while (size < text->size && text->data[size] >= ' ' && text->data[size] <= '~' &&
           text->data[size] != delimiter)
        size++;
    kt_output_write_bytes(output, text->data, size);
    *text = kt_text_remove_prefix(*text, size);
}

void kt_output_write_valid_utf8(kt_output *output, kt_text text) {
    kt_output_write_printable_prefix(output, &text, '\0');
    while (text.size)
        kt_output_write_code_point(output, kt_text_read_code_point(&text));
}

size_t kt_get_terminal_escape_length(int32_t code_point) {
    if (!kt_code_point_is_control(code_point))
        return 0;
    if (code_point == '\n' || code_point == '\r' || code_point == '\t')
        return strlen("\\n");
    return code_point > 0xFF ? strlen("\\uNNNN") : strlen("\\xNN");
}

bool kt_escape_for_terminal(kt_output *output, int32_t code_point) {
    if (!kt_code_point_is_control(code_point))
        return false;
    if (code_point == '\n')
        kt_output_write_string(output, "\\n");
    else if (code_point == '\r')
        kt_output_write_string(output, "\\r");
    else if (code_point == '\t')
        kt_output_write_string(output, "\\t");
    else
        kt_output_printf(output, code_point > 0xFF ? "\\u%04x" : "\\x%02x", (unsigned)code_point);
    return true;
}

void kt_output_write_terminal_text(kt_output *output, kt_text text) {
    kt_output_write_printable_prefix(output, &text, '\0');
    kt_output_write_escaped(output, text, kt_escape_for_terminal);
}

static bool is_cased(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

static bool is_case_ignorable(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
           category == UTF8PROC_CATEGORY_SK || code_point == '\'' || code_point == '.' ||
           code_point == ':' || code_point == 0xB7 || code_point == 0x2018 || code_point == 0x2019;
}

/* Returns whether the first code point of `text` that is not case-ignorable is cased. */
static bool starts_with_cased(kt_text text) {
    while (text.size) {
        int32_t code_point = kt_text_read_code_point(&text);
        if (!is_case_ignorable(code_point))
            return is_cased(code_point);
    }
    return false;
}

void kt_output_write_lowercase(kt_output *output, kt_text text) {
    bool is_after_cased = false;
    while (text.size) {
        int32_t code_point = kt_text_read_code_point(&text);
        bool is_final = code_point == CAPITAL_SIGMA && is_after_cased && !starts_with_cased(text);
        kt_output_write_code_point(output, is_final ? FINAL_SIGMA : utf8proc_tolower(code_point));
        if (code_point == CAPITAL_DOTTED_I)
            kt_output_write_code_point(output, COMBINING_DOT_ABOVE);
        if (!is_case_ignorable(code_point))
            is_after_cased = is_cased(code_point);
    }
}

bool kt_string_table_escape(kt_string_table *escaped, const kt_string_table *source,
                            void (*write_text)(kt_output *, kt_text)) {
    kt_output buffer;
    kt_output_init(&buffer);
    while (escaped->count < source->count) {
        kt_output_clear(&buffer);
        write_text(&buffer, kt_string_table_get(source, escaped->count));
        if (buffer.has_failed ||
            kt_string_table_add(escaped, kt_output_get_text(&buffer)) == KT_NONE)
            break;
    }
    kt_output_free(&buffer);
    return escaped->count >= source->count;
}
