/* `span` as text. */
#ifndef KT_REPORT_QUERY_SPAN_TEXT_H
#define KT_REPORT_QUERY_SPAN_TEXT_H

#include "query/result.h"
#include "render/styled_output.h"
#include "report/next_command.h"

/* Writes the span in `result`, and returns the command to suggest next. */
kt_next_command kt_write_span_text(kt_styled_output styled, const kt_query_result *result);

#endif
