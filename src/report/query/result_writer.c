#include "report/query/result_writer.h"

#include "index/recording.h"
#include "io/json_writer.h"
#include "query/frame_list.h"
#include "render/units.h"
#include "report/next_command.h"
#include "report/query/columns.h"
#include "report/query/frame_text.h"
#include "report/query/json_envelope.h"
#include "report/query/selection_text.h"
#include "report/query/span_text.h"
#include "report/query/summary_text.h"

#include <inttypes.h>

/* Returns the command that explains the first row; its name is null if there is none. */
static kt_next_command suggest_row_command(const kt_query_result *result) {
    const kt_result *base = &result->base;
    kt_next_command stall_command = kt_suggest_trailing_stall_command(result);
    if (stall_command.name || !base->count)
        return stall_command;
    switch (base->query.question) {
    case KT_ASK_FRAMES:
        return kt_make_next_command("frame", " %" PRIu64,
                                    kt_frame_list_get(&result->frame_list, 0).row.frame);
    case KT_ASK_HITCHES:
        return kt_make_next_command("frame", " %" PRIu64, base->hitches->worst_frame);
    case KT_ASK_SPANS:
    case KT_ASK_TRACKS:
        return kt_make_next_command("span", " %" PRIu32, base->groups->example_id);
    case KT_ASK_BURNS:
        return kt_make_next_command("spans", " --frames %" PRIu64 ":%" PRIu64,
                                    base->burns->first_frame, base->burns->last_frame);
    default:
        return (kt_next_command){};
    }
}

static void write_list_heading(kt_styled_output styled, const kt_query_result *result) {
    kt_question question = result->base.query.question;
    kt_write_selection_text(styled, result, question == KT_ASK_SPANS || question == KT_ASK_TRACKS);
    if (question == KT_ASK_HITCHES && result->hitch_count) {
        kt_output_write_string(styled.output, " · ");
        kt_write_hitch_total(styled, result);
    }
    kt_output_write_char(styled.output, '\n');
    if (result->trailing_stall.ticks) {
        kt_write_trailing_stall(styled, result);
        kt_output_write_char(styled.output, '\n');
    }
    bool is_about_frames = question == KT_ASK_FRAMES || question == KT_ASK_HITCHES;
    if (is_about_frames || !kt_recording_has_clock(result->recording)) {
        const char *notice = kt_get_evaluation_notice(result->recording);
        if (notice)
            kt_styled_output_printf(styled, KT_TEXT_STYLE_WARNING, "%s\n", notice);
    }
    kt_output_write_char(styled.output, '\n');
}

static void write_empty_list(kt_output *output, const kt_query_result *result) {
    const kt_recording *recording = result->recording;
    kt_question question = result->base.query.question;
    if (question != KT_ASK_HITCHES) {
        kt_output_printf(output, "no %s match\n", kt_question_name(question));
    } else if (result->base.extent.frame_count && recording->budget_ticks != KT_ABSENT &&
               kt_recording_has_clock(recording)) {
        kt_output_write_string(output,
                               result->trailing_stall.ticks ? "no other stall" : "no stall");
        kt_output_write_string(output, " exceeds the budget of ");
        kt_write_duration(output, recording->budget_ticks, recording->ticks_per_us);
        kt_output_write_char(output, '\n');
    } else {
        kt_output_write_string(output, "no frames can be evaluated\n");
    }
}

static kt_next_command write_list_text(kt_styled_output styled, const kt_query_result *result) {
    const kt_result *base = &result->base;
    kt_result_table table = kt_get_result_table(result);
    write_list_heading(styled, result);
    if (base->count)
        kt_write_result_table(styled, KT_REPORT_FORMAT_TEXT, &table);
    else if (!base->matched)
        write_empty_list(styled.output, result);
    kt_write_omitted_count(styled, base->matched, base->count);
    return suggest_row_command(result);
}

static kt_next_command write_text(kt_styled_output styled, const kt_query_result *result) {
    switch (result->base.query.question) {
    case KT_ASK_SUMMARY:
        return kt_write_summary_text(styled, result);
    case KT_ASK_FRAME:
        return kt_write_frame_detail_text(styled, result->recording, result->frames);
    case KT_ASK_SPAN:
        return kt_write_span_text(styled, result);
    default:
        return write_list_text(styled, result);
    }
}

void kt_write_result(kt_styled_output styled, kt_report_format format,
                     const kt_query_result *result, const char *input_options) {
    if (format == KT_REPORT_FORMAT_JSON) {
        kt_json_writer writer;
        kt_json root = kt_json_begin_object(&writer, styled.output);
        kt_json_write_result(root, result);
        kt_json_end(root);
        kt_output_write_char(styled.output, '\n');
    } else if (format == KT_REPORT_FORMAT_CSV) {
        kt_result_table table = kt_get_result_table(result);
        kt_write_result_table(styled, format, &table);
    } else {
        kt_next_command next = write_text(styled, result);
        if (next.name)
            kt_write_next_command(styled, next.name, result->base.recording.path, "%s%s\n",
                                  next.arguments, input_options);
    }
}
