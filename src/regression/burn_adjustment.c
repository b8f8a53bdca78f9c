#include "regression/burn_adjustment.h"

#include "base/error.h"
#include "metrics/catalog.h"
#include "metrics/run.h"
#include "regression/diff_row.h"
#include "regression/noise_test.h"
#include "regression/row_evaluation.h"

static double get_burn_share_change(const kt_diff *diff, const kt_compared_row *row) {
    kt_value_pair frames = kt_diff_get_overview_values(diff, row, KT_METRIC_FRAMES, KT_SUBSET_ALL);
    kt_value_pair burn_frames =
        kt_diff_get_overview_values(diff, row, KT_METRIC_BURN_FRAMES, KT_SUBSET_ALL);
    return kt_compute_burn_share_change(frames, burn_frames);
}

static bool can_mask_regression(const kt_diff *diff, const kt_compared_row *row) {
    return diff->rule != KT_RULE_ORIGINAL &&
           get_burn_share_change(diff, row) <= -KT_MIN_MASKING_SHARE_CHANGE;
}

static bool is_subset_comparable(const kt_diff *diff, const kt_compared_row *row,
                                 kt_frame_subset subset) {
    return kt_diff_count_subset_runs(diff, row, subset, KT_DIFF_BEFORE) ==
               diff->run_counts.before &&
           kt_diff_count_subset_runs(diff, row, subset, KT_DIFF_AFTER) == diff->run_counts.after;
}

static bool has_increased(const kt_compared_row *row) {
    return row->outcome == KT_OUTCOME_REGRESSED || kt_compared_row_is_inconclusive_increase(row);
}

/* Copies the rows of `diff` to `rows` and evaluates them on `subset`. Only the rows that the change
 * of share affects stay counted. */
static bool evaluate_subset(const kt_diff *diff, kt_frame_subset subset, kt_compared_rows *rows,
                            kt_error *error) {
    if (!KT_VECTOR_APPEND(*rows, diff->rows))
        return kt_fail_memory(error);
    for (size_t i = 0; i < rows->count; i++) {
        kt_compared_row *row = &rows->items[i];
        row->is_counted =
            row->is_counted && kt_metric_has_flag(row->metric.id, KT_METRIC_IS_PER_FRAME) &&
            is_subset_comparable(diff, row, subset) && get_burn_share_change(diff, row) < 0;
    }
    return kt_diff_evaluate_rows(diff, rows, subset, nullptr, error);
}

static void adjust_row(const kt_diff *diff, kt_compared_row *row, const kt_compared_row *in_burns,
                       const kt_compared_row *in_others) {
    if (has_increased(row)) {
        /* Without other frames on both sides, those of AFTER have nothing to be compared with. */
        if (!in_others->is_counted || in_burns->outcome == KT_OUTCOME_REGRESSED ||
            in_others->outcome == KT_OUTCOME_REGRESSED)
            return;
        row->is_exempt = !has_increased(in_burns) && !has_increased(in_others);
        row->outcome = row->is_exempt ? KT_OUTCOME_WITHIN_THRESHOLD : KT_OUTCOME_INCONCLUSIVE;
        row->evidence = KT_EVIDENCE_NONE;
        row->decile_ratio = 0;
    }
    if (!can_mask_regression(diff, row))
        return;
    const kt_compared_row *in_subset[] = {[KT_SUBSET_BURN] = in_burns,
                                          [KT_SUBSET_OTHER] = in_others};
    for (kt_frame_subset subset = KT_SUBSET_BURN; subset < KT_SUBSET_COUNT; subset++) {
        kt_row_samples samples;
        kt_row_samples_load(&samples, diff, row->metric, subset);
        if (in_subset[subset]->outcome != KT_OUTCOME_REGRESSED ||
            kt_metric_catalog[row->metric.id].statistic != KT_STATISTIC_MEAN ||
            !kt_side_has_deciles(kt_row_samples_get_side(&samples, KT_DIFF_AFTER)))
            continue;
        row->outcome = KT_OUTCOME_REGRESSED;
        row->evidence = in_subset[subset]->evidence;
        row->regressed_subset = subset;
    }
}

/* An animation of fixed length that gets faster draws more frames, whose work adds up to more. */
static bool is_explained_by_frame_rate(const kt_diff *diff, const kt_compared_row *row) {
    if (row->metric.id != KT_METRIC_BURN_TIME || !is_subset_comparable(diff, row, KT_SUBSET_BURN))
        return false;
    kt_value_pair duration =
        kt_diff_get_overview_values(diff, row, KT_METRIC_BURN_DURATION, KT_SUBSET_ALL);
    kt_value_pair work = kt_diff_get_overview_values(diff, row, KT_METRIC_WORK, KT_SUBSET_BURN);
    return duration.after <= duration.before * (1 + diff->threshold) && work.after < work.before;
}

bool kt_diff_depends_on_burns(const kt_diff *diff) {
    if (kt_diff_get_first_run(diff)->kind != KT_RUN_FRAMES ||
        (diff->rule == KT_RULE_ORIGINAL && diff->is_exact))
        return false;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const kt_compared_row *row = &diff->rows.items[i];
        if (has_increased(row) &&
            (row->metric.id == KT_METRIC_BURN_TIME || get_burn_share_change(diff, row) < 0))
            return true;
        if (row->metric.id == KT_METRIC_FRAMES && can_mask_regression(diff, row))
            return true;
    }
    return false;
}

bool kt_diff_adjust_for_burns(kt_diff *diff, kt_error *error) {
    for (size_t i = 0; i < diff->rows.count; i++) {
        kt_compared_row *row = &diff->rows.items[i];
        if (has_increased(row) && is_explained_by_frame_rate(diff, row)) {
            row->outcome = KT_OUTCOME_WITHIN_THRESHOLD;
            row->evidence = KT_EVIDENCE_NONE;
            row->is_exempt = true;
        }
    }

    kt_compared_rows in_burns = {}, in_others = {};
    bool is_evaluated = evaluate_subset(diff, KT_SUBSET_BURN, &in_burns, error) &&
                        evaluate_subset(diff, KT_SUBSET_OTHER, &in_others, error);
    for (size_t i = 0; is_evaluated && i < diff->rows.count; i++)
        adjust_row(diff, &diff->rows.items[i], &in_burns.items[i], &in_others.items[i]);
    KT_VECTOR_FREE(in_burns);
    KT_VECTOR_FREE(in_others);
    return is_evaluated;
}
