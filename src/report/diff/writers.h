/* The reports of `diff`. Errors are stored in the output. */
#ifndef KT_REPORT_DIFF_WRITERS_H
#define KT_REPORT_DIFF_WRITERS_H

#include "regression/diff_result.h"
#include "render/styled_output.h"

/* Writes the table of the original, byte for byte. kt_diff_has_original_table must hold. */
void kt_diff_write_original_table(kt_styled_output styled, const kt_diff *diff);

/* Writes the verdict and then the rows that changed, or with `has_all_rows` every row. */
void kt_diff_write_summary(kt_styled_output styled, const kt_diff *diff, bool is_markdown,
                           bool has_all_rows);

void kt_diff_write_json(kt_output *output, const kt_diff *diff);

#endif
