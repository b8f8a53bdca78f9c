#include "base/memory.h"
#include "base/options.h"
#include "base/thread_pool.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/recording_metrics.h"
#include "metrics/run.h"
#include "metrics/significance.h"
#include "regression/attribution.h"
#include "regression/build.h"
#include "regression/build_loader.h"
#include "regression/burn_adjustment.h"
#include "regression/diff_notes.h"
#include "regression/diff_result.h"
#include "regression/diff_row.h"
#include "regression/row_evaluation.h"
#include "regression/row_selection.h"
#include "regression/run_discovery.h"
#include "regression/run_validation.h"

/* The state of kt_diff_create. */
typedef struct diff_builder {
    kt_diff *diff;
    const kt_diff_options *options;
    const char *paths[KT_DIFF_SIDE_COUNT];
    kt_build_options build_options;
    unsigned missing_flags; /* What the verdict needs of the deferred measurements. */
} diff_builder;

static bool load_side(void *context, size_t side, kt_error *error) {
    const diff_builder *builder = context;
    kt_build_options options = builder->build_options;
    const kt_profile_options *profile_options = side == KT_DIFF_BEFORE
                                                    ? builder->options->before_profile_options
                                                    : builder->options->after_profile_options;
    return kt_copy_options(&options.profile_options, sizeof options.profile_options,
                           profile_options, error) &&
           kt_build_load(&builder->diff->builds[side], builder->paths[side], &options, error);
}

static bool complete_side(void *context, size_t side, kt_error *error) {
    const diff_builder *builder = context;
    return kt_build_complete(&builder->diff->builds[side], &builder->build_options,
                             builder->missing_flags, error);
}

/* Samples cost twice as much as the sums, and burn subsets twice as much as both. Most comparisons
 * need neither, so they are deferred until a row depends on them. */
static void set_measure_flags(diff_builder *builder) {
    const kt_diff_options *options = builder->options;
    kt_build_options *build_options = &builder->build_options;
    bool is_strict = options->is_strict || kt_path_is_directory(builder->paths[KT_DIFF_BEFORE]) ||
                     kt_path_is_directory(builder->paths[KT_DIFF_AFTER]);
    if (!is_strict && options->is_exact)
        return;
    build_options->measure_flags = KT_MEASURE_SAMPLES | KT_MEASURE_BURN_SUBSETS;
    build_options->deferrable_flags =
        is_strict ? KT_MEASURE_BURN_SUBSETS : build_options->measure_flags;
    build_options->is_never_completed = !is_strict && options->is_values_only;
}

static void select_rule(kt_diff *diff, const kt_diff_options *options) {
    const kt_build *before = &diff->builds[KT_DIFF_BEFORE], *after = &diff->builds[KT_DIFF_AFTER];
    diff->run_counts = (kt_run_counts){before->run_count, after->run_count};
    if (!before->is_directory && !after->is_directory)
        diff->rule = options->is_strict || kt_run_kind_is_profile(before->runs.items->kind)
                         ? KT_RULE_STRICT
                         : KT_RULE_ORIGINAL;
    else if (kt_build_has_scenarios(before) && kt_diff_get_run_count(diff) == 2)
        diff->rule = KT_RULE_STRICT;
    else
        diff->rule = KT_RULE_RUNS;
    diff->threshold = options->threshold;
    diff->is_exact =
        options->is_exact || (options->is_values_only && kt_diff_has_original_table(diff));
    diff->has_varying_script =
        kt_build_has_varying_script(before) || kt_build_has_varying_script(after);
}

static bool fill_matrix(kt_diff *diff, uint8_t subset_count, kt_error *error) {
    size_t run_count = kt_diff_get_run_count(diff);
    kt_metric_matrix_free(&diff->matrix);
    diff->matrix = (kt_metric_matrix){.column_count = subset_count * run_count,
                                      .duplicate_policy = kt_diff_has_original_table(diff)
                                                              ? KT_DUPLICATES_REPEAT
                                                              : KT_DUPLICATES_MERGE};
    for (kt_frame_subset subset = 0; subset < subset_count; subset++)
        if (!kt_build_add_to_matrix(&diff->builds[KT_DIFF_BEFORE], subset, &diff->matrix,
                                    subset * run_count, error) ||
            !kt_build_add_to_matrix(&diff->builds[KT_DIFF_AFTER], subset, &diff->matrix,
                                    subset * run_count + diff->run_counts.before, error))
            return false;
    return true;
}

static void count_outcomes(kt_diff *diff) {
    double worst_growth = NAN;
    for (size_t i = 0; i < diff->rows.count; i++) {
        const kt_compared_row *row = &diff->rows.items[i];
        diff->counted_row_count += row->is_counted;
        diff->regression_count += row->outcome == KT_OUTCOME_REGRESSED;
        diff->inconclusive_count += kt_compared_row_is_inconclusive_increase(row);
        if (!row->is_counted || diff->rule != KT_RULE_ORIGINAL)
            continue;
        double growth = kt_diff_get_increase(diff, row, KT_SUBSET_ALL) / row->before;
        worst_growth = fmax(worst_growth, growth);
        if (row->outcome == KT_OUTCOME_REGRESSED)
            diff->worst_regressed_growth = fmax(diff->worst_regressed_growth, growth);
    }
    diff->worst_growth = isnan(worst_growth) ? 0 : worst_growth;
}

/* Replaces the rows with those of the runs as they are measured now, before the burn adjustment. */
static bool evaluate_runs(kt_diff *diff, const kt_diff_options *options, kt_error *error) {
    select_rule(diff, options);
    diff->rows.count = 0;
    if (!kt_diff_validate_runs(diff, options->is_lenient, error) || !fill_matrix(diff, 1, error) ||
        !kt_diff_select_rows(diff, options->overrides, options->override_count, error))
        return false;
    if (diff->rule == KT_RULE_RUNS &&
        !KT_ARENA_ALLOCATE(&diff->arena, diff->statistics, diff->rows.count))
        return kt_fail_memory(error);
    return kt_diff_evaluate_rows(diff, &diff->rows, KT_SUBSET_ALL, diff->statistics, error);
}

static unsigned find_missing_flags(const kt_diff *diff) {
    unsigned needed_flags = kt_diff_depends_on_burns(diff) ? KT_MEASURE_BURN_SUBSETS : 0;
    for (size_t i = 0; !diff->is_exact && i < diff->rows.count; i++)
        if (diff->rows.items[i].direction != KT_DIRECTION_NONE)
            needed_flags |= KT_MEASURE_SAMPLES;
    unsigned deferred_flags = 0;
    for (size_t side = 0; side < KT_DIFF_SIDE_COUNT; side++)
        for (size_t i = 0; i < diff->builds[side].runs.count; i++)
            deferred_flags |= diff->builds[side].runs.items[i].deferred_flags;
    return needed_flags & deferred_flags;
}

static bool build_diff(diff_builder *builder, kt_error *error) {
    kt_diff *diff = builder->diff;
    kt_thread_pool *pool = builder->build_options.open_options.thread_pool;
    if (!kt_thread_pool_run(pool, KT_DIFF_SIDE_COUNT, load_side, builder, error) ||
        !evaluate_runs(diff, builder->options, error))
        return false;
    builder->missing_flags = find_missing_flags(diff);
    if (builder->missing_flags &&
        !(kt_thread_pool_run(pool, KT_DIFF_SIDE_COUNT, complete_side, builder, error) &&
          evaluate_runs(diff, builder->options, error)))
        return false;
    /* The subsets have no subject that the whole runs lack, so the rows keep their indexes. */
    if (kt_diff_depends_on_burns(diff) &&
        !(fill_matrix(diff, KT_SUBSET_COUNT, error) && kt_diff_adjust_for_burns(diff, error)))
        return false;
    count_outcomes(diff);
    if (!diff->counted_row_count && !builder->options->is_lenient &&
        !builder->options->override_count && !kt_diff_has_original_table(diff))
        return kt_fail(
            error, KT_ERR_FORMAT,
            "%s: every row is below its floor, so nothing was evaluated; record a longer run",
            diff->builds[KT_DIFF_BEFORE].name);
    return kt_diff_find_contributors(diff, error) && kt_diff_add_notes(diff, error);
}

static bool build_diff_with_pool(diff_builder *builder, kt_error *error) {
    kt_open_options *open_options = &builder->build_options.open_options;
    if (!kt_copy_options(open_options, sizeof *open_options, builder->options->open_options, error))
        return false;
    if (open_options->thread_pool)
        return build_diff(builder, error);
    open_options->thread_pool = kt_thread_pool_create(open_options->thread_count, error);
    bool is_built = open_options->thread_pool && build_diff(builder, error);
    kt_thread_pool_free(open_options->thread_pool);
    return is_built;
}

static bool validate_options(const kt_diff_options *options, kt_error *error) {
    if (!isfinite(options->threshold) || options->threshold < 0)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "invalid options.threshold %g: expected a finite fraction of at least 0",
                       options->threshold);
    if (options->override_count &&
        !kt_check_not_null(options->overrides, "options.overrides", error))
        return false;
    for (size_t i = 0; i < options->override_count; i++)
        if (!kt_check_not_null(options->overrides[i].pattern, "the pattern of an override", error))
            return false;
    return true;
}

kt_diff *kt_diff_create(const char *before_path, const char *after_path,
                        const kt_diff_options *caller_options, kt_error *error) {
    kt_diff_options options = {.threshold = KT_DEFAULT_THRESHOLD};
    if (!kt_check_not_null(before_path, "before_path", error) ||
        !kt_check_not_null(after_path, "after_path", error) ||
        (caller_options && !kt_copy_options(&options, sizeof options, caller_options, error)) ||
        !validate_options(&options, error))
        return nullptr;
    kt_diff *diff = kt_allocate(1, sizeof *diff, error);
    if (!diff)
        return nullptr;
    kt_output_init(&diff->row_name);
    diff_builder builder = {.diff = diff,
                            .options = &options,
                            .paths = {before_path, after_path},
                            .build_options.scope = {options.scope, options.warmup_frame_count}};
    set_measure_flags(&builder);
    if (build_diff_with_pool(&builder, error))
        return diff;
    kt_diff_free(diff);
    return nullptr;
}

void kt_diff_free(kt_diff *diff) {
    if (!diff)
        return;
    kt_metric_matrix_free(&diff->matrix);
    kt_build_free(&diff->builds[KT_DIFF_BEFORE]);
    kt_build_free(&diff->builds[KT_DIFF_AFTER]);
    KT_VECTOR_FREE(diff->rows);
    KT_VECTOR_FREE(diff->contributors);
    KT_VECTOR_FREE(diff->notes);
    kt_arena_free(&diff->arena);
    kt_output_free(&diff->row_name);
    free(diff);
}

size_t kt_diff_get_row_count(const kt_diff *diff) {
    return diff ? diff->rows.count : 0;
}

size_t kt_diff_get_regression_count(const kt_diff *diff) {
    return diff ? diff->regression_count : 0;
}

bool kt_diff_get_row(kt_diff *diff, size_t row_index, kt_diff_row *row, kt_error *error) {
    if (!kt_check_not_null(diff, "diff", error) || !kt_check_not_null(row, "row", error))
        return false;
    if (row_index >= diff->rows.count)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid row_index %zu: the diff has %zu rows",
                       row_index, diff->rows.count);
    if (row->struct_size < sizeof *row)
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid row.struct_size %zu: expected at least %zu",
                       row->struct_size, sizeof *row);
    const kt_compared_row *source = &diff->rows.items[row_index];
    kt_output_clear(&diff->row_name);
    kt_metric_matrix_write_name(&diff->row_name, &diff->matrix, source->metric);
    kt_output_get_string(&diff->row_name);
    kt_row_statistics statistics = kt_diff_get_statistics(diff, source);
    const kt_reported_unit *unit = &kt_reported_units[kt_diff_get_unit(diff, source)];
    *row = (kt_diff_row){.struct_size = row->struct_size,
                         .name = kt_output_get_text(&diff->row_name),
                         .unit = unit->name,
                         .before = source->before / unit->divisor,
                         .after = source->after / unit->divisor,
                         .delta_low = statistics.delta_low / unit->divisor,
                         .delta_high = statistics.delta_high / unit->divisor,
                         .p_value = statistics.p_value,
                         .outcome = source->outcome};
    return kt_output_check(&diff->row_name, error);
}
