/* Reads the values of one row of a diff from its matrix. */
#ifndef KT_REGRESSION_DIFF_ROW_H
#define KT_REGRESSION_DIFF_ROW_H

#include "kuitrace/limits.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/run.h"
#include "metrics/sample_series.h"
#include "metrics/significance.h"
#include "regression/diff_result.h"
#include "regression/noise_test.h"

/* One metric in every run: those of BEFORE, then those of AFTER. */
typedef struct kt_row_samples {
    kt_run_counts counts;
    double values[2 * KT_MAX_RUNS]; /* 0 where the run lacks the metric. */
    const kt_sample_summary *summaries[2 * KT_MAX_RUNS];
    bool is_present[KT_DIFF_SIDE_COUNT]; /* Some run of the side has the metric. */
    double before, after;                /* The medians. */
} kt_row_samples;

/* Fills in `samples` with `metric` over the frames of `subset`, which the matrix must have. */
void kt_row_samples_load(kt_row_samples *samples, const kt_diff *diff, kt_metric_ref metric,
                         kt_frame_subset subset);

kt_side_samples kt_row_samples_get_side(const kt_row_samples *samples, kt_diff_side side);

/* Returns the medians of the metric `id` of the whole run, in the scenario of `row`. */
kt_value_pair kt_diff_get_overview_values(const kt_diff *diff, const kt_compared_row *row,
                                          kt_metric_id id, kt_frame_subset subset);

/* Returns how many runs of `side` have frames of `subset` in the scenario of `row`. */
size_t kt_diff_count_subset_runs(const kt_diff *diff, const kt_compared_row *row,
                                 kt_frame_subset subset, kt_diff_side side);

/* Returns after - before of `row`, whose values are those of `subset`. For the busy time of the
 * gaps it excludes any rise of the wait for vsync, which that time contains. */
double kt_diff_get_increase(const kt_diff *diff, const kt_compared_row *row,
                            kt_frame_subset subset);

#endif
