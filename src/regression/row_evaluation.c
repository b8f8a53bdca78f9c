#include "regression/row_evaluation.h"

#include "base/memory.h"
#include "metrics/catalog.h"
#include "metrics/significance.h"
#include "regression/diff_row.h"
#include "regression/noise_test.h"

static constexpr double PERCENTILE_JUMP_LEVEL = 0.005;
static constexpr double MIN_COUNT_Z_SCORE = 3;

/* Lower deciles are comparable only if AFTER has nearly as many samples per frame. */
static constexpr double MIN_SAMPLE_RATE_RATIO = 0.95;

typedef struct row_evaluator {
    const kt_diff *diff;
    kt_frame_subset subset;
    double *pair_scratch; /* One value per pair of a BEFORE and an AFTER run. */

    /* Of the current row. */
    kt_compared_row *row;
    kt_row_samples samples;
    double increase;
    kt_row_statistics statistics;
} row_evaluator;

static kt_direction classify_change(const row_evaluator *evaluator, double min_delta) {
    double size = fabs(evaluator->increase), before = fabs(evaluator->row->before);
    /* The quotient rounds as in the original, which matters at exactly the threshold. */
    if (size == 0 || size < min_delta ||
        (before > 0 && size / before <= evaluator->diff->threshold))
        return KT_DIRECTION_NONE;
    return evaluator->increase > 0 ? KT_DIRECTION_UP : KT_DIRECTION_DOWN;
}

static bool has_doubled(const row_evaluator *evaluator) {
    const kt_compared_row *row = evaluator->row;
    return fabs(evaluator->increase) >= fabs(evaluator->increase > 0 ? row->before : row->after);
}

static kt_side_samples get_lower_side(const row_evaluator *evaluator) {
    return kt_row_samples_get_side(&evaluator->samples,
                                   evaluator->increase > 0 ? KT_DIFF_BEFORE : KT_DIFF_AFTER);
}

static kt_side_samples get_higher_side(const row_evaluator *evaluator) {
    return kt_row_samples_get_side(&evaluator->samples,
                                   evaluator->increase > 0 ? KT_DIFF_AFTER : KT_DIFF_BEFORE);
}

static bool is_mean_over_frames(kt_metric_id id) {
    return kt_metric_catalog[id].statistic == KT_STATISTIC_MEAN &&
           kt_metric_has_flag(id, KT_METRIC_IS_PER_FRAME | KT_METRIC_IS_ADDITIVE) &&
           kt_metric_catalog[id].unit != KT_UNIT_PERCENT;
}

/* See KT_MIN_TAIL_OVERLAP. */
static bool is_percentile_jump(const row_evaluator *evaluator) {
    const kt_compared_row *row = evaluator->row;
    kt_metric_id next_id = kt_metric_get_next_statistic(row->metric.id);
    if (next_id == KT_METRIC_COUNT)
        return false;
    kt_value_pair next =
        kt_diff_get_overview_values(evaluator->diff, row, next_id, evaluator->subset);
    return (evaluator->increase > 0 ? next.before : next.after) >=
           KT_MIN_TAIL_OVERLAP * fmax(row->before, row->after);
}

/* A few frames over the budget can double by chance, as a Poisson count does. */
static bool is_count_fluctuation(const row_evaluator *evaluator) {
    const kt_compared_row *row = evaluator->row;
    if (row->metric.id != KT_METRIC_OVER_BUDGET_SHARE || fmin(row->before, row->after) == 0)
        return false;
    kt_value_pair frames =
        kt_diff_get_overview_values(evaluator->diff, row, KT_METRIC_FRAMES, evaluator->subset);
    double frames_per_percent = fmin(frames.before, frames.after) / 100;
    return fabs(evaluator->increase) * frames_per_percent <
           MIN_COUNT_Z_SCORE * sqrt((row->before + row->after) * frames_per_percent);
}

/* Under a varying script, only a mean of many samples is not expected to double by chance. */
static bool is_doubling_conclusive(const row_evaluator *evaluator) {
    if (evaluator->diff->has_varying_script)
        return is_mean_over_frames(evaluator->row->metric.id) &&
               kt_side_has_deciles(get_higher_side(evaluator));
    return !is_percentile_jump(evaluator) && !is_count_fluctuation(evaluator);
}

/* A percentile that jumps is past the threshold in many comparisons of unchanged code, so it alone
 * would use up the whole significance level. */
static double get_significance_level(const row_evaluator *evaluator) {
    if (!is_percentile_jump(evaluator))
        return KT_SIGNIFICANCE_LEVEL;
    return fmax(PERCENTILE_JUMP_LEVEL,
                1 / (double)kt_count_permutations(evaluator->diff->run_counts));
}

/* For a row whose medians moved past the threshold. */
static kt_evidence find_evidence(row_evaluator *evaluator) {
    const kt_diff *diff = evaluator->diff;
    kt_side_samples lower = get_lower_side(evaluator), higher = get_higher_side(evaluator);
    if (diff->is_exact)
        return KT_EVIDENCE_UNTESTED;
    if (evaluator->statistics.p_value <= get_significance_level(evaluator))
        return KT_EVIDENCE_PERMUTATION;
    if (has_doubled(evaluator) && is_doubling_conclusive(evaluator))
        return KT_EVIDENCE_DOUBLED;
    if (diff->rule != KT_RULE_RUNS)
        return kt_test_single_runs(lower.summaries[0], higher.summaries[0], diff->threshold);
    if (kt_side_has_deciles(lower) && kt_side_has_deciles(higher))
        return kt_test_lower_deciles(lower, higher, diff->threshold) > 0 ? KT_EVIDENCE_LOWER_DECILE
                                                                         : KT_EVIDENCE_NONE;
    return kt_test_trimmed_separation(lower, higher, diff->threshold) ? KT_EVIDENCE_SEPARATION
                                                                      : KT_EVIDENCE_NONE;
}

/* Returns the median number of samples per frame on `side`. */
static double compute_sample_rate(const row_evaluator *evaluator, kt_diff_side side,
                                  double frame_count) {
    kt_side_samples samples = kt_row_samples_get_side(&evaluator->samples, side);
    double sample_counts[KT_MAX_RUNS];
    for (size_t i = 0; i < samples.run_count; i++)
        sample_counts[i] = (double)samples.summaries[i]->sample_count;
    return kt_compute_median(sample_counts, samples.run_count) / fmax(frame_count, 1);
}

/* Interference in BEFORE can hide a regression from the medians of a mean. The lower deciles decide
 * where the interval of the mean allows one. Returns their ratio if it is a regression, else 0. */
static double find_masked_growth(const row_evaluator *evaluator) {
    const kt_diff *diff = evaluator->diff;
    const kt_compared_row *row = evaluator->row;
    if (diff->rule != KT_RULE_RUNS || diff->is_exact || !is_mean_over_frames(row->metric.id) ||
        row->metric.id == KT_METRIC_GAP_BUSY ||
        evaluator->statistics.delta_high <= diff->threshold * row->before)
        return 0;
    double ratio = kt_test_lower_deciles(
        kt_row_samples_get_side(&evaluator->samples, KT_DIFF_BEFORE),
        kt_row_samples_get_side(&evaluator->samples, KT_DIFF_AFTER), diff->threshold);
    if (ratio == 0 || row->before * (ratio - 1) < kt_metric_get_min_delta(row->metric.id))
        return 0;
    /* Removing the cheap calls also raises the lower decile. */
    kt_value_pair frames =
        kt_diff_get_overview_values(diff, row, KT_METRIC_FRAMES, evaluator->subset);
    double rate_ratio = compute_sample_rate(evaluator, KT_DIFF_AFTER, frames.after) /
                        compute_sample_rate(evaluator, KT_DIFF_BEFORE, frames.before);
    return rate_ratio >= MIN_SAMPLE_RATE_RATIO ? ratio : 0;
}

static bool is_clear_growth(const row_evaluator *evaluator) {
    const kt_diff *diff = evaluator->diff;
    kt_metric_id id = evaluator->row->metric.id;
    if (evaluator->row->is_ignored || !kt_metric_has_flag(id, KT_METRIC_IS_COST) ||
        classify_change(evaluator, kt_metric_get_min_delta(id)) != KT_DIRECTION_UP)
        return false;
    if (diff->rule != KT_RULE_RUNS)
        return kt_metric_catalog[id].unit == KT_UNIT_VALUE || has_doubled(evaluator);
    double before_max = -INFINITY, after_min = INFINITY;
    for (size_t i = 0; i < kt_diff_get_run_count(diff); i++) {
        if (i < diff->run_counts.before)
            before_max = fmax(before_max, evaluator->samples.values[i]);
        else
            after_min = fmin(after_min, evaluator->samples.values[i]);
    }
    return after_min - before_max > diff->threshold * fabs(before_max);
}

static kt_outcome evaluate_counted_row(row_evaluator *evaluator) {
    kt_compared_row *row = evaluator->row;
    double min_delta =
        evaluator->diff->rule == KT_RULE_ORIGINAL ? 0 : kt_metric_get_min_delta(row->metric.id);
    row->direction = classify_change(evaluator, min_delta);
    if (evaluator->samples.is_present[KT_DIFF_BEFORE] &&
        !evaluator->samples.is_present[KT_DIFF_AFTER])
        return KT_OUTCOME_MISSING;
    if (row->direction == KT_DIRECTION_NONE) {
        row->decile_ratio = (float)find_masked_growth(evaluator);
        row->evidence = row->decile_ratio > 0 ? KT_EVIDENCE_LOWER_DECILE : KT_EVIDENCE_NONE;
        return row->decile_ratio > 0 ? KT_OUTCOME_REGRESSED : KT_OUTCOME_WITHIN_THRESHOLD;
    }
    row->evidence = find_evidence(evaluator);
    if (row->evidence == KT_EVIDENCE_NONE)
        return KT_OUTCOME_INCONCLUSIVE;
    return row->direction == KT_DIRECTION_UP ? KT_OUTCOME_REGRESSED : KT_OUTCOME_IMPROVED;
}

/* The interval comes from the ratios of the runs where it can, so that it stays above -100%. */
static void compute_interval(row_evaluator *evaluator) {
    const kt_row_samples *samples = &evaluator->samples;
    kt_row_statistics *statistics = &evaluator->statistics;
    bool has_ratios = samples->before > 0;
    for (size_t i = 0; i < kt_diff_get_run_count(evaluator->diff); i++)
        has_ratios &= samples->values[i] >= 0;
    kt_compute_shift_interval(samples->values, samples->counts, evaluator->pair_scratch,
                              &statistics->delta_low, &statistics->delta_high);
    if (!has_ratios)
        return;
    double low, high;
    kt_compute_ratio_interval(samples->values, samples->counts, evaluator->pair_scratch, &low,
                              &high);
    statistics->delta_low = (low - 1) * samples->before;
    if (isfinite(high))
        statistics->delta_high = (high - 1) * samples->before;
}

static void evaluate_row(row_evaluator *evaluator, kt_compared_row *row,
                         const kt_p_values *p_values) {
    const kt_diff *diff = evaluator->diff;
    evaluator->row = row;
    kt_row_samples_load(&evaluator->samples, diff, row->metric, evaluator->subset);
    row->before = evaluator->samples.before;
    row->after = evaluator->samples.after;
    row->decile_ratio = 0;
    evaluator->increase = kt_diff_get_increase(diff, row, evaluator->subset);
    evaluator->statistics = (kt_row_statistics){NAN, NAN, NAN};
    if (p_values)
        evaluator->statistics.p_value =
            row->after >= row->before ? p_values->p_increase : p_values->p_decrease;
    if (diff->rule == KT_RULE_RUNS)
        compute_interval(evaluator);
    row->outcome = row->is_counted ? evaluate_counted_row(evaluator) : KT_OUTCOME_NOT_COUNTED;
    row->has_clear_growth = !row->is_counted && is_clear_growth(evaluator);
}

/* log(value + minimum change) up to a constant, mirrored for a negative counter or gauge. */
static double convert_to_log_scale(double value, kt_metric_id id) {
    return copysign(log1p(fabs(value) / fmax(kt_metric_get_min_delta(id), 1)), value);
}

/* Stores in `p_values` one entry per counted row. */
static bool run_permutation_test(row_evaluator *evaluator, const kt_compared_rows *rows,
                                 kt_p_values *p_values, kt_error *error) {
    const kt_diff *diff = evaluator->diff;
    size_t run_count = kt_diff_get_run_count(diff), counted_count = 0;
    double *log_values = kt_allocate(rows->count, run_count * sizeof *log_values, error);
    if (!log_values)
        return false;
    for (size_t i = 0; i < rows->count; i++) {
        const kt_compared_row *row = &rows->items[i];
        if (!row->is_counted)
            continue;
        kt_row_samples_load(&evaluator->samples, diff, row->metric, evaluator->subset);
        for (size_t run_index = 0; run_index < run_count; run_index++)
            log_values[counted_count * run_count + run_index] =
                convert_to_log_scale(evaluator->samples.values[run_index], row->metric.id);
        counted_count++;
    }
    bool is_allocated =
        kt_run_permutation_test(log_values, counted_count, diff->run_counts, p_values);
    free(log_values);
    return kt_check_allocation(is_allocated, error);
}

bool kt_diff_evaluate_rows(const kt_diff *diff, kt_compared_rows *rows, kt_frame_subset subset,
                           kt_row_statistics *statistics, kt_error *error) {
    bool needs_test = diff->rule == KT_RULE_RUNS && !diff->is_exact;
    row_evaluator evaluator = {.diff = diff, .subset = subset};
    evaluator.pair_scratch =
        kt_allocate(diff->run_counts.before * diff->run_counts.after, sizeof(double), error);
    kt_p_values *p_values = kt_allocate(needs_test ? rows->count : 0, sizeof *p_values, error);
    bool is_ready = evaluator.pair_scratch && p_values &&
                    (!needs_test || run_permutation_test(&evaluator, rows, p_values, error));
    const kt_p_values *next_p_values = p_values;
    for (size_t i = 0; is_ready && i < rows->count; i++) {
        kt_compared_row *row = &rows->items[i];
        evaluate_row(&evaluator, row, needs_test && row->is_counted ? next_p_values++ : nullptr);
        if (statistics)
            statistics[i] = evaluator.statistics;
    }
    free(evaluator.pair_scratch);
    free(p_values);
    return is_ready;
}
