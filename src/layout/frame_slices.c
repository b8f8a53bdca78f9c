#include "layout/frame_slices.h"

#include "format/metadata.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "layout/counter_samples.h"
#include "layout/labels.h"
#include "layout/layout_types.h"
#include "layout/row_allocator.h"
#include "layout/slice.h"
#include "timeline/selection.h"

static uint32_t get_flow_id(size_t frame_index) {
    return (uint32_t)frame_index + 1;
}

uint32_t kt_layout_begin_input_flow(kt_layout_builder *builder, uint64_t time_ticks) {
    const kt_selection *selection = builder->selection;
    for (; builder->gap_frame_index < selection->end_frame_index; builder->gap_frame_index++) {
        size_t frame_index = builder->gap_frame_index;
        uint64_t gap_start_ticks = kt_recording_get_gap_start(builder->recording, frame_index);
        uint64_t begin_ticks = kt_recording_get_frame(builder->recording, frame_index)->begin_ticks;
        if (time_ticks >= kt_max(begin_ticks, gap_start_ticks + 1))
            continue;
        if (time_ticks < gap_start_ticks || builder->last_flow_id == get_flow_id(frame_index) ||
            !kt_selection_has_frame(selection, frame_index))
            return 0;
        return builder->last_flow_id = get_flow_id(frame_index);
    }
    return 0;
}

void kt_layout_emit_presents(kt_layout_builder *builder, uint64_t time_ticks) {
    while (builder->emitted_present_count < builder->present_count &&
           builder->presents[builder->emitted_present_count].start_ticks <= time_ticks)
        kt_layout_add_slice(builder, KT_ROW_FRAMES, false,
                            &builder->presents[builder->emitted_present_count++]);
}

/* Stores the frame's render and wait in `builder->presents`, confined to the interval between
 * `frame_end_ticks` and `next_begin_ticks`. */
static void queue_presents(kt_layout_builder *builder, uint32_t frame_index,
                           uint64_t frame_end_ticks, uint64_t next_begin_ticks) {
    const kt_frame *frame = kt_recording_get_frame(builder->recording, frame_index);
    const uint64_t durations_ticks[] = {frame->render_ticks, frame->wait_ticks};
    const uint32_t labels[] = {KT_LABEL_RENDER, KT_LABEL_VSYNC_WAIT};
    uint64_t total_ticks = kt_add_saturating(frame->render_ticks, frame->wait_ticks);
    uint64_t start_ticks =
        kt_max(kt_subtract_saturating(frame->present_ticks, total_ticks), frame_end_ticks);
    builder->present_count = builder->emitted_present_count = 0;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(labels); i++) {
        kt_slice *slice = &builder->presents[builder->present_count];
        uint64_t end_ticks = kt_add_saturating(start_ticks, durations_ticks[i]);
        kt_layout_init_slice(builder, slice, KT_SLICE_PRESENT, labels[i], KT_LABEL_PRESENT,
                             start_ticks, kt_min(end_ticks, next_begin_ticks));
        slice->frame_index = frame_index;
        kt_slice_add_argument(slice, KT_KEY_FRAME, frame->number);
        builder->present_count += slice->duration_ticks > 0;
        start_ticks = end_ticks;
    }
}

/* Returns the holders among `points` as text in `builder->text_buffer`. */
static kt_text format_holders(kt_layout_builder *builder, const kt_point *points, size_t count) {
    const kt_metadata *metadata = &builder->recording->metadata;
    kt_output *buffer = &builder->text_buffer;
    kt_output_clear(buffer);
    for (const kt_point *point = points; point < points + count; point++) {
        if (point->kind != KT_HOLDER || !kt_layout_check_buffer(builder, buffer))
            continue;
        if (kt_output_get_size(buffer))
            kt_output_write_string(buffer, "; ");
        kt_output_write_text(buffer, kt_metadata_get_name(metadata, point->name));
        kt_output_write_char(buffer, ' ');
        kt_output_write_text(buffer, kt_metadata_get_name(metadata, point->who));
        if (point->node) {
            kt_output_write_string(buffer, " node ");
            kt_output_write_hex64(buffer, point->node);
        }
    }
    kt_layout_check_allocation(builder, !buffer->has_failed);
    return kt_output_get_text(buffer);
}

static void add_frame_arguments(kt_layout_builder *builder, kt_slice *slice, const kt_point *points,
                                size_t count) {
    const kt_frame *frame = kt_recording_get_frame(builder->recording, slice->frame_index);
    kt_slice_add_argument(slice, KT_KEY_FRAME, frame->number);
    kt_slice_add_nonzero_argument(slice, KT_KEY_CAUSES, kt_layout_get_causes_label(builder, frame));
    slice->text = format_holders(builder, points, count);
    kt_slice_add_nonzero_argument(slice, KT_KEY_HOLDERS, slice->text.size);
    kt_slice_add_argument_if(slice, frame->change != KT_CHANGE_UNKNOWN, KT_KEY_UNCHANGED,
                             frame->change == KT_UNCHANGED);
    kt_slice_add_argument_if(slice, frame->is_finished, KT_KEY_NODES, frame->node_count);
    kt_slice_add_argument_if(slice, frame->is_presented, KT_KEY_RENDER, frame->render_ticks);
    kt_slice_add_argument_if(slice, frame->is_presented, KT_KEY_WAIT, frame->wait_ticks);
    kt_slice_add_nonzero_argument(slice, KT_KEY_UNFINISHED, !frame->is_finished);
}

void kt_layout_emit_frame(kt_layout_builder *builder, const kt_point *points, size_t count) {
    const kt_recording *recording = builder->recording;
    uint32_t frame_index = points->frame_rank - 1;
    if (!kt_selection_has_frame(builder->selection, frame_index))
        return;
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    bool is_last = frame_index + 1 == kt_recording_get_frame_count(recording);
    uint64_t next_begin_ticks = is_last ? UINT64_MAX : frame[1].begin_ticks;
    uint64_t end_ticks =
        kt_max(frame->is_finished ? frame->end_ticks : recording->last_ticks, frame->begin_ticks);
    kt_slice slice;
    kt_layout_init_slice(builder, &slice, KT_SLICE_FRAME, KT_LABEL_FRAME, KT_LABEL_FRAME,
                         frame->begin_ticks, end_ticks);
    slice.frame_index = frame_index;
    slice.flow_id = builder->last_flow_id == get_flow_id(frame_index) ? builder->last_flow_id : 0;
    kt_layout_emit_presents(builder, slice.start_ticks);
    if (!builder->callbacks.skip_arguments)
        add_frame_arguments(builder, &slice, points, count);
    /* An abandoned frame lasts to the end, so on the primary row it would displace all others. */
    bool is_abandoned = !frame->is_finished && !is_last;
    kt_layout_add_slice(builder, KT_ROW_FRAMES, is_abandoned, &slice);
    queue_presents(builder, frame_index, end_ticks, next_begin_ticks);
    if (builder->callbacks.add_sample)
        kt_layout_emit_counters(builder, points, count,
                                is_abandoned ? next_begin_ticks : end_ticks);
}
