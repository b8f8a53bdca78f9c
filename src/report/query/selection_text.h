/* The parts that the text of all queries shares: the selection, omitted rows and notices. */
#ifndef KT_REPORT_QUERY_SELECTION_TEXT_H
#define KT_REPORT_QUERY_SELECTION_TEXT_H

#include "index/recording.h"
#include "query/result.h"
#include "render/styled_output.h"

/* Writes the frames and times that `result` selected and its filters, without a newline. The span
 * filter is included only if `has_span_filter`. */
void kt_write_selection_text(kt_styled_output styled, const kt_query_result *result,
                             bool has_span_filter);

/* Writes a line with the number of rows that the limit omitted, if there are any. */
void kt_write_omitted_count(kt_styled_output styled, size_t matched_count, size_t row_count);

/* Returns why frames of `recording` cannot be evaluated, as a lowercase clause, or null. */
const char *kt_get_evaluation_notice(const kt_recording *recording);

#endif
