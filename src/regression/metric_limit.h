/* Absolute limits on metrics, written as ROW=VALUE. */
#ifndef KT_REGRESSION_METRIC_LIMIT_H
#define KT_REGRESSION_METRIC_LIMIT_H

#include "base/arena.h"
#include "base/number_parse.h"
#include "metrics/catalog.h"

typedef struct kt_metric_limit {
    const char *pattern;    /* A glob over row names. */
    double max_value;       /* A duration is in microseconds. */
    kt_dimension dimension; /* Of the unit that it was written with. */
} kt_metric_limit;

/* Zero-initialized, it is empty. */
typedef struct kt_metric_limits {
    KT_VECTOR(kt_metric_limit) list;
    kt_arena arena;
} kt_metric_limits;

/* Adds the limit `text`, such as "frame work p95=8ms". Fails with KT_ERR_ARGUMENT if it is
 * malformed. */
[[nodiscard]] bool kt_metric_limits_parse(kt_metric_limits *limits, kt_text text, kt_error *error);

/* Adds the limits in the file `path`, one per line. Blank lines and lines that start with '#' are
 * skipped. Fails if the file cannot be read, and with KT_ERR_ARGUMENT if a line is malformed or
 * there is no limit. */
[[nodiscard]] bool kt_metric_limits_read_file(kt_metric_limits *limits, const char *path,
                                              kt_error *error);

/* Returns whether `limit` can apply to a row in `unit`. */
bool kt_metric_limit_fits_unit(const kt_metric_limit *limit, kt_metric_unit unit);

void kt_metric_limits_free(kt_metric_limits *limits);

#endif
