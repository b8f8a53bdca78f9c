/* The rows and changes of a trend. */
#ifndef KT_REGRESSION_TREND_RESULT_H
#define KT_REGRESSION_TREND_RESULT_H

#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/metric_set.h"
#include "metrics/run.h"
#include "regression/build.h"

/* A metric that was searched for changes. */
typedef struct kt_trend_row {
    kt_metric_ref metric;
    bool is_counted; /* Otherwise its changes are reported, but never fail. */
    bool has_change;
} kt_trend_row;

typedef struct kt_trend_change {
    kt_trend_row row;
    size_t onset_index;     /* The build where it began. */
    size_t end_index;       /* The first build at the new level; `onset_index` for a step. */
    double before, after;   /* The levels, in the metric's unit. */
    kt_frame_subset subset; /* The frames that the levels are of. */
    bool is_regression;     /* A counted increase that the newest build is still past. */
} kt_trend_change;

typedef struct kt_trend {
    double threshold;
    kt_build *builds; /* Oldest first, each reduced to its median run. */
    size_t build_count;
    /* A column for each build. With `has_subsets`, the same follows for each other subset. */
    kt_metric_matrix matrix;
    bool has_subsets;
    KT_VECTOR(kt_trend_row) rows;
    KT_VECTOR(kt_trend_change) changes; /* Regressions first, then by decreasing size. */
    size_t regression_count;
    bool *is_override_matched; /* One per override of the options. */
} kt_trend;

static inline const kt_metric_group *kt_trend_get_group(const kt_trend *trend, size_t row_index,
                                                        kt_frame_subset subset,
                                                        size_t build_index) {
    return kt_metric_matrix_get_cells(&trend->matrix,
                                      row_index)[subset * trend->build_count + build_index];
}

/* Returns `metric` in `subset` of the build `build_index`, or NaN if that lacks it. A profile does
 * not lack a function that has no samples: its weight is 0. */
static inline double kt_trend_get_subset_value(const kt_trend *trend, kt_metric_ref metric,
                                               kt_frame_subset subset, size_t build_index) {
    const kt_metric_matrix *matrix = &trend->matrix;
    const kt_metric_group *group = kt_trend_get_group(trend, metric.row_index, subset, build_index);
    if (!group && matrix->rows.items[metric.row_index].subject->family == KT_FAMILY_FUNCTION &&
        kt_trend_get_group(trend, kt_metric_matrix_get_overview_row(matrix, metric.row_index),
                           subset, build_index))
        return 0;
    return kt_metric_group_get_value(group, metric.id);
}

static inline double kt_trend_get_value(const kt_trend *trend, kt_metric_ref metric,
                                        size_t build_index) {
    return kt_trend_get_subset_value(trend, metric, KT_SUBSET_ALL, build_index);
}

static inline kt_metric_unit kt_trend_get_unit(const kt_trend *trend, kt_metric_ref metric) {
    return kt_run_get_unit(trend->builds->runs.items, metric.id);
}

#endif
