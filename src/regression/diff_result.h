/* The result of comparing two builds. kuitrace/regression.h has the functions that create it. */
#ifndef KT_REGRESSION_DIFF_RESULT_H
#define KT_REGRESSION_DIFF_RESULT_H

#include "kuitrace/regression.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "metrics/run.h"
#include "metrics/significance.h"
#include "regression/build.h"
#include "regression/noise_test.h"

#include <math.h>

static constexpr double KT_DEFAULT_THRESHOLD = 0.1;

typedef enum kt_diff_side { KT_DIFF_BEFORE, KT_DIFF_AFTER, KT_DIFF_SIDE_COUNT } kt_diff_side;

typedef enum kt_diff_rule : uint8_t {
    KT_RULE_ORIGINAL, /* Two files. A row counts only if it was at least its minimum change. */
    KT_RULE_STRICT,   /* Single runs. A row fails only by at least its minimum change. */
    KT_RULE_RUNS      /* As strict, on the medians of several runs. */
} kt_diff_rule;

typedef enum kt_direction : int8_t {
    KT_DIRECTION_DOWN = -1,
    KT_DIRECTION_NONE,
    KT_DIRECTION_UP
} kt_direction;

typedef struct kt_compared_row {
    kt_metric_ref metric;
    double before, after; /* Medians over the runs, in the metric's unit. */
    float decile_ratio;   /* With KT_EVIDENCE_LOWER_DECILE over several runs; otherwise 0. */
    kt_outcome outcome;
    kt_direction direction; /* Whether the medians moved past the threshold, noise aside. */
    kt_evidence evidence;
    /* Other than KT_SUBSET_ALL if the row regressed only in that subset of the frames. */
    kt_frame_subset regressed_subset;
    bool is_counted : 1;
    bool is_ignored : 1;       /* By an override, or as a minor part of a trace or profile. */
    bool is_exempt : 1;        /* It grew only because the burns changed. */
    bool has_clear_growth : 1; /* It is not counted, but it is a cost that clearly grew. */
} kt_compared_row;

typedef KT_VECTOR(kt_compared_row) kt_compared_rows;

/* Returns whether `row` grew past the threshold, but noise can explain it. */
static inline bool kt_compared_row_is_inconclusive_increase(const kt_compared_row *row) {
    return row->outcome == KT_OUTCOME_INCONCLUSIVE && row->direction == KT_DIRECTION_UP;
}

/* NaN where a value does not apply. */
typedef struct kt_row_statistics {
    double delta_low, delta_high; /* The 95% interval of after - before. */
    double p_value;
} kt_row_statistics;

/* A sentence about the inputs: literals[0], names[0], literals[1], names[1] and literals[2]. The
 * names come from the inputs and need escaping; unused ones are null. */
typedef struct kt_diff_note {
    const char *literals[3];
    kt_text names[2];
} kt_diff_note;

struct kt_diff {
    double threshold;
    kt_diff_rule rule;
    bool is_exact;
    kt_build builds[KT_DIFF_SIDE_COUNT];
    kt_run_counts run_counts;
    /* The runs of a side differ in their inputs, so rare events differ by chance. */
    bool has_varying_script;

    /* For each kt_frame_subset that is needed: the runs of BEFORE, then those of AFTER. */
    kt_metric_matrix matrix;
    kt_compared_rows rows;
    kt_row_statistics *statistics; /* One per row under KT_RULE_RUNS; otherwise null. */
    size_t counted_row_count, regression_count;
    size_t inconclusive_count; /* Increases only. */
    /* Under KT_RULE_ORIGINAL: the largest relative growth of a counted row, or 0 if none counts;
     * and that of a regressed row. */
    double worst_growth, worst_regressed_growth;
    kt_compared_rows contributors; /* The self times of the regressed spans, largest rise first. */
    KT_VECTOR(kt_diff_note) notes;
    bool *is_override_matched; /* One per override of the options. */
    kt_arena arena;
    kt_output row_name; /* For kt_diff_get_row. */
};

static inline const kt_run *kt_diff_get_first_run(const kt_diff *diff) {
    return diff->builds[KT_DIFF_BEFORE].runs.items;
}

static inline size_t kt_diff_get_run_count(const kt_diff *diff) {
    return diff->run_counts.before + diff->run_counts.after;
}

static inline kt_metric_unit kt_diff_get_unit(const kt_diff *diff, const kt_compared_row *row) {
    return kt_run_get_unit(kt_diff_get_first_run(diff), row->metric.id);
}

/* Returns the statistics of `row`, which is in `diff->rows` or in `diff->contributors`. */
static inline kt_row_statistics kt_diff_get_statistics(const kt_diff *diff,
                                                       const kt_compared_row *row) {
    kt_metric_id id = row->metric.id;
    if (!diff->statistics || id == KT_METRIC_SPAN_SELF || id == KT_METRIC_SPAN_SELF_PER_FRAME)
        return (kt_row_statistics){NAN, NAN, NAN};
    return diff->statistics[row - diff->rows.items];
}

/* Returns whether `diff` has only the rows of the original. */
static inline bool kt_diff_has_original_rows(const kt_diff *diff) {
    return diff->rule == KT_RULE_ORIGINAL && kt_diff_get_first_run(diff)->kind == KT_RUN_FRAMES;
}

/* Returns whether the text report of `diff` is the table of the original. Two imported traces,
 * which the original cannot read and which have hundreds of rows, get the summary. */
static inline bool kt_diff_has_original_table(const kt_diff *diff) {
    return kt_diff_has_original_rows(diff) &&
           !(diff->builds[KT_DIFF_BEFORE].runs.items->is_imported &&
             diff->builds[KT_DIFF_AFTER].runs.items->is_imported);
}

#endif
