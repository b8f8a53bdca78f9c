/* Creates the rows of a diff, and decides which of them are counted. */
#ifndef KT_REGRESSION_ROW_SELECTION_H
#define KT_REGRESSION_ROW_SELECTION_H

#include "regression/diff_result.h"

/* Fills `diff->rows` from `diff->matrix` with their medians and flags, and sets
 * `diff->is_override_matched`. Fails with KT_ERR_NOT_FOUND if AFTER lacks a row that one of
 * `overrides` counts or a scenario with counted rows, or if such an override matches no row. */
[[nodiscard]] bool kt_diff_select_rows(kt_diff *diff, const kt_row_override *overrides,
                                       size_t override_count, kt_error *error);

#endif
