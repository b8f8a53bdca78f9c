/* Writing untrusted text so that it remains text. Invalid UTF-8 is always replaced with U+FFFD. */
#ifndef KT_IO_ESCAPE_H
#define KT_IO_ESCAPE_H

#include "base/string_table.h"
#include "io/output.h"

/* Either writes a replacement for `code_point` to `output` and returns true, or returns false. */
typedef bool (*kt_escape_function)(kt_output *output, int32_t code_point);

/* Writes `code_point` as UTF-8. */
void kt_output_write_code_point(kt_output *output, int32_t code_point);

/* Writes each code point of `text` for which `escape` writes no replacement. */
void kt_output_write_escaped(kt_output *output, kt_text text, kt_escape_function escape);

/* Writes the longest prefix of `text` that is printable ASCII without `delimiter`, and removes it
 * from `text`. That is much faster than escaping each code point. */
void kt_output_write_printable_prefix(kt_output *output, kt_text *text, char delimiter);

/* Writes `text` without escaping. */
void kt_output_write_valid_utf8(kt_output *output, kt_text text);

/* The kt_escape_function for terminals. Replaces each kt_code_point_is_control character with \n,
 * \r, \t, \xNN or, for a bidi control, \uNNNN. */
bool kt_escape_for_terminal(kt_output *output, int32_t code_point);

/* Returns the length of the replacement that kt_escape_for_terminal writes, or 0 for none. */
size_t kt_get_terminal_escape_length(int32_t code_point);

/* Writes `text` through kt_escape_for_terminal. */
void kt_output_write_terminal_text(kt_output *output, kt_text text);

/* Writes `text` in lowercase by Unicode's rules, including the rule for a final sigma. */
void kt_output_write_lowercase(kt_output *output, kt_text text);

/* For each string of `source` that `escaped` does not have yet, adds what `write_text` writes for
 * it, at the same index. Each string is thus escaped once. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_string_table_escape(kt_string_table *escaped, const kt_string_table *source,
                                          void (*write_text)(kt_output *, kt_text));

/* Writes the string `index` of `table` unchanged. A short string is a copy of constant size. */
KT_INLINE void kt_output_write_table_string(kt_output *output, const kt_string_table *table,
                                            size_t index) {
    kt_text text = kt_string_table_get(table, index);
    if (KT_UNLIKELY(text.size > KT_STRING_TABLE_PADDING)) {
        kt_output_write_text(output, text);
        return;
    }
    char *destination = kt_output_reserve(output);
    memcpy(destination, text.data, KT_STRING_TABLE_PADDING);
    output->cursor = destination + text.size;
}

#endif
