/* The timeline of a report.
 *
 * A lane is one depth of a row, or the row's instants. The slice stream has the lanes from top to
 * bottom, with these varints for each slice:
 *
 *     index in "classes", start - end of the previous slice in the lane
 *     unless it is an instant: duration, zigzag delta of the span id or frame index
 *     if it is a span: zigzag (duration - self time), 1 + zigzag (duration - CPU time) or 0
 *
 * viewer/recording_model.js decodes the stream.
 */
#ifndef KT_REPORT_HTML_TIMELINE_DATA_H
#define KT_REPORT_HTML_TIMELINE_DATA_H

#include "io/json_writer.h"
#include "kuitrace/query.h"
#include "report/html/document.h"
#include "timeline/selection.h"

typedef struct kt_timeline_request {
    const kt_selection *selection;
    const kt_u64_vector *stall_ticks; /* Of each selected frame. */
    const kt_result *counters;        /* The result of KT_ASK_COUNTERS. */
    uint64_t max_slice_count;         /* Beyond it, slice_filter.h applies, and a note says so. */
} kt_timeline_request;

/* Writes the slice stream of `document`, and adds the members of RecordingData about rows and
 * series to `object`. Returns false and sets `error` if reading fails or memory is exhausted. */
[[nodiscard]] bool kt_html_add_timeline(kt_html_document *document, kt_json object,
                                        const kt_timeline_request *request, kt_error *error);

#endif
