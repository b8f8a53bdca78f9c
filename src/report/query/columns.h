/* The table of each query that lists rows. */
#ifndef KT_REPORT_QUERY_COLUMNS_H
#define KT_REPORT_QUERY_COLUMNS_H

#include "index/recording.h"
#include "io/json_writer.h"
#include "query/frame_detail.h"
#include "query/result.h"
#include "render/styled_output.h"
#include "render/table_writer.h"

/* Rows of a result. Pass the table itself as the context of its schema. */
typedef struct kt_result_table {
    kt_table_schema schema; /* `columns` is null if the query lists no rows. */
    const kt_query_result *result;
    const void *rows;
    size_t row_count;
} kt_result_table;

/* Returns the table of `row_count` items of `rows`, which belong to `result` and have the row type
 * of `question`. */
kt_result_table kt_make_result_table(const kt_query_result *result, kt_question question,
                                     const void *rows, size_t row_count);

/* Returns the table of the rows that `result` lists. */
kt_result_table kt_get_result_table(const kt_query_result *result);

/* Writes `table` in `format`. */
void kt_write_result_table(kt_styled_output styled, kt_report_format format,
                           const kt_result_table *table);

/* Adds `table` to `parent` as the array `key`. */
void kt_json_add_result_table(kt_json parent, const char *key, const kt_result_table *table);

/* Writes two cells: the label of `frame`, or in CSV its verdict, and its cause. */
void kt_row_write_diagnosis(kt_row_writer *row, const kt_recording *recording,
                            const kt_frame_detail *frame);

/* Both write at most `max_count` of `rows` as "NAME ×COUNT", then the number omitted. Recorded
 * names are not escaped. */
void kt_format_count_list(kt_output *output, const kt_count_row *rows, size_t count,
                          size_t max_count);
void kt_format_holder_list(kt_output *output, const kt_holder_row *rows, size_t count,
                           size_t max_count);

#endif
