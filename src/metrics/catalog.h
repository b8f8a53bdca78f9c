/* The definition of every metric that `compare`, `diff`, `check` and `trend` report.
 *
 * A metric is identified by a kt_metric_id and a subject, such as a span's name and origin. The
 * metrics of one subject form a family with consecutive ids. */
#ifndef KT_METRICS_CATALOG_H
#define KT_METRICS_CATALOG_H

#include "kuitrace/recording.h"

typedef enum kt_metric_family : uint8_t {
    KT_FAMILY_OVERVIEW, /* The whole run; it has no subject. */
    KT_FAMILY_SPAN,
    KT_FAMILY_COUNTER,
    KT_FAMILY_GAUGE,
    KT_FAMILY_PROFILE, /* The whole profile; it has no subject. */
    KT_FAMILY_FUNCTION,
    KT_FAMILY_COUNT
} kt_metric_family;

/* Offsets from the first id of a distribution. */
typedef enum kt_statistic : uint8_t {
    KT_STATISTIC_MEAN,
    KT_STATISTIC_P50,
    KT_STATISTIC_P95,
    KT_STATISTIC_P99,
    KT_STATISTIC_MAX,
    KT_STATISTIC_COUNT
} kt_statistic;

/* In the order of the rows of `diff`. In the overview, each p95 is followed by the p99 of the same
 * samples, and each p99 that has a row by their maximum. */
typedef enum kt_metric_id : uint16_t {
    KT_METRIC_FRAMES,
    KT_METRIC_DURATION,
    KT_METRIC_TOTAL_SELF, /* Of all spans: the time that any track was busy. */
    KT_METRIC_PHASES,     /* One distribution per kt_phase; see kt_get_phase_metric. */
    KT_METRIC_WORK =
        KT_METRIC_PHASES + KT_PHASE_COUNT * (int)KT_STATISTIC_COUNT, /* A distribution. */
    KT_METRIC_UNCHANGED_SHARE = KT_METRIC_WORK + (int)KT_STATISTIC_COUNT,
    KT_METRIC_BURNS,
    KT_METRIC_BURN_FRAMES,
    KT_METRIC_GAP,
    KT_METRIC_GAP_HANDLERS,
    KT_METRIC_GAP_ASLEEP,
    KT_METRIC_GAP_BUSY,
    KT_METRIC_OVER_BUDGET_SHARE,
    KT_METRIC_OVERFLOW_SHARE,
    KT_METRIC_LATENCY_P50,
    KT_METRIC_LATENCY_P95,
    KT_METRIC_LATENCY_P99,
    KT_METRIC_HANDLER_PER_INPUT,
    KT_METRIC_BURN_TIME,
    KT_METRIC_UNCHANGED_TIME,
    KT_METRIC_WORK_PER_PRESENT,
    KT_METRIC_LONGEST_STALL,
    KT_METRIC_PACING, /* A distribution. */
    KT_METRIC_COMPLETE_FRAMES = KT_METRIC_PACING + (int)KT_STATISTIC_COUNT,
    KT_METRIC_UNCHANGED_FRAMES,
    KT_METRIC_OVER_BUDGET_FRAMES,
    KT_METRIC_INPUTS,
    KT_METRIC_BUDGET,
    KT_METRIC_BURN_DURATION,        /* The elapsed time of the burns. */
    KT_METRIC_TRAILING_BURN_FRAMES, /* 0 unless the last frame is in a burn. */

    KT_METRIC_SPAN_CALLS_PER_FRAME,
    KT_METRIC_SPAN_TOTAL_PER_FRAME,
    KT_METRIC_SPAN_CALLS,
    KT_METRIC_SPAN_TOTAL,
    KT_METRIC_SPAN_WORST,
    KT_METRIC_SPAN_P95,
    KT_METRIC_SPAN_P99,
    KT_METRIC_SPAN_SELF,
    KT_METRIC_SPAN_SELF_PER_FRAME,

    KT_METRIC_COUNTER_MEAN,

    KT_METRIC_GAUGE_LAST,
    KT_METRIC_GAUGE_MAX,

    KT_METRIC_PROFILE_TOTAL,
    KT_METRIC_PROFILE_TOTAL_PER_FRAME,
    KT_METRIC_PROFILE_TOTAL_PER_SECOND,

    KT_METRIC_FUNCTION_SELF,
    KT_METRIC_FUNCTION_SELF_PER_FRAME,
    KT_METRIC_FUNCTION_SELF_PER_SECOND,

    KT_METRIC_COUNT
} kt_metric_id;

typedef enum kt_metric_unit : uint8_t {
    KT_UNIT_TIME, /* Microseconds, whatever the tick of the input. */
    KT_UNIT_COUNT_PER_FRAME,
    KT_UNIT_PERCENT,
    KT_UNIT_COUNT,
    KT_UNIT_VALUE, /* A gauge, whose unit is unknown. */
    KT_UNIT_BYTES,
    KT_UNIT_WEIGHT /* The unit of a profile; resolved to one of the above for each run. */
} kt_metric_unit;

/* How a unit appears in JSON, CSV and the public API. */
typedef struct kt_reported_unit {
    const char *name;
    double divisor; /* Converts a metric's value to that unit. */
} kt_reported_unit;

extern const kt_reported_unit kt_reported_units[KT_UNIT_WEIGHT];

/* What a run holds. It determines which rows the run has. */
typedef enum kt_run_kind : uint8_t {
    KT_RUN_FRAMES,
    KT_RUN_TRACE, /* Spans without frames, compared by their totals. */
    KT_RUN_PROFILE,
    KT_RUN_PROFILE_PER_FRAME,
    KT_RUN_PROFILE_PER_SECOND,
    KT_RUN_KIND_COUNT
} kt_run_kind;

/* Each set of rows includes those before it. */
typedef enum kt_row_set : uint8_t {
    KT_ROW_SET_ORIGINAL, /* `diff` of two files. */
    KT_ROW_SET_STRICT,   /* `diff --strict`, and `diff` of directories. */
    KT_ROW_SET_ALL       /* `check` and `trend`. */
} kt_row_set;

typedef enum kt_metric_flag : uint8_t {
    KT_METRIC_IS_COUNTED = 1 << 0,   /* The gate evaluates it by default. */
    KT_METRIC_IS_COST = 1 << 1,      /* An increase is undesirable. */
    KT_METRIC_IS_PER_FRAME = 1 << 2, /* A mean, percentile or share over frames. */
    KT_METRIC_IS_ADDITIVE = 1 << 3   /* Subjects add up, and a missing subject contributes 0. */
} kt_metric_flag;

/* A display name is `prefix`, the subject if there is one, and `suffix`. */
typedef struct kt_metric_label {
    const char *prefix, *suffix;
} kt_metric_label;

typedef struct kt_metric_definition {
    const char *key;               /* Identifies the metric in a baseline file. Never changes. */
    kt_metric_label row_label;     /* In `diff`, `check` and `trend`. */
    kt_metric_label compare_label; /* In `compare`. */
    kt_metric_unit unit;
    uint8_t flags;     /* A combination of kt_metric_flag. */
    uint8_t run_kinds; /* Bit N is set if runs of kt_run_kind N have a row for the metric. */
    kt_row_set row_set;
    kt_statistic statistic; /* How the value derives from its samples. */
} kt_metric_definition;

typedef struct kt_metric_family_definition {
    const char *key; /* Identifies the family in a baseline file. */
    kt_metric_id first_id, end_id;
} kt_metric_family_definition;

extern const kt_metric_definition kt_metric_catalog[KT_METRIC_COUNT];
extern const kt_metric_family_definition kt_metric_family_table[KT_FAMILY_COUNT];

/* Returns whether metric `id` has any of `flags`, a combination of kt_metric_flag. */
static inline bool kt_metric_has_flag(kt_metric_id id, unsigned flags) {
    return kt_metric_catalog[id].flags & flags;
}

/* Returns the id of the first statistic of the distribution of `phase`. */
static inline kt_metric_id kt_get_phase_metric(kt_phase phase) {
    return (kt_metric_id)(KT_METRIC_PHASES + (int)phase * KT_STATISTIC_COUNT);
}

static inline size_t kt_metric_family_get_size(kt_metric_family family) {
    return (size_t)(kt_metric_family_table[family].end_id -
                    kt_metric_family_table[family].first_id);
}

static inline bool kt_run_kind_is_profile(kt_run_kind kind) {
    return kind >= KT_RUN_PROFILE;
}

/* Returns true if runs of `kind` have a row for metric `id` in `row_set`. */
bool kt_metric_has_row(kt_metric_id id, kt_run_kind kind, kt_row_set row_set);

/* Preempted frames form a separate group of slow samples, and a percentile jumps to that group when
 * its share crosses the percentile by chance. A higher value may be such a jump if the next
 * statistic of the lower side already reaches this share of it. */
static constexpr double KT_MIN_TAIL_OVERLAP = 0.8;

/* For a p95 or p99 of the overview, returns the next higher statistic of the same samples. For any
 * other metric, returns KT_METRIC_COUNT. */
kt_metric_id kt_metric_get_next_statistic(kt_metric_id id);

/* Returns the smallest change of metric `id` that matters, in its unit. */
double kt_metric_get_min_delta(kt_metric_id id);

#endif
