#include "query/frame_detail.h"

#include "base/memory.h"
#include "index/block_reader.h"
#include "index/frame_table.h"
#include "io/escape.h"

kt_placement_row kt_make_placement_row(const kt_metadata *metadata, const kt_point *point) {
    return (kt_placement_row){.component = kt_metadata_get_name(metadata, point->name),
                              .answer = kt_metadata_get_name(metadata, point->answer),
                              .why = kt_metadata_get_name(metadata, point->why),
                              .node = point->node};
}

static size_t count_points(const kt_point *points, size_t point_count, kt_kind kind) {
    size_t match_count = 0;
    for (size_t i = 0; i < point_count; i++)
        match_count += points[i].kind == kind;
    return match_count;
}

static bool add_causes(kt_frame_array_builder *builder, const kt_frame *frame,
                       kt_frame_arrays *arrays) {
    const kt_frame_table *frames = &builder->recording->frames;
    if (!KT_VECTOR_EXTEND(builder->causes_by_list_index, frame->cause_list_index + 1))
        return false;
    kt_text **causes = &builder->causes_by_list_index.items[frame->cause_list_index];
    arrays->cause_count = kt_frame_table_get_cause_count(frames, frame);
    if (!*causes && arrays->cause_count) {
        if (!KT_ARENA_ALLOCATE(builder->arena, *causes, arrays->cause_count))
            return false;
        for (size_t i = 0; i < arrays->cause_count; i++)
            (*causes)[i] = kt_metadata_get_name(&builder->recording->metadata,
                                                kt_frame_table_get_cause(frames, frame, i));
    }
    arrays->causes = *causes;
    return true;
}

/* Counter records of one frame whose names have equal text are summed. */
static bool add_counter(kt_frame_array_builder *builder, const kt_point *point,
                        kt_frame_arrays *arrays) {
    const kt_metadata *metadata = &builder->recording->metadata;
    kt_text name = kt_metadata_get_name(metadata, point->name);
    uint32_t name_index = kt_metadata_get_name_index(metadata, point->name);
    size_t index = kt_hash_map_get(&builder->counter_index_by_name, name_index);
    if (index >= arrays->counter_count || arrays->counters[index].name.data != name.data) {
        index = arrays->counter_count++;
        arrays->counters[index].name = name;
    }
    kt_count_row *counter = &arrays->counters[index];
    counter->count = kt_add_signed_saturating(counter->count, point->counter_value);
    return kt_hash_map_put(&builder->counter_index_by_name, name_index, (uint32_t)index);
}

static bool add_attributes(kt_frame_array_builder *builder, const kt_frame_events *events,
                           kt_frame_arrays *arrays) {
    if (!events->attribute_count)
        return true;
    const kt_metadata *metadata = &builder->recording->metadata;
    size_t holder_count = count_points(events->attributes, events->attribute_count, KT_HOLDER);
    if (!KT_ARENA_ALLOCATE(builder->arena, arrays->holders, holder_count) ||
        !KT_ARENA_ALLOCATE(builder->arena, arrays->counters,
                           events->attribute_count - holder_count))
        return false;
    for (size_t i = 0; i < events->attribute_count; i++) {
        const kt_point *point = &events->attributes[i];
        if (point->kind == KT_HOLDER)
            arrays->holders[arrays->holder_count++] =
                (kt_holder_row){.what = kt_metadata_get_name(metadata, point->name),
                                .who = kt_metadata_get_name(metadata, point->who),
                                .node = point->node,
                                .frames = 1};
        else if (!add_counter(builder, point, arrays))
            return false;
    }
    return true;
}

static bool read_note(kt_frame_array_builder *builder, const kt_point *point, kt_text *note,
                      kt_error *error) {
    if (!kt_recording_read_note(builder->recording, point, &builder->note_bytes, note, error))
        return false;
    kt_output_clear(&builder->valid_note);
    kt_output_write_valid_utf8(&builder->valid_note, *note);
    if (!kt_output_check(&builder->valid_note, error))
        return false;
    *note = kt_output_get_text(&builder->valid_note);
    return kt_check_allocation(kt_arena_copy_text(builder->arena, note), error);
}

static bool add_annotations(kt_frame_array_builder *builder, const kt_frame_events *events,
                            const kt_frame *frame, kt_frame_arrays *arrays, kt_error *error) {
    size_t note_count = count_points(events->annotations, events->annotation_count, KT_NOTE);
    if (!KT_ARENA_ALLOCATE(builder->arena, arrays->notes, note_count) ||
        !KT_ARENA_ALLOCATE(builder->arena, arrays->placements,
                           events->annotation_count - note_count))
        return kt_fail_memory(error);
    for (size_t i = 0; i < events->annotation_count; i++) {
        const kt_point *point = &events->annotations[i];
        if (point->kind == KT_NOTE) {
            if (!read_note(builder, point, &arrays->notes[arrays->note_count++], error))
                return false;
        } else if (point->time_ticks >= frame->begin_ticks) {
            arrays->placements[arrays->placement_count++] =
                kt_make_placement_row(&builder->recording->metadata, point);
        }
    }
    return true;
}

void kt_frame_array_builder_init(kt_frame_array_builder *builder, const kt_recording *recording,
                                 kt_arena *arena) {
    *builder = (kt_frame_array_builder){.recording = recording, .arena = arena};
    kt_output_init(&builder->valid_note);
}

bool kt_frame_array_builder_build(kt_frame_array_builder *builder, const kt_frame_events *events,
                                  kt_frame_arrays *arrays, kt_error *error) {
    const kt_frame *frame =
        kt_recording_get_frame(builder->recording, events->metrics->frame_index);
    *arrays = (kt_frame_arrays){};
    if (!add_causes(builder, frame, arrays) || !add_attributes(builder, events, arrays))
        return kt_fail_memory(error);
    if (!events->annotation_count)
        return true;

    /* Without a clock, every frame has every note and placement. Sharing keeps memory linear. */
    if (builder->previous_begin_ticks == frame->begin_ticks &&
        builder->previous_annotation_offset == events->annotations->offset &&
        builder->previous_annotation_count == events->annotation_count) {
        arrays->notes = builder->previous_arrays.notes;
        arrays->note_count = builder->previous_arrays.note_count;
        arrays->placements = builder->previous_arrays.placements;
        arrays->placement_count = builder->previous_arrays.placement_count;
        return true;
    }
    if (!add_annotations(builder, events, frame, arrays, error))
        return false;
    builder->previous_arrays = *arrays;
    builder->previous_begin_ticks = frame->begin_ticks;
    builder->previous_annotation_offset = events->annotations->offset;
    builder->previous_annotation_count = events->annotation_count;
    return true;
}

void kt_frame_array_builder_free(kt_frame_array_builder *builder) {
    KT_VECTOR_FREE(builder->causes_by_list_index);
    kt_hash_map_free(&builder->counter_index_by_name);
    KT_VECTOR_FREE(builder->note_bytes);
    kt_output_free(&builder->valid_note);
}

static void add_leg(kt_input_path *path, const char *name, uint64_t start_ticks,
                    uint64_t end_ticks) {
    path->legs[path->leg_count++] = (kt_leg){name, kt_subtract_saturating(end_ticks, start_ticks)};
}

static void set_input_path(kt_input_path *path, const kt_metadata *metadata, const kt_frame *frame,
                           const kt_frame_metrics *metrics) {
    path->total_us = kt_frame_get_latency_ticks(frame, metrics->input_ticks);
    if (metrics->input_ticks == KT_ABSENT)
        return;
    path->input = kt_metadata_get_name(metadata, metrics->input_kind);
    path->endpoint = frame->is_presented  ? "present_call"
                     : frame->is_finished ? "core_end"
                                          : "frame_begin";
    uint64_t handled_ticks = metrics->input_ticks;
    if (metrics->handler_start_ticks != KT_ABSENT) {
        add_leg(path, "to handler", metrics->input_ticks, metrics->handler_start_ticks);
        add_leg(path, "handler", 0, metrics->handler_ticks);
        handled_ticks = kt_add_saturating(metrics->handler_start_ticks, metrics->handler_ticks);
    }
    add_leg(path, "to frame", handled_ticks, frame->begin_ticks);
    if (frame->is_finished)
        add_leg(path, "frame", frame->begin_ticks, frame->end_ticks);
    if (frame->is_finished && frame->is_presented)
        add_leg(path, "to present call", frame->end_ticks, frame->present_ticks);
}

static void set_stall(kt_frame_detail *detail, const kt_recording *recording,
                      const kt_stall *stall) {
    detail->stall_ticks = stall->ticks;
    detail->gap_busy_ticks = stall->gap_busy_ticks;
    detail->build_count = stall->frame_count;
    if (kt_stall_is_hitch(recording, stall->ticks))
        detail->lost_ticks = stall->ticks - recording->budget_ticks;
    if (stall->ticks == KT_ABSENT || stall->cause.kind == KT_STALL_CAUSE_NONE)
        return;
    detail->cause = (kt_cause){.name = kt_stall_cause_get_name(recording, &stall->cause),
                               .ticks = stall->cause.ticks,
                               .kind = stall->cause.kind,
                               .span_id = stall->cause.span_id,
                               .span_count = stall->cause.span_count,
                               .is_span = stall->cause.kind == KT_STALL_CAUSE_SPAN};
}

kt_frame_detail kt_make_frame_detail(const kt_recording *recording, const kt_frame_metrics *metrics,
                                     const kt_frame_arrays *arrays) {
    const kt_frame *frame = kt_recording_get_frame(recording, metrics->frame_index);
    uint64_t gap_start_ticks = kt_recording_get_gap_start(recording, metrics->frame_index);
    kt_frame_detail detail = {
        .row = {.frame = frame->number,
                .index = metrics->frame_index,
                .begin_us = frame->begin_ticks,
                .end_us = frame->is_finished ? frame->end_ticks : KT_ABSENT,
                .gap_us = kt_subtract_saturating(frame->begin_ticks, gap_start_ticks),
                .work_us = kt_frame_get_work_ticks(frame),
                .nodes = frame->node_count,
                .change = (kt_change)frame->change,
                .overflowed = kt_frame_metrics_has_overflowed(recording, metrics),
                .verdict = kt_frame_metrics_get_verdict(recording, metrics),
                .heaviest = {.id = metrics->dominant_span_id,
                             .self_us = metrics->dominant_span_self_ticks},
                .causes = arrays->causes,
                .notes = arrays->notes,
                .holders = arrays->holders,
                .fresh = arrays->placements,
                .counters = arrays->counters,
                .cause_count = arrays->cause_count,
                .note_count = arrays->note_count,
                .holder_count = arrays->holder_count,
                .fresh_count = arrays->placement_count,
                .counter_count = arrays->counter_count},
        .unphased_ticks = kt_frame_metrics_get_unphased_ticks(recording, metrics)};
    kt_frame_row *row = &detail.row;
    if (metrics->dominant_span_self_ticks != KT_ABSENT)
        row->heaviest.name =
            kt_metadata_get_name(&recording->metadata, metrics->dominant_span_name);
    size_t phase_count = kt_frame_get_phase_count(frame);
    for (size_t phase = 0; phase < KT_PHASE_COUNT; phase++)
        row->phase_us[phase] = phase < phase_count ? metrics->phase_ticks[phase] : KT_ABSENT;
    set_input_path(&row->path, &recording->metadata, frame, metrics);
    set_stall(&detail, recording, &metrics->stall);
    return detail;
}
