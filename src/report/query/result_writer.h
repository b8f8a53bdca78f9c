/* A query's result as text, JSON or CSV. */
#ifndef KT_REPORT_QUERY_RESULT_WRITER_H
#define KT_REPORT_QUERY_RESULT_WRITER_H

#include "query/result.h"
#include "render/styled_output.h"
#include "render/table_writer.h"

/* Writes `result` in `format`; CSV requires a query that lists rows. Text ends with a command to
 * run next, to which `input_options` is appended: the shell words that determine how the input is
 * read, each with a leading space. Errors are stored in `styled.output`. */
void kt_write_result(kt_styled_output styled, kt_report_format format,
                     const kt_query_result *result, const char *input_options);

#endif
