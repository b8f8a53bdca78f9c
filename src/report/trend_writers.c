#include "report/trend_writers.h"

#include "io/json_writer.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "render/table_writer.h"
#include "report/diff/document.h"
#include "report/diff/metric_format.h"
#include "report/json_header.h"

#include <math.h>

static constexpr size_t MAX_SPARKLINE_WIDTH = 30;
static constexpr size_t MAX_NAMED_ROWS = 3;

static const char *get_kind_name(const kt_trend_change *change) {
    return change->onset_index == change->end_index ? "step" : "drift";
}

static const char *get_status_name(const kt_trend_change *change) {
    if (change->is_regression)
        return "regressed";
    if (change->after < change->before)
        return "improved";
    return change->row.is_counted ? "reverted" : "not counted";
}

/* Returns the mean of `metric` over the builds of one character, or NaN if all lack it. */
static double compute_bucket_mean(const kt_trend *trend, kt_metric_ref metric,
                                  kt_frame_subset subset, size_t bucket_index, size_t width) {
    double mean = NAN;
    size_t count = 0;
    for (size_t i = bucket_index * trend->build_count / width;
         i < (bucket_index + 1) * trend->build_count / width; i++) {
        double value = kt_trend_get_subset_value(trend, metric, subset, i);
        if (isfinite(value))
            mean = count++ ? mean + (value / (double)count - mean / (double)count) : value;
    }
    return mean;
}

/* The scale spans at least twice the threshold, so that noise looks flat. */
static void write_sparkline(kt_output *output, const kt_trend *trend, kt_metric_ref metric,
                            kt_frame_subset subset) {
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t width = kt_min(trend->build_count, MAX_SPARKLINE_WIDTH);
    double means[MAX_SPARKLINE_WIDTH], min_mean = INFINITY, max_mean = -INFINITY;
    for (size_t i = 0; i < width; i++) {
        means[i] = compute_bucket_mean(trend, metric, subset, i, width);
        min_mean = fmin(min_mean, means[i]);
        max_mean = fmax(max_mean, means[i]);
    }
    double range = fmax(max_mean - min_mean, 2 * trend->threshold * fabs(min_mean));
    for (size_t i = 0; i < width; i++) {
        double height = fmax(0, fmin((means[i] - min_mean) / range, 1));
        kt_output_write_string(output,
                               isnan(means[i]) ? "·" : BARS[range > 0 ? lround(height * 7) : 0]);
    }
}

void kt_trend_write_verdict(kt_output *output, const kt_trend *trend) {
    size_t change_count = trend->changes.count;
    if (trend->regression_count)
        kt_output_printf(
            output,
            "Regressed: the newest of %zu builds is still past %zu increase%s of more than %g%%.",
            trend->build_count, trend->regression_count,
            kt_get_plural_suffix(trend->regression_count), trend->threshold * 100);
    else if (change_count)
        kt_output_printf(output,
                         "No current regression: %zu change%s of more than %g%% in %zu builds.",
                         change_count, kt_get_plural_suffix(change_count), trend->threshold * 100,
                         trend->build_count);
    else
        kt_output_printf(
            output,
            "No change: none of %zu rows stepped or drifted by more than %g%% in %zu builds.",
            trend->rows.count, trend->threshold * 100, trend->build_count);
}

static void write_history_cells(kt_document *document, const kt_trend *trend, kt_metric_ref metric,
                                kt_frame_subset subset) {
    kt_document_write_metric_name(document, kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN),
                                  &trend->matrix, metric);
    write_sparkline(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), trend, metric, subset);
}

static void write_change(kt_document *document, const kt_trend *trend,
                         const kt_trend_change *change) {
    if (!kt_document_begin_row(document))
        return;
    kt_metric_unit unit = kt_trend_get_unit(trend, change->row.metric);
    kt_text_style style = change->is_regression            ? KT_TEXT_STYLE_ERROR
                          : change->after < change->before ? KT_TEXT_STYLE_SUCCESS
                                                           : KT_TEXT_STYLE_WARNING;
    write_history_cells(document, trend, change->row.metric, change->subset);
    kt_write_metric_value(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), unit,
                          change->before);
    kt_write_metric_value(kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN), unit,
                          change->after);
    kt_write_metric_change(kt_document_begin_cell(document, style), change->before, change->after);
    kt_output *onset = kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN);
    kt_output_write_string(onset,
                           change->onset_index == change->end_index ? "step at " : "drift from ");
    kt_document_write_name(document, onset, kt_text_of(trend->builds[change->onset_index].name));
    kt_output_printf(kt_document_begin_cell(document, style), "%s%s", get_status_name(change),
                     kt_frame_subset_get_suffix(change->subset));
}

static void write_unchanged_rows(kt_document *document, const kt_trend *trend) {
    kt_document_begin_table(document, "llr", "unchanged|history|newest");
    for (size_t i = 0; i < trend->rows.count; i++) {
        kt_metric_ref metric = trend->rows.items[i].metric;
        if (trend->rows.items[i].has_change || !kt_document_begin_row(document))
            continue;
        write_history_cells(document, trend, metric, KT_SUBSET_ALL);
        double value = kt_trend_get_value(trend, metric, trend->build_count - 1);
        kt_output *cell = kt_document_begin_cell(document, KT_TEXT_STYLE_PLAIN);
        if (isfinite(value))
            kt_write_metric_value(cell, kt_trend_get_unit(trend, metric), value);
        else
            kt_output_write_char(cell, '-');
    }
    kt_document_end_table(document);
}

/* Names the counted rows that only the newest build has, or only the oldest, of those two. Such a
 * row has no step, although its cost was added or removed. */
static void write_one_sided_rows(kt_document *document, const kt_trend *trend, bool is_new) {
    size_t present_index = is_new ? trend->build_count - 1 : 0, count = 0;
    kt_output *output = document->styled.output;
    for (size_t i = 0; i < trend->rows.count; i++) {
        kt_metric_ref metric = trend->rows.items[i].metric;
        bool is_one_sided =
            trend->rows.items[i].is_counted &&
            kt_trend_get_value(trend, metric, present_index) >=
                kt_metric_get_min_delta(metric.id) &&
            isnan(kt_trend_get_value(trend, metric, trend->build_count - 1 - present_index));
        if (!is_one_sided || count++ >= MAX_NAMED_ROWS)
            continue;
        if (count == 1)
            kt_document_begin_line(document);
        kt_output_write_string(output, count > 1 ? "; "
                                       : is_new  ? "New since the oldest build: "
                                                 : "Missing from the newest build: ");
        kt_document_write_metric_name(document, output, &trend->matrix, metric);
    }
    if (count > MAX_NAMED_ROWS)
        kt_output_printf(output, "; and %zu more", count - MAX_NAMED_ROWS);
    if (count)
        kt_document_end_line(document);
}

void kt_trend_write_summary(kt_styled_output styled, const kt_trend *trend, bool is_markdown,
                            bool has_all_rows) {
    kt_document document;
    kt_document_init(&document, styled, is_markdown);
    kt_text_style style = trend->regression_count ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS;
    kt_trend_write_verdict(kt_document_begin_headline(&document, style), trend);
    kt_document_end_line(&document);
    write_one_sided_rows(&document, trend, true);
    write_one_sided_rows(&document, trend, false);
    if (trend->changes.count) {
        kt_document_begin_table(&document, "llrrrll",
                                "what|history|before|after|change|began|status");
        for (size_t i = 0; i < trend->changes.count; i++)
            write_change(&document, trend, &trend->changes.items[i]);
        kt_document_end_table(&document);
    }
    size_t unchanged_count = 0;
    for (size_t i = 0; i < trend->rows.count; i++)
        unchanged_count += !trend->rows.items[i].has_change;
    if (unchanged_count && has_all_rows) {
        write_unchanged_rows(&document, trend);
    } else if (unchanged_count) {
        kt_output_printf(kt_document_begin_section(&document),
                         "%zu row%s unchanged; --all shows every history.", unchanged_count,
                         unchanged_count == 1 ? " is" : "s are");
        kt_document_end_line(&document);
    }
    kt_document_finish(&document);
}

static void write_change_row(kt_row_writer *row, const void *context, size_t row_index) {
    const kt_trend *trend = context;
    const kt_trend_change *change = &trend->changes.items[row_index];
    const kt_reported_unit *unit = &kt_reported_units[kt_trend_get_unit(trend, change->row.metric)];
    kt_metric_matrix_write_name(&row->text_buffer, &trend->matrix, change->row.metric);
    kt_row_write_text_buffer(row);
    kt_row_write_string(row, get_kind_name(change));
    kt_row_write_string(row, trend->builds[change->onset_index].name);
    kt_row_write_u64(row, change->onset_index);
    kt_row_write_double(row, kt_compute_percent_change(change->before, change->after), -1, "");
    kt_row_write_string(row, unit->name);
    kt_row_write_double(row, change->before / unit->divisor, -1, "");
    kt_row_write_double(row, change->after / unit->divisor, -1, "");
    kt_row_write_u64(row, change->end_index);
    kt_row_write_string(row, get_status_name(change));
    kt_row_write_string(row, (const char *[]){"all", "burn", "other"}[change->subset]);
}

static const kt_table_column CHANGE_COLUMNS[] = {
    {"what", nullptr, 'l'},        {"kind", nullptr, 'l'},    {"build", nullptr, 'l'},
    {"build_index", nullptr, 'r'}, {"percent", nullptr, 'r'}, {"unit", nullptr, 'l'},
    {"before", nullptr, 'r'},      {"after", nullptr, 'r'},   {"end_build_index", nullptr, 'r'},
    {"status", nullptr, 'l'},      {"frames", nullptr, 'l'},  {}};

static const kt_table_schema CHANGE_SCHEMA = {.columns = CHANGE_COLUMNS,
                                              .write_row = write_change_row};

static void add_series(kt_json root, const kt_trend *trend, bool has_all_rows) {
    kt_output name;
    kt_output_init(&name);
    kt_json series = kt_json_add_array(root, "series");
    for (size_t i = 0; i < trend->rows.count; i++) {
        const kt_trend_row *row = &trend->rows.items[i];
        if (!has_all_rows && !row->has_change)
            continue;
        kt_metric_unit unit = kt_trend_get_unit(trend, row->metric);
        kt_json object = kt_json_add_object(series, nullptr);
        kt_json_add_metric_identity(object, &trend->matrix, row->metric, unit, &name);
        kt_json values = kt_json_add_array(object, "values");
        for (size_t build_index = 0; build_index < trend->build_count; build_index++)
            kt_json_add_metric_value(values, nullptr, unit,
                                     kt_trend_get_value(trend, row->metric, build_index));
    }
    kt_output_free(&name);
}

void kt_trend_write_json(kt_output *output, const kt_trend *trend, bool has_all_rows) {
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_report_header(root, "trend");
    kt_json_add_string(root, "verdict", trend->regression_count ? "regressed" : "passed");
    kt_json_add_double(root, "threshold_percent", trend->threshold * 100);
    kt_json_add_u64(root, "regressions", trend->regression_count);
    kt_json_add_table(root, "changes", &CHANGE_SCHEMA, trend, trend->changes.count);
    kt_json builds = kt_json_add_array(root, "builds");
    for (size_t i = 0; i < trend->build_count; i++)
        kt_json_add_string(builds, nullptr, trend->builds[i].name);
    add_series(root, trend, has_all_rows);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}

void kt_trend_write_csv(kt_output *output, const kt_trend *trend) {
    kt_write_table((kt_styled_output){.output = output}, KT_REPORT_FORMAT_CSV, &CHANGE_SCHEMA,
                   trend, trend->changes.count);
}
