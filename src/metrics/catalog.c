#include "metrics/catalog.h"

/* Abbreviations for the table. */
enum : uint8_t {
    COST = KT_METRIC_IS_COST,
    COUNTED = KT_METRIC_IS_COUNTED | KT_METRIC_IS_COST,
    PER_FRAME = KT_METRIC_IS_PER_FRAME,
    ADDITIVE = KT_METRIC_IS_ADDITIVE
};

enum : uint8_t {
    IN_FRAMES = 1 << KT_RUN_FRAMES,
    IN_TRACE = 1 << KT_RUN_TRACE,
    IN_TIMELINE = IN_FRAMES | IN_TRACE,
    IN_PROFILE = 1 << KT_RUN_PROFILE,
    IN_PROFILE_PER_FRAME = 1 << KT_RUN_PROFILE_PER_FRAME,
    IN_PROFILE_PER_SECOND = 1 << KT_RUN_PROFILE_PER_SECOND
};

/* clang-format off */

/* One statistic of a distribution of times over frames. */
#define STATISTIC(first_id, statistic, suffix, key, row_name, compare_name, flags, run_kinds, row_set) \
    [(int)(first_id) + (int)(statistic)] = {key "." suffix, {row_name, " " suffix}, {compare_name, "." suffix}, \
                                  KT_UNIT_TIME, flags, run_kinds, row_set, statistic}

/* `flags` applies to the mean and the percentiles. `p99_run_kinds` is 0 if p99 has no row. */
#define DISTRIBUTION(first_id, key, row_name, compare_name, flags, run_kinds, p99_run_kinds) \
    STATISTIC(first_id, KT_STATISTIC_MEAN, "avg", key, row_name, compare_name, (flags) | PER_FRAME, run_kinds, KT_ROW_SET_ORIGINAL), \
    STATISTIC(first_id, KT_STATISTIC_P50, "p50", key, row_name, compare_name, (flags) | PER_FRAME, 0, KT_ROW_SET_ALL), \
    STATISTIC(first_id, KT_STATISTIC_P95, "p95", key, row_name, compare_name, (flags) | PER_FRAME, run_kinds, KT_ROW_SET_ORIGINAL), \
    STATISTIC(first_id, KT_STATISTIC_P99, "p99", key, row_name, compare_name, (flags) | PER_FRAME, p99_run_kinds, KT_ROW_SET_STRICT), \
    STATISTIC(first_id, KT_STATISTIC_MAX, "max", key, row_name, compare_name, (flags) & COST, run_kinds, KT_ROW_SET_ORIGINAL)

#define PHASE(phase, key, name, flags) \
    DISTRIBUTION(KT_METRIC_PHASES + (int)(phase) * KT_STATISTIC_COUNT, key, "phase " name, name, flags, IN_FRAMES, 0)

const kt_metric_definition kt_metric_catalog[KT_METRIC_COUNT] = {
    [KT_METRIC_FRAMES] = {.key = "frames", {"frames", ""}, {"frames", ""}, KT_UNIT_COUNT, 0, IN_FRAMES},
    [KT_METRIC_DURATION] = {.key = "duration", {"duration", ""}, {"duration", ""}, KT_UNIT_TIME, COST, IN_TRACE},
    [KT_METRIC_TOTAL_SELF] = {.key = "total_self", {"total self time", ""}, {}, KT_UNIT_TIME, COUNTED, IN_TRACE},
    PHASE(KT_PHASE_HANDLER, "handler", "handler", COUNTED),
    PHASE(KT_PHASE_BUILD, "build", "build", COUNTED),
    PHASE(KT_PHASE_DEVTOOLS, "devtools", "devtools", COUNTED),
    PHASE(KT_PHASE_LAYOUT, "layout", "layout", COUNTED),
    PHASE(KT_PHASE_EMIT, "emit", "emit", COUNTED),
    PHASE(KT_PHASE_RENDER, "render", "render", COUNTED),
    PHASE(KT_PHASE_VSYNC_WAIT, "vsync_wait", "vsync wait", 0),
    DISTRIBUTION(KT_METRIC_WORK, "work", "frame work", "work", COUNTED, IN_FRAMES, IN_FRAMES),
    [KT_METRIC_UNCHANGED_SHARE] = {.key = "unchanged_share", {"unchanged share", ""}, {}, KT_UNIT_PERCENT, COST | PER_FRAME, IN_FRAMES},
    [KT_METRIC_BURNS] = {.key = "burns", {"burns", ""}, {}, KT_UNIT_COUNT, COST, IN_FRAMES},
    [KT_METRIC_BURN_FRAMES] = {.key = "burn_frames", {"burn frames", ""}, {}, KT_UNIT_COUNT, 0, IN_FRAMES},
    [KT_METRIC_GAP] = {.key = "gap", {"gap µs/frame", ""}, {}, KT_UNIT_TIME, PER_FRAME, IN_FRAMES},
    [KT_METRIC_GAP_HANDLERS] = {.key = "gap_handlers", {"gap handlers µs/frame", ""}, {}, KT_UNIT_TIME, COUNTED | PER_FRAME, IN_FRAMES},
    [KT_METRIC_GAP_ASLEEP] = {.key = "gap_asleep", {"gap asleep µs/frame", ""}, {}, KT_UNIT_TIME, PER_FRAME, IN_FRAMES},
    [KT_METRIC_GAP_BUSY] = {.key = "gap_busy", {"gap busy µs/frame", ""}, {}, KT_UNIT_TIME, COUNTED | PER_FRAME, IN_FRAMES},
    [KT_METRIC_OVER_BUDGET_SHARE] = {.key = "over_budget_share", {"over budget share", ""}, {"over_budget_percent", ""}, KT_UNIT_PERCENT, COUNTED | PER_FRAME, IN_FRAMES, KT_ROW_SET_STRICT},
    [KT_METRIC_OVERFLOW_SHARE] = {.key = "overflow_share", {"overflow share", ""}, {}, KT_UNIT_PERCENT, COUNTED | PER_FRAME, IN_FRAMES, KT_ROW_SET_STRICT},
    [KT_METRIC_LATENCY_P50] = {.key = "latency.p50", {"input latency p50", ""}, {}, KT_UNIT_TIME, COUNTED, IN_FRAMES, KT_ROW_SET_STRICT, KT_STATISTIC_P50},
    [KT_METRIC_LATENCY_P95] = {.key = "latency.p95", {"input latency p95", ""}, {}, KT_UNIT_TIME, COUNTED, IN_FRAMES, KT_ROW_SET_STRICT, KT_STATISTIC_P95},
    [KT_METRIC_LATENCY_P99] = {.key = "latency.p99", {}, {}, KT_UNIT_TIME, COST, 0, KT_ROW_SET_ALL, KT_STATISTIC_P99},
    [KT_METRIC_HANDLER_PER_INPUT] = {.key = "handler_per_input", {"handler µs/input", ""}, {}, KT_UNIT_TIME, COUNTED, IN_FRAMES, KT_ROW_SET_STRICT},
    [KT_METRIC_BURN_TIME] = {.key = "burn_time", {"burn time", ""}, {}, KT_UNIT_TIME, COUNTED, IN_FRAMES, KT_ROW_SET_STRICT},
    [KT_METRIC_UNCHANGED_TIME] = {.key = "unchanged_time", {"unchanged time", ""}, {}, KT_UNIT_TIME, COUNTED, IN_FRAMES, KT_ROW_SET_STRICT},
    [KT_METRIC_WORK_PER_PRESENT] = {.key = "work_per_present", {"work per present avg", ""}, {}, KT_UNIT_TIME, COUNTED | PER_FRAME, IN_FRAMES, KT_ROW_SET_STRICT},
    [KT_METRIC_LONGEST_STALL] = {.key = "longest_stall", {"longest stall", ""}, {}, KT_UNIT_TIME, COUNTED, IN_FRAMES, KT_ROW_SET_STRICT, KT_STATISTIC_MAX},
    DISTRIBUTION(KT_METRIC_PACING, "pacing", "pacing", "pacing", 0, 0, 0),
    [KT_METRIC_COMPLETE_FRAMES] = {.key = "complete_frames", {}, {"complete_frames", ""}, KT_UNIT_COUNT},
    [KT_METRIC_UNCHANGED_FRAMES] = {.key = "unchanged_frames", {}, {"unchanged", ""}, KT_UNIT_COUNT},
    [KT_METRIC_OVER_BUDGET_FRAMES] = {.key = "over_budget_frames", {}, {"over_budget", ""}, KT_UNIT_COUNT},
    [KT_METRIC_INPUTS] = {.key = "inputs", {}, {}, KT_UNIT_COUNT},
    [KT_METRIC_BUDGET] = {.key = "budget", {}, {}, KT_UNIT_TIME},
    [KT_METRIC_BURN_DURATION] = {.key = "burn_duration", {}, {}, KT_UNIT_TIME},
    [KT_METRIC_TRAILING_BURN_FRAMES] = {.key = "trailing_burn_frames", {}, {}, KT_UNIT_COUNT},

    [KT_METRIC_SPAN_CALLS_PER_FRAME] = {.key = "calls_per_frame", {"span ", " calls/frame"}, {"span[", "].calls_per_frame"}, KT_UNIT_COUNT_PER_FRAME, COUNTED | PER_FRAME | ADDITIVE, IN_FRAMES},
    [KT_METRIC_SPAN_TOTAL_PER_FRAME] = {.key = "total_per_frame", {"span ", " µs/frame"}, {"span[", "].total_per_frame"}, KT_UNIT_TIME, COUNTED | PER_FRAME | ADDITIVE, IN_FRAMES},
    [KT_METRIC_SPAN_CALLS] = {.key = "calls", {"span ", " calls"}, {"span[", "].calls"}, KT_UNIT_COUNT, COUNTED | ADDITIVE, IN_TRACE},
    [KT_METRIC_SPAN_TOTAL] = {.key = "total", {"span ", " total"}, {"span[", "].total"}, KT_UNIT_TIME, COUNTED | ADDITIVE, IN_TRACE},
    [KT_METRIC_SPAN_WORST] = {.key = "worst", {"span ", " worst"}, {"span[", "].worst"}, KT_UNIT_TIME, COST, IN_TIMELINE, KT_ROW_SET_ORIGINAL, KT_STATISTIC_MAX},
    [KT_METRIC_SPAN_P95] = {.key = "p95", {"span ", " p95"}, {}, KT_UNIT_TIME, COST, IN_TIMELINE, KT_ROW_SET_ALL, KT_STATISTIC_P95},
    [KT_METRIC_SPAN_P99] = {.key = "p99", {"span ", " p99"}, {}, KT_UNIT_TIME, COST, IN_TIMELINE, KT_ROW_SET_ALL, KT_STATISTIC_P99},
    [KT_METRIC_SPAN_SELF] = {.key = "self", {"", ""}, {"span[", "].self"}, KT_UNIT_TIME, COST | ADDITIVE},
    [KT_METRIC_SPAN_SELF_PER_FRAME] = {.key = "self_per_frame", {"", ""}, {"span[", "].self_per_frame"}, KT_UNIT_TIME, COST | PER_FRAME | ADDITIVE},

    [KT_METRIC_COUNTER_MEAN] = {.key = "avg", {"counter ", " avg"}, {"counter[", "].avg"}, KT_UNIT_COUNT_PER_FRAME, COUNTED | PER_FRAME | ADDITIVE, IN_FRAMES},

    [KT_METRIC_GAUGE_LAST] = {.key = "last", {"gauge ", " last"}, {"gauge[", "].last"}, KT_UNIT_VALUE, COST, IN_TIMELINE, KT_ROW_SET_STRICT},
    [KT_METRIC_GAUGE_MAX] = {.key = "max", {"gauge ", " max"}, {}, KT_UNIT_VALUE, COST, IN_TIMELINE, KT_ROW_SET_STRICT, KT_STATISTIC_MAX},

    [KT_METRIC_PROFILE_TOTAL] = {.key = "total", {"total", ""}, {}, KT_UNIT_WEIGHT, COUNTED, IN_PROFILE},
    [KT_METRIC_PROFILE_TOTAL_PER_FRAME] = {.key = "total_per_frame", {"total/frame", ""}, {}, KT_UNIT_WEIGHT, COUNTED, IN_PROFILE_PER_FRAME},
    [KT_METRIC_PROFILE_TOTAL_PER_SECOND] = {.key = "total_per_second", {"total/s", ""}, {}, KT_UNIT_WEIGHT, COUNTED, IN_PROFILE_PER_SECOND},

    [KT_METRIC_FUNCTION_SELF] = {.key = "self", {"function ", " self"}, {}, KT_UNIT_WEIGHT, COUNTED | ADDITIVE, IN_PROFILE},
    [KT_METRIC_FUNCTION_SELF_PER_FRAME] = {.key = "self_per_frame", {"function ", " self/frame"}, {}, KT_UNIT_WEIGHT, COUNTED | ADDITIVE, IN_PROFILE_PER_FRAME},
    [KT_METRIC_FUNCTION_SELF_PER_SECOND] = {.key = "self_per_second", {"function ", " self/s"}, {}, KT_UNIT_WEIGHT, COUNTED | ADDITIVE, IN_PROFILE_PER_SECOND},
};
/* clang-format on */

const kt_metric_family_definition kt_metric_family_table[KT_FAMILY_COUNT] = {
    [KT_FAMILY_OVERVIEW] = {"overview", KT_METRIC_FRAMES, KT_METRIC_SPAN_CALLS_PER_FRAME},
    [KT_FAMILY_SPAN] = {"span", KT_METRIC_SPAN_CALLS_PER_FRAME, KT_METRIC_COUNTER_MEAN},
    [KT_FAMILY_COUNTER] = {"counter", KT_METRIC_COUNTER_MEAN, KT_METRIC_GAUGE_LAST},
    [KT_FAMILY_GAUGE] = {"gauge", KT_METRIC_GAUGE_LAST, KT_METRIC_PROFILE_TOTAL},
    [KT_FAMILY_PROFILE] = {"profile", KT_METRIC_PROFILE_TOTAL, KT_METRIC_FUNCTION_SELF},
    [KT_FAMILY_FUNCTION] = {"function", KT_METRIC_FUNCTION_SELF, KT_METRIC_COUNT}};

const kt_reported_unit kt_reported_units[KT_UNIT_WEIGHT] = {
    [KT_UNIT_TIME] = {"ms", 1000},  [KT_UNIT_COUNT_PER_FRAME] = {"count/frame", 1},
    [KT_UNIT_PERCENT] = {"%", 1},   [KT_UNIT_COUNT] = {"count", 1},
    [KT_UNIT_VALUE] = {"value", 1}, [KT_UNIT_BYTES] = {"bytes", 1}};

bool kt_metric_has_row(kt_metric_id id, kt_run_kind kind, kt_row_set row_set) {
    const kt_metric_definition *definition = &kt_metric_catalog[id];
    return definition->run_kinds >> kind & 1 && definition->row_set <= row_set;
}

kt_metric_id kt_metric_get_next_statistic(kt_metric_id id) {
    kt_statistic statistic = kt_metric_catalog[id].statistic;
    bool is_percentile = statistic == KT_STATISTIC_P95 || statistic == KT_STATISTIC_P99;
    return is_percentile && id < kt_metric_family_table[KT_FAMILY_OVERVIEW].end_id
               ? id + 1
               : KT_METRIC_COUNT;
}

double kt_metric_get_min_delta(kt_metric_id id) {
    /* One preemption lengthens the longest stall by a scheduler time slice. A change of less than
     * one frame at 60 Hz is neither measurable nor visible. */
    if (id == KT_METRIC_LONGEST_STALL)
        return 1e6 / 60;
    switch (kt_metric_catalog[id].unit) {
    case KT_UNIT_TIME:
        return 50;
    case KT_UNIT_COUNT_PER_FRAME:
    case KT_UNIT_PERCENT:
    case KT_UNIT_COUNT:
        return 1;
    default:
        return 0;
    }
}
