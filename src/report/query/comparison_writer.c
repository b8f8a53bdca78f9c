#include "report/query/comparison_writer.h"

#include "base/text.h"
#include "io/escape.h"
#include "io/json_writer.h"
#include "query/compare.h"
#include "query/result.h"
#include "report/json_header.h"
#include "report/query/json_envelope.h"
#include "report/query/selection_text.h"

#include <math.h>

static constexpr size_t MAX_SHIFT_ROWS = 10;

/* Like kt_row_write_double, but text has a sign. */
static void write_change(kt_row_writer *row, double value, int decimal_count, const char *unit) {
    if (row->format != KT_REPORT_FORMAT_TEXT || !isfinite(value)) {
        kt_row_write_double(row, value, decimal_count, unit);
        return;
    }
    kt_output_printf(&row->text_buffer, "%+.*f%s", decimal_count, value, unit);
    kt_row_write_text_buffer(row);
}

static const kt_table_column metric_columns[] = {{"metric", "metric", 'l'},
                                                 {"unit", "unit", 'l'},
                                                 {"before", "before", 'r'},
                                                 {"after", "after", 'r'},
                                                 {"delta", "change", 'r'},
                                                 {"percent", "", 'r'},
                                                 {}};

static void write_metric_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_metric_row *metric = (const kt_metric_row *)context + index;
    int decimal_count = strcmp(metric->unit, "count") ? 3 : 0;
    kt_row_write_text(row, metric->metric);
    kt_row_write_string(row, metric->unit);
    kt_row_write_double(row, metric->before, decimal_count, "");
    kt_row_write_double(row, metric->after, decimal_count, "");
    write_change(row, metric->delta, decimal_count, "");
    write_change(row, metric->percent, 1, "%");
}

static const kt_table_schema metric_schema = {.columns = metric_columns,
                                              .write_row = write_metric_row};

static void write_shift_row(kt_row_writer *row, const void *context, size_t index) {
    const kt_shift_row *shift = (const kt_shift_row *)context + index;
    double change_us = shift->after_us - shift->before_us;
    kt_row_write_text(row, shift->name);
    kt_row_write_text(row, shift->origin);
    kt_row_write_double(row, shift->before_us / 1000, 3, " ms");
    kt_row_write_double(row, shift->after_us / 1000, 3, " ms");
    row->next_style = change_us > 0 ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS;
    write_change(row, change_us / 1000, 3, " ms");
    if (shift->before_us > 0)
        write_change(row, change_us / shift->before_us * 100, 1, "%");
    else
        kt_row_write_string(row, "new");
}

static bool has_frames(const kt_comparison *comparison) {
    return comparison->before->extent.frame_count && comparison->after->extent.frame_count;
}

static bool is_main_metric(const kt_comparison *comparison, const kt_metric_row *row) {
    static const char *const names[] = {"frames",   "unchanged", "over_budget_percent",
                                        "work.p95", "work.p99",  "work.max"};
    if (!comparison->before->extent.frame_count && !comparison->after->extent.frame_count)
        return kt_text_equals(row->metric, KT_TEXT("duration"));
    for (size_t i = 0; i < KT_ARRAY_LENGTH(names); i++)
        if (kt_text_equals(row->metric, kt_text_of(names[i])))
            return true;
    return kt_text_ends_with(row->metric, KT_TEXT(".avg")) && (row->before > 0 || row->after > 0);
}

static void write_input_line(kt_styled_output styled, const char *label, const kt_result *input) {
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "%-8s", label);
    kt_output_write_terminal_text(styled.output, kt_text_of(input->recording.path));
    kt_output_write_string(styled.output, " · ");
    kt_write_selection_text(styled, kt_query_result_from_base(input), true);
    kt_output_write_char(styled.output, '\n');
}

static void write_heading(kt_styled_output styled, const kt_comparison *comparison) {
    write_input_line(styled, "before:", comparison->before);
    write_input_line(styled, "after:", comparison->after);
    kt_output_write_char(styled.output, '\n');
}

static void write_shifts(kt_styled_output styled, const kt_comparison *comparison) {
    const kt_table_column columns[] = {
        {nullptr, has_frames(comparison) ? "self time a frame" : "total self time", 'l'},
        {nullptr, "origin", 'l'},
        {nullptr, "before", 'r'},
        {nullptr, "after", 'r'},
        {nullptr, "change", 'r'},
        {nullptr, "", 'r'},
        {}};
    if (!comparison->shift_count) {
        kt_output_write_string(styled.output, "no span's self time changed\n");
        return;
    }
    kt_write_table(styled, KT_REPORT_FORMAT_TEXT,
                   &(kt_table_schema){.columns = columns, .write_row = write_shift_row},
                   comparison->shifts, kt_min(comparison->shift_count, MAX_SHIFT_ROWS));
}

void kt_write_comparison_overview(kt_styled_output styled, const kt_comparison *comparison) {
    kt_metric_row rows[KT_COMPARE_OVERVIEW_ROW_COUNT];
    size_t row_count = 0;
    for (size_t i = 0; i < kt_min(comparison->count, KT_ARRAY_LENGTH(rows)); i++)
        if (is_main_metric(comparison, &comparison->rows[i]))
            rows[row_count++] = comparison->rows[i];
    write_heading(styled, comparison);
    kt_write_table(styled, KT_REPORT_FORMAT_TEXT, &metric_schema, rows, row_count);
    kt_output_write_char(styled.output, '\n');
    write_shifts(styled, comparison);
    kt_output_write_char(styled.output, '\n');
    kt_write_omitted_count(styled, comparison->matched, row_count);
}

static void write_json(kt_output *output, const kt_comparison *comparison) {
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_report_header(root, "compare");
    kt_json_add_string(root, "sort", "overview");
    kt_json_write_row_counts(root, comparison->limit, comparison->matched, comparison->count);
    kt_json_write_result(kt_json_add_object(root, "before"),
                         kt_query_result_from_base(comparison->before));
    kt_json_write_result(kt_json_add_object(root, "after"),
                         kt_query_result_from_base(comparison->after));
    kt_json_add_table(root, "data", &metric_schema, comparison->rows, comparison->count);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}

void kt_write_comparison(kt_styled_output styled, kt_report_format format,
                         const kt_comparison *comparison) {
    if (format == KT_REPORT_FORMAT_JSON) {
        write_json(styled.output, comparison);
        return;
    }
    if (format == KT_REPORT_FORMAT_TEXT)
        write_heading(styled, comparison);
    kt_write_table(styled, format, &metric_schema, comparison->rows, comparison->count);
    if (format == KT_REPORT_FORMAT_TEXT)
        kt_write_omitted_count(styled, comparison->matched, comparison->count);
}
