/* Shortening of function names, such as those of C++ templates. */
#ifndef KT_REPORT_TREE_NAME_FORMAT_H
#define KT_REPORT_TREE_NAME_FORMAT_H

#include "io/output.h"

/* Names and origins that are repeated in a buffered output are shortened to this width. Otherwise a
 * small input with one long name could exhaust memory. */
static constexpr size_t KT_MAX_REPEATED_NAME_WIDTH = 2048;

/* Writes `name`, which the caller must escape, in at most `max_width` columns. A longer name loses
 * the contents of its brackets, innermost first, and then its middle; an ellipsis marks each
 * omission. A `max_width` of 0 writes the name unchanged. */
void kt_format_shortened_name(kt_output *output, kt_text name, size_t max_width);

#endif
