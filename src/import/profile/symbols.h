/* The reduction of native symbols to function names. Every result points into its argument. */
#ifndef KT_IMPORT_PROFILE_SYMBOLS_H
#define KT_IMPORT_PROFILE_SYMBOLS_H

#include "import/importer.h"
#include "import/profile/builder.h"
#include "io/output.h"

/* Returns `symbol` without a trailing "+0xHEX" or "+DECIMAL". */
kt_text kt_symbol_remove_offset(kt_text symbol);

/* Returns `symbol` up to its argument list. Keeps the parentheses of "(anonymous namespace)::f",
 * "operator()", "pkg.(*T).Method", "decltype (x)" and template arguments. */
kt_text kt_symbol_remove_arguments(kt_text symbol);

/* Returns the label for the concatenation of `parts`, which is composed in `buffer`. On failure,
 * returns KT_NONE and sets `error`. */
[[nodiscard]] uint32_t kt_intern_name_parts(kt_profile_builder *builder, kt_output *buffer,
                                            const kt_text *parts, size_t part_count,
                                            kt_error *error);

/* The suffix of a function that was inlined into its caller. */
#define KT_INLINED_SUFFIX KT_TEXT("_[i]")

#endif
