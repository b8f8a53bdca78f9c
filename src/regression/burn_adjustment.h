/* Corrects outcomes for a change in how many frames are in burns. */
#ifndef KT_REGRESSION_BURN_ADJUSTMENT_H
#define KT_REGRESSION_BURN_ADJUSTMENT_H

#include "regression/diff_result.h"

/* Returns whether the metrics of the two subsets could change the outcome of a row of `diff`. */
bool kt_diff_depends_on_burns(const kt_diff *diff);

/* Compares the burn frames and the other frames separately, where AFTER has a smaller share of burn
 * frames. A per-frame row that grew in neither subset becomes exempt. Unless the rule is the
 * original's, a row that regressed in one subset regresses even if the change of share hides it.
 * `diff->matrix` must have all subsets. Fails only if out of memory. */
[[nodiscard]] bool kt_diff_adjust_for_burns(kt_diff *diff, kt_error *error);

#endif
