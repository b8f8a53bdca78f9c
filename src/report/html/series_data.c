#include "report/html/series_data.h"

#include "report/flame/viewer_json.h"
#include "report/tree/weight_format.h"

#include <math.h>

static constexpr uint64_t INTERVAL_COUNT = 1024;
static constexpr size_t MAX_INTERVAL_POINTS = 3;

void kt_series_collector_init(kt_series_collector *collector, const kt_selection *selection) {
    uint64_t duration_ticks =
        kt_subtract_saturating(selection->extent.to_us, selection->extent.from_us);
    *collector = (kt_series_collector){.interval_ticks = duration_ticks / INTERVAL_COUNT + 1};
}

void kt_series_collector_free(kt_series_collector *collector) {
    for (size_t i = 0; i < KT_HTML_MAX_SERIES; i++)
        KT_VECTOR_FREE(collector->series[i].points);
}

/* Returns the index of a point among the three whose value is between those of the other two. */
static size_t find_median_point(const kt_series_point points[static MAX_INTERVAL_POINTS]) {
    for (size_t i = 0; i < 2; i++) {
        double left = points[(i + 1) % 3].value, right = points[(i + 2) % 3].value;
        if (points[i].value >= fmin(left, right) && points[i].value <= fmax(left, right))
            return i;
    }
    return 2;
}

bool kt_series_collector_add(kt_series_collector *collector, const kt_series_sample *sample) {
    if (sample->series_index >= KT_HTML_MAX_SERIES)
        return true;
    kt_sampled_series *series = &collector->series[sample->series_index];
    series->name_label = sample->name_label;
    series->is_gauge = sample->is_gauge;
    uint64_t interval_index = sample->time_ticks / collector->interval_ticks;
    if (interval_index != series->interval_index) {
        series->interval_index = interval_index;
        series->interval_start = series->points.count;
    }
    if (series->points.count - series->interval_start == MAX_INTERVAL_POINTS) {
        kt_series_point *points = series->points.items + series->interval_start;
        for (size_t i = find_median_point(points); i + 1 < MAX_INTERVAL_POINTS; i++)
            points[i] = points[i + 1];
        series->points.count--;
    }
    double value = sample->is_gauge ? sample->gauge_value : (double)sample->counter_value;
    return KT_VECTOR_PUSH(series->points, (kt_series_point){sample->time_ticks, value});
}

static void format_labeled_value(kt_output *output, const char *label, double value) {
    kt_output_write_string(output, label);
    kt_output_write_string(output, value < 0 ? "-" : "");
    kt_format_grouped_number(output, fabs(value));
}

static void format_description(kt_output *output, const kt_result *counters, kt_text name,
                               bool is_gauge) {
    for (size_t i = 0; i < counters->count; i++) {
        const kt_series_row *row = &counters->series[i];
        if (row->is_gauge != is_gauge || !kt_text_equals(row->name, name))
            continue;
        format_labeled_value(output, is_gauge ? "min " : "avg ", is_gauge ? row->least : row->avg);
        format_labeled_value(output, is_gauge ? " · max " : " per frame · max ",
                             is_gauge ? row->most : (double)row->max);
        if (is_gauge)
            format_labeled_value(output, " · last ", row->last);
        return;
    }
}

void kt_html_add_series(kt_html_document *document, kt_json object,
                        const kt_series_collector *collector, const kt_track_layout *layout,
                        const kt_result *counters) {
    kt_json array = kt_json_add_array(object, "series");
    for (size_t i = 0; i < KT_HTML_MAX_SERIES && collector->series[i].points.count; i++) {
        const kt_sampled_series *series = &collector->series[i];
        kt_text name = kt_track_layout_get_label(layout, series->name_label);
        kt_json entry = kt_json_add_object(array, nullptr);
        kt_json_add_display_text(entry, "name", name);
        kt_json_add_bool(entry, "isGauge", series->is_gauge);
        format_description(&document->text_buffer, counters, name, series->is_gauge);
        kt_json_flush_display_text(entry, "description", &document->text_buffer);
        kt_json times = kt_json_add_array(entry, "times");
        for (size_t point = 0; point < series->points.count; point++)
            kt_json_add_u64(times, nullptr, series->points.items[point].time_ticks);
        kt_json values = kt_json_add_array(entry, "values");
        for (size_t point = 0; point < series->points.count; point++)
            kt_json_add_double(values, nullptr, series->points.items[point].value);
    }
    if (counters->count > KT_HTML_MAX_SERIES) {
        kt_output_printf(&document->text_buffer,
                         "Only the first %zu of %zu counters and gauges have graphs.",
                         KT_HTML_MAX_SERIES, counters->count);
        kt_html_document_flush_note(document);
    }
}
