#include "render/csv.h"

#include "base/text.h"
#include "io/escape.h"

static constexpr int32_t NO_BREAK_SPACE = 0xA0;
static constexpr int32_t IDEOGRAPHIC_SPACE = 0x3000;
static constexpr int32_t FULLWIDTH_OFFSET = 0xFEE0; /* From ASCII to its fullwidth forms. */

static bool escape_for_csv(kt_output *output, int32_t code_point) {
    if (code_point != '"')
        return kt_escape_for_terminal(output, code_point);
    kt_output_write_string(output, "\"\"");
    return true;
}

/* Spreadsheets skip leading spaces, and accept the fullwidth form of each formula prefix. */
static bool has_formula_prefix(kt_text text) {
    int32_t code_point = ' ';
    while (text.size &&
           (code_point == ' ' || code_point == IDEOGRAPHIC_SPACE || code_point == NO_BREAK_SPACE))
        text = kt_text_remove_prefix(text, kt_text_decode_code_point(text, &code_point));
    if (code_point > FULLWIDTH_OFFSET)
        code_point -= FULLWIDTH_OFFSET;
    return code_point == '=' || code_point == '+' || code_point == '-' || code_point == '@';
}

void kt_output_write_csv_text(kt_output *output, kt_text text) {
    kt_output_write_string(output, has_formula_prefix(text) ? "\"'" : "\"");
    kt_output_write_printable_prefix(output, &text, '"');
    kt_output_write_escaped(output, text, escape_for_csv);
    kt_output_write_char(output, '"');
}
