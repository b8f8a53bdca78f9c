/* Reduces a build to one median run, so that a long history needs little memory. */
#ifndef KT_REGRESSION_BUILD_MEDIAN_H
#define KT_REGRESSION_BUILD_MEDIAN_H

#include "regression/build.h"

/* Replaces the runs of each scenario with one run that has their median values and lower deciles.
 * Fails only if out of memory, and then leaves `build` unchanged. */
[[nodiscard]] bool kt_build_reduce_to_median(kt_build *build, kt_error *error);

#endif
