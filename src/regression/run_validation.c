#include "regression/run_validation.h"

#include "base/error.h"
#include "io/file.h"
#include "metrics/catalog.h"
#include "metrics/run.h"
#include "metrics/significance.h"

/* A run is short if it has less than this share of BEFORE's median. */
static constexpr double SHORT_RUN_SHARE = 0.8;

/* With at least this many inputs in BEFORE, half as many in AFTER are not chance. */
static constexpr double MIN_INPUT_COUNT = 20;

/* Coalescing of pointer moves varies the input count of one script by less than this factor. */
static constexpr double MAX_SCRIPT_VARIATION = 1.05;

static bool check_run_counts(const kt_diff *diff, kt_error *error) {
    const kt_build *before = &diff->builds[KT_DIFF_BEFORE], *after = &diff->builds[KT_DIFF_AFTER];
    if (diff->rule != KT_RULE_RUNS || diff->is_exact ||
        (double)kt_count_permutations(diff->run_counts) * KT_SIGNIFICANCE_LEVEL >= 1)
        return true;
    return kt_fail(error, KT_ERR_FORMAT,
                   "too few runs: %zu in %s and %zu in %s could never differ significantly%s; "
                   "record at least 4 a side, and 5 or more if you can",
                   before->run_count, before->name, after->run_count, after->name,
                   before->duplicate_count || after->duplicate_count
                       ? " (files with identical content count once)"
                       : "");
}

typedef struct run_length {
    double input_count, frame_count, burn_frame_count, duration_us;
} run_length;

static run_length compute_median_length(const kt_run *runs, size_t run_count) {
    return (run_length){kt_compute_run_median(runs, run_count, KT_METRIC_INPUTS),
                        kt_compute_run_median(runs, run_count, KT_METRIC_FRAMES),
                        kt_compute_run_median(runs, run_count, KT_METRIC_BURN_FRAMES),
                        kt_compute_run_median(runs, run_count, KT_METRIC_DURATION)};
}

/* A crash leaves a valid file. It shortens the inputs, the frames and the duration together,
 * whereas a faster app keeps its frames and a fixed burn keeps its inputs. */
static bool has_stopped_early(const kt_run *run, run_length before, run_length after_median) {
    run_length length = compute_median_length(run, 1);
    if (before.input_count >= MIN_INPUT_COUNT && length.input_count < before.input_count / 2 &&
        (after_median.input_count < before.input_count / 2 ||
         length.frame_count < before.frame_count))
        return true;
    if (length.frame_count >= SHORT_RUN_SHARE * before.frame_count ||
        length.duration_us >= SHORT_RUN_SHARE * before.duration_us)
        return false;
    if (before.input_count > 0)
        return length.input_count < SHORT_RUN_SHARE * before.input_count;
    /* Without inputs, a fixed burn leaves the other frames, and no longer lasts to the end. */
    return length.frame_count - length.burn_frame_count <
               SHORT_RUN_SHARE * (before.frame_count - before.burn_frame_count) ||
           kt_run_get_value(run, KT_METRIC_TRAILING_BURN_FRAMES) > 0;
}

bool kt_build_check_run_lengths(const kt_build *before, const kt_build *after, kt_error *error) {
    if (before->runs.items->kind != KT_RUN_FRAMES)
        return true;
    for (size_t i = 0; i < after->scenarios.count; i++) {
        const kt_run *before_runs = kt_build_find_runs(before, after->scenarios.items[i]);
        const kt_run *runs = kt_build_get_runs(after, i);
        if (!before_runs)
            continue;
        run_length expected = compute_median_length(before_runs, before->run_count);
        run_length after_median = compute_median_length(runs, after->run_count);
        for (const kt_run *run = runs; run < runs + after->run_count; run++) {
            if (!has_stopped_early(run, expected, after_median))
                continue;
            run_length actual = compute_median_length(run, 1);
            return kt_fail(error, KT_ERR_FORMAT,
                           "%s: %.0f inputs against %.0f before, %.0f frames against %.0f and "
                           "%.1f s against %.1f s, so the run seems to have stopped early; record "
                           "it again with the same script",
                           kt_get_input_display_name(run->path.data), actual.input_count,
                           expected.input_count, actual.frame_count, expected.frame_count,
                           actual.duration_us / 1e6, expected.duration_us / 1e6);
        }
    }
    return true;
}

bool kt_diff_validate_runs(const kt_diff *diff, bool is_lenient, kt_error *error) {
    const kt_build *before = &diff->builds[KT_DIFF_BEFORE], *after = &diff->builds[KT_DIFF_AFTER];
    bool allows_damage = is_lenient && diff->rule == KT_RULE_ORIGINAL;
    if (!allows_damage &&
        !(kt_build_check_usable(before, error) && kt_build_check_usable(after, error)))
        return false;
    if (!kt_build_check_comparable(before, after, error) || !check_run_counts(diff, error))
        return false;
    return diff->rule == KT_RULE_ORIGINAL || kt_build_check_run_lengths(before, after, error);
}

bool kt_build_has_varying_script(const kt_build *build) {
    for (size_t i = 0; build->runs.items->kind == KT_RUN_FRAMES && i < build->scenarios.count;
         i++) {
        double min_count = INFINITY, max_count = 0;
        for (size_t run_index = 0; run_index < build->run_count; run_index++) {
            double input_count =
                kt_run_get_value(&kt_build_get_runs(build, i)[run_index], KT_METRIC_INPUTS);
            min_count = fmin(min_count, input_count);
            max_count = fmax(max_count, input_count);
        }
        if (max_count > MAX_SCRIPT_VARIATION * min_count + 1)
            return true;
    }
    return false;
}
