/* The result of `spans` for a sampled profile: the flat table of its functions. */
#ifndef KT_REPORT_FUNCTION_LIST_H
#define KT_REPORT_FUNCTION_LIST_H

#include "calltree/call_tree.h"
#include "calltree/function_table.h"
#include "kuitrace/query.h"
#include "render/styled_output.h"
#include "render/table_writer.h"

typedef struct kt_function_list {
    const kt_tree *tree;
    const kt_query *query;
    kt_function_table rows; /* Those that match the query's filter, sorted. */
    size_t returned_count;  /* The leading rows within the query's limit. */
} kt_function_list;

/* Selects and sorts the functions on the after side of the finalized `tree`. Of `query`, it uses
 * the name filters, the limit, and the order by name, self or total. Both must outlive `list`.
 * Fails only when out of memory, and then leaves nothing to free. */
[[nodiscard]] bool kt_function_list_init(kt_function_list *list, const kt_tree *tree,
                                         const kt_query *query, kt_error *error);

/* Writes `list` in `format`. Errors are stored in `styled.output`. */
void kt_function_list_write(const kt_function_list *list, kt_styled_output styled,
                            kt_report_format format);

void kt_function_list_free(kt_function_list *list);

#endif
