/* Applies the change point search to the rows of a trend. */
#ifndef KT_REGRESSION_TREND_CHANGES_H
#define KT_REGRESSION_TREND_CHANGES_H

#include "regression/trend_result.h"

/* Fills `trend->changes`, unsorted, and sets `regression_count` and each row's `has_change`. Fails
 * only if out of memory. */
[[nodiscard]] bool kt_trend_find_changes(kt_trend *trend, kt_error *error);

#endif
