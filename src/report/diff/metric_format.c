#include "report/diff/metric_format.h"

#include "render/units.h"

#include <math.h>

void kt_write_original_metric_value(kt_output *output, kt_metric_unit unit, double value) {
    switch (unit) {
    case KT_UNIT_TIME:
        kt_output_write_fixed(output, value / 1000, 3, " ms");
        break;
    case KT_UNIT_PERCENT:
        kt_output_write_fixed(output, value, 1, "%");
        break;
    case KT_UNIT_BYTES:
        kt_write_byte_size(output, value);
        break;
    default:
        kt_output_write_fixed(output, value, unit == KT_UNIT_COUNT && value == round(value) ? 0 : 2,
                              "");
    }
}

void kt_write_metric_value(kt_output *output, kt_metric_unit unit, double value) {
    if (unit == KT_UNIT_TIME && value != 0 && fabs(value) < 10)
        kt_output_write_fixed(output, value * 1000, 0, " ns");
    else
        kt_write_original_metric_value(output, unit, value);
}

double kt_compute_percent_change(double before, double after) {
    return before != 0 ? (after - before) / before * 100 : NAN;
}

void kt_write_metric_change(kt_output *output, double before, double after) {
    if (before == 0) {
        kt_output_write_string(output, after == 0 ? "" : "new");
        return;
    }
    double percent = kt_compute_percent_change(before, after);
    kt_output_write_string(output, signbit(percent) ? "" : "+");
    kt_output_write_fixed(output, percent, 1, "%");
}

void kt_json_add_metric_identity(kt_json object, const kt_metric_matrix *matrix,
                                 kt_metric_ref metric, kt_metric_unit unit,
                                 kt_output *name_buffer) {
    kt_output_clear(name_buffer);
    kt_metric_matrix_write_name(name_buffer, matrix, metric);
    kt_output_propagate_error(object.output, name_buffer);
    kt_json_add_text(object, "what", kt_output_get_text(name_buffer));
    kt_json_add_string(object, "unit", kt_reported_units[unit].name);
}

void kt_json_add_metric_value(kt_json parent, const char *key, kt_metric_unit unit, double value) {
    kt_json_add_double(parent, key, value / kt_reported_units[unit].divisor);
}
