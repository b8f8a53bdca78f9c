#include "analysis/call_tree_loader.h"
#include "base/error.h"
#include "calltree/call_tree.h"
#include "calltree/transform.h"
#include "index/recording.h"
#include "io/json_writer.h"
#include "query/dispatch.h"
#include "query/result.h"
#include "report/html/call_data.h"
#include "report/html/document.h"
#include "report/html/frame_data.h"
#include "report/html/recording_header.h"
#include "report/html/single_report.h"
#include "report/html/timeline_data.h"
#include "timeline/selection.h"

#include <math.h>

/* Everything that the report of a recording owns. Zero-initialize before use. */
typedef struct recording_report {
    kt_html_document document;
    kt_selection selection;
    kt_query_result *summary, *spans, *counters;
    kt_u64_vector stall_ticks;
    kt_tree tree;
} recording_report;

[[nodiscard]] static bool run_queries(recording_report *report, const kt_recording *recording,
                                      const kt_scope *scope, kt_error *error) {
    const struct {
        kt_question question;
        uint64_t limit;
        kt_query_result **result;
    } requests[] = {{KT_ASK_SUMMARY, KT_ABSENT, &report->summary},
                    {KT_ASK_SPANS, KT_HTML_MAX_TABLE_ROWS, &report->spans},
                    {KT_ASK_COUNTERS, KT_ABSENT, &report->counters}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(requests); i++) {
        kt_query query = kt_query_of(requests[i].question);
        query.scope = *scope;
        query.limit = requests[i].limit;
        *requests[i].result = kt_query_execute(recording, &query, error);
        if (!*requests[i].result)
            return false;
    }
    return kt_selection_init(recording, scope, &report->selection, error);
}

[[nodiscard]] static bool add_recording_data(recording_report *report, uint64_t max_slice_count,
                                             kt_error *error) {
    const kt_recording *recording = report->selection.recording;
    kt_json object = kt_json_add_object(report->document.data, "recording");
    kt_json_add_u64(object, "ticksPerUs", recording->ticks_per_us);
    kt_json_add_double(object, "budget",
                       recording->budget_ticks == KT_ABSENT ? NAN
                                                            : (double)recording->budget_ticks);
    if (!kt_html_add_frames(&report->document, object, report->summary, &report->stall_ticks,
                            error))
        return false;
    kt_timeline_request request = {.selection = &report->selection,
                                   .stall_ticks = &report->stall_ticks,
                                   .counters = &report->counters->base,
                                   .max_slice_count = max_slice_count};
    return kt_html_add_timeline(&report->document, object, &request, error);
}

/* If the call tree exceeds a limit, adds a note instead of the flame graph and succeeds. */
[[nodiscard]] static bool add_call_tree(recording_report *report, kt_error *error) {
    kt_error tree_error;
    if (kt_tree_init(&report->tree, &tree_error) &&
        kt_tree_add_recording(&report->tree, KT_TREE_AFTER, &report->selection, 0, &tree_error) &&
        kt_tree_finalize(&report->tree, &(kt_tree_transform){}, &tree_error)) {
        kt_html_add_flame_graph(&report->document, &report->tree);
        return true;
    }
    if (tree_error.status != KT_ERR_LIMIT)
        return kt_fail_with(error, &tree_error);
    kt_output_write_string(&report->document.text_buffer,
                           "There is no flame graph: the call tree is too deep or too large.");
    kt_html_document_flush_note(&report->document);
    return true;
}

[[nodiscard]] static bool write_report(recording_report *report, kt_output *output,
                                       uint64_t max_slice_count, kt_error *error) {
    kt_html_add_recording_header(&report->document, report->summary, report->spans);
    kt_html_add_span_table(&report->document, report->spans);
    if (!add_recording_data(report, max_slice_count, error) || !add_call_tree(report, error))
        return false;
    return kt_html_document_write(&report->document, output, error);
}

bool kt_html_write_recording(kt_output *output, const kt_recording *recording,
                             const kt_scope *scope, uint64_t max_slice_count, kt_error *error) {
    recording_report report = {};
    kt_html_document_init(&report.document);
    bool has_succeeded = run_queries(&report, recording, scope, error) &&
                         write_report(&report, output, max_slice_count, error);
    kt_tree_free(&report.tree);
    KT_VECTOR_FREE(report.stall_ticks);
    kt_query_result_free(report.summary);
    kt_query_result_free(report.spans);
    kt_query_result_free(report.counters);
    kt_selection_free(&report.selection);
    kt_html_document_free(&report.document);
    return has_succeeded;
}
