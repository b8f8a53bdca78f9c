#include "regression/trend_changes.h"

#include "base/memory.h"
#include "metrics/catalog.h"
#include "metrics/change_point.h"
#include "metrics/metric_matrix.h"
#include "metrics/metric_set.h"
#include "metrics/run.h"
#include "metrics/sample_series.h"
#include "metrics/significance.h"

#include <math.h>

/* The current level of a metric is the median of at most this many of the newest builds. */
static constexpr size_t CURRENT_LEVEL_LENGTH = 3;

/* A percentile that may have jumped must hold both levels for this many builds, with at most this
 * share of the builds nearer to the other level. */
static constexpr size_t MIN_PERCENTILE_LEVEL_LENGTH = 5;
static constexpr double MAX_CROSSING_SHARE = 0.03;

/* One row over the builds that have it. The arrays have room for every build. */
typedef struct row_history {
    kt_trend *trend;
    kt_trend_row *row;
    kt_frame_subset subset;
    size_t count;
    size_t *build_indexes;
    double *values;
    double *log_series; /* What is searched: the values, or their lower deciles. */
    bool is_decile_series;
    double *scratch;
    kt_change_points change_points;
    size_t first_change_index; /* Of this row, in `trend->changes`. */
} row_history;

static const kt_metric_group *get_group(const row_history *history, size_t index) {
    return kt_trend_get_group(history->trend, history->row->metric.row_index, history->subset,
                              history->build_indexes[index]);
}

static void load_values(row_history *history) {
    history->count = 0;
    for (size_t i = 0; i < history->trend->build_count; i++) {
        history->values[history->count] =
            kt_trend_get_subset_value(history->trend, history->row->metric, history->subset, i);
        history->build_indexes[history->count] = i;
        history->count += isfinite(history->values[history->count]) != 0;
    }
}

/* Values far below the minimum change are flattened, and negative ones are mirrored. */
static double convert_to_log_scale(double value, kt_metric_id id) {
    double min_delta = kt_metric_get_min_delta(id);
    return asinh(value / (min_delta > 0 ? min_delta / 10 : 1e-3));
}

static void load_value_series(row_history *history) {
    kt_metric_id id = history->row->metric.id;
    for (size_t i = 0; i < history->count; i++) {
        double value = history->values[i];
        /* As in the gate, a longer wait for vsync is not a cost. */
        if (id == KT_METRIC_GAP_BUSY)
            value = fmax(
                0, value - kt_metric_group_get_value(get_group(history, i),
                                                     kt_get_phase_metric(KT_PHASE_VSYNC_WAIT)));
        history->log_series[i] = convert_to_log_scale(fmax(fmin(value, 1e300), -1e300), id);
    }
}

/* Returns false unless the row is a mean time with a lower decile in every build. */
static bool load_decile_series(row_history *history) {
    kt_metric_id id = history->row->metric.id;
    if (kt_metric_catalog[id].statistic != KT_STATISTIC_MEAN ||
        kt_metric_catalog[id].unit != KT_UNIT_TIME)
        return false;
    for (size_t i = 0; i < history->count; i++) {
        const kt_sample_summary *summary = kt_metric_group_get_summary(get_group(history, i), id);
        if (!kt_sample_summary_has_decile(summary))
            return false;
        history->log_series[i] = log((double)summary->lower_decile);
    }
    return true;
}

static double compute_median(const row_history *history, const double *series, size_t start,
                             size_t end) {
    memcpy(history->scratch, series + start, (end - start) * sizeof *series);
    return kt_compute_median(history->scratch, end - start);
}

/* Returns the row's value over a range of builds. Where lower deciles find a change through
 * interference, the median of the values is inflated, so their lower quartile is used. */
static double compute_level(const row_history *history, size_t start, size_t end) {
    double median = compute_median(history, history->values, start, end);
    return history->is_decile_series ? history->scratch[(end - start) / 4] : median;
}

/* Returns whether `higher` exceeds `lower` by the threshold and by the minimum change. */
static bool is_past_threshold(const row_history *history, double lower, double higher) {
    return higher - lower > history->trend->threshold * fabs(lower) &&
           higher - lower >= kt_metric_get_min_delta(history->row->metric.id);
}

static bool is_current_regression(const row_history *history, const kt_change_point *point) {
    const double *series = history->log_series;
    size_t count = history->count;
    if (point->shift < 0 || history->build_indexes[count - 1] != history->trend->build_count - 1)
        return false;
    size_t start = kt_max(point->end_index, kt_subtract_saturating(count, CURRENT_LEVEL_LENGTH));
    double current_level = fmin(series[count - 1], compute_median(history, series, start, count));
    return current_level -
               compute_median(history, series, point->window_start, point->onset_index) >
           log1p(history->trend->threshold);
}

/* Returns whether one of the first `change_count` changes of the trend is this row's, goes in the
 * same direction as `point`, and lies between its two levels. */
static bool is_already_found(const row_history *history, const kt_change_point *point,
                             size_t change_count) {
    for (size_t i = history->first_change_index; i < change_count; i++) {
        const kt_trend_change *change = &history->trend->changes.items[i];
        if ((change->after > change->before) == (point->shift > 0) &&
            change->end_index > history->build_indexes[point->window_start] &&
            change->onset_index <= history->build_indexes[point->window_end - 1])
            return true;
    }
    return false;
}

/* See KT_MIN_TAIL_OVERLAP. */
static bool is_percentile_jump(const row_history *history, const kt_change_point *point,
                               double before, double after) {
    kt_metric_id next_id = kt_metric_get_next_statistic(history->row->metric.id);
    if (next_id == KT_METRIC_COUNT)
        return false;
    size_t low_count = 0, overlap_count = 0, crossing_count = 0;
    for (size_t i = point->window_start; i < point->window_end; i++) {
        if (i >= point->onset_index && i < point->end_index)
            continue;
        bool is_low = (i < point->onset_index) == (before < after);
        double next = kt_metric_group_get_value(get_group(history, i), next_id);
        low_count += is_low;
        overlap_count += is_low && next >= KT_MIN_TAIL_OVERLAP * fmax(before, after);
        crossing_count += is_low != (history->values[i] < before / 2 + after / 2);
    }
    size_t middle = (point->onset_index + point->end_index + 1) / 2;
    bool is_steady = kt_min(middle - point->window_start, point->window_end - middle) >=
                         MIN_PERCENTILE_LEVEL_LENGTH &&
                     (double)crossing_count <=
                         MAX_CROSSING_SHARE * (double)(point->window_end - point->window_start);
    return 2 * overlap_count >= low_count && !is_steady;
}

static double compute_subset_level(const row_history *history, kt_metric_ref metric,
                                   kt_frame_subset subset, size_t start, size_t end) {
    size_t count = 0;
    for (size_t i = start; i < end; i++) {
        history->scratch[count] =
            kt_trend_get_subset_value(history->trend, metric, subset, history->build_indexes[i]);
        count += isfinite(history->scratch[count]) != 0;
    }
    return count ? kt_compute_median(history->scratch, count) : NAN;
}

/* Returns the medians of `metric` over the builds of each level of `point`; NaN if all lack it. */
static kt_value_pair compute_subset_levels(const row_history *history, const kt_change_point *point,
                                           kt_metric_ref metric, kt_frame_subset subset) {
    return (kt_value_pair){
        compute_subset_level(history, metric, subset, point->window_start, point->onset_index),
        compute_subset_level(history, metric, subset, point->end_index, point->window_end)};
}

static bool depends_on_burns(const row_history *history) {
    return history->trend->has_subsets &&
           kt_metric_has_flag(history->row->metric.id, KT_METRIC_IS_PER_FRAME);
}

static double get_burn_share_change(const row_history *history, const kt_change_point *point) {
    uint32_t row_index =
        kt_metric_matrix_get_overview_row(&history->trend->matrix, history->row->metric.row_index);
    kt_value_pair frames = compute_subset_levels(
        history, point, (kt_metric_ref){row_index, KT_METRIC_FRAMES}, KT_SUBSET_ALL);
    kt_value_pair burn_frames = compute_subset_levels(
        history, point, (kt_metric_ref){row_index, KT_METRIC_BURN_FRAMES}, KT_SUBSET_ALL);
    return kt_compute_burn_share_change(frames, burn_frames);
}

/* Returns whether the increase at `point` is only due to a smaller share of burn frames. */
static bool is_explained_by_burns(const row_history *history, const kt_change_point *point) {
    if (!depends_on_burns(history) || get_burn_share_change(history, point) >= 0)
        return false;
    kt_value_pair burns =
        compute_subset_levels(history, point, history->row->metric, KT_SUBSET_BURN);
    kt_value_pair others =
        compute_subset_levels(history, point, history->row->metric, KT_SUBSET_OTHER);
    return isfinite(others.after - others.before) &&
           !is_past_threshold(history, others.before, others.after) &&
           !is_past_threshold(history, burns.before, burns.after);
}

/* Of a subset, only the increases that a smaller share of burn frames can hide are reported. */
static bool is_reported(const row_history *history, const kt_change_point *point) {
    return history->subset == KT_SUBSET_ALL ||
           (point->shift > 0 &&
            get_burn_share_change(history, point) <= -KT_MIN_MASKING_SHARE_CHANGE);
}

/* Adds the changes of `log_series` that the row's own values confirm. */
static bool add_series_changes(row_history *history, bool is_decile_series) {
    kt_trend *trend = history->trend;
    history->is_decile_series = is_decile_series;
    kt_change_point_options options = {log1p(trend->threshold), !is_decile_series};
    history->change_points.count = 0;
    if (!kt_find_change_points(history->log_series, history->count, options,
                               &history->change_points))
        return false;
    size_t previous_count = trend->changes.count;
    for (size_t i = 0; i < history->change_points.count; i++) {
        const kt_change_point *point = &history->change_points.items[i];
        double before = compute_level(history, point->window_start, point->onset_index);
        double after = compute_level(history, point->end_index, point->window_end);
        bool is_confirmed = point->shift > 0 ? is_past_threshold(history, before, after)
                                             : is_past_threshold(history, after, before);
        if (!is_confirmed || is_percentile_jump(history, point, before, after) ||
            !is_reported(history, point) || is_already_found(history, point, previous_count))
            continue;
        history->row->has_change = true;
        kt_trend_change change = {.row = *history->row,
                                  .onset_index = history->build_indexes[point->onset_index],
                                  .end_index = history->build_indexes[point->end_index],
                                  .before = before,
                                  .after = after,
                                  .subset = history->subset};
        if (history->subset == KT_SUBSET_ALL && is_explained_by_burns(history, point))
            change.row.is_counted = false;
        change.is_regression = change.row.is_counted && is_current_regression(history, point);
        trend->regression_count += change.is_regression;
        if (!KT_VECTOR_PUSH(trend->changes, change))
            return false;
    }
    return true;
}

/* The lower decile resists interference, so it locates a change best. The values then add the
 * changes that only affect rare frames. */
static bool add_subset_changes(row_history *history, kt_frame_subset subset) {
    history->subset = subset;
    load_values(history);
    if (!history->count)
        return true;
    if (load_decile_series(history) && !add_series_changes(history, true))
        return false;
    load_value_series(history);
    return add_series_changes(history, false);
}

static bool add_row_changes(row_history *history, kt_trend_row *row) {
    history->row = row;
    history->first_change_index = history->trend->changes.count;
    bool has_subsets = depends_on_burns(history) &&
                       kt_metric_catalog[row->metric.id].statistic == KT_STATISTIC_MEAN;
    uint8_t subset_count = has_subsets ? KT_SUBSET_COUNT : 1;
    for (kt_frame_subset subset = 0; subset < subset_count; subset++)
        if (!add_subset_changes(history, subset))
            return false;
    return true;
}

bool kt_trend_find_changes(kt_trend *trend, kt_error *error) {
    size_t build_count = trend->build_count;
    double *buffer = kt_allocate(3 * build_count, sizeof *buffer, error);
    size_t *build_indexes = kt_allocate(build_count, sizeof *build_indexes, error);
    bool is_allocated = buffer && build_indexes;
    row_history history = {.trend = trend, .build_indexes = build_indexes, .values = buffer};
    if (is_allocated) {
        history.log_series = buffer + build_count;
        history.scratch = buffer + 2 * build_count;
    }
    for (size_t i = 0; is_allocated && i < trend->rows.count; i++)
        is_allocated = add_row_changes(&history, &trend->rows.items[i]);
    KT_VECTOR_FREE(history.change_points);
    free(buffer);
    free(build_indexes);
    return kt_check_allocation(is_allocated, error);
}
