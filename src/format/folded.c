#include "format/folded.h"

#include "base/number_parse.h"
#include "base/text_scan.h"
#include "io/escape.h"
#include "kuitrace/limits.h"

/* Removes the last word from `line`, which has no trailing blank, and parses it into `weight`. On
 * failure, sets `word` to it. */
static kt_folded_line_kind consume_weight(kt_text *line, double *weight, kt_text *word) {
    *word = kt_text_get_last_word(*line);
    uint64_t integer;
    if (word->size == line->size)
        return KT_FOLDED_MISSING_WEIGHT;
    if (kt_parse_u64(*word, &integer))
        *weight = (double)integer;
    else if (!kt_parse_double(*word, weight))
        return KT_FOLDED_MISSING_WEIGHT;
    if (*weight < 0)
        return KT_FOLDED_NEGATIVE_WEIGHT;
    if (*weight != 0 && (*weight < KT_MIN_FOLDED_WEIGHT || *weight > KT_MAX_FOLDED_WEIGHT))
        return KT_FOLDED_WEIGHT_OUT_OF_RANGE;
    *line = kt_text_trim_end((kt_text){line->data, line->size - word->size});
    return KT_FOLDED_STACK;
}

/* '#' alone is not enough: Ruby writes "#<Module:0x1>.run", and a thread name may start with it. */
static bool starts_with_comment_marker(kt_text text) {
    return text.size && text.data[0] == '#' && (text.size == 1 || kt_is_blank(text.data[1]));
}

kt_folded_line_kind kt_parse_folded_line(kt_text line, bool has_two_weights,
                                         kt_folded_stack *stack) {
    line = kt_text_trim_end(line);
    kt_text trimmed = kt_text_trim_start(line);
    if (!trimmed.size || starts_with_comment_marker(trimmed))
        return KT_FOLDED_COMMENT;
    kt_folded_line_kind kind = consume_weight(&line, &stack->weight, &stack->names);
    if (kind == KT_FOLDED_MISSING_WEIGHT && trimmed.data[0] == '#')
        return KT_FOLDED_COMMENT;
    if (kind == KT_FOLDED_STACK && has_two_weights)
        kind = consume_weight(&line, &stack->before_weight, &stack->names);
    if (kind != KT_FOLDED_STACK)
        return kind;
    /* heaptrack terminates every name with ';'. */
    kt_text_consume_suffix(&line, KT_TEXT(";"));
    stack->names = kt_text_trim_start(line);
    return KT_FOLDED_STACK;
}

/* The format has no escape sequences, so name and line separators are replaced. */
static bool replace_separator(kt_output *output, int32_t code_point) {
    bool is_line_break = kt_code_point_is_control(code_point) || code_point == 0x2028 ||
                         code_point == 0x2029 || code_point == 0xFEFF;
    if (!is_line_break && code_point != ';')
        return false;
    kt_output_write_char(output, is_line_break ? '_' : ':');
    return true;
}

/* Readers trim names, skip comments, and parse a final numeric word as a weight. */
void kt_output_write_folded_name(kt_output *output, kt_text name) {
    if (kt_text_starts_with(name, KT_TEXT(" ")) || starts_with_comment_marker(name))
        kt_output_write_char(output, '_');
    kt_text word = kt_text_get_last_word(name);
    double number;
    if (word.size < name.size && (!word.size || kt_parse_double(word, &number))) {
        kt_output_write_escaped(output, (kt_text){name.data, name.size - word.size - 1},
                                replace_separator);
        kt_output_write_char(output, '_');
        name = word;
    }
    kt_output_write_escaped(output, name, replace_separator);
}
