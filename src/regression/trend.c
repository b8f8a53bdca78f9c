#include "regression/trend.h"

#include "base/memory.h"
#include "base/thread_pool.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/recording_metrics.h"
#include "metrics/run.h"
#include "regression/build_median.h"
#include "regression/row_pattern.h"
#include "regression/run_validation.h"
#include "regression/trend_changes.h"

#include <math.h>

typedef struct trend_loader {
    kt_trend *trend;
    const char *const *paths;
    kt_build_options options;
} trend_loader;

static bool load_build(void *context, size_t build_index, kt_error *error) {
    const trend_loader *loader = context;
    kt_build *build = &loader->trend->builds[build_index];
    return kt_build_load(build, loader->paths[build_index], &loader->options, error) &&
           kt_build_check_usable(build, error);
}

static bool add_build(kt_trend *trend, size_t build_index, kt_error *error) {
    kt_build *build = &trend->builds[build_index];
    if (!kt_build_check_comparable(trend->builds, build, error))
        return false;
    /* Only the newest build is checked: an older short one may be due to a changed script. */
    if (build_index == trend->build_count - 1 &&
        !kt_build_check_run_lengths(build - 1, build, error))
        return false;
    return kt_build_reduce_to_median(build, error);
}

static bool has_burn_frames(const kt_trend *trend) {
    for (const kt_build *build = trend->builds; build < trend->builds + trend->build_count; build++)
        for (size_t i = 0; i < build->runs.count; i++)
            if (build->runs.items[i].kind == KT_RUN_FRAMES &&
                kt_run_get_value(&build->runs.items[i], KT_METRIC_BURN_FRAMES) > 0)
                return true;
    return false;
}

static bool fill_matrix(kt_trend *trend, kt_error *error) {
    trend->has_subsets = has_burn_frames(trend);
    uint8_t subset_count = trend->has_subsets ? KT_SUBSET_COUNT : 1;
    trend->matrix.column_count = subset_count * trend->build_count;
    for (kt_frame_subset subset = 0; subset < subset_count; subset++)
        for (size_t i = 0; i < trend->build_count; i++)
            if (!kt_build_add_to_matrix(&trend->builds[i], subset, &trend->matrix,
                                        subset * trend->build_count + i, error))
                return false;
    return true;
}

/* Only the builds in the queue hold all their runs. */
static bool load_builds(kt_trend *trend, const char *const *paths, const kt_trend_options *options,
                        kt_error *error) {
    trend_loader loader = {trend, paths, options->build_options};
    loader.options.measure_flags = KT_MEASURE_ALL;
    kt_job_queue *queue = kt_job_queue_create(loader.options.open_options.thread_pool, 0,
                                              trend->build_count, load_build, &loader, error);
    if (!queue)
        return false;
    size_t loaded_count = 0;
    for (; loaded_count < trend->build_count; loaded_count++) {
        if (!kt_job_queue_wait_next(queue, error))
            break;
        if (options->visit_build)
            options->visit_build(&trend->builds[loaded_count]);
        if (!add_build(trend, loaded_count, error))
            break;
    }
    kt_job_queue_free(queue);
    return loaded_count == trend->build_count;
}

static bool is_in_any_build(const kt_trend *trend, kt_metric_ref metric) {
    for (size_t i = 0; i < trend->build_count; i++)
        if (isfinite(kt_trend_get_value(trend, metric, i)))
            return true;
    return false;
}

/* The rows are those that the gate counts, and the maximum of each gauge, such as memory. */
static bool add_row(kt_trend *trend, kt_metric_ref metric, const kt_trend_options *options,
                    kt_row_name *name, kt_error *error) {
    if (!is_in_any_build(trend, metric))
        return true;
    kt_trend_row row = {.metric = metric,
                        .is_counted = kt_metric_has_flag(metric.id, KT_METRIC_IS_COUNTED) &&
                                      !kt_is_minor_row(&trend->matrix, metric.row_index,
                                                       trend->builds->runs.items)};
    bool is_searched = row.is_counted || metric.id == KT_METRIC_GAUGE_MAX;
    if (options->override_count && !kt_row_name_set(name, &trend->matrix, metric, error))
        return false;
    const kt_row_override *override = kt_find_row_override(
        name, options->overrides, options->override_count, trend->is_override_matched);
    if (override)
        is_searched = row.is_counted = override->is_counted;
    size_t newest_index = trend->build_count - 1;
    const kt_build *newest = &trend->builds[newest_index];
    kt_text scenario = kt_metric_matrix_get_scenario(&trend->matrix, metric.row_index);
    if (row.is_counted && !isfinite(kt_trend_get_value(trend, metric, newest_index))) {
        if (override)
            return kt_build_fail_missing_row(newest, name->text.start, error);
        if (!kt_build_find_runs(newest, scenario) &&
            isfinite(kt_trend_get_value(trend, metric, newest_index - 1)))
            return kt_build_fail_missing_scenario(newest, scenario, error);
    }
    return kt_check_allocation(!is_searched || KT_VECTOR_PUSH(trend->rows, row), error);
}

static bool add_rows(kt_trend *trend, const kt_trend_options *options, kt_error *error) {
    kt_metric_refs metrics = {};
    kt_row_name name;
    kt_row_name_init(&name);
    bool is_added = kt_metric_matrix_list_metrics(&trend->matrix, trend->builds->runs.items->kind,
                                                  KT_ROW_SET_ALL, &metrics, error);
    for (size_t i = 0; is_added && i < metrics.count; i++)
        is_added = add_row(trend, metrics.items[i], options, &name, error);
    kt_row_name_free(&name);
    KT_VECTOR_FREE(metrics);
    return is_added && kt_check_overrides_matched(options->overrides, options->override_count,
                                                  trend->is_override_matched, error);
}

static double get_change_size(const kt_trend_change *change) {
    return fabs(change->after - change->before) / fmax(fabs(change->before), fabs(change->after));
}

static int compare_changes(const void *left, const void *right) {
    const kt_trend_change *left_change = left, *right_change = right;
    int order = KT_COMPARE(right_change->is_regression, left_change->is_regression);
    order = order ? order : KT_COMPARE(get_change_size(right_change), get_change_size(left_change));
    order = order ? order : KT_COMPARE(left_change->onset_index, right_change->onset_index);
    order = order
                ? order
                : KT_COMPARE(left_change->row.metric.row_index, right_change->row.metric.row_index);
    return order ? order : KT_COMPARE(left_change->row.metric.id, right_change->row.metric.id);
}

static bool compute_trend(kt_trend *trend, const char *const *paths, size_t path_count,
                          const kt_trend_options *options, kt_error *error) {
    if (path_count < 2 || path_count > KT_MAX_BUILDS)
        return kt_fail(error, path_count < 2 ? KT_ERR_FORMAT : KT_ERR_LIMIT,
                       "a trend needs from 2 builds to the limit of %u, not %zu; each path is one "
                       "build, so name the files of a history",
                       KT_MAX_BUILDS, path_count);
    trend->builds = kt_allocate(path_count, sizeof *trend->builds, error);
    trend->is_override_matched = kt_allocate(options->override_count, sizeof(bool), error);
    if (!trend->builds || !trend->is_override_matched)
        return false;
    trend->build_count = path_count;
    if (!load_builds(trend, paths, options, error) || !fill_matrix(trend, error) ||
        !add_rows(trend, options, error) || !kt_trend_find_changes(trend, error))
        return false;
    KT_VECTOR_SORT(trend->changes, compare_changes);
    return true;
}

bool kt_trend_compute(kt_trend *trend, const char *const *paths, size_t path_count,
                      const kt_trend_options *options, kt_error *error) {
    *trend = (kt_trend){.threshold = options->threshold};
    if (compute_trend(trend, paths, path_count, options, error))
        return true;
    kt_trend_free(trend);
    return false;
}

void kt_trend_free(kt_trend *trend) {
    kt_metric_matrix_free(&trend->matrix);
    for (size_t i = 0; i < trend->build_count; i++)
        kt_build_free(&trend->builds[i]);
    free(trend->builds);
    free(trend->is_override_matched);
    KT_VECTOR_FREE(trend->rows);
    KT_VECTOR_FREE(trend->changes);
    *trend = (kt_trend){};
}
