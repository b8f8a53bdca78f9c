/* A build: the runs of one version of a program. It is one side of `diff`, the input of `check` and
 * `baseline`, and one point of `trend`. */
#ifndef KT_REGRESSION_BUILD_H
#define KT_REGRESSION_BUILD_H

#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/run.h"

/* Zero-initialized, it is empty. Every scenario has `run_count` runs. */
typedef struct kt_build {
    const char *name;  /* The path that it was loaded from. */
    bool is_directory; /* Its runs came from a directory, also if a baseline stored them. */
    bool is_baseline;
    /* Describes the options that affect the metrics, such as the warm-up; empty for the defaults.
     */
    kt_text settings;
    /* The names of the scenarios, or one empty name if the runs repeat a single script. */
    KT_VECTOR(kt_text) scenarios;
    size_t run_count;
    KT_VECTOR(kt_run) runs; /* Scenario-major. */
    size_t duplicate_count; /* Runs left out because their content repeats that of another. */
    /* Files of other input formats that a directory has beside its recordings. */
    size_t skipped_input_count;
    const char *first_skipped_path;
    kt_arena arena; /* Owns the texts above. */
} kt_build;

/* Returns the `run_count` runs of a scenario. */
static inline const kt_run *kt_build_get_runs(const kt_build *build, size_t scenario_index) {
    return build->runs.items + scenario_index * build->run_count;
}

/* Returns the runs of the scenario called `scenario`, or null if there is none. */
const kt_run *kt_build_find_runs(const kt_build *build, kt_text scenario);

static inline bool kt_build_has_scenarios(const kt_build *build) {
    return build->scenarios.items[0].size > 0;
}

/* Returns the median over `run_count` <= KT_MAX_RUNS `runs` of the overview metric `id`, or 0 if no
 * run has it. */
double kt_compute_run_median(const kt_run *runs, size_t run_count, kt_metric_id id);

/* Puts `subset` of run i of every scenario in column `first_column_index` + i of `matrix`. */
[[nodiscard]] bool kt_build_add_to_matrix(const kt_build *build, kt_frame_subset subset,
                                          kt_metric_matrix *matrix, size_t first_column_index,
                                          kt_error *error);

/* Returns whether row `row_index` of `matrix`, whose columns are runs like `run`, is a span or a
 * function that is below KT_MIN_COUNTED_SHARE in every column. */
bool kt_is_minor_row(const kt_metric_matrix *matrix, size_t row_index, const kt_run *run);

/* Fails unless every run is usable, and comparable with the first. */
[[nodiscard]] bool kt_build_check_usable(const kt_build *build, kt_error *error);

/* Fails with KT_ERR_FORMAT if the builds differ in their kind of runs, their settings, or in
 * whether they have scenarios. */
[[nodiscard]] bool kt_build_check_comparable(const kt_build *build, const kt_build *other,
                                             kt_error *error);

/* Both set `error` to KT_ERR_NOT_FOUND for something that is counted but that `build` lacks, and
 * return false. */
bool kt_build_fail_missing_row(const kt_build *build, const char *row_name, kt_error *error);
bool kt_build_fail_missing_scenario(const kt_build *build, kt_text scenario, kt_error *error);

/* Leaves `build` empty. */
void kt_build_free(kt_build *build);

#endif
