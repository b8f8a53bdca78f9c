#include "render/xml.h"

#include "base/text.h"
#include "io/escape.h"
#include "render/truncation.h"

static bool escape_for_xml(kt_output *output, int32_t code_point) {
    switch (code_point) {
    case '<':
        kt_output_write_string(output, "&lt;");
        return true;
    case '>':
        kt_output_write_string(output, "&gt;");
        return true;
    case '&':
        kt_output_write_string(output, "&amp;");
        return true;
    case '"':
        kt_output_write_string(output, "&quot;");
        return true;
    case 0xFFFE:
    case 0xFFFF:
        kt_output_write_code_point(output, 0xFFFD);
        return true;
    default:
        return kt_escape_for_terminal(output, code_point);
    }
}

static bool is_literal_ascii(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '<' && byte != '>' && byte != '&' && byte != '"';
}

/* Copies runs of printable ASCII without decoding them: a flame graph writes every name twice. */
void kt_output_write_xml(kt_output *output, kt_text text) {
    for (size_t offset = 0; offset < text.size;) {
        char *destination = kt_output_reserve(output);
        size_t end_offset = kt_min(text.size, offset + KT_OUTPUT_RESERVE_SIZE);
        while (offset < end_offset && is_literal_ascii(text.data[offset]))
            *destination++ = text.data[offset++];
        output->cursor = destination;
        if (offset == end_offset)
            continue;
        int32_t code_point;
        offset += kt_text_decode_code_point((kt_text){text.data + offset, text.size - offset},
                                            &code_point);
        if (!escape_for_xml(output, code_point))
            kt_output_write_code_point(output, code_point);
    }
}

void kt_output_write_xml_truncated(kt_output *output, kt_text text, size_t max_width) {
    size_t remaining_width = max_width;
    if (max_width == SIZE_MAX || kt_find_fitting_prefix(text, &remaining_width).size == text.size) {
        kt_output_write_xml(output, text);
    } else if (max_width) {
        remaining_width = max_width - 1;
        kt_output_write_xml(output, kt_find_fitting_prefix(text, &remaining_width));
        kt_output_write_string(output, "…");
    }
}
