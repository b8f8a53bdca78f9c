#include "report/html/comparison_report.h"

#include "io/json_writer.h"
#include "metrics/metric_matrix.h"
#include "render/styled_output.h"
#include "report/diff/metric_format.h"
#include "report/diff/row_format.h"
#include "report/flame/caption.h"
#include "report/flame/viewer_json.h"
#include "report/html/call_data.h"
#include "report/html/comparison_graphs.h"
#include "report/html/document.h"

static void add_contributor_note(kt_html_document *document, const kt_diff *diff) {
    kt_output *text = &document->text_buffer;
    for (size_t i = 0; i < diff->contributors.count; i++) {
        const kt_compared_row *row = &diff->contributors.items[i];
        kt_output_write_string(text, i ? "; " : "Grew most: ");
        kt_metric_matrix_write_name(text, &diff->matrix, row->metric);
        kt_output_write_string(text, ", ");
        kt_write_metric_value(text, kt_diff_get_unit(diff, row), row->before);
        kt_output_write_string(text, " to ");
        kt_write_metric_value(text, kt_diff_get_unit(diff, row), row->after);
    }
    if (diff->contributors.count) {
        kt_output_write_char(text, '.');
        kt_html_document_flush_note(document);
    }
}

static void add_header(kt_html_document *document, const kt_diff *diff) {
    kt_output *text = &document->text_buffer;
    kt_output_printf(text, "%s → %s", kt_get_file_name(diff->builds[KT_DIFF_BEFORE].name),
                     kt_get_file_name(diff->builds[KT_DIFF_AFTER].name));
    kt_html_document_flush_title(document);
    kt_diff_write_verdict(text, diff);
    kt_html_document_flush_headline(document, kt_diff_get_verdict_style(diff));
    add_contributor_note(document, diff);
    kt_diff_write_method(text, diff);
    kt_html_document_flush_note(document);
    for (size_t i = 0; i < kt_min(diff->notes.count, KT_MAX_LISTED_NOTES); i++) {
        kt_diff_note_write(text, &diff->notes.items[i]);
        kt_html_document_flush_note(document);
    }
    if (diff->notes.count > KT_MAX_LISTED_NOTES) {
        kt_diff_write_omitted_note_count(text, diff);
        kt_html_document_flush_note(document);
    }
}

/* Adds ComparisonRow of viewer/comparison_sections.js. */
static void add_row(kt_json object, kt_output *text, const kt_diff *diff,
                    const kt_compared_row *row) {
    kt_metric_matrix_write_name(text, &diff->matrix, row->metric);
    kt_json_flush_display_text(object, "name", text);
    kt_write_metric_value(text, kt_diff_get_unit(diff, row), row->before);
    kt_json_flush_display_text(object, "before", text);
    kt_write_metric_value(text, kt_diff_get_unit(diff, row), row->after);
    kt_json_flush_display_text(object, "after", text);
    kt_write_metric_change(text, row->before, row->after);
    kt_json_flush_display_text(object, "change", text);
    kt_diff_write_interval(text, diff, row);
    kt_json_flush_display_text(object, "interval", text);
    kt_diff_write_outcome(text, row);
    kt_json_flush_display_text(object, "outcome", text);
    kt_json_add_string(object, "status", kt_get_status_class(kt_compared_row_get_style(row)));
    kt_row_statistics statistics = kt_diff_get_statistics(diff, row);
    double low = kt_compute_percent_change(row->before, row->before + statistics.delta_low);
    double high = kt_compute_percent_change(row->before, row->before + statistics.delta_high);
    kt_json_add_double(object, "percent", kt_compute_percent_change(row->before, row->after));
    kt_json_add_double(object, "lowPercent", fmin(low, high));
    kt_json_add_double(object, "highPercent", fmax(low, high));
}

static constexpr int ROW_RANK_COUNT = 5;

/* Regressions come first, then warnings, improvements, the other counted rows and the rest. */
static int get_row_rank(const kt_compared_row *row) {
    switch (kt_compared_row_get_style(row)) {
    case KT_TEXT_STYLE_ERROR:
        return 0;
    case KT_TEXT_STYLE_WARNING:
        return 1;
    case KT_TEXT_STYLE_SUCCESS:
        return 2;
    default:
        return row->is_counted ? 3 : 4;
    }
}

static void add_rows(kt_html_document *document, const kt_diff *diff) {
    kt_json array = kt_json_add_array(document->data, "comparison");
    size_t row_count = 0;
    for (int rank = 0; rank < ROW_RANK_COUNT; rank++) {
        for (size_t i = 0; i < diff->rows.count && row_count < KT_HTML_MAX_TABLE_ROWS; i++) {
            if (get_row_rank(&diff->rows.items[i]) != rank)
                continue;
            add_row(kt_json_add_object(array, nullptr), &document->text_buffer, diff,
                    &diff->rows.items[i]);
            row_count++;
        }
    }
    if (row_count < diff->rows.count) {
        kt_output_printf(&document->text_buffer, "The table has the first %zu of %zu rows.",
                         row_count, diff->rows.count);
        kt_html_document_flush_note(document);
    }
}

bool kt_html_write_comparison(kt_output *output, const kt_diff *diff,
                              const kt_build_options options[KT_DIFF_SIDE_COUNT], kt_error *error) {
    kt_html_document document;
    kt_html_document_init(&document);
    add_header(&document, diff);
    add_rows(&document, diff);
    bool has_succeeded = kt_html_add_comparison_graphs(&document, diff, options, error) &&
                         kt_html_document_write(&document, output, error);
    kt_html_document_free(&document);
    return has_succeeded;
}
