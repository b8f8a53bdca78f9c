/* The static header of a recording's report: its title, a summary sentence and the main figures. */
#ifndef KT_REPORT_HTML_RECORDING_HEADER_H
#define KT_REPORT_HTML_RECORDING_HEADER_H

#include "query/result.h"
#include "report/html/document.h"

/* `summary` and `spans` are results of KT_ASK_SUMMARY and KT_ASK_SPANS for one scope. */
void kt_html_add_recording_header(kt_html_document *document, const kt_query_result *summary,
                                  const kt_query_result *spans);

#endif
