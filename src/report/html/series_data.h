/* Counters and gauges, downsampled for their graphs. Each interval of the time axis retains its
 * smallest, its largest and its last sample, so peaks and levels are preserved. */
#ifndef KT_REPORT_HTML_SERIES_DATA_H
#define KT_REPORT_HTML_SERIES_DATA_H

#include "io/json_writer.h"
#include "kuitrace/query.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "report/html/document.h"
#include "timeline/selection.h"

/* Further series are omitted, with a note. */
static constexpr size_t KT_HTML_MAX_SERIES = 64;

typedef struct kt_series_point {
    uint64_t time_ticks;
    double value;
} kt_series_point;

typedef struct kt_sampled_series {
    uint32_t name_label;
    bool is_gauge;
    uint64_t interval_index;           /* Of the latest sample. */
    size_t interval_start;             /* The index in `points` of that interval's first point. */
    KT_VECTOR(kt_series_point) points; /* In time order. */
} kt_sampled_series;

typedef struct kt_series_collector {
    uint64_t interval_ticks;
    kt_sampled_series series[KT_HTML_MAX_SERIES];
} kt_series_collector;

void kt_series_collector_init(kt_series_collector *collector, const kt_selection *selection);
void kt_series_collector_free(kt_series_collector *collector);

/* Returns false if memory is exhausted. */
[[nodiscard]] bool kt_series_collector_add(kt_series_collector *collector,
                                           const kt_series_sample *sample);

/* Adds "series" to `object`: the points, named by `layout` and described by `counters`, which is
 * the result of KT_ASK_COUNTERS. */
void kt_html_add_series(kt_html_document *document, kt_json object,
                        const kt_series_collector *collector, const kt_track_layout *layout,
                        const kt_result *counters);

#endif
