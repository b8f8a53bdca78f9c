/* Steps and drifts of every metric over a history of builds. */
#ifndef KT_REGRESSION_TREND_H
#define KT_REGRESSION_TREND_H

#include "kuitrace/regression.h"
#include "regression/build.h"
#include "regression/build_loader.h"
#include "regression/trend_result.h"

typedef struct kt_trend_options {
    kt_build_options build_options; /* Its `measure_flags` are ignored. */
    double threshold;               /* A fraction. */
    const kt_row_override *overrides;
    size_t override_count;
    /* If not null, called with each build, in order, before its runs are reduced to their median.
     */
    void (*visit_build)(const kt_build *build);
} kt_trend_options;

/* Loads the `path_count` builds at `paths`, oldest first, and finds their changes. On failure sets
 * `error` and leaves `trend` empty: if a build is unreadable, unusable or not comparable with the
 * first, if the newest stopped early, or if an override that counts rows matches none. */
[[nodiscard]] bool kt_trend_compute(kt_trend *trend, const char *const *paths, size_t path_count,
                                    const kt_trend_options *options, kt_error *error);

/* Leaves `trend` empty. */
void kt_trend_free(kt_trend *trend);

#endif
