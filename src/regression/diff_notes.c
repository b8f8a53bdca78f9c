#include "regression/diff_notes.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/text.h"
#include "kuitrace/limits.h"
#include "metrics/catalog.h"
#include "metrics/run.h"
#include "metrics/significance.h"
#include "regression/build.h"

#include <stdarg.h>

/* A run is an outlier if its primary metric differs from its side's median by both of these. */
static constexpr double MIN_OUTLIER_RATIO = 1.25;
static constexpr double MIN_OUTLIER_DEVIATIONS = 5;

/* Each function below returns false if out of memory. */

/* Adds a note of `prefix`, then `name` unless it is null, then the formatted text. */
KT_PRINTF(4, 5)
static bool add_note(kt_diff *diff, const char *prefix, kt_text name, const char *format, ...) {
    char buffer[256];
    va_list arguments;
    va_start(arguments, format);
    kt_vsnprintf(buffer, sizeof buffer, format, arguments);
    va_end(arguments);
    kt_text suffix = kt_text_of(buffer);
    return kt_arena_copy_text(&diff->arena, &suffix) &&
           KT_VECTOR_PUSH(diff->notes, (kt_diff_note){{prefix, suffix.data, ""}, {name}});
}

static bool have_equal_budgets(const kt_run *left, const kt_run *right) {
    double left_us = kt_run_get_value(left, KT_METRIC_BUDGET);
    double right_us = kt_run_get_value(right, KT_METRIC_BUDGET);
    return fabs(left_us - right_us) < 1 || (isnan(left_us) && isnan(right_us));
}

static const char *format_budget(char buffer[static KT_DOUBLE_BUFFER_SIZE], const kt_run *run) {
    double budget_us = kt_run_get_value(run, KT_METRIC_BUDGET);
    if (isnan(budget_us))
        return "none";
    kt_snprintf(buffer, KT_DOUBLE_BUFFER_SIZE, "%.3f ms", budget_us / 1000);
    return buffer;
}

static bool add_frame_notes(kt_diff *diff) {
    const kt_build *before = &diff->builds[KT_DIFF_BEFORE], *after = &diff->builds[KT_DIFF_AFTER];
    const kt_run *first = before->runs.items, *other_app = nullptr, *other_budget = nullptr;
    for (const kt_build *build = before; build <= after; build++) {
        for (const kt_run *run = build->runs.items; run < build->runs.items + build->runs.count;
             run++) {
            other_app = kt_text_equals(run->app, first->app) ? other_app : run;
            other_budget = have_equal_budgets(run, first) ? other_budget : run;
        }
    }
    bool has_scenarios = kt_build_has_scenarios(before);
    if (other_app && !has_scenarios &&
        !KT_VECTOR_PUSH(diff->notes, (kt_diff_note){{"The apps differ: '", "' and '", "'."},
                                                    {first->app, other_app->app}}))
        return false;
    char buffers[2][KT_DOUBLE_BUFFER_SIZE];
    if (other_budget &&
        !add_note(diff, "", (kt_text){}, "The budgets differ: %s and %s.",
                  format_budget(buffers[0], first), format_budget(buffers[1], other_budget)))
        return false;
    double before_count = kt_compute_run_median(first, before->run_count, KT_METRIC_FRAMES);
    double after_count =
        kt_compute_run_median(after->runs.items, after->run_count, KT_METRIC_FRAMES);
    if (!has_scenarios && before_count != after_count &&
        !add_note(diff, "", (kt_text){}, "The frame counts differ: %.10g before and %.10g after.",
                  before_count, after_count))
        return false;
    if (!other_budget && isnan(kt_run_get_value(first, KT_METRIC_BUDGET)) &&
        !add_note(diff, "", (kt_text){}, "No budget was recorded, so no frame counts as over it."))
        return false;
    return !diff->has_varying_script ||
           add_note(
               diff, "", (kt_text){},
               "The runs differ in their inputs, so rare events vary by chance; use one script.");
}

static bool add_outlier_notes(kt_diff *diff, const kt_run *runs, size_t run_count) {
    kt_metric_id id = kt_run_get_primary_metric(runs);
    double values[KT_MAX_RUNS];
    for (size_t i = 0; i < run_count; i++)
        values[i] = kt_run_get_value(&runs[i], id);
    double median = kt_compute_run_median(runs, run_count, id);
    double deviation = kt_compute_robust_deviation(values, run_count);
    const kt_metric_label *label = &kt_metric_catalog[id].row_label;
    for (size_t i = 0; run_count > 2 && median > 0 && i < run_count; i++) {
        double value = kt_run_get_value(&runs[i], id), ratio = value / median;
        if ((ratio > MIN_OUTLIER_RATIO || ratio < 1 / MIN_OUTLIER_RATIO) &&
            fabs(value - median) > MIN_OUTLIER_DEVIATIONS * deviation &&
            !add_note(diff, "", runs[i].path,
                      " stands apart: its %s%s is %+.0f%% from the median of its side.",
                      label->prefix, label->suffix, (ratio - 1) * 100))
            return false;
    }
    return true;
}

static bool add_build_notes(kt_diff *diff, const kt_build *build) {
    if (build->duplicate_count &&
        !add_note(diff, "", kt_text_of(build->name), ": left out %zu run%s identical to another.",
                  build->duplicate_count, build->duplicate_count == 1 ? "" : "s"))
        return false;
    for (size_t i = 0; i < build->scenarios.count; i++) {
        kt_text scenario = build->scenarios.items[i];
        if (!kt_build_find_runs(&diff->builds[KT_DIFF_BEFORE], scenario) &&
            !add_note(diff, "The scenario ", scenario, " is new, so it was not compared."))
            return false;
        if (!add_outlier_notes(diff, kt_build_get_runs(build, i), build->run_count))
            return false;
    }
    return true;
}

static bool add_kind_notes(kt_diff *diff) {
    const kt_run *first = kt_diff_get_first_run(diff);
    if (first->kind == KT_RUN_FRAMES)
        return add_frame_notes(diff);
    if (first->kind == KT_RUN_TRACE)
        return add_note(
            diff, "", (kt_text){},
            "There are no frames, so totals are compared. A span counts if it takes %g%% "
            "of the total self time.",
            100 * KT_MIN_COUNTED_SHARE);
    return add_note(diff, "The weights are ", first->weight_name,
                    ". A function counts if it holds %g%% of the total.",
                    100 * KT_MIN_COUNTED_SHARE);
}

bool kt_diff_add_notes(kt_diff *diff, kt_error *error) {
    return kt_check_allocation(add_kind_notes(diff) &&
                                   add_build_notes(diff, &diff->builds[KT_DIFF_BEFORE]) &&
                                   add_build_notes(diff, &diff->builds[KT_DIFF_AFTER]),
                               error);
}
