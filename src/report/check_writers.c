#include "report/check_writers.h"

#include "base/text.h"
#include "io/escape.h"
#include "io/json_writer.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "report/diff/document.h"
#include "report/diff/metric_format.h"
#include "report/json_header.h"

#include <math.h>

/* The rows within their limits that are listed by default. */
static constexpr size_t MAX_LISTED_ROWS = 20;

static const char *get_verdict_name(const kt_checked_row *row) {
    return kt_checked_row_is_exceeded(row) ? "exceeded" : "within limit";
}

static void write_row(kt_document *document, const kt_check *check, const kt_checked_row *row) {
    if (!kt_document_begin_row(document))
        return;
    kt_metric_unit unit = row->is_size ? KT_UNIT_BYTES : kt_check_get_unit(check, row);
    kt_text_style style =
        kt_checked_row_is_exceeded(row) ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_PLAIN;
    kt_document_write_metric_name(document, kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN),
                                  &check->matrix, row->metric);
    kt_write_metric_value(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), unit, row->value);
    kt_write_metric_value(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), unit,
                          row->max_value);
    kt_write_metric_value(kt_document_begin_cell(document, style), unit,
                          row->max_value - row->value);
    kt_output *share = kt_document_begin_cell(document, style);
    if (row->max_value > 0)
        kt_output_write_fixed(share, 100 * kt_checked_row_get_headroom(row), 1, "%");
    kt_output_write_string(kt_document_begin_cell(document, style), get_verdict_name(row));
}

void kt_check_write_summary(kt_styled_output styled, const kt_check *check, bool is_markdown,
                            bool has_all_rows) {
    kt_document document;
    kt_document_init(&document, styled, is_markdown);
    size_t row_count = check->rows.count;
    kt_output *output = kt_document_begin_headline(
        &document, check->exceeded_count ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS);
    kt_output_printf(output, "%s: %zu of %zu row%s.",
                     check->exceeded_count ? "Over the limit" : "Within the limits",
                     check->exceeded_count ? check->exceeded_count : row_count, row_count,
                     kt_get_plural_suffix(row_count));
    kt_document_end_line(&document);

    size_t listed_count =
        has_all_rows ? row_count : kt_min(row_count, check->exceeded_count + MAX_LISTED_ROWS);
    kt_document_begin_table(&document, "lrrrrl", "what|value|limit|headroom|of limit|verdict");
    for (size_t i = 0; i < listed_count; i++)
        write_row(&document, check, &check->rows.items[i]);
    kt_document_end_table(&document);
    if (listed_count < row_count) {
        kt_output_printf(kt_document_begin_section(&document),
                         "%zu more with more headroom; --all lists every row.",
                         row_count - listed_count);
        kt_document_end_line(&document);
    }
    if (check->build->run_count > 1) {
        kt_output_printf(kt_document_begin_section(&document), "Medians of %zu runs.",
                         check->build->run_count);
        kt_document_end_line(&document);
    }
    kt_document_finish(&document);
}

void kt_check_write_json(kt_output *output, const kt_check *check) {
    kt_output name;
    kt_output_init(&name);
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_report_header(root, "check");
    kt_json_add_string(root, "verdict", check->exceeded_count ? "exceeded" : "passed");
    kt_json_add_u64(root, "runs", check->build->run_count);
    kt_json_add_u64(root, "exceeded", check->exceeded_count);
    kt_json rows = kt_json_add_array(root, "rows");
    for (size_t i = 0; i < check->rows.count; i++) {
        const kt_checked_row *row = &check->rows.items[i];
        kt_metric_unit unit = kt_check_get_unit(check, row);
        kt_json object = kt_json_add_object(rows, nullptr);
        kt_json_add_metric_identity(object, &check->matrix, row->metric, unit, &name);
        kt_json_add_metric_value(object, "value", unit, row->value);
        kt_json_add_metric_value(object, "limit", unit, row->max_value);
        kt_json_add_metric_value(object, "headroom", unit, row->max_value - row->value);
        kt_json_add_double(object, "headroom_percent",
                           row->max_value > 0 ? 100 * kt_checked_row_get_headroom(row) : NAN);
        kt_json_add_string(object, "verdict", get_verdict_name(row));
    }
    kt_json_end(root);
    kt_output_write_char(output, '\n');
    kt_output_free(&name);
}

/* Makes a row's name a glob that matches it, on one line that is not a comment. */
static bool escape_for_glob(kt_output *output, int32_t code_point) {
    bool is_special = kt_code_point_is_control(code_point) || code_point == 0xFFFD ||
                      (code_point < 0x80 && strchr("*\\#", code_point));
    if (is_special)
        kt_output_write_char(output, code_point < 0x80 ? '?' : '*');
    return is_special;
}

static void write_limit_value(kt_output *output, kt_metric_unit unit, double value) {
    bool is_ms = unit == KT_UNIT_TIME && value >= 1000;
    kt_output_write_double(output, is_ms ? value / 1000 : value);
    kt_output_write_string(output, is_ms                     ? "ms"
                                   : unit == KT_UNIT_TIME    ? "us"
                                   : unit == KT_UNIT_PERCENT ? "%"
                                   : unit == KT_UNIT_BYTES   ? "B"
                                                             : "");
}

void kt_check_write_limits_file(kt_output *output, const kt_check *check) {
    size_t run_count = check->build->run_count;
    kt_output_write_string(output, "# Limits for `kui-trace check --limits`, as ROW=VALUE.\n");
    if (run_count > 1)
        kt_output_printf(
            output,
            "# Each is the worst of %zu runs plus their range, or plus 10%% if that is more.\n",
            run_count);
    else
        kt_output_write_string(
            output,
            "# Each is 50% above one run. Several runs give a margin that fits their noise.\n");
    kt_output name;
    kt_output_init(&name);
    for (size_t i = 0; i < check->rows.count; i++) {
        const kt_checked_row *row = &check->rows.items[i];
        kt_output_clear(&name);
        kt_metric_matrix_write_name(&name, &check->matrix, row->metric);
        kt_output_write_escaped(output, kt_output_get_text(&name), escape_for_glob);
        kt_output_write_char(output, '=');
        write_limit_value(output, kt_check_get_unit(check, row), row->max_value);
        kt_output_write_char(output, '\n');
    }
    kt_output_propagate_error(output, &name);
    kt_output_free(&name);
}
