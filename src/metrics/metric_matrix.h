/* Joins the metric sets of several runs by subject: one row per subject, one column per set. */
#ifndef KT_METRICS_METRIC_MATRIX_H
#define KT_METRICS_METRIC_MATRIX_H

#include "base/string_table.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"

/* What to do with two groups of one set that have equal subjects. */
typedef enum kt_duplicate_policy : uint8_t {
    KT_DUPLICATES_MERGE, /* One row. Additive metrics add up; others take the maximum. */
    /* As the original does: the first set that has the subject gives it one row per group, and the
     * cells of those rows hold the last group of each set. */
    KT_DUPLICATES_REPEAT
} kt_duplicate_policy;

typedef struct kt_matrix_row {
    const kt_metric_group *subject; /* The group that created the row. */
    uint32_t first_cell_index;      /* In `cells`. */
    uint32_t scenario_index;        /* In `scenarios`. */
} kt_matrix_row;

/* Initialize `column_count` and `duplicate_policy`, and zero the rest. The matrix borrows the
 * groups of the sets that are added to it. */
typedef struct kt_metric_matrix {
    size_t column_count;
    kt_duplicate_policy duplicate_policy;
    KT_VECTOR(kt_matrix_row) rows; /* In order of first appearance. */
    KT_VECTOR(const kt_metric_group *) cells;
    bool has_duplicates; /* Some set had two groups with equal subjects. */
    kt_string_table scenarios;
    kt_u32_vector overview_rows; /* By scenario index: the index of its first row. */

    kt_string_table texts;       /* Names and origins. */
    kt_hash_map text_by_address; /* The index in `texts` of each origin, to hash it only once. */
    kt_hash_map scope_ids, subject_ids;
    kt_arena arena; /* Merged groups. */
} kt_metric_matrix;

/* Puts the groups of `set` in column `column_index`. Subjects of different scenarios never share a
 * row; `scenario` is empty where there is only one. Fails if out of memory, if the matrix would
 * exceed KT_MAX_MATRIX_CELLS, or as kt_metric_set_check_name_size does. */
[[nodiscard]] bool kt_metric_matrix_add_set(kt_metric_matrix *matrix, size_t column_index,
                                            kt_text scenario, const kt_metric_set *set,
                                            kt_error *error);

/* Returns the `column_count` cells of a row. A cell is null if its column lacks the subject. */
static inline const kt_metric_group *const *
kt_metric_matrix_get_cells(const kt_metric_matrix *matrix, size_t row_index) {
    return matrix->cells.items + matrix->rows.items[row_index].first_cell_index;
}

/* Returns the index of the row for the whole run in the scenario of row `row_index`. */
static inline uint32_t kt_metric_matrix_get_overview_row(const kt_metric_matrix *matrix,
                                                         size_t row_index) {
    return matrix->overview_rows.items[matrix->rows.items[row_index].scenario_index];
}

static inline kt_text kt_metric_matrix_get_scenario(const kt_metric_matrix *matrix,
                                                    size_t row_index) {
    return kt_string_table_get(&matrix->scenarios, matrix->rows.items[row_index].scenario_index);
}

/* Returns the median of metric `id` over the `column_count` <= KT_MAX_RUNS columns of a row, or NaN
 * if no column has a finite value. A column without the subject counts as 0 if the metric is
 * additive, and is skipped otherwise. */
double kt_metric_matrix_get_median(const kt_metric_matrix *matrix, size_t row_index,
                                   kt_metric_id id);

/* Identifies one metric of a matrix, which is one row of a report. */
typedef struct kt_metric_ref {
    uint32_t row_index;
    kt_metric_id id;
} kt_metric_ref;

typedef KT_VECTOR(kt_metric_ref) kt_metric_refs;

/* Appends to `refs` the metrics that runs of `kind` have in `row_set`, in report order. Fails only
 * if out of memory. */
[[nodiscard]] bool kt_metric_matrix_list_metrics(const kt_metric_matrix *matrix, kt_run_kind kind,
                                                 kt_row_set row_set, kt_metric_refs *refs,
                                                 kt_error *error);

/* Writes the unescaped name of `metric`, after "SCENARIO: " if it belongs to a scenario. */
void kt_metric_matrix_write_name(kt_output *output, const kt_metric_matrix *matrix,
                                 kt_metric_ref metric);

void kt_metric_matrix_free(kt_metric_matrix *matrix);

#endif
