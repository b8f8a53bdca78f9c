#include "index/recording.h"
#include "query/compare.h"
#include "query/dispatch.h"
#include "query/publish.h"
#include "query/result.h"
#include "render/styled_output.h"
#include "render/table_writer.h"
#include "report/query/columns.h"
#include "report/query/comparison_writer.h"
#include "report/query/result_writer.h"
#include "support/operations.h"

static bool write_in_all_formats(const kt_query_result *result, kt_output *output,
                                 kt_error *error) {
    bool is_list = kt_get_result_table(result).schema.columns;
    kt_report_format last_format = is_list ? KT_REPORT_FORMAT_CSV : KT_REPORT_FORMAT_JSON;
    for (kt_report_format format = 0; format <= last_format; format++) {
        kt_write_result((kt_styled_output){.output = output}, format, result, "");
        if (!check_output(output, format == KT_REPORT_FORMAT_JSON, error))
            return false;
    }
    return true;
}

/* Sets `*span_id` to the id of a span in the result, if it lists span groups. */
static bool run_query(const kt_recording *recording, const kt_query *query, uint64_t *span_id,
                      kt_output *output, kt_error *error) {
    kt_query_result *result = kt_query_execute(recording, query, error);
    if (!result)
        return error->status == KT_ERR_NOT_FOUND;
    if (query->question == KT_ASK_SPANS && result->base.count)
        *span_id = result->base.groups[result->base.count / 2].example_id;
    bool has_succeeded =
        write_in_all_formats(result, output, error) && kt_query_result_publish(result, error);
    kt_query_result_free(result);
    return has_succeeded;
}

bool run_all_queries(const kt_recording *recording, const kt_scope *scope, kt_output *output,
                     kt_error *error) {
    if (!run_dump_and_stats(recording, scope, output, error))
        return false;
    uint64_t span_id = 1;
    for (kt_question question = 0; kt_question_name(question); question++) {
        kt_query query = kt_query_of(question);
        query.scope = *scope;
        query.subject = question == KT_ASK_SPAN ? span_id : scope->from;
        query.by_origin = scope->verdict_count;
        if (scope->range)
            query.filter.name = kt_text_of("E");
        if (question == KT_ASK_FRAMES && (scope->range || scope->verdict_count))
            kt_query_sort(&query, scope->range ? KT_BY_LATENCY : KT_BY_STALL);
        if (!run_query(recording, &query, &span_id, output, error))
            return false;
    }
    return true;
}

bool run_compare(const kt_recording *recording, const kt_scope *after_scope, kt_output *output,
                 kt_error *error) {
    kt_query query = kt_query_of(KT_ASK_SPANS);
    query.limit = KT_ABSENT;
    kt_comparison *comparison = kt_query_compare(recording, recording, &query, after_scope, error);
    if (!comparison)
        return false;
    const kt_styled_output styled = {.output = output};
    kt_write_comparison_overview(styled, comparison);
    bool has_succeeded = check_output(output, false, error);
    for (kt_report_format format = 0; has_succeeded && format <= KT_REPORT_FORMAT_CSV; format++) {
        kt_write_comparison(styled, format, comparison);
        has_succeeded = check_output(output, format == KT_REPORT_FORMAT_JSON, error);
    }
    kt_comparison_free(comparison);
    return has_succeeded;
}
