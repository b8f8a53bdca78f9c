#include "layout/instant_slices.h"

#include "index/block_reader.h"
#include "index/recording.h"
#include "io/escape.h"
#include "layout/counter_samples.h"
#include "layout/frame_slices.h"
#include "layout/labels.h"
#include "layout/layout_types.h"
#include "layout/row_allocator.h"
#include "layout/slice.h"

static void set_labels(kt_slice *slice, uint32_t category_label, uint32_t name_label) {
    slice->category_label = category_label;
    slice->name_label = name_label;
}

/* Names `slice` "<category> <name>". */
static void set_prefixed_labels(kt_layout_builder *builder, kt_slice *slice,
                                uint32_t category_label, uint32_t name_label) {
    set_labels(slice, category_label, kt_layout_join_labels(builder, category_label, name_label));
}

static void add_input_arguments(kt_slice *slice, const kt_point *input) {
    kt_slice_add_argument_if(slice, input->count > 1, KT_KEY_INPUT_COUNT, input->count);
    kt_slice_add_argument_if(slice, input->count > 1, KT_KEY_UNTIL, input->until_ticks);
    kt_slice_add_argument_if(slice, input->os_ticks != KT_ABSENT, KT_KEY_OS, input->os_ticks);
}

static void add_note_text(kt_layout_builder *builder, kt_slice *slice, const kt_point *note) {
    kt_text raw_text;
    if (kt_layout_has_failed(builder) ||
        !kt_recording_read_note(builder->recording, note, &builder->note_bytes, &raw_text,
                                &builder->error))
        return;
    kt_output *buffer = &builder->text_buffer;
    kt_output_clear(buffer);
    kt_output_write_valid_utf8(buffer, raw_text);
    kt_layout_check_allocation(builder, !buffer->has_failed);
    slice->text = kt_output_get_text(buffer);
    kt_slice_add_nonzero_argument(slice, KT_KEY_TEXT, slice->text.size);
}

/* Sets the labels and arguments of the instant `slice` from `point`. */
static void fill_instant(kt_layout_builder *builder, kt_slice *slice, const kt_point *point) {
    uint32_t name_label = kt_layout_get_name_label(builder, point->name);
    switch (point->kind) {
    case KT_INPUT:
        set_prefixed_labels(builder, slice, KT_LABEL_INPUT, name_label);
        slice->flow_id = kt_layout_begin_input_flow(builder, point->time_ticks);
        kt_slice_add_nonzero_argument(slice, KT_KEY_KIND, name_label);
        add_input_arguments(slice, point);
        break;
    case KT_EVENT:
        set_prefixed_labels(builder, slice, KT_LABEL_EVENT, name_label);
        kt_slice_add_nonzero_argument(slice, KT_KEY_KIND, name_label);
        kt_slice_add_nonzero_argument(slice, KT_KEY_NODE, point->node);
        break;
    case KT_WAKE:
        set_prefixed_labels(builder, slice, KT_LABEL_WAKE, name_label);
        break;
    case KT_REQUEST:
        set_prefixed_labels(builder, slice, KT_LABEL_REQUEST, name_label);
        kt_slice_add_nonzero_argument(slice, KT_KEY_AT,
                                      kt_layout_get_name_label(builder, point->location));
        break;
    case KT_MARK:
        set_labels(slice, KT_LABEL_MARK, name_label ? name_label : KT_LABEL_MARK);
        break;
    case KT_PLACEMENT: {
        uint32_t answer_label = kt_layout_get_name_label(builder, point->answer);
        set_labels(slice, KT_LABEL_PLACEMENT,
                   kt_layout_join_labels(builder, name_label, answer_label));
        kt_slice_add_nonzero_argument(slice, KT_KEY_NODE, point->node);
        kt_slice_add_nonzero_argument(slice, KT_KEY_WHY,
                                      kt_layout_get_name_label(builder, point->why));
        break;
    }
    case KT_LOOP: {
        uint32_t prefix_label = point->loop_kind == KT_LOOP_OS ? KT_LABEL_OS : KT_LABEL_WOKE;
        set_labels(slice, KT_LABEL_LOOP, kt_layout_join_labels(builder, prefix_label, name_label));
        break;
    }
    default:
        set_labels(slice, KT_LABEL_NOTE, KT_LABEL_NOTE);
        add_note_text(builder, slice, point);
    }
}

static void emit_instant(kt_layout_builder *builder, uint32_t group_index, const kt_point *point) {
    if (!builder->callbacks.add_instant)
        return;
    kt_slice slice;
    kt_layout_init_slice(builder, &slice, KT_SLICE_INSTANT, KT_LABEL_EMPTY, KT_LABEL_EMPTY,
                         point->time_ticks, point->time_ticks);
    fill_instant(builder, &slice, point);
    kt_layout_add_instant(builder, group_index, &slice);
}

/* Emits the queued sleep, if there is one, and the instants inside it. `waker_name_id` may be 0. */
static void end_sleep(kt_layout_builder *builder, uint64_t end_ticks, uint32_t waker_name_id) {
    kt_point_vector *points = &builder->sleep_points;
    if (!points->count)
        return;
    const kt_point *sleep = &points->items[0];
    uint32_t group_index = kt_layout_get_track_group(builder, KT_TRACK_LOOP);
    kt_slice slice;
    kt_layout_init_slice(builder, &slice, KT_SLICE_ASLEEP, KT_LABEL_ASLEEP, KT_LABEL_LOOP,
                         sleep->time_ticks, end_ticks);
    kt_slice_add_argument_if(&slice, sleep->until_ticks != KT_ABSENT, KT_KEY_UNTIL,
                             sleep->until_ticks);
    kt_slice_add_nonzero_argument(&slice, KT_KEY_WOKE_BY,
                                  kt_layout_get_name_label(builder, waker_name_id));
    kt_layout_add_slice(builder, group_index, false, &slice);
    for (size_t i = 1; i < points->count; i++)
        emit_instant(builder, group_index, &points->items[i]);
    points->count = 0;
}

static void emit_loop_point(kt_layout_builder *builder, const kt_point *point) {
    bool is_sleep = point->kind == KT_LOOP && point->loop_kind == KT_LOOP_SLEEP;
    if (is_sleep || builder->sleep_points.count)
        kt_layout_check_allocation(builder, KT_VECTOR_PUSH(builder->sleep_points, *point));
    else
        emit_instant(builder, kt_layout_get_track_group(builder, KT_TRACK_LOOP), point);
}

static void emit_mark(kt_layout_builder *builder, const kt_point *mark) {
    if (!kt_recording_is_track_selected(builder->recording, mark->track))
        return;
    if (mark->track == KT_TRACK_MAIN)
        emit_instant(builder, KT_ROW_MAIN, mark);
    else if (mark->track == KT_TRACK_LOOP)
        emit_loop_point(builder, mark);
    else
        kt_layout_check_allocation(builder, KT_VECTOR_PUSH(builder->other_marks, *mark));
}

void kt_layout_emit_point(kt_layout_builder *builder, const kt_point *point, bool is_selected) {
    if (point->kind == KT_LOOP && point->loop_kind != KT_LOOP_OS)
        end_sleep(builder, point->time_ticks, point->name);
    if (!is_selected)
        return;
    switch (point->kind) {
    case KT_LOOP:
        emit_loop_point(builder, point);
        break;
    case KT_MARK:
        emit_mark(builder, point);
        break;
    case KT_GAUGE:
        if (builder->callbacks.add_sample)
            kt_layout_emit_gauge(builder, point);
        break;
    case KT_NOTE:
        kt_layout_emit_presents(builder, point->time_ticks);
        emit_instant(builder, KT_ROW_FRAMES, point);
        break;
    case KT_PLACEMENT:
        if (kt_recording_get_name_role(builder->recording, point->answer) != KT_ROLE_REPLAYED)
            emit_instant(builder, KT_ROW_MAIN, point);
        break;
    case KT_INPUT:
    case KT_EVENT:
    case KT_WAKE:
    case KT_REQUEST:
        emit_instant(builder, KT_ROW_MAIN, point);
        break;
    default:
        break;
    }
}

void kt_layout_emit_other_marks(kt_layout_builder *builder, uint64_t time_ticks) {
    kt_point_vector *marks = &builder->other_marks;
    for (; builder->emitted_mark_count < marks->count; builder->emitted_mark_count++) {
        const kt_point *mark = &marks->items[builder->emitted_mark_count];
        if (mark->time_ticks >= time_ticks)
            break;
        emit_instant(builder, kt_layout_get_track_group(builder, mark->track), mark);
    }
    if (builder->emitted_mark_count)
        builder->emitted_mark_count -= KT_VECTOR_COMPACT(*marks, builder->emitted_mark_count);
}

void kt_layout_finish_points(kt_layout_builder *builder, uint64_t end_ticks) {
    end_sleep(builder, end_ticks, 0);
    kt_layout_emit_other_marks(builder, UINT64_MAX);
    kt_layout_emit_presents(builder, UINT64_MAX);
}
