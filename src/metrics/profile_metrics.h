/* Measures the metrics of a sampled profile. */
#ifndef KT_METRICS_PROFILE_METRICS_H
#define KT_METRICS_PROFILE_METRICS_H

#include "import/detect.h"
#include "kuitrace/call_tree.h"
#include "metrics/run.h"

/* Fills in `run`, except for its `path` and `content_hash`, with the total weight of the profile
 * `input` and the self weight of each function. They are per frame if `options` has a frame count,
 * and else per second if it has a duration. Fails if `input` cannot be read. The caller frees `run`
 * in either case. */
[[nodiscard]] bool kt_run_measure_profile(kt_run *run, const kt_input *input,
                                          const kt_open_options *open_options,
                                          const kt_profile_options *options, kt_error *error);

#endif
