/* Lists the runs in a directory.
 *
 *     DIRECTORY/FILE            Each file is one run of the same script.
 *     DIRECTORY/perf-CASE-STEP  Files of `kui test --perf`: each is a scenario, with one run.
 *     DIRECTORY/RUN/FILE        Each subdirectory is one run of all scenarios.
 *
 * Hidden entries are skipped. Of the other files, the inputs are the recordings; if there is none,
 * those with the extension of another input format; if there is none either, all of them. */
#ifndef KT_REGRESSION_RUN_DISCOVERY_H
#define KT_REGRESSION_RUN_DISCOVERY_H

#include "regression/build.h"

/* Sets the scenarios and the run count of the empty `build`, and adds runs that have only their
 * `path`. Fails if `directory` cannot be read, has no input, exceeds KT_MAX_RUNS or
 * KT_MAX_SCENARIOS, if other inputs outnumber its recordings, or if its subdirectories have
 * different scenarios. */
[[nodiscard]] bool kt_build_discover_runs(kt_build *build, const char *directory, kt_error *error);

/* Adds a run that has only its `path`. */
[[nodiscard]] bool kt_build_add_run_path(kt_build *build, const char *path, kt_error *error);

bool kt_path_is_directory(const char *path);

#endif
