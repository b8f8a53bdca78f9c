/* One recording, trace or profile, reduced to its metrics. */
#ifndef KT_METRICS_RUN_H
#define KT_METRICS_RUN_H

#include "import/counters.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"

#include <math.h>

/* Fixing a burn removes cheap frames, which raises every per-frame metric. The gate therefore also
 * compares burn frames with burn frames, and the others with the others. */
typedef enum kt_frame_subset : uint8_t {
    KT_SUBSET_ALL,
    KT_SUBSET_BURN,
    KT_SUBSET_OTHER,
    KT_SUBSET_COUNT
} kt_frame_subset;

/* The medians of a metric before and after a change. */
typedef struct kt_value_pair {
    double before, after;
} kt_value_pair;

/* Returns how much the share of burn frames rose, given the counts of all and of burn frames. */
static inline double kt_compute_burn_share_change(kt_value_pair frames, kt_value_pair burn_frames) {
    return burn_frames.after / fmax(frames.after, 1) - burn_frames.before / fmax(frames.before, 1);
}

/* A larger change of the share of burn frames can hide a regression of one subset. */
static constexpr double KT_MIN_MASKING_SHARE_CHANGE = 0.1;

/* Returns what follows a verdict that holds only for `subset`, such as " (in burns)". */
static inline const char *kt_frame_subset_get_suffix(kt_frame_subset subset) {
    return (const char *[]){"", " (in burns)", " (outside burns)"}[subset];
}

/* Zero-initialized, it is empty. The arena of the first set owns the texts. */
typedef struct kt_run {
    kt_text path;        /* NUL-terminated. */
    kt_text app;         /* Empty if the input has no session. */
    kt_text weight_name; /* For a profile: its unit and sample type, as in "bytes (alloc_space)". */
    kt_run_kind kind;
    kt_metric_unit weight_unit; /* What KT_UNIT_WEIGHT stands for. */
    bool is_imported;           /* It is a trace in another format than .kuitrace. */
    uint8_t deferred_flags;     /* Each kt_measure_flag that is requested but not measured. */
    bool lacks_clock;           /* It has frames, but every time is 0. */
    kt_damage damage;
    kt_import_counters import_counters;
    uint64_t trailing_data_offset; /* That of its kt_input_file. */
    uint64_t content_hash;         /* 0 unless it was requested. */
    /* The last two are empty unless they were requested and the run has frames of both subsets. */
    kt_metric_set sets[KT_SUBSET_COUNT];
} kt_run;

/* Returns metric `id` of the overview or of the whole profile, whichever `run` has. */
static inline double kt_run_get_value(const kt_run *run, kt_metric_id id) {
    return kt_metric_group_get_value(run->sets[KT_SUBSET_ALL].groups.items, id);
}

/* Returns the unit of metric `id` in `run`, which is never KT_UNIT_WEIGHT. */
static inline kt_metric_unit kt_run_get_unit(const kt_run *run, kt_metric_id id) {
    kt_metric_unit unit = kt_metric_catalog[id].unit;
    return unit == KT_UNIT_WEIGHT ? run->weight_unit : unit;
}

/* Returns the metric that stands for the overall cost of `run`. */
kt_metric_id kt_run_get_primary_metric(const kt_run *run);

/* A span of a trace without frames, or a function of a profile, is counted only if it holds this
 * share of the primary metric. */
static constexpr double KT_MIN_COUNTED_SHARE = 0.01;

/* Returns the metric of `family` that is a share of the primary metric of `run`, or KT_METRIC_COUNT
 * if KT_MIN_COUNTED_SHARE does not apply. */
kt_metric_id kt_run_get_share_metric(const kt_run *run, kt_metric_family family);

/* Returns the metrics of `subset`, or null if `run` has no such frames or they were not measured.
 */
const kt_metric_set *kt_run_get_subset(const kt_run *run, kt_frame_subset subset);

/* Stores in `destination` a NUL-terminated copy of `text` that `run` owns. */
[[nodiscard]] bool kt_run_copy_text(kt_run *run, kt_text text, kt_text *destination,
                                    kt_error *error);

/* Fails with KT_ERR_FORMAT if `run` is truncated, empty or without a clock. */
[[nodiscard]] bool kt_run_check_usable(const kt_run *run, kt_error *error);

/* Fails with KT_ERR_FORMAT unless both runs have the same kind of rows, in the same unit. The
 * message calls them `path` and `other_path`. */
[[nodiscard]] bool kt_run_check_comparable(const kt_run *run, const char *path, const kt_run *other,
                                           const char *other_path, kt_error *error);

/* Leaves `run` empty. */
void kt_run_free(kt_run *run);

#endif
