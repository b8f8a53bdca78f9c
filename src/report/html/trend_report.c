#include "report/html/trend_report.h"

#include "io/json_writer.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "render/styled_output.h"
#include "report/diff/metric_format.h"
#include "report/flame/viewer_json.h"
#include "report/html/document.h"
#include "report/trend_writers.h"

static constexpr size_t MAX_CHART_COUNT = 100;

/* Returns the size of the directory prefix that the paths of all builds share. Reports are shared,
 * so they omit it. */
static size_t measure_common_directory(const kt_trend *trend) {
    const char *first = trend->builds[0].name;
    size_t size = kt_subtract_saturating(strlen(first), 1);
    for (size_t i = 1; i < trend->build_count; i++) {
        const char *name = trend->builds[i].name;
        size_t equal_size = 0;
        while (equal_size < size && name[equal_size] == first[equal_size] && name[equal_size + 1])
            equal_size++;
        size = equal_size;
    }
    while (size && first[size - 1] != '/')
        size--;
    return size;
}

static bool is_same_metric(kt_metric_ref left, kt_metric_ref right) {
    return left.row_index == right.row_index && left.id == right.id;
}

static void add_change(kt_json object, kt_output *text, const kt_trend *trend,
                       const kt_trend_change *change, size_t prefix_size) {
    kt_metric_unit unit = kt_trend_get_unit(trend, change->row.metric);
    kt_write_metric_change(text, change->before, change->after);
    kt_output_printf(
        text, " %s %s: ", change->onset_index == change->end_index ? "step at" : "drift from",
        trend->builds[change->onset_index].name + prefix_size);
    kt_write_metric_value(text, unit, change->before);
    kt_output_write_string(text, " to ");
    kt_write_metric_value(text, unit, change->after);
    kt_output_printf(text, "%s%s", kt_frame_subset_get_suffix(change->subset),
                     change->is_regression ? ", regressed" : "");
    kt_json_flush_display_text(object, "description", text);
    kt_json_add_u64(object, "buildIndex", change->onset_index);
    kt_json_add_bool(object, "isIncrease", change->after > change->before);
}

/* Adds TrendMetric of viewer/trend_section.js. */
static void add_metric(kt_json object, kt_output *text, const kt_trend *trend, kt_metric_ref metric,
                       size_t prefix_size) {
    kt_metric_unit unit = kt_trend_get_unit(trend, metric);
    kt_metric_matrix_write_name(text, &trend->matrix, metric);
    kt_json_flush_display_text(object, "name", text);
    kt_json_add_string(object, "unit", kt_reported_units[unit].name);
    kt_json values = kt_json_add_array(object, "values");
    for (size_t i = 0; i < trend->build_count; i++)
        kt_json_add_metric_value(values, nullptr, unit, kt_trend_get_value(trend, metric, i));
    kt_json changes = kt_json_add_array(object, "changes");
    for (size_t i = 0; i < trend->changes.count; i++)
        if (is_same_metric(trend->changes.items[i].row.metric, metric))
            add_change(kt_json_add_object(changes, nullptr), text, trend, &trend->changes.items[i],
                       prefix_size);
}

/* Adds the metrics in the order of their first change. */
static void add_metrics(kt_html_document *document, kt_json array, const kt_trend *trend,
                        size_t prefix_size) {
    kt_metric_ref charted_metrics[MAX_CHART_COUNT];
    size_t chart_count = 0;
    for (size_t i = 0; i < trend->changes.count; i++) {
        kt_metric_ref metric = trend->changes.items[i].row.metric;
        size_t chart_index = 0;
        while (chart_index < chart_count && !is_same_metric(charted_metrics[chart_index], metric))
            chart_index++;
        if (chart_index < chart_count)
            continue;
        if (chart_count == MAX_CHART_COUNT) {
            kt_output_printf(&document->text_buffer,
                             "Only the first %zu changed metrics have charts.", MAX_CHART_COUNT);
            kt_html_document_flush_note(document);
            return;
        }
        charted_metrics[chart_count++] = metric;
        add_metric(kt_json_add_object(array, nullptr), &document->text_buffer, trend, metric,
                   prefix_size);
    }
}

void kt_trend_write_html(kt_output *output, const kt_trend *trend) {
    kt_html_document document;
    kt_html_document_init(&document);
    size_t prefix_size = measure_common_directory(trend);
    kt_output_write_string(&document.text_buffer, "Trend");
    kt_html_document_flush_title(&document);
    kt_output_printf(&document.text_buffer, "%s to %s", trend->builds[0].name + prefix_size,
                     trend->builds[trend->build_count - 1].name + prefix_size);
    kt_html_document_flush_subtitle(&document);
    kt_trend_write_verdict(&document.text_buffer, trend);
    kt_html_document_flush_headline(&document, trend->regression_count ? KT_TEXT_STYLE_ERROR
                                                                       : KT_TEXT_STYLE_SUCCESS);
    kt_json object = kt_json_add_object(document.data, "trend");
    kt_json builds = kt_json_add_array(object, "builds");
    for (size_t i = 0; i < trend->build_count; i++)
        kt_json_add_display_text(builds, nullptr, kt_text_of(trend->builds[i].name + prefix_size));
    add_metrics(&document, kt_json_add_array(object, "metrics"), trend, prefix_size);
    kt_error error;
    if (!kt_html_document_write(&document, output, &error))
        kt_output_set_error(output, &error);
    kt_html_document_free(&document);
}
