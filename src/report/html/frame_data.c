#include "report/html/frame_data.h"

#include "index/recording.h"
#include "query/dispatch.h"
#include "query/frame_detail.h"
#include "query/frames.h"
#include "render/styled_output.h"
#include "report/flame/viewer_json.h"
#include "report/query/frame_text.h"
#include "report/query/verdict_text.h"

/* A frame has the full text of `frame`, or else its first sentence, if the report has at most this
 * many frames. A hitch has it if there are at most this many hitches. */
static constexpr size_t MAX_FULL_TEXT_COUNT = 5'000;
static constexpr size_t MAX_HEADLINE_COUNT = 100'000;
/* Once the stream has this size, because of long names or notes, no frame has the full text. */
static constexpr size_t MAX_FULL_TEXT_STREAM_SIZE = 32 << 20;

typedef struct frame_encoder {
    kt_html_document *document;
    const kt_query_result *summary;
    kt_string_table hitch_causes; /* In the order of the hitch rows. */
    kt_string_table verdicts;
    kt_u64_vector *stall_ticks;
    uint64_t previous_index, previous_number, previous_begin_ticks;
    uint64_t worst_position;
} frame_encoder;

static bool is_among_worst_frames(const kt_query_result *summary, size_t frame_index) {
    for (size_t i = 0; i < summary->base.summary->worst_count; i++)
        if (summary->frames[i].row.index == frame_index)
            return true;
    return false;
}

static void format_frame_text(const frame_encoder *encoder, const kt_frame_detail *frame) {
    const kt_query_result *summary = encoder->summary;
    kt_styled_output styled = {.output = &encoder->document->text_buffer};
    size_t candidate_count =
        frame->lost_ticks ? summary->hitch_count : summary->base.extent.frame_count;
    bool has_capacity =
        kt_output_get_size(&encoder->document->frame_stream) < MAX_FULL_TEXT_STREAM_SIZE;
    if ((has_capacity && candidate_count <= MAX_FULL_TEXT_COUNT) ||
        is_among_worst_frames(summary, frame->row.index))
        kt_write_frame_detail_text(styled, summary->recording, frame);
    else if (candidate_count <= MAX_HEADLINE_COUNT)
        kt_write_frame_headline(styled, summary->recording, frame);
}

static uint64_t encode_delta(uint64_t value, uint64_t *previous) {
    uint64_t delta = kt_encode_zigzag((int64_t)(value - *previous));
    *previous = value;
    return delta;
}

static bool encode_frame(void *context, const kt_frame_detail *frame, kt_error *error) {
    frame_encoder *encoder = context;
    const kt_query_result *summary = encoder->summary;
    const kt_frame_row *row = &frame->row;
    if (summary->base.summary->worst_count && summary->frames[0].row.index == row->index)
        encoder->worst_position = encoder->stall_ticks->count;
    const char *verdict = kt_get_frame_label(summary->recording, frame).name;
    uint32_t verdict_index =
        kt_string_table_intern(&encoder->verdicts, kt_text_of(verdict ? verdict : ""));
    uint64_t stall_ticks = frame->stall_ticks == KT_ABSENT ? 0 : frame->stall_ticks;
    if (verdict_index == KT_NONE || !KT_VECTOR_PUSH(*encoder->stall_ticks, stall_ticks))
        return kt_fail_memory(error);
    uint32_t hitch_index = frame->lost_ticks
                               ? kt_string_table_find(&encoder->hitch_causes, frame->cause.name)
                               : KT_NONE;
    bool has_cause_span = frame->cause.is_span && kt_is_cause_relevant(frame);
    uint64_t end_ticks = kt_recording_get_frame(summary->recording, row->index)->end_ticks;
    kt_output *text = &encoder->document->text_buffer, *stream = &encoder->document->frame_stream;
    format_frame_text(encoder, frame);

    /* KT_ABSENT + 1 and KT_NONE + 1 wrap to 0. */
    const uint64_t fields[] = {row->index - encoder->previous_index,
                               encode_delta(row->frame, &encoder->previous_number),
                               encode_delta(row->begin_us, &encoder->previous_begin_ticks),
                               kt_subtract_saturating(end_ticks, row->begin_us),
                               row->gap_us,
                               frame->gap_busy_ticks,
                               row->work_us + 1,
                               frame->stall_ticks + 1,
                               verdict_index,
                               hitch_index + 1,
                               has_cause_span ? (uint64_t)frame->cause.span_id + 1 : 0,
                               kt_output_get_size(text)};
    encoder->previous_index = row->index;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(fields); i++)
        stream->cursor = kt_encode_varint(kt_output_reserve(stream), fields[i]);
    kt_output_write_text(stream, kt_output_get_text(text));
    kt_output_clear(text);
    return kt_output_check(stream, error);
}

[[nodiscard]] static bool add_hitches(frame_encoder *encoder, kt_json object, kt_error *error) {
    kt_query query = kt_query_of(KT_ASK_HITCHES);
    query.scope = encoder->summary->base.query.scope;
    query.limit = KT_ABSENT;
    kt_query_result *result = kt_query_execute(encoder->summary->recording, &query, error);
    if (!result)
        return false;
    kt_json array = kt_json_add_array(object, "hitches");
    bool is_allocated = true;
    for (size_t i = 0; i < result->base.count && is_allocated; i++) {
        const kt_hitch_row *row = &result->base.hitches[i];
        kt_json hitch = kt_json_add_object(array, nullptr);
        kt_json_add_display_text(hitch, "cause", row->cause);
        kt_json_add_u64(hitch, "frames", row->frames);
        kt_json_add_double(hitch, "lost", (double)row->lost_us);
        kt_json_add_double(hitch, "worst", (double)row->worst_us);
        is_allocated = kt_string_table_intern(&encoder->hitch_causes, row->cause) != KT_NONE;
    }
    kt_query_result_free(result);
    return kt_check_allocation(is_allocated, error);
}

[[nodiscard]] static bool add_frames(frame_encoder *encoder, kt_json object, kt_error *error) {
    const kt_query_result *summary = encoder->summary;
    if (!add_hitches(encoder, object, error) ||
        !kt_query_visit_frames(summary->recording, &summary->base.query.scope, encode_frame,
                               encoder, error))
        return false;
    kt_json_add_u64(object, "frameCount", encoder->stall_ticks->count);
    kt_json_add_optional_u64(object, "worstFrame", encoder->worst_position != KT_ABSENT,
                             encoder->worst_position);
    kt_json verdicts = kt_json_add_array(object, "verdicts");
    for (size_t i = 0; i < encoder->verdicts.count; i++)
        kt_json_add_text(verdicts, nullptr, kt_string_table_get(&encoder->verdicts, i));
    return true;
}

bool kt_html_add_frames(kt_html_document *document, kt_json object, const kt_query_result *summary,
                        kt_u64_vector *stall_ticks, kt_error *error) {
    frame_encoder encoder = {.document = document,
                             .summary = summary,
                             .stall_ticks = stall_ticks,
                             .worst_position = KT_ABSENT};
    bool has_succeeded = add_frames(&encoder, object, error);
    kt_string_table_free(&encoder.hitch_causes);
    kt_string_table_free(&encoder.verdicts);
    return has_succeeded;
}
