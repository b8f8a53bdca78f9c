#include "regression/build.h"

#include "base/error.h"
#include "base/text.h"
#include "kuitrace/limits.h"
#include "metrics/metric_set.h"
#include "metrics/significance.h"

#include <math.h>

const kt_run *kt_build_find_runs(const kt_build *build, kt_text scenario) {
    for (size_t i = 0; i < build->scenarios.count; i++)
        if (kt_text_equals(build->scenarios.items[i], scenario))
            return kt_build_get_runs(build, i);
    return nullptr;
}

double kt_compute_run_median(const kt_run *runs, size_t run_count, kt_metric_id id) {
    double values[KT_MAX_RUNS];
    size_t value_count = 0;
    for (size_t i = 0; i < run_count; i++) {
        values[value_count] = kt_run_get_value(&runs[i], id);
        if (!isnan(values[value_count]))
            value_count++;
    }
    return value_count ? kt_compute_median(values, value_count) : 0;
}

bool kt_build_add_to_matrix(const kt_build *build, kt_frame_subset subset, kt_metric_matrix *matrix,
                            size_t first_column_index, kt_error *error) {
    for (size_t i = 0; i < build->runs.count; i++) {
        const kt_metric_set *set = kt_run_get_subset(&build->runs.items[i], subset);
        if (set &&
            !kt_metric_matrix_add_set(matrix, first_column_index + i % build->run_count,
                                      build->scenarios.items[i / build->run_count], set, error))
            return false;
    }
    return true;
}

bool kt_is_minor_row(const kt_metric_matrix *matrix, size_t row_index, const kt_run *run) {
    kt_metric_id id = kt_run_get_share_metric(run, matrix->rows.items[row_index].subject->family);
    if (id == KT_METRIC_COUNT)
        return false;
    const kt_metric_group *const *cells = kt_metric_matrix_get_cells(matrix, row_index);
    const kt_metric_group *const *overviews =
        kt_metric_matrix_get_cells(matrix, kt_metric_matrix_get_overview_row(matrix, row_index));
    for (size_t i = 0; i < matrix->column_count; i++) {
        double total = kt_metric_group_get_value(overviews[i], kt_run_get_primary_metric(run));
        if (kt_metric_group_get_value(cells[i], id) >= KT_MIN_COUNTED_SHARE * total)
            return false;
    }
    return true;
}

bool kt_build_check_usable(const kt_build *build, kt_error *error) {
    for (size_t i = 0; i < build->runs.count; i++)
        if (!kt_run_check_usable(&build->runs.items[i], error) ||
            !kt_run_check_comparable(build->runs.items, build->runs.items->path.data,
                                     &build->runs.items[i], build->runs.items[i].path.data, error))
            return false;
    return true;
}

static const char *describe_settings(const kt_build *build) {
    return build->settings.size ? build->settings.data : "the defaults";
}

bool kt_build_check_comparable(const kt_build *build, const kt_build *other, kt_error *error) {
    if (!kt_text_equals(build->settings, other->settings))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s was measured with %s and %s with %s; use the same options for both",
                       build->name, describe_settings(build), other->name,
                       describe_settings(other));
    if (!kt_run_check_comparable(build->runs.items, build->name, other->runs.items, other->name,
                                 error))
        return false;
    bool has_scenarios = kt_build_has_scenarios(build);
    if (has_scenarios != kt_build_has_scenarios(other)) {
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s has one file per scenario and %s has runs of one script, so they cannot "
                       "be paired",
                       has_scenarios ? build->name : other->name,
                       has_scenarios ? other->name : build->name);
    }
    return true;
}

bool kt_build_fail_missing_row(const kt_build *build, const char *row_name, kt_error *error) {
    return kt_fail(error, KT_ERR_NOT_FOUND,
                   "%s: no finite value for the counted row '%s', so it cannot be evaluated",
                   build->name, row_name);
}

bool kt_build_fail_missing_scenario(const kt_build *build, kt_text scenario, kt_error *error) {
    return kt_fail(error, KT_ERR_NOT_FOUND,
                   "%s: no file for the scenario '%s'; record it again, or ignore the rows '%s: *' "
                   "if it was removed",
                   build->name, scenario.data, scenario.data);
}

void kt_build_free(kt_build *build) {
    for (size_t i = 0; i < build->runs.count; i++)
        kt_run_free(&build->runs.items[i]);
    KT_VECTOR_FREE(build->runs);
    KT_VECTOR_FREE(build->scenarios);
    kt_arena_free(&build->arena);
    *build = (kt_build){};
}
