#include "regression/build_median.h"

#include "base/memory.h"
#include "base/text.h"
#include "kuitrace/limits.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/metric_set.h"
#include "metrics/run.h"
#include "metrics/sample_series.h"
#include "metrics/significance.h"

/* Adds the median lower decile of metric `id`, if every run has one. */
static bool add_median_summary(kt_metric_set *set, kt_metric_group *group, kt_metric_id id,
                               const kt_metric_group *const *cells, size_t run_count,
                               kt_error *error) {
    double deciles[KT_MAX_RUNS];
    kt_sample_summary median = {.sample_count = UINT64_MAX};
    for (size_t i = 0; i < run_count; i++) {
        const kt_sample_summary *summary = kt_metric_group_get_summary(cells[i], id);
        if (!kt_sample_summary_has_decile(summary))
            return true;
        deciles[i] = summary->lower_decile;
        median.sample_count = kt_min(median.sample_count, summary->sample_count);
    }
    median.lower_decile = (float)kt_compute_median(deciles, run_count);
    return kt_metric_set_add_summary(set, group, id, &median, error);
}

static bool add_median_groups(kt_metric_set *set, const kt_metric_matrix *matrix, kt_error *error) {
    for (size_t row_index = 0; row_index < matrix->rows.count; row_index++) {
        const kt_metric_group *subject = matrix->rows.items[row_index].subject;
        kt_metric_group *group =
            kt_metric_set_add_group(set, subject->family, subject->name, subject->origin, error);
        if (!group)
            return false;
        const kt_metric_family_definition *family = &kt_metric_family_table[subject->family];
        for (kt_metric_id id = family->first_id; id < family->end_id; id++) {
            kt_metric_group_set_value(group, id,
                                      kt_metric_matrix_get_median(matrix, row_index, id));
            if (!add_median_summary(set, group, id, kt_metric_matrix_get_cells(matrix, row_index),
                                    matrix->column_count, error))
                return false;
        }
    }
    return kt_metric_set_copy_subjects(set, error);
}

/* Leaves `median` empty if a run has no frames in `subset`. */
static bool compute_median_set(kt_metric_set *median, const kt_run *runs, size_t run_count,
                               kt_frame_subset subset, kt_error *error) {
    for (size_t i = 0; i < run_count; i++)
        if (!kt_run_get_subset(&runs[i], subset))
            return true;
    kt_metric_matrix matrix = {.column_count = run_count};
    size_t added_count = 0;
    while (added_count < run_count &&
           kt_metric_matrix_add_set(&matrix, added_count, KT_TEXT(""),
                                    kt_run_get_subset(&runs[added_count], subset), error))
        added_count++;
    bool is_computed = added_count == run_count && add_median_groups(median, &matrix, error);
    kt_metric_matrix_free(&matrix);
    return is_computed;
}

static bool compute_median_run(kt_run *median, const kt_run *runs, size_t run_count,
                               kt_error *error) {
    *median = (kt_run){.app = KT_TEXT(""), .kind = runs->kind, .weight_unit = runs->weight_unit};
    if (!kt_run_copy_text(median, runs->path, &median->path, error) ||
        !kt_run_copy_text(median, runs->weight_name, &median->weight_name, error))
        return false;
    /* A subset that is the whole run needs no set of its own. */
    for (kt_frame_subset subset = 0; subset < KT_SUBSET_COUNT; subset++)
        if ((subset == KT_SUBSET_ALL || !kt_run_get_subset(median, subset)) &&
            !compute_median_set(&median->sets[subset], runs, run_count, subset, error))
            return false;
    return true;
}

bool kt_build_reduce_to_median(kt_build *build, kt_error *error) {
    if (build->run_count == 1)
        return true;
    kt_build reduced = {};
    bool is_reduced =
        kt_check_allocation(KT_VECTOR_EXTEND(reduced.runs, build->scenarios.count), error);
    for (size_t i = 0; is_reduced && i < build->scenarios.count; i++)
        is_reduced = compute_median_run(&reduced.runs.items[i], kt_build_get_runs(build, i),
                                        build->run_count, error);
    if (is_reduced) {
        typeof(build->runs) original_runs = build->runs;
        build->runs = reduced.runs;
        build->run_count = 1;
        reduced.runs = original_runs;
    }
    kt_build_free(&reduced);
    return is_reduced;
}
