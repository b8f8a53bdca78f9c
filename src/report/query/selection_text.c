#include "report/query/selection_text.h"

#include "io/escape.h"
#include "render/units.h"

#include <inttypes.h>

static void write_text_list(kt_output *output, const char *label, const kt_text *texts,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        kt_output_write_string(output, i ? ", " : label);
        kt_output_write_terminal_text(output, texts[i]);
    }
}

static void write_span_filter(kt_output *output, const kt_query_result *result) {
    const kt_span_filter *filter = &result->base.query.filter;
    write_text_list(output, " · names with ", &filter->name, filter->name.size > 0);
    write_text_list(output, " · from ", filter->origins, filter->origin_count);
    /* Hiding kui's devtools is the default, which says nothing about another program's trace. */
    const char *label = " · hiding ";
    for (size_t i = 0; i < filter->hidden_count; i++) {
        kt_text name = filter->hidden[i];
        if (result->recording->is_imported &&
            kt_string_table_find(&result->recording->metadata.texts, name) == KT_NONE)
            continue;
        write_text_list(output, label, &name, 1);
        label = ", ";
    }
    if (filter->min_us)
        kt_output_printf(output, " · at least %" PRIu64 " µs", filter->min_us);
}

static void write_extent(kt_output *output, const kt_query_result *result) {
    const kt_extent *extent = &result->base.extent;
    size_t total_count = result->base.recording.frame_count;
    double seconds =
        kt_convert_to_seconds((double)extent->duration_us, result->recording->ticks_per_us);
    if (!total_count) {
        kt_output_printf(output, "%.3f s without frames", seconds);
        return;
    }
    kt_output_printf(output, "%zu", extent->frame_count);
    if (extent->frame_count != total_count)
        kt_output_printf(output, " of %zu", total_count);
    kt_output_printf(output, " frame%s", kt_get_plural_suffix(total_count));
    if (extent->frame_count)
        kt_output_printf(output, " (%" PRIu64 " to %" PRIu64 ") in %.3f s", extent->first_frame,
                         extent->last_frame, seconds);
}

void kt_write_selection_text(kt_styled_output styled, const kt_query_result *result,
                             bool has_span_filter) {
    const kt_scope *scope = &result->base.query.scope;
    kt_output *output = styled.output;
    write_extent(output, result);
    if (scope->range == KT_RANGE_FRAMES)
        kt_output_printf(output, " · numbered %" PRIu64 ":%" PRIu64, scope->from, scope->to);
    if (scope->range == KT_RANGE_TIME)
        kt_output_printf(output, " · %s %.3f s to %.3f s",
                         result->base.recording.frame_count ? "overlapping" : "from",
                         (double)scope->from / 1e6, (double)scope->to / 1e6);
    for (size_t i = 0; i < scope->verdict_count; i++)
        kt_output_printf(output, "%s%s", i ? ", " : " · only ",
                         kt_verdict_name(scope->verdicts[i]));
    if (scope->hide_unchanged)
        kt_output_write_string(output, " · without unchanged frames");
    size_t track_count = result->recording->selected_tracks.count;
    if (result->recording->has_track_filter)
        kt_output_printf(output, " · %zu selected track%s", track_count,
                         kt_get_plural_suffix(track_count));
    if (has_span_filter)
        write_span_filter(output, result);
}

void kt_write_omitted_count(kt_styled_output styled, size_t matched_count, size_t row_count) {
    if (matched_count > row_count)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_DIM,
                                "%zu more of %zu omitted; --limit N or --all shows them\n",
                                matched_count - row_count, matched_count);
}

static bool has_present(const kt_recording *recording) {
    for (size_t i = 0; i < kt_recording_get_frame_count(recording); i++)
        if (kt_recording_get_frame(recording, i)->is_presented)
            return true;
    return false;
}

const char *kt_get_evaluation_notice(const kt_recording *recording) {
    if (!kt_recording_has_clock(recording))
        return "the recording has no clock: every time is 0, so nothing can be evaluated";
    if (!kt_recording_get_frame_count(recording))
        return recording->is_imported
                   ? "the trace has no frames; --frame-span or --frame-mark defines them"
                   : "the recording has no frames";
    if (recording->budget_ticks == KT_ABSENT)
        return "no frame budget is recorded, so there are no verdicts or hitches; --frame-budget "
               "sets one";
    if (!has_present(recording))
        return "no presents are recorded, so there are no verdicts and work runs from begin to end";
    return nullptr;
}
