#include "import/profile/symbols.h"

#include "base/text_scan.h"

kt_text kt_symbol_remove_offset(kt_text symbol) {
    kt_text name = symbol;
    if (kt_text_consume_trailing(&name, kt_is_hex_digit) &&
        kt_text_consume_suffix(&name, KT_TEXT("+0x")))
        return name;
    name = symbol;
    if (kt_text_consume_trailing(&name, kt_is_digit) && kt_text_consume_suffix(&name, KT_TEXT("+")))
        return name;
    return symbol;
}

static bool is_operator_character(char character) {
    return character && strchr("<>=-*", character);
}

/* Returns the size of "operator" and its punctuation if that word starts at `offset`; else 0. */
static size_t get_operator_size(kt_text symbol, size_t offset) {
    kt_text rest = kt_text_remove_prefix(symbol, offset);
    if ((offset && kt_is_identifier_character(symbol.data[offset - 1])) ||
        !kt_text_consume_prefix(&rest, KT_TEXT("operator")))
        return 0;
    if (!kt_text_consume_prefix(&rest, KT_TEXT("()")) &&
        !kt_text_consume_prefix(&rest, KT_TEXT("[]")))
        kt_text_consume_leading(&rest, is_operator_character);
    return symbol.size - offset - rest.size;
}

/* Returns the offset after the ')' that closes the '(' at `offset`, or the size of `symbol`. */
static size_t skip_parentheses(kt_text symbol, size_t offset) {
    for (size_t depth = 0; offset < symbol.size; offset++) {
        depth += symbol.data[offset] == '(';
        if (symbol.data[offset] == ')' && !--depth)
            return offset + 1;
    }
    return offset;
}

kt_text kt_symbol_remove_arguments(kt_text symbol) {
    size_t offset = 0, bracket_depth = 0;
    while (offset < symbol.size) {
        char character = symbol.data[offset];
        size_t operator_size = character == 'o' ? get_operator_size(symbol, offset) : 0;
        if (operator_size) {
            offset += operator_size;
        } else if (character == '(' && !bracket_depth) {
            kt_text name = {symbol.data, offset};
            offset = skip_parentheses(symbol, offset);
            if (name.size && !kt_text_ends_with(name, KT_TEXT(".")) &&
                !kt_text_ends_with(name, KT_TEXT("decltype ")) &&
                !kt_text_starts_with(kt_text_remove_prefix(symbol, offset), KT_TEXT("::")))
                return kt_text_trim_end(name);
        } else {
            bracket_depth += character == '<' || character == '[' || character == '{';
            bracket_depth -=
                bracket_depth && (character == '>' || character == ']' || character == '}');
            offset++;
        }
    }
    return kt_text_trim_end(symbol);
}

uint32_t kt_intern_name_parts(kt_profile_builder *builder, kt_output *buffer, const kt_text *parts,
                              size_t part_count, kt_error *error) {
    kt_output_clear(buffer);
    for (size_t i = 0; i < part_count; i++)
        if (parts[i].size)
            kt_output_write_text(buffer, parts[i]);
    if (!kt_output_check(buffer, error))
        return KT_NONE;
    return kt_profile_builder_intern_name(builder, kt_output_get_text(buffer), error);
}
