/* Fitting recorded text into a number of columns. Widths are those of the text after
 * kt_escape_for_terminal, and no function reads more of it than can fit. */
#ifndef KT_RENDER_TRUNCATION_H
#define KT_RENDER_TRUNCATION_H

#include "io/output.h"

/* The width to which text reports shorten a name. JSON and CSV have it in full. */
constexpr size_t KT_MAX_NAME_WIDTH = 80;

/* Returns the longest prefix of `text` that fits `*remaining_width`, and subtracts its width. */
kt_text kt_find_fitting_prefix(kt_text text, size_t *remaining_width);

/* Writes `text` for a terminal. If it is wider than `max_width`, which must not be 0, an ellipsis
 * replaces its middle: paths and C++ names are identified by both ends. */
void kt_write_shortened_text(kt_output *output, kt_text text, size_t max_width);

/* Calls kt_write_shortened_text with KT_MAX_NAME_WIDTH. */
void kt_write_name(kt_output *output, kt_text name);

#endif
