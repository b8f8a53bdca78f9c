#include "render/truncation.h"

#include "base/text.h"
#include "io/escape.h"

/* Decodes the first code point of `text`. If it fits `*remaining_width`, subtracts its width and
 * returns its size in bytes; otherwise returns 0. */
static size_t fit_code_point(kt_text text, size_t *remaining_width) {
    int32_t code_point;
    size_t size = kt_text_decode_code_point(text, &code_point);
    size_t escape_length = kt_get_terminal_escape_length(code_point);
    size_t width = escape_length ? escape_length : kt_code_point_get_width(code_point);
    if (width > *remaining_width)
        return 0;
    *remaining_width -= width;
    return size;
}

kt_text kt_find_fitting_prefix(kt_text text, size_t *remaining_width) {
    size_t size = 0;
    while (size < text.size) {
        size_t sequence_size = fit_code_point(kt_text_remove_prefix(text, size), remaining_width);
        if (!sequence_size)
            break;
        size += sequence_size;
    }
    return (kt_text){text.data, size};
}

static kt_text find_fitting_suffix(kt_text text, size_t remaining_width) {
    size_t start = text.size;
    for (size_t offset = text.size; offset--;) {
        bool is_continuation_byte = (text.data[offset] & 0xC0) == 0x80;
        if (is_continuation_byte)
            continue;
        if (!fit_code_point(kt_text_remove_prefix(text, offset), &remaining_width))
            break;
        start = offset;
    }
    return kt_text_remove_prefix(text, start);
}

void kt_write_shortened_text(kt_output *output, kt_text text, size_t max_width) {
    size_t remaining_width = max_width;
    if (kt_find_fitting_prefix(text, &remaining_width).size == text.size) {
        kt_output_write_terminal_text(output, text);
        return;
    }
    remaining_width = max_width / 2;
    kt_output_write_terminal_text(output, kt_find_fitting_prefix(text, &remaining_width));
    kt_output_write_string(output, "…");
    kt_output_write_terminal_text(output,
                                  find_fitting_suffix(text, (max_width - 1) / 2 + remaining_width));
}

void kt_write_name(kt_output *output, kt_text name) {
    kt_write_shortened_text(output, name, KT_MAX_NAME_WIDTH);
}
