/* `summary` as one screen of text. */
#ifndef KT_REPORT_QUERY_SUMMARY_TEXT_H
#define KT_REPORT_QUERY_SUMMARY_TEXT_H

#include "query/result.h"
#include "render/styled_output.h"
#include "report/next_command.h"

/* Writes the summary in `result`, and returns the command to suggest next. */
kt_next_command kt_write_summary_text(kt_styled_output styled, const kt_query_result *result);

/* Writes "N hitches lost TIME", or "no hitches", for a summary or a list of hitches. */
void kt_write_hitch_total(kt_styled_output styled, const kt_query_result *result);

/* Describes `result->trailing_stall`, which must not be 0, without a newline. */
void kt_write_trailing_stall(kt_styled_output styled, const kt_query_result *result);

/* Returns the command that shows the cause of the trailing stall, if that is a span and the stall
 * outweighs all hitches. Otherwise its name is null. */
kt_next_command kt_suggest_trailing_stall_command(const kt_query_result *result);

#endif
