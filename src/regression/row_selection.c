#include "regression/row_selection.h"

#include "base/memory.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/run.h"
#include "regression/diff_row.h"
#include "regression/row_pattern.h"

typedef struct row_selector {
    kt_diff *diff;
    const kt_row_override *overrides;
    size_t override_count;
    kt_row_name name;
} row_selector;

/* Returns whether `row` belongs to a span or function that holds a minor share of both sides. */
static bool is_minor_row(const kt_diff *diff, const kt_compared_row *row) {
    const kt_run *run = kt_diff_get_first_run(diff);
    kt_metric_ref weight = row->metric;
    weight.id =
        kt_run_get_share_metric(run, diff->matrix.rows.items[weight.row_index].subject->family);
    if (weight.id == KT_METRIC_COUNT)
        return false;
    kt_row_samples samples;
    kt_row_samples_load(&samples, diff, weight, KT_SUBSET_ALL);
    kt_value_pair total =
        kt_diff_get_overview_values(diff, row, kt_run_get_primary_metric(run), KT_SUBSET_ALL);
    return samples.before < KT_MIN_COUNTED_SHARE * total.before &&
           samples.after < KT_MIN_COUNTED_SHARE * total.after;
}

static bool apply_overrides(row_selector *selector, kt_compared_row *row,
                            const kt_row_samples *samples, kt_error *error) {
    kt_diff *diff = selector->diff;
    if (!selector->override_count ||
        !(samples->is_present[KT_DIFF_BEFORE] || samples->is_present[KT_DIFF_AFTER]))
        return true;
    if (!kt_row_name_set(&selector->name, &diff->matrix, row->metric, error))
        return false;
    const kt_row_override *override = kt_find_row_override(
        &selector->name, selector->overrides, selector->override_count, diff->is_override_matched);
    if (!override)
        return true;
    row->is_counted = override->is_counted;
    row->is_ignored = !override->is_counted;
    if (row->is_counted && !samples->is_present[KT_DIFF_AFTER])
        return kt_build_fail_missing_row(&diff->builds[KT_DIFF_AFTER], selector->name.text.start,
                                         error);
    return true;
}

static bool add_row(row_selector *selector, kt_metric_ref metric, kt_error *error) {
    kt_diff *diff = selector->diff;
    kt_row_samples samples;
    kt_row_samples_load(&samples, diff, metric, KT_SUBSET_ALL);
    kt_compared_row row = {.metric = metric, .before = samples.before, .after = samples.after};
    if (!kt_diff_count_subset_runs(diff, &row, KT_SUBSET_ALL, KT_DIFF_BEFORE))
        return true;
    row.is_ignored = is_minor_row(diff, &row);
    row.is_counted = kt_metric_has_flag(metric.id, KT_METRIC_IS_COUNTED) && !row.is_ignored;
    if (!apply_overrides(selector, &row, &samples, error))
        return false;
    if (!kt_diff_count_subset_runs(diff, &row, KT_SUBSET_ALL, KT_DIFF_AFTER))
        return !row.is_counted || !samples.is_present[KT_DIFF_BEFORE] ||
               kt_build_fail_missing_scenario(
                   &diff->builds[KT_DIFF_AFTER],
                   kt_metric_matrix_get_scenario(&diff->matrix, metric.row_index), error);
    if (diff->rule == KT_RULE_ORIGINAL &&
        (row.before <= 0 || row.before < kt_metric_get_min_delta(metric.id)))
        row.is_counted = false;
    return kt_check_allocation(KT_VECTOR_PUSH(diff->rows, row), error);
}

static bool add_rows(row_selector *selector, const kt_metric_refs *metrics, kt_error *error) {
    kt_diff *diff = selector->diff;
    if (!KT_VECTOR_RESERVE(diff->rows, metrics->count) ||
        !KT_ARENA_ALLOCATE(&diff->arena, diff->is_override_matched, selector->override_count))
        return kt_fail_memory(error);
    for (size_t i = 0; i < metrics->count; i++)
        if (!add_row(selector, metrics->items[i], error))
            return false;
    return kt_check_overrides_matched(selector->overrides, selector->override_count,
                                      diff->is_override_matched, error);
}

bool kt_diff_select_rows(kt_diff *diff, const kt_row_override *overrides, size_t override_count,
                         kt_error *error) {
    row_selector selector = {
        .diff = diff, .overrides = overrides, .override_count = override_count};
    kt_row_name_init(&selector.name);
    kt_row_set row_set = kt_diff_has_original_rows(diff) ? KT_ROW_SET_ORIGINAL : KT_ROW_SET_STRICT;
    kt_metric_refs metrics = {};
    bool is_selected =
        kt_metric_matrix_list_metrics(&diff->matrix, kt_diff_get_first_run(diff)->kind, row_set,
                                      &metrics, error) &&
        add_rows(&selector, &metrics, error);
    KT_VECTOR_FREE(metrics);
    kt_row_name_free(&selector.name);
    return is_selected;
}
