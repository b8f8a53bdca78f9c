/* Frames are ranked from the frame table where the sort key allows it, and only those that are
 * returned are read from the file. */
#include "query/frames.h"

#include "analysis/aggregate.h"
#include "index/frame_table.h"
#include "query/frame_list.h"
#include "query/frame_spans.h"
#include "timeline/frame_visitor.h"
#include "timeline/selection.h"

#include <inttypes.h>

/* kt_query_visit_frames frees the frames' arrays after this many frames. */
static constexpr size_t FRAMES_PER_ARENA = 1024;

kt_sort_entry kt_make_frame_sort_entry(const kt_recording *recording, size_t frame_index,
                                       uint64_t value) {
    return (kt_sort_entry){.number = value,
                           .is_absent = value == KT_ABSENT,
                           .tie_breakers = {kt_recording_get_frame(recording, frame_index)->number},
                           .index = frame_index};
}

uint32_t *kt_query_get_ranked_frames(kt_query_context *context, kt_top_k *top_k) {
    uint32_t *frame_indexes = kt_query_context_allocate_rows(context, top_k, sizeof *frame_indexes);
    for (size_t i = 0; frame_indexes && i < top_k->entries.count; i++)
        frame_indexes[i] = (uint32_t)top_k->entries.items[i].index;
    return frame_indexes;
}

static uint64_t get_latency_ticks(const kt_recording *recording, size_t frame_index) {
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    if (!frame->has_input)
        return KT_ABSENT;
    uint64_t gap_start_ticks = kt_recording_get_gap_start(recording, frame_index);
    size_t input_index = kt_recording_count_inputs_before(recording, gap_start_ticks);
    if (input_index == recording->inputs.count)
        return KT_ABSENT;
    return kt_frame_get_latency_ticks(frame, recording->inputs.items[input_index].time_ticks);
}

static uint64_t get_sort_value(const kt_query_context *context, size_t frame_index,
                               kt_sort_key key) {
    const kt_frame *frame = kt_recording_get_frame(context->recording, frame_index);
    switch (key) {
    case KT_BY_STALL:
        return context->aggregate.stall_ticks
            .items[frame_index - context->selection.first_frame_index];
    case KT_BY_WORK:
        return kt_frame_get_work_ticks(frame);
    case KT_BY_START:
        return frame->begin_ticks;
    case KT_BY_LATENCY:
        return get_latency_ticks(context->recording, frame_index);
    default:
        return frame->number;
    }
}

static bool rank_frames(kt_query_context *context, kt_top_k *top_k) {
    const kt_selection *selection = &context->selection;
    kt_sort_key key = context->query->sort;
    if (key == KT_BY_STALL &&
        !kt_query_context_aggregate(context, KT_AGGREGATE_FRAMES | KT_AGGREGATE_STALLS))
        return false;
    for (size_t i = selection->first_frame_index; i < selection->end_frame_index; i++) {
        if (!kt_selection_has_frame(selection, i))
            continue;
        kt_sort_entry entry =
            kt_make_frame_sort_entry(context->recording, i, get_sort_value(context, i, key));
        entry.is_absent &= key != KT_BY_FRAME;
        kt_top_k_insert(top_k, entry);
    }
    return true;
}

bool kt_query_run_frames(kt_query_context *context) {
    kt_query_result *result = context->result;
    kt_top_k top_k = kt_query_context_create_top_k(context);
    uint32_t *frame_indexes =
        rank_frames(context, &top_k) ? kt_query_get_ranked_frames(context, &top_k) : nullptr;
    kt_query_context_finish_list(context, &top_k);
    if (!frame_indexes)
        return false;
    return kt_frame_list_read(&result->frame_list, context->recording, frame_indexes,
                              result->base.count, context->error);
}

bool kt_query_read_frames(kt_query_context *context, const uint32_t *frame_indexes, size_t count) {
    kt_query_result *result = context->result;
    if (!KT_QUERY_ALLOCATE(context, result->frames, count))
        return false;
    if (!kt_frame_list_read(&result->frame_list, context->recording, frame_indexes, count,
                            context->error))
        return false;
    for (size_t i = 0; i < count; i++)
        result->frames[i] = kt_frame_list_get(&result->frame_list, i);
    return true;
}

static bool read_frame_with_spans(kt_query_context *context, uint32_t frame_index) {
    return kt_query_read_frames(context, &frame_index, 1) &&
           kt_query_list_frame_spans(context, &context->result->frames->row);
}

bool kt_query_run_frame(kt_query_context *context) {
    const kt_recording *recording = context->recording;
    uint64_t frame_number = context->query->subject;
    uint32_t frame_index = kt_frame_table_find_frame(&recording->frames, frame_number);
    if (frame_index == KT_NONE) {
        char contents[KT_CONTENTS_BUFFER_SIZE];
        return kt_fail(context->error, KT_ERR_NOT_FOUND, "%s: no frame %" PRIu64 "; %s",
                       recording->file.name, frame_number,
                       kt_recording_format_contents(recording, contents));
    }
    return read_frame_with_spans(context, frame_index);
}

/* These two handlers take a frame index as their subject. */

static bool run_indexed_frame(kt_query_context *context) {
    return kt_query_read_frames(context, &(uint32_t){(uint32_t)context->query->subject}, 1);
}

static bool run_indexed_frame_with_spans(kt_query_context *context) {
    return read_frame_with_spans(context, (uint32_t)context->query->subject);
}

kt_query_result *kt_query_execute_frame(const kt_recording *recording, uint32_t frame_index,
                                        bool has_spans, kt_error *error) {
    uint64_t frame_number = kt_recording_get_frame(recording, frame_index)->number;
    kt_query query = {.question = KT_ASK_FRAME,
                      .subject = frame_index,
                      .scope = kt_make_frame_scope(frame_number),
                      .limit = KT_ABSENT};
    kt_query_handler handler = has_spans ? run_indexed_frame_with_spans : run_indexed_frame;
    return kt_query_run_handler(recording, &query, handler, nullptr, error);
}

typedef struct frame_stream {
    kt_selection selection;
    kt_arena arena;
    kt_frame_array_builder array_builder;
    size_t visited_count;
    kt_frame_detail_visitor visitor;
    void *visitor_context;
    kt_error *error;
} frame_stream;

static void free_stream_arrays(frame_stream *stream) {
    kt_frame_array_builder_free(&stream->array_builder);
    kt_arena_free(&stream->arena);
    stream->arena = (kt_arena){};
}

static bool emit_frame(void *context, const kt_frame_range *, const kt_frame_events *events) {
    frame_stream *stream = context;
    const kt_recording *recording = stream->selection.recording;
    if (!kt_selection_has_frame(&stream->selection, events->metrics->frame_index))
        return true;
    if (++stream->visited_count % FRAMES_PER_ARENA == 0) {
        free_stream_arrays(stream);
        kt_frame_array_builder_init(&stream->array_builder, recording, &stream->arena);
    }
    kt_frame_arrays arrays;
    if (!kt_frame_array_builder_build(&stream->array_builder, events, &arrays, stream->error))
        return false;
    kt_frame_detail detail = kt_make_frame_detail(recording, events->metrics, &arrays);
    return stream->visitor(stream->visitor_context, &detail, stream->error);
}

bool kt_query_visit_frames(const kt_recording *recording, const kt_scope *scope,
                           kt_frame_detail_visitor visitor, void *context, kt_error *error) {
    frame_stream stream = {.visitor = visitor, .visitor_context = context, .error = error};
    if (!kt_selection_init(recording, scope, &stream.selection, error))
        return false;
    kt_frame_array_builder_init(&stream.array_builder, recording, &stream.arena);
    kt_frame_range range = {.first_frame_index = stream.selection.first_frame_index,
                            .end_frame_index = stream.selection.end_frame_index};
    size_t range_count = range.first_frame_index < range.end_frame_index;
    bool has_succeeded =
        kt_visit_frames(recording, &range, range_count, emit_frame, &stream, error);
    free_stream_arrays(&stream);
    kt_selection_free(&stream.selection);
    return has_succeeded;
}
