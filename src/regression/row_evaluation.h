/* Gives rows their outcomes: first by the size of the change, then by the noise tests. */
#ifndef KT_REGRESSION_ROW_EVALUATION_H
#define KT_REGRESSION_ROW_EVALUATION_H

#include "metrics/run.h"
#include "regression/diff_result.h"

/* Sets the medians, direction, outcome and evidence of each of `rows` from the frames of `subset`.
 * The counted rows are tested together. `statistics` is null, or receives one entry per row under
 * KT_RULE_RUNS. Fails only if out of memory. */
[[nodiscard]] bool kt_diff_evaluate_rows(const kt_diff *diff, kt_compared_rows *rows,
                                         kt_frame_subset subset, kt_row_statistics *statistics,
                                         kt_error *error);

#endif
