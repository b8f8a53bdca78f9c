/* Converts the result rows of an aggregation to metrics, for `compare` and for runs. */
#ifndef KT_METRICS_ROW_METRICS_H
#define KT_METRICS_ROW_METRICS_H

#include "kuitrace/query.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"

/* Returns `ticks` in microseconds, or NaN for KT_ABSENT. */
double kt_convert_ticks_to_metric(uint64_t ticks, uint32_t ticks_per_us);

/* Sets the KT_STATISTIC_COUNT metrics from `first_id` on. `distribution` is in ticks. */
void kt_metric_group_set_distribution(kt_metric_group *group, kt_metric_id first_id,
                                      const kt_distribution *distribution, uint32_t ticks_per_us);

/* Appends the group of `row`, whose times are ticks, and borrows its texts. The per-frame metrics
 * are divided by `frame_count`, which may be NaN. Fails only if out of memory. */
[[nodiscard]] bool kt_metric_set_add_span(kt_metric_set *set, const kt_group_row *row,
                                          double frame_count, uint32_t ticks_per_us,
                                          kt_error *error);

/* Appends the group of the counter or gauge `row`, and borrows its name. */
[[nodiscard]] bool kt_metric_set_add_series(kt_metric_set *set, const kt_series_row *row,
                                            kt_error *error);

#endif
