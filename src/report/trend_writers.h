/* The reports of `trend`. Errors are stored in the output. */
#ifndef KT_REPORT_TREND_WRITERS_H
#define KT_REPORT_TREND_WRITERS_H

#include "regression/trend_result.h"
#include "render/styled_output.h"

/* Writes the verdict as one sentence without recorded text. */
void kt_trend_write_verdict(kt_output *output, const kt_trend *trend);

/* Writes the verdict and the changes with sparklines; with `has_all_rows`, the other rows too. */
void kt_trend_write_summary(kt_styled_output styled, const kt_trend *trend, bool is_markdown,
                            bool has_all_rows);

/* Writes the changes, and the series of the changed rows or with `has_all_rows` of all. */
void kt_trend_write_json(kt_output *output, const kt_trend *trend, bool has_all_rows);

/* Writes one line per change. */
void kt_trend_write_csv(kt_output *output, const kt_trend *trend);

#endif
