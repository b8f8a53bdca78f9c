#include "report/query/json_envelope.h"

#include "index/recording.h"
#include "render/table_writer.h"
#include "report/json_header.h"
#include "report/query/columns.h"
#include "report/query/row_json.h"
#include "report/query/summary_json.h"
#include "report/session.h"

static void add_scope(kt_json root, const kt_query_result *result) {
    static const char *const range_names[] = {
        [KT_RANGE_WHOLE] = "whole", [KT_RANGE_FRAMES] = "frames", [KT_RANGE_TIME] = "time"};
    const kt_scope *scope = &result->base.query.scope;
    const kt_extent *extent = &result->base.extent;
    uint32_t ticks_per_us = result->recording->ticks_per_us;
    kt_json json = kt_json_add_object(root, "scope");
    kt_json requested = kt_json_add_object(json, "requested");
    kt_json_add_string(requested, "kind", range_names[scope->range]);
    if (scope->range == KT_RANGE_FRAMES) {
        kt_json_add_u64(requested, "first", scope->from);
        kt_json_add_u64(requested, "last", scope->to);
    } else if (scope->range == KT_RANGE_TIME) {
        kt_json_add_ms(requested, "from", scope->from);
        kt_json_add_ms(requested, "to", scope->to);
    }
    bool has_interval = extent->interval_count;
    kt_json_add_u64(json, "frame_count", extent->frame_count);
    kt_json_add_optional_u64(json, "first_frame", extent->frame_count, extent->first_frame);
    kt_json_add_optional_u64(json, "last_frame", extent->frame_count, extent->last_frame);
    kt_json_add_ticks_as_ms(json, "duration", extent->duration_us, ticks_per_us);
    kt_json_add_ticks_as_ms(json, "from", has_interval ? extent->from_us : KT_ABSENT, ticks_per_us);
    kt_json_add_ticks_as_ms(json, "to", has_interval ? extent->to_us : KT_ABSENT, ticks_per_us);
    kt_json_add_u64(json, "interval_count", extent->interval_count);
    kt_json_add_ticks_as_ms(
        json, "elapsed", has_interval ? extent->to_us - extent->from_us : KT_ABSENT, ticks_per_us);
}

static void add_filters(kt_json root, const kt_query_result *result) {
    const kt_scope *scope = &result->base.query.scope;
    const kt_span_filter *filter = &result->base.query.filter;
    const kt_recording *recording = result->recording;
    kt_json json = kt_json_add_object(root, "filters");
    kt_json_add_text(json, "name", filter->name);
    if (filter->origin_count)
        kt_json_add_text_array(json, "origins", filter->origins, filter->origin_count);
    else
        kt_json_add_null(json, "origins");
    kt_json_add_text_array(json, "hide_names", filter->hidden, filter->hidden_count);
    kt_json_add_ms(json, "min_duration", filter->min_us);
    if (scope->verdict_count) {
        kt_json verdicts = kt_json_add_array(json, "verdicts");
        for (size_t i = 0; i < scope->verdict_count; i++)
            kt_json_add_string(verdicts, nullptr, kt_verdict_name(scope->verdicts[i]));
    } else {
        kt_json_add_null(json, "verdicts");
    }
    kt_json_add_bool(json, "hide_unchanged", scope->hide_unchanged);
    kt_json_add_null(json, "span_ids");
    kt_json_add_optional_u64(json, "track_count", recording->has_track_filter,
                             recording->selected_tracks.count);
}

static void add_limitations(kt_json root, const kt_query_result *result) {
    const kt_damage *damage = &result->base.recording.damage;
    kt_json timing = kt_json_add_object(root, "timing_scope");
    kt_json_add_string(timing, "work", "core_frame_and_driver_render");
    kt_json_add_string(timing, "pacing", "frame_begin_intervals");
    kt_json_add_string(timing, "present", "driver_present_record");
    kt_json_add_string(timing, "input", "core_input_receipt");
    kt_json_add_null(timing, "gpu_completion");
    kt_json_add_null(timing, "physical_display");
    const char *const notices[] = {
        "A recording does not say whether the recorder dropped spans.",
        "A value that was not measured is null.",
        "A present is timed on the CPU, not on the GPU or the screen.",
        damage->cut_off ? "The recording is cut off; its last bytes were not decoded." : nullptr,
        kt_recording_has_clock(result->recording)
            ? nullptr
            : "The recording has no clock: every time is 0, and verdicts have no meaning."};
    kt_json limitations = kt_json_add_array(root, "limitations");
    for (size_t i = 0; i < KT_ARRAY_LENGTH(notices); i++)
        if (notices[i])
            kt_json_add_string(limitations, nullptr, notices[i]);
    if (damage->pending_bytes)
        kt_json_add_u64(root, "pending_bytes", damage->pending_bytes);
}

void kt_json_write_row_counts(kt_json object, uint64_t limit, size_t matched_count,
                              size_t row_count) {
    kt_json_add_optional_u64(object, "limit", limit != KT_ABSENT, kt_min(limit, INT64_MAX));
    kt_json_add_u64(object, "matched", matched_count);
    kt_json_add_u64(object, "returned", row_count);
    kt_json_add_u64(object, "omitted", matched_count - row_count);
    kt_json_add_bool(object, "truncated", matched_count > row_count);
}

static void add_series(kt_json data, const char *key, const kt_result_table *table, bool is_gauge) {
    kt_json array = kt_json_add_array(data, key);
    for (size_t i = 0; i < table->row_count; i++)
        if (table->result->base.series[i].is_gauge == is_gauge)
            kt_write_table_row_json(kt_json_add_object(array, nullptr), &table->schema, table, i);
}

static void add_data(kt_json root, const kt_query_result *result) {
    kt_question question = result->base.query.question;
    uint32_t ticks_per_us = result->recording->ticks_per_us;
    kt_result_table table = kt_get_result_table(result);
    if (table.schema.columns && question != KT_ASK_COUNTERS) {
        kt_json_add_result_table(root, "data", &table);
        return;
    }
    kt_json data = kt_json_add_object(root, "data");
    if (question == KT_ASK_COUNTERS) {
        add_series(data, "counters", &table, false);
        add_series(data, "gauges", &table, true);
    } else if (question == KT_ASK_FRAME) {
        kt_json_write_frame(data, result->recording, result->frames);
        kt_json_write_frame_spans(data, &result->frames->row, ticks_per_us);
    } else if (question == KT_ASK_SPAN) {
        kt_json_write_span_detail(data, result->base.span, ticks_per_us);
    } else {
        kt_json_write_summary(data, result);
    }
}

void kt_json_write_result(kt_json root, const kt_query_result *result) {
    const kt_query *query = &result->base.query;
    /* The operation is the command's name, and KT_ASK_TRACKS is `spans --by track`. */
    kt_question command = query->question == KT_ASK_TRACKS ? KT_ASK_SPANS : query->question;
    kt_json_add_report_header(root, kt_question_name(command));
    kt_json_add_string(root, "recording", result->base.recording.path);
    kt_json_add_session(root, result->base.recording.session);
    add_scope(root, result);
    add_filters(root, result);
    kt_json_add_string(root, "sort", kt_sort_key_name(query->sort));
    kt_json_add_bool(root, "descending", query->descending);
    kt_json_write_row_counts(root, query->limit, result->base.matched, result->base.count);
    add_limitations(root, result);
    add_data(root, result);
}
