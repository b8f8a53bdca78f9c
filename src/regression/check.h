/* Evaluates absolute limits against the runs of one build, or suggests limits for them. */
#ifndef KT_REGRESSION_CHECK_H
#define KT_REGRESSION_CHECK_H

#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/run.h"
#include "regression/build.h"
#include "regression/metric_limit.h"

/* One metric under one limit. Both numbers are in the metric's unit. */
typedef struct kt_checked_row {
    kt_metric_ref metric;
    double value; /* The median over the runs. */
    double max_value;
    bool is_size; /* The limit was written with a unit of bytes. */
} kt_checked_row;

typedef struct kt_check {
    const kt_build *build;
    kt_metric_matrix matrix;
    KT_VECTOR(kt_checked_row) rows;
    size_t exceeded_count;
} kt_check;

/* Both initialize `check` for `build`, which must outlive it and be usable. On failure they set
 * `error` and leave `check` empty. */

/* Adds a row for each metric that a limit matches, under the lowest such limit, in increasing order
 * of headroom. Fails with KT_ERR_NOT_FOUND if a limit matches no row, and with KT_ERR_ARGUMENT if
 * it matches only rows of another unit. */
[[nodiscard]] bool kt_check_evaluate(kt_check *check, const kt_build *build,
                                     const kt_metric_limits *limits, kt_error *error);

/* Adds the significant metrics in report order, each with a limit above its worst run by a margin
 * that follows the spread of the runs. */
[[nodiscard]] bool kt_check_suggest(kt_check *check, const kt_build *build, kt_error *error);

/* Leaves `check` empty. */
void kt_check_free(kt_check *check);

static inline bool kt_checked_row_is_exceeded(const kt_checked_row *row) {
    return row->value > row->max_value;
}

/* Returns the unused share of the limit of `row`, which is negative if the limit is exceeded; minus
 * infinity if that limit is 0. */
double kt_checked_row_get_headroom(const kt_checked_row *row);

static inline kt_metric_unit kt_check_get_unit(const kt_check *check, const kt_checked_row *row) {
    return kt_run_get_unit(check->build->runs.items, row->metric.id);
}

#endif
