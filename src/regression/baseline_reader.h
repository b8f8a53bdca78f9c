/* Reads a baseline file. */
#ifndef KT_REGRESSION_BASELINE_READER_H
#define KT_REGRESSION_BASELINE_READER_H

#include "io/input_file.h"
#include "regression/build.h"

/* Reads `file` into `build`, which has no runs yet. The burn subsets are skipped unless
 * `needs_subsets`. Fails with KT_ERR_FORMAT if the file is damaged or has a newer version; the
 * caller then frees `build`. */
[[nodiscard]] bool kt_baseline_read(kt_build *build, const kt_input_file *file, bool needs_subsets,
                                    kt_error *error);

#endif
