#include "timeline/record_filter.h"

#include "index/frame_table.h"
#include "index/recording.h"
#include "timeline/clipping.h"

static bool has_unordered_frame_numbers(const kt_recording *recording) {
    return recording->frames.index_by_number.count;
}

size_t kt_record_filter_start(kt_record_filter *filter) {
    const kt_recording *recording = filter->selection->recording;
    uint64_t from_ticks = filter->selection->extent.from_us;
    size_t block_index = kt_recording_count_blocks_before(recording, from_ticks);
    for (size_t i = 0; filter->selection->clip_interval && i < block_index; i++)
        if (recording->blocks.items[i].max_end_ticks > from_ticks)
            block_index = i;
    /* Frames that share a number can be told apart only by reading from the start. */
    if (has_unordered_frame_numbers(recording) || block_index == recording->blocks.count)
        block_index = 0;
    filter->started_frame_count =
        block_index ? recording->blocks.items[block_index].preceding_frame_count : 0;
    return block_index;
}

bool kt_record_filter_skip_block(kt_record_filter *filter, size_t block_index, uint64_t to_ticks) {
    const kt_selection *selection = filter->selection;
    const kt_recording *recording = selection->recording;
    const kt_block *block = &recording->blocks.items[block_index];
    if (selection->is_unfiltered || has_unordered_frame_numbers(recording) ||
        block->min_time_ticks < to_ticks || block->oldest_frame_index < selection->end_frame_index)
        return false;
    if (block_index + 1 < recording->blocks.count)
        filter->started_frame_count = block[1].preceding_frame_count;
    return true;
}

static bool start_frame(kt_record_filter *filter, uint64_t frame_number) {
    size_t frame_index = filter->started_frame_count++;
    if (has_unordered_frame_numbers(filter->selection->recording) &&
        !kt_hash_map_put(&filter->frame_index_by_number, frame_number, (uint32_t)frame_index))
        filter->has_failed = true;
    return kt_selection_has_frame(filter->selection, frame_index);
}

static bool is_frame_selected(const kt_record_filter *filter, uint64_t frame_number) {
    const kt_recording *recording = filter->selection->recording;
    uint32_t frame_index = has_unordered_frame_numbers(recording)
                               ? kt_hash_map_get(&filter->frame_index_by_number, frame_number)
                               : kt_frame_table_find_frame(&recording->frames, frame_number);
    return frame_index < filter->started_frame_count &&
           kt_selection_has_frame(filter->selection, frame_index);
}

static bool is_on_selected_track(const kt_recording *recording, const kt_record *record) {
    if (record->kind == KT_SPAN)
        return kt_recording_is_track_selected(recording, record->span.track);
    return record->kind != KT_MARK || kt_recording_is_track_selected(recording, record->mark.track);
}

bool kt_record_filter_matches(kt_record_filter *filter, const kt_record *record) {
    const kt_selection *selection = filter->selection;
    if (record->kind <= KT_TRACK || !is_on_selected_track(selection->recording, record))
        return false;
    if (selection->is_unfiltered)
        return true;
    switch (record->kind) {
    case KT_FRAME_BEGIN:
        return start_frame(filter, record->begin.frame);
    case KT_HOLDER:
        return is_frame_selected(filter, record->holder.frame);
    case KT_FRAME_END:
        return is_frame_selected(filter, record->end.frame);
    case KT_PRESENT:
        return is_frame_selected(filter, record->present.frame);
    case KT_COUNTER:
        return is_frame_selected(filter, record->counter.frame);
    case KT_SPAN:
        return kt_intervals_contain(&selection->span_intervals, record->time_us) ||
               (selection->clip_interval && kt_is_open_at(record->time_us, record->span.duration_us,
                                                          selection->clip_interval->from_ticks));
    default:
        return kt_intervals_contain(&selection->point_intervals, record->time_us);
    }
}

void kt_record_filter_free(kt_record_filter *filter) {
    kt_hash_map_free(&filter->frame_index_by_number);
}
