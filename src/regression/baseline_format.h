/* The constants of the baseline file format, which docs/baseline-format.md specifies. */
#ifndef KT_REGRESSION_BASELINE_FORMAT_H
#define KT_REGRESSION_BASELINE_FORMAT_H

#include "metrics/catalog.h"
#include "metrics/run.h"

/* The member that identifies a baseline. Its value is the version. */
static constexpr char KT_BASELINE_VERSION_KEY[] = "kui_trace_baseline";
static constexpr int64_t KT_BASELINE_VERSION = 1;

static const char *const kt_baseline_subset_keys[KT_SUBSET_COUNT] = {"all", "burn", "other"};

static const char *const kt_baseline_kind_names[KT_RUN_KIND_COUNT] = {
    "frames", "trace", "profile", "profile per frame", "profile per second"};

/* Indexed by kt_metric_unit; null for a unit that no profile has. */
static const char *const kt_baseline_unit_names[KT_UNIT_WEIGHT] = {
    [KT_UNIT_TIME] = "us", [KT_UNIT_COUNT] = "count", [KT_UNIT_BYTES] = "bytes"};

#endif
