#include "report/tree/name_format.h"

#include "base/text.h"
#include "io/escape.h"
#include "render/truncation.h"

static constexpr int32_t ELLIPSIS = 0x2026;
/* The deepest bracket nesting that a shortened name retains. */
static constexpr size_t MAX_RETAINED_DEPTH = 3;

/* A longer name is truncated in the middle without parsing, which takes constant time. */
static constexpr size_t MAX_PARSED_SIZE = 8192;

static bool does_text_fit(kt_text text, size_t max_width) {
    return kt_find_fitting_prefix(text, &max_width).size == text.size;
}

/* Returns whether the character at `offset` belongs to "->", "operator<" or "operator<<". */
static bool is_operator_character(kt_text name, size_t offset) {
    kt_text prefix = {name.data, offset};
    char character = name.data[offset];
    if (character == '>' && kt_text_ends_with(prefix, KT_TEXT("-")))
        return true;
    if (character != '<' && character != '>')
        return false;
    prefix.size -= offset && name.data[offset - 1] == character;
    return kt_text_ends_with(prefix, KT_TEXT("operator"));
}

/* Writes `name` with an ellipsis for the contents of each <> or () nested deeper than `max_depth`.
 */
static void write_without_brackets(kt_output *output, kt_text name, size_t max_depth) {
    size_t depth = 0;
    bool is_eliding = false;
    for (size_t offset = 0; offset < name.size; offset++) {
        char character = name.data[offset];
        bool can_be_bracket = !is_operator_character(name, offset);
        if (can_be_bracket && depth && (character == '>' || character == ')'))
            depth--;
        if (depth <= max_depth)
            kt_output_write_char(output, character);
        else if (!is_eliding)
            kt_output_write_code_point(output, ELLIPSIS);
        is_eliding = depth > max_depth;
        if (can_be_bracket && (character == '<' || character == '('))
            depth++;
    }
}

void kt_format_shortened_name(kt_output *output, kt_text name, size_t max_width) {
    if (!max_width || does_text_fit(name, max_width)) {
        kt_output_write_text(output, name);
        return;
    }
    kt_output candidate;
    kt_output_init(&candidate);
    kt_text shortened = name;
    for (size_t max_depth = MAX_RETAINED_DEPTH + 1; name.size <= MAX_PARSED_SIZE && max_depth--;) {
        kt_output_clear(&candidate);
        write_without_brackets(&candidate, name, max_depth);
        shortened = kt_output_get_text(&candidate);
        if (does_text_fit(shortened, max_width))
            break;
    }
    kt_write_shortened_text(output, shortened, max_width);
    kt_output_propagate_error(output, &candidate);
    kt_output_free(&candidate);
}
