/* Measures the metrics of a recording or an imported trace. */
#ifndef KT_METRICS_RECORDING_METRICS_H
#define KT_METRICS_RECORDING_METRICS_H

#include "index/recording.h"
#include "metrics/run.h"
#include "timeline/selection.h"

/* What to measure beyond the sums. The first two share one more pass over the recording. Either
 * also yields `longest stall` and `work per present avg`. */
typedef enum kt_measure_flag : uint8_t {
    KT_MEASURE_SAMPLES = 1 << 0,          /* The summaries for the noise tests. */
    KT_MEASURE_CALL_PERCENTILES = 1 << 1, /* Each span's p95 and p99. */
    KT_MEASURE_BURN_SUBSETS = 1 << 2,
    KT_MEASURE_ALL = (1 << 3) - 1
} kt_measure_flag;

/* The part of a recording to measure. */
typedef struct kt_run_scope {
    kt_scope scope;
    uint64_t warmup_frame_count; /* The first frames of the recording, which are excluded. */
} kt_run_scope;

/* Resolves `scope` against `recording`. Fails as kt_selection_init does. */
[[nodiscard]] bool kt_run_scope_select(const kt_recording *recording, const kt_run_scope *scope,
                                       kt_selection *selection, kt_error *error);

/* Fills in `run`, except for its `path` and `content_hash`. `flags` is a combination of
 * kt_measure_flag. Fails if the recording cannot be read, or with KT_ERR_NOT_FOUND if `scope`
 * excludes all of it. The caller frees `run` in either case. */
[[nodiscard]] bool kt_run_measure_recording(kt_run *run, const kt_recording *recording,
                                            const kt_run_scope *scope, unsigned flags,
                                            kt_error *error);

#endif
