/* Formatting of call tree weights. The text is not escaped: unit names come from the input. */
#ifndef KT_REPORT_TREE_WEIGHT_FORMAT_H
#define KT_REPORT_TREE_WEIGHT_FORMAT_H

#include "calltree/call_tree.h"
#include "calltree/weight_unit.h"
#include "io/output.h"

/* Writes the non-negative `value` with thousands separators and up to three decimals. */
void kt_format_grouped_number(kt_output *output, double value);

/* Writes the non-negative `weight`. A time or a size always has its unit; a count is followed by
 * the name of `unit` only if `has_unit_name`. */
void kt_format_weight(kt_output *output, const kt_weight_unit *unit, double weight,
                      bool has_unit_name);

/* As kt_format_weight, with a sign unless `change` is 0. */
void kt_format_weight_change(kt_output *output, const kt_weight_unit *unit, double change,
                             bool has_unit_name);

/* Writes `change` relative to `before`: "+12.5%", "new", "gone", or nothing if `change` is 0. */
void kt_format_relative_change(kt_output *output, double before, double change);

/* Writes the selected and the unfiltered weight of `side`, its frame count and its duration. */
void kt_format_tree_input(kt_output *output, const kt_tree *tree, size_t side);

/* Writes how the two sides of `tree` were scaled, such as "per frame" or "totals". */
void kt_format_comparison_basis(kt_output *output, const kt_tree *tree);

/* Returns " per frame", " per second" or "": the denominator of the tree's scaled weights. */
const char *kt_get_rate_suffix(const kt_tree *tree);

#endif
