/* The reports of `check`. Errors are stored in the output. */
#ifndef KT_REPORT_CHECK_WRITERS_H
#define KT_REPORT_CHECK_WRITERS_H

#include "regression/check.h"
#include "render/styled_output.h"

/* Writes the verdict, the exceeded rows, and those with the least headroom or else all. */
void kt_check_write_summary(kt_styled_output styled, const kt_check *check, bool is_markdown,
                            bool has_all_rows);

void kt_check_write_json(kt_output *output, const kt_check *check);

/* Writes the rows of `check` as a file that kt_metric_limits_read_file reads. */
void kt_check_write_limits_file(kt_output *output, const kt_check *check);

#endif
