#include "regression/diff_row.h"

#include "metrics/metric_set.h"

#include <assert.h>

static double compute_side_median(kt_side_samples side) {
    if (side.run_count == 1)
        return side.values[0];
    double values[KT_MAX_RUNS];
    memcpy(values, side.values, side.run_count * sizeof *values);
    return kt_compute_median(values, side.run_count);
}

void kt_row_samples_load(kt_row_samples *samples, const kt_diff *diff, kt_metric_ref metric,
                         kt_frame_subset subset) {
    size_t run_count = kt_diff_get_run_count(diff);
    const kt_metric_group *const *cells =
        kt_metric_matrix_get_cells(&diff->matrix, metric.row_index) + subset * run_count;
    assert(run_count >= 2);
    samples->counts = diff->run_counts;
    samples->is_present[KT_DIFF_BEFORE] = samples->is_present[KT_DIFF_AFTER] = false;
    for (size_t i = 0; i < run_count; i++) {
        /* A repeated row has its own value in BEFORE; see KT_DUPLICATES_REPEAT. */
        bool is_row_subject =
            cells[i] && diff->rule == KT_RULE_ORIGINAL && i == 0 && subset == KT_SUBSET_ALL;
        const kt_metric_group *group =
            is_row_subject ? diff->matrix.rows.items[metric.row_index].subject : cells[i];
        double value = kt_metric_group_get_value(group, metric.id);
        samples->is_present[i >= diff->run_counts.before] |= isfinite(value) != 0;
        samples->values[i] = isfinite(value) ? value : 0;
        samples->summaries[i] = kt_metric_group_get_summary(group, metric.id);
    }
    samples->before = compute_side_median(kt_row_samples_get_side(samples, KT_DIFF_BEFORE));
    samples->after = compute_side_median(kt_row_samples_get_side(samples, KT_DIFF_AFTER));
}

kt_side_samples kt_row_samples_get_side(const kt_row_samples *samples, kt_diff_side side) {
    size_t first_index = side == KT_DIFF_AFTER ? samples->counts.before : 0;
    return (kt_side_samples){side == KT_DIFF_AFTER ? samples->counts.after : samples->counts.before,
                             samples->values + first_index, samples->summaries + first_index};
}

kt_value_pair kt_diff_get_overview_values(const kt_diff *diff, const kt_compared_row *row,
                                          kt_metric_id id, kt_frame_subset subset) {
    uint32_t row_index = kt_metric_matrix_get_overview_row(&diff->matrix, row->metric.row_index);
    kt_row_samples samples;
    kt_row_samples_load(&samples, diff, (kt_metric_ref){row_index, id}, subset);
    return (kt_value_pair){samples.before, samples.after};
}

size_t kt_diff_count_subset_runs(const kt_diff *diff, const kt_compared_row *row,
                                 kt_frame_subset subset, kt_diff_side side) {
    uint32_t row_index = kt_metric_matrix_get_overview_row(&diff->matrix, row->metric.row_index);
    const kt_metric_group *const *cells = kt_metric_matrix_get_cells(&diff->matrix, row_index) +
                                          subset * kt_diff_get_run_count(diff) +
                                          (side == KT_DIFF_AFTER ? diff->run_counts.before : 0);
    size_t run_count = 0;
    for (size_t i = 0; i < diff->builds[side].run_count; i++)
        run_count += cells[i] != nullptr;
    return run_count;
}

double kt_diff_get_increase(const kt_diff *diff, const kt_compared_row *row,
                            kt_frame_subset subset) {
    double increase = row->after - row->before;
    if (increase <= 0 || row->metric.id != KT_METRIC_GAP_BUSY)
        return increase;
    kt_value_pair wait =
        kt_diff_get_overview_values(diff, row, kt_get_phase_metric(KT_PHASE_VSYNC_WAIT), subset);
    return fmax(0, increase - fmax(0, wait.after - wait.before));
}
