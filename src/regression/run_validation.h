/* Checks that the runs of a diff allow a verdict. */
#ifndef KT_REGRESSION_RUN_VALIDATION_H
#define KT_REGRESSION_RUN_VALIDATION_H

#include "regression/build.h"
#include "regression/diff_result.h"

/* Fails with KT_ERR_FORMAT if a run is unusable, the sides are not comparable, there are too few
 * runs for a significant result, or a run of AFTER stopped early. `is_lenient` is that of
 * kt_diff_options. */
[[nodiscard]] bool kt_diff_validate_runs(const kt_diff *diff, bool is_lenient, kt_error *error);

/* Fails with KT_ERR_FORMAT if a run of `after` stopped early, judging by the comparable `before`.
 */
[[nodiscard]] bool kt_build_check_run_lengths(const kt_build *before, const kt_build *after,
                                              kt_error *error);

/* Returns whether the runs of one scenario of `build` differ clearly in their number of inputs. */
bool kt_build_has_varying_script(const kt_build *build);

#endif
