/* `compare` as text, JSON or CSV. Each function takes a result of kt_query_compare, and stores its
 * errors in `styled.output`. */
#ifndef KT_REPORT_QUERY_COMPARISON_WRITER_H
#define KT_REPORT_QUERY_COMPARISON_WRITER_H

#include "kuitrace/query.h"
#include "render/styled_output.h"
#include "render/table_writer.h"

/* Writes every row of `comparison` in `format`. */
void kt_write_comparison(kt_styled_output styled, kt_report_format format,
                         const kt_comparison *comparison);

/* Writes the main metrics, and the spans whose self time changed most, as text. The limit of
 * `comparison` must be KT_COMPARE_OVERVIEW_ROW_COUNT. */
void kt_write_comparison_overview(kt_styled_output styled, const kt_comparison *comparison);

#endif
