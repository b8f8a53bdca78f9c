#include "regression/check.h"

#include "base/memory.h"
#include "metrics/metric_set.h"
#include "regression/row_pattern.h"

#include <math.h>

/* The minimum margins of a suggested limit, as shares of the median. That of a single run is larger
 * because its noise is unknown. */
static constexpr double MIN_MARGIN = 0.1;
static constexpr double SINGLE_RUN_MARGIN = 0.5;

/* A 95th percentile of fewer calls is their maximum, which is too noisy to suggest a limit for. */
static constexpr double MIN_PERCENTILE_CALL_COUNT = 20;

typedef enum limit_match : uint8_t { MATCHES_NO_ROW, MATCHES_OTHER_UNIT, MATCHES_ROW } limit_match;

double kt_checked_row_get_headroom(const kt_checked_row *row) {
    if (row->value == row->max_value)
        return 0;
    return row->max_value > 0 ? 1 - row->value / row->max_value : copysign(INFINITY, -row->value);
}

static bool init_check(kt_check *check, const kt_build *build, kt_metric_refs *metrics,
                       kt_error *error) {
    *check = (kt_check){.build = build, .matrix = {.column_count = build->run_count}};
    return kt_build_add_to_matrix(build, KT_SUBSET_ALL, &check->matrix, 0, error) &&
           kt_metric_matrix_list_metrics(&check->matrix, build->runs.items->kind, KT_ROW_SET_ALL,
                                         metrics, error);
}

static bool add_limited_row(kt_check *check, kt_metric_ref metric, const kt_metric_limits *limits,
                            limit_match *matches, kt_row_name *name, kt_error *error) {
    kt_checked_row row = {metric,
                          kt_metric_matrix_get_median(&check->matrix, metric.row_index, metric.id),
                          INFINITY, false};
    if (isnan(row.value))
        return true;
    if (!kt_row_name_set(name, &check->matrix, metric, error))
        return false;
    for (size_t i = 0; i < limits->list.count; i++) {
        const kt_metric_limit *limit = &limits->list.items[i];
        if (!kt_row_name_matches(name, limit->pattern))
            continue;
        bool fits_unit = kt_metric_limit_fits_unit(limit, kt_check_get_unit(check, &row));
        matches[i] = (limit_match)kt_max(matches[i], fits_unit ? MATCHES_ROW : MATCHES_OTHER_UNIT);
        if (fits_unit && limit->max_value < row.max_value) {
            row.max_value = limit->max_value;
            row.is_size = limit->dimension == KT_DIMENSION_SIZE;
        }
    }
    check->exceeded_count += kt_checked_row_is_exceeded(&row);
    return kt_check_allocation(isinf(row.max_value) || KT_VECTOR_PUSH(check->rows, row), error);
}

static bool check_limits_matched(const kt_check *check, const kt_metric_limits *limits,
                                 const limit_match *matches, kt_error *error) {
    for (size_t i = 0; i < limits->list.count; i++) {
        const char *pattern = limits->list.items[i].pattern;
        if (matches[i] == MATCHES_OTHER_UNIT)
            return kt_fail(error, KT_ERR_ARGUMENT,
                           "the limit for '%s' has the wrong unit: a time needs ns, us, ms or s, a "
                           "share needs %%, a size B, KiB, MiB or GiB, and a count no unit",
                           pattern);
        if (matches[i] == MATCHES_NO_ROW)
            return kt_fail(error, KT_ERR_NOT_FOUND, "%s: the limit for '%s' matches no row",
                           check->build->name, pattern);
    }
    return true;
}

static int compare_headrooms(const void *left, const void *right) {
    const kt_checked_row *left_row = left, *right_row = right;
    int order =
        KT_COMPARE(kt_checked_row_get_headroom(left_row), kt_checked_row_get_headroom(right_row));
    order = order ? order : KT_COMPARE(left_row->metric.row_index, right_row->metric.row_index);
    return order ? order : KT_COMPARE(left_row->metric.id, right_row->metric.id);
}

static bool add_limited_rows(kt_check *check, const kt_metric_refs *metrics,
                             const kt_metric_limits *limits, kt_error *error) {
    limit_match *matches = kt_allocate(limits->list.count, sizeof *matches, error);
    if (!matches)
        return false;
    kt_row_name name;
    kt_row_name_init(&name);
    size_t added_count = 0;
    while (added_count < metrics->count &&
           add_limited_row(check, metrics->items[added_count], limits, matches, &name, error))
        added_count++;
    bool is_added =
        added_count == metrics->count && check_limits_matched(check, limits, matches, error);
    kt_row_name_free(&name);
    free(matches);
    KT_VECTOR_SORT(check->rows, compare_headrooms);
    return is_added;
}

bool kt_check_evaluate(kt_check *check, const kt_build *build, const kt_metric_limits *limits,
                       kt_error *error) {
    kt_metric_refs metrics = {};
    bool is_evaluated = init_check(check, build, &metrics, error) &&
                        add_limited_rows(check, &metrics, limits, error);
    KT_VECTOR_FREE(metrics);
    if (!is_evaluated)
        kt_check_free(check);
    return is_evaluated;
}

static bool should_suggest_limit(const kt_check *check, const kt_checked_row *row) {
    kt_metric_id id = row->metric.id;
    size_t row_index = row->metric.row_index;
    /* The busy time of the gaps contains the wait for vsync, which grows when the app gets faster.
     */
    if (isnan(row->value) || id == KT_METRIC_GAP_BUSY ||
        kt_is_minor_row(&check->matrix, row_index, check->build->runs.items))
        return false;
    if (id == KT_METRIC_SPAN_P95)
        return row->value >= kt_metric_get_min_delta(id) &&
               kt_metric_matrix_get_median(&check->matrix, row_index, KT_METRIC_SPAN_CALLS) >=
                   MIN_PERCENTILE_CALL_COUNT;
    if (!kt_metric_has_flag(id, KT_METRIC_IS_COUNTED))
        return false;
    return id == KT_METRIC_OVER_BUDGET_SHARE || id == KT_METRIC_LONGEST_STALL ||
           (row->value > 0 && row->value >= kt_metric_get_min_delta(id));
}

/* Rounds a positive `value` up to two significant digits. */
static double round_up_to_two_digits(double value) {
    static constexpr double ROUNDING_TOLERANCE = 1e-9;
    double exponent = floor(log10(value)) - 1, power = pow(10, fabs(exponent));
    value *= 1 - ROUNDING_TOLERANCE;
    return exponent < 0 ? ceil(value * power) / power : ceil(value / power) * power;
}

static double suggest_limit(const kt_check *check, const kt_checked_row *row) {
    const kt_metric_group *const *cells =
        kt_metric_matrix_get_cells(&check->matrix, row->metric.row_index);
    double min_value = row->value, max_value = row->value;
    for (size_t i = 0; i < check->matrix.column_count; i++) {
        min_value = fmin(min_value, kt_metric_group_get_value(cells[i], row->metric.id));
        max_value = fmax(max_value, kt_metric_group_get_value(cells[i], row->metric.id));
    }
    double share = check->matrix.column_count > 1 ? MIN_MARGIN : SINGLE_RUN_MARGIN;
    double margin = fmax(share * row->value, max_value - min_value);
    kt_metric_unit unit = kt_check_get_unit(check, row);
    if (unit == KT_UNIT_TIME || unit == KT_UNIT_PERCENT)
        margin = fmax(margin, kt_metric_get_min_delta(row->metric.id));
    return round_up_to_two_digits(max_value + margin);
}

bool kt_check_suggest(kt_check *check, const kt_build *build, kt_error *error) {
    kt_metric_refs metrics = {};
    bool is_suggested = init_check(check, build, &metrics, error);
    for (size_t i = 0; is_suggested && i < metrics.count; i++) {
        kt_metric_ref metric = metrics.items[i];
        kt_checked_row row = {
            metric, kt_metric_matrix_get_median(&check->matrix, metric.row_index, metric.id), 0,
            false};
        if (!should_suggest_limit(check, &row))
            continue;
        row.max_value = suggest_limit(check, &row);
        is_suggested = kt_check_allocation(KT_VECTOR_PUSH(check->rows, row), error);
    }
    KT_VECTOR_FREE(metrics);
    if (!is_suggested)
        kt_check_free(check);
    return is_suggested;
}

void kt_check_free(kt_check *check) {
    kt_metric_matrix_free(&check->matrix);
    KT_VECTOR_FREE(check->rows);
    *check = (kt_check){};
}
