/* What a reader should know about the inputs of a diff before trusting its verdict. */
#ifndef KT_REGRESSION_DIFF_NOTES_H
#define KT_REGRESSION_DIFF_NOTES_H

#include "regression/diff_result.h"

/* Fills `diff->notes`. Fails only if out of memory. */
[[nodiscard]] bool kt_diff_add_notes(kt_diff *diff, kt_error *error);

#endif
