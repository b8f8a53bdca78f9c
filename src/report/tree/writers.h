/* A call tree as indented text, and as JSON. Errors are stored in the output. */
#ifndef KT_REPORT_TREE_WRITERS_H
#define KT_REPORT_TREE_WRITERS_H

#include "calltree/traversal.h"
#include "render/styled_output.h"
#include "report/tree/finding_format.h"

/* Writes the inputs, the nodes in `list`, and the findings. `filter` is the one that produced
 * `list`. Names are shortened to fit lines of `line_width` columns, unless that is 0. */
void kt_tree_report_write_text(kt_styled_output styled, const kt_tree_report *report,
                               const kt_tree_filter *filter, const kt_tree_list *list,
                               size_t line_width);

/* Writes the same as one JSON document, with a recording's times in milliseconds and a profile's
 * weights in its unit. */
void kt_tree_report_write_json(kt_output *output, const kt_tree_report *report,
                               const kt_tree_list *list);

#endif
