/* The flame graph of a report, and its table of spans or functions. Errors are stored in the
 * document. */
#ifndef KT_REPORT_HTML_CALL_DATA_H
#define KT_REPORT_HTML_CALL_DATA_H

#include "calltree/call_tree.h"
#include "query/result.h"
#include "report/html/document.h"

/* A table has at most this many rows: those with the most self weight. */
static constexpr size_t KT_HTML_MAX_TABLE_ROWS = 10'000;

/* Adds the finalized `tree` as a flame graph and as an icicle. */
void kt_html_add_flame_graph(kt_html_document *document, const kt_tree *tree);

/* Adds the table of `spans`, which is a result of KT_ASK_SPANS sorted by self time. */
void kt_html_add_span_table(kt_html_document *document, const kt_query_result *spans);

/* Adds the table of the functions of the finalized `tree`. */
void kt_html_add_function_table(kt_html_document *document, const kt_tree *tree);

#endif
