/* Loads a build from a recording, a trace, a profile, a directory of runs or a baseline file. */
#ifndef KT_REGRESSION_BUILD_LOADER_H
#define KT_REGRESSION_BUILD_LOADER_H

#include "kuitrace/call_tree.h"
#include "metrics/recording_metrics.h"
#include "regression/build.h"

typedef struct kt_build_options {
    /* With its `struct_size`. Its thread pool, if any, measures runs in parallel. */
    kt_open_options open_options;
    kt_profile_options profile_options;
    kt_run_scope scope;
    unsigned measure_flags; /* A combination of kt_measure_flag. */
    /* Those of `measure_flags` to leave to kt_build_complete for a .kuitrace file of frames. Unless
     * `is_never_completed`, that applies only to a file that can be read again. */
    unsigned deferrable_flags;
    bool is_never_completed;
} kt_build_options;

/* Loads `build` from `path`, which it copies. Of runs with identical content it keeps the first.
 * On failure, sets `error` and leaves `build` empty. A baseline fails with KT_ERR_FORMAT if
 * `options` has settings other than the defaults and its own. */
[[nodiscard]] bool kt_build_load(kt_build *build, const char *path, const kt_build_options *options,
                                 kt_error *error);

/* Measures each run of `build` again whose `deferred_flags` include one of `flags`, this time with
 * those. `options` are the ones that it was loaded with. Fails if such a run cannot be read; the
 * caller then frees `build`. */
[[nodiscard]] bool kt_build_complete(kt_build *build, const kt_build_options *options,
                                     unsigned flags, kt_error *error);

#endif
