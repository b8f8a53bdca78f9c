/* Matches globs against the names of report rows. */
#ifndef KT_REGRESSION_ROW_PATTERN_H
#define KT_REGRESSION_ROW_PATTERN_H

#include "kuitrace/regression.h"
#include "metrics/metric_matrix.h"

/* The name of one row, prepared for matching. Contains a kt_output, so it must not be moved. */
typedef struct kt_row_name {
    kt_output text;
    size_t scenario_prefix_size;
} kt_row_name;

void kt_row_name_init(kt_row_name *name);
void kt_row_name_free(kt_row_name *name);

/* Replaces `name` with that of `metric`. Fails only if out of memory. */
[[nodiscard]] bool kt_row_name_set(kt_row_name *name, const kt_metric_matrix *matrix,
                                   kt_metric_ref metric, kt_error *error);

/* Returns whether `pattern` matches `name`, with or without its "SCENARIO: " prefix. */
bool kt_row_name_matches(const kt_row_name *name, const char *pattern);

/* Returns the last of `overrides` that matches `name`, or null, and sets `is_matched[i]` for each
 * override i that matches. */
const kt_row_override *kt_find_row_override(const kt_row_name *name,
                                            const kt_row_override *overrides, size_t override_count,
                                            bool *is_matched);

/* Fails with KT_ERR_NOT_FOUND if an override that counts rows is not matched, because those rows
 * would pass without being evaluated. */
[[nodiscard]] bool kt_check_overrides_matched(const kt_row_override *overrides,
                                              size_t override_count, const bool *is_matched,
                                              kt_error *error);

#endif
