/* Metric values as text and JSON. */
#ifndef KT_REPORT_DIFF_METRIC_FORMAT_H
#define KT_REPORT_DIFF_METRIC_FORMAT_H

#include "io/json_writer.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"

/* Writes `value` with its unit as the original does, such as "1.234 ms". */
void kt_write_original_metric_value(kt_output *output, kt_metric_unit unit, double value);

/* Likewise, but a time below 10 µs is written in nanoseconds. */
void kt_write_metric_value(kt_output *output, kt_metric_unit unit, double value);

/* Returns the change from `before` to `after` in percent of `before`, or NaN if that is 0. */
double kt_compute_percent_change(double before, double after);

/* Writes that change as "+12.5%"; or "new" if only `before` is 0, and nothing if both are. */
void kt_write_metric_change(kt_output *output, double before, double after);

/* Adds the members "what" and "unit". `name_buffer` is overwritten. */
void kt_json_add_metric_identity(kt_json object, const kt_metric_matrix *matrix,
                                 kt_metric_ref metric, kt_metric_unit unit, kt_output *name_buffer);

/* Adds `value` in the unit that kt_json_add_metric_identity names; null unless it is finite. */
void kt_json_add_metric_value(kt_json parent, const char *key, kt_metric_unit unit, double value);

#endif
