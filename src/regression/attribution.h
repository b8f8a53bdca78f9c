/* Finds the spans that explain a regression. */
#ifndef KT_REGRESSION_ATTRIBUTION_H
#define KT_REGRESSION_ATTRIBUTION_H

#include "regression/diff_result.h"

static constexpr size_t KT_MAX_CONTRIBUTORS = 5;

/* Fills `diff->contributors` with the self times of the spans that have a regressed row, if their
 * self time grew past the threshold and by at least a tenth of the largest such increase. Fails
 * only if out of memory. */
[[nodiscard]] bool kt_diff_find_contributors(kt_diff *diff, kt_error *error);

#endif
