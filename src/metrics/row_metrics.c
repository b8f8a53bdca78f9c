#include "metrics/row_metrics.h"

#include "base/text.h"

#include <math.h>

double kt_convert_ticks_to_metric(uint64_t ticks, uint32_t ticks_per_us) {
    return ticks == KT_ABSENT ? NAN : (double)ticks / ticks_per_us;
}

void kt_metric_group_set_distribution(kt_metric_group *group, kt_metric_id first_id,
                                      const kt_distribution *distribution, uint32_t ticks_per_us) {
    const double values[KT_STATISTIC_COUNT] = {
        [KT_STATISTIC_MEAN] = distribution->avg_us / ticks_per_us,
        [KT_STATISTIC_P50] = kt_convert_ticks_to_metric(distribution->p50_us, ticks_per_us),
        [KT_STATISTIC_P95] = kt_convert_ticks_to_metric(distribution->p95_us, ticks_per_us),
        [KT_STATISTIC_P99] = kt_convert_ticks_to_metric(distribution->p99_us, ticks_per_us),
        [KT_STATISTIC_MAX] = kt_convert_ticks_to_metric(distribution->max_us, ticks_per_us)};
    for (size_t i = 0; i < KT_STATISTIC_COUNT; i++)
        kt_metric_group_set_value(group, (kt_metric_id)(first_id + i), values[i]);
}

bool kt_metric_set_add_span(kt_metric_set *set, const kt_group_row *row, double frame_count,
                            uint32_t ticks_per_us, kt_error *error) {
    kt_metric_group *group =
        kt_metric_set_add_group(set, KT_FAMILY_SPAN, row->name, row->origin, error);
    if (!group)
        return false;
    double call_count = (double)row->calls;
    double total_us = (double)row->total_us / ticks_per_us;
    double self_us = (double)row->self_us / ticks_per_us;
    kt_metric_group_set_value(group, KT_METRIC_SPAN_CALLS, call_count);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_TOTAL, total_us);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_SELF, self_us);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_WORST, (double)row->worst_us / ticks_per_us);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_CALLS_PER_FRAME, call_count / frame_count);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_TOTAL_PER_FRAME, total_us / frame_count);
    kt_metric_group_set_value(group, KT_METRIC_SPAN_SELF_PER_FRAME, self_us / frame_count);
    return true;
}

bool kt_metric_set_add_series(kt_metric_set *set, const kt_series_row *row, kt_error *error) {
    kt_metric_family family = row->is_gauge ? KT_FAMILY_GAUGE : KT_FAMILY_COUNTER;
    kt_metric_group *group = kt_metric_set_add_group(set, family, row->name, KT_TEXT(""), error);
    if (!group)
        return false;
    if (row->is_gauge) {
        kt_metric_group_set_value(group, KT_METRIC_GAUGE_LAST, row->last);
        kt_metric_group_set_value(group, KT_METRIC_GAUGE_MAX, row->most);
    } else {
        kt_metric_group_set_value(group, KT_METRIC_COUNTER_MEAN, row->avg);
    }
    return true;
}
