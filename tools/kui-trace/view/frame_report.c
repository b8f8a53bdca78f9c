#include "kui-trace/view/frame_report.h"

#include "index/recording.h"
#include "io/escape.h"
#include "kui-trace/view/styled_text.h"
#include "layout/slice.h"
#include "layout/slice_line.h"
#include "layout/slice_search.h"
#include "query/frames.h"
#include "query/result.h"
#include "render/styled_output.h"
#include "report/query/frame_text.h"

/* Listing more spans than this would delay a redraw. */
static constexpr size_t MAX_LISTED_SPAN_COUNT = 10000;

static bool has_too_many_spans(const view_state *view, uint32_t frame_index) {
    uint64_t from_ticks = kt_recording_get_owned_start(view->recording, frame_index);
    uint64_t to_ticks = kt_recording_get_owned_end(view->recording, frame_index);
    size_t count = 0;
    for (size_t i = 0; i < view->index.lines.count && count <= MAX_LISTED_SPAN_COUNT; i++) {
        const kt_slice_line *line = &view->index.lines.items[i];
        if (line->level)
            count +=
                kt_subtract_saturating(kt_slice_line_get_prefix(line, to_ticks).started_count,
                                       kt_slice_line_get_prefix(line, from_ticks).started_count);
    }
    return count > MAX_LISTED_SPAN_COUNT;
}

static void write_report(const view_state *view, view_frame_report *report) {
    KT_SCOPED_SPAN(view->recorder, "query frame");
    kt_styled_output styled = view_styled_text_begin(&report->text);
    kt_error error;
    kt_query_result *result =
        kt_query_execute_frame(view->recording, report->frame_index, report->has_spans, &error);
    report->cause.is_valid = false;
    if (!result) {
        kt_output_check_allocation(styled.output, error.status != KT_ERR_MEMORY);
        kt_output_write_terminal_text(styled.output, kt_text_of(error.message));
        return;
    }
    kt_write_frame_detail_text(styled, view->recording, result->frames);
    const kt_span_row *cause = kt_frame_detail_find_cause_span(view->recording, result->frames);
    if (cause)
        report->cause =
            kt_slice_index_find(&view->index, KT_SLICE_SPAN, cause->id, cause->start_us);
    if (!report->has_spans)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_DIM,
                                "\nThe frame has over %zu spans; d lists the longest.",
                                MAX_LISTED_SPAN_COUNT);
    kt_query_result_free(result);
}

const view_frame_report *view_get_frame_report(view_state *view, uint32_t frame_index,
                                               bool require_spans) {
    bool is_hovered = view->hovered.is_valid && view->reports[0].frame_index != frame_index;
    view_frame_report *report = &view->reports[is_hovered];
    if (report->frame_index != frame_index || (require_spans && !report->has_spans)) {
        report->frame_index = frame_index;
        report->has_spans = require_spans || !has_too_many_spans(view, frame_index);
        write_report(view, report);
    }
    return report;
}
