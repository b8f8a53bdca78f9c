#include "timeline/trailing_stall.h"

#include "timeline/block_decoder.h"
#include "timeline/event_iterator.h"

bool kt_compute_trailing_stall(const kt_recording *recording, kt_stall *stall, kt_error *error) {
    const kt_frame *last_frame = &KT_VECTOR_LAST(recording->frames.list);
    uint64_t start_ticks = kt_max(last_frame->begin_ticks, last_frame->end_ticks);
    uint64_t end_ticks = recording->last_ticks;
    kt_event_iterator_options options = {.from_ticks = start_ticks,
                                         .to_ticks = end_ticks,
                                         .has_display_names = true,
                                         .is_main_track_only = true,
                                         .is_node_omitted = true,
                                         .omitted_point_kinds = ~KT_POINT_KIND_BIT(KT_LOOP)};
    kt_event_iterator *iterator = kt_event_iterator_open(recording, &options, error);
    if (!iterator)
        return false;
    const kt_frame frames[] = {
        *last_frame,
        {.begin_ticks = end_ticks, .end_ticks = end_ticks, .number = last_frame->number + 1}};
    kt_stall_tracker tracker = {.recording = recording};
    kt_stall_tracker_begin_gap(&tracker, &frames[1],
                               (kt_frame_bounds){start_ticks, end_ticks, end_ticks});
    for (kt_event_batch batch; kt_event_iterator_next(iterator, &batch);)
        kt_stall_tracker_add_gap_events(&tracker, batch.main_spans, batch.main_span_count,
                                        batch.points, batch.point_count);
    kt_stall_tracker_end_frame(&tracker, stall);
    return kt_event_iterator_close(iterator);
}
