/* A scope resolved against a recording: a set of frames and the time intervals that go with it. In
 * a recording without frames, a time range is itself the interval, and spans are clipped to it. */
#ifndef KT_TIMELINE_SELECTION_H
#define KT_TIMELINE_SELECTION_H

#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "timeline/event_iterator.h"

/* Disjoint intervals in ascending order. */
typedef KT_VECTOR(kt_interval) kt_intervals;

typedef struct kt_selection {
    const kt_recording *recording;
    bool is_unfiltered; /* No range and no filter: includes events outside all frames. */
    const kt_interval *clip_interval;          /* If not null, the only interval; see clipping.h. */
    size_t first_frame_index, end_frame_index; /* Bounds of the selected frames' indexes. */
    kt_byte_vector frame_flags;   /* Item i is true if frame first_frame_index + i is selected. */
    kt_intervals span_intervals;  /* A span is selected if it starts in one of these. */
    kt_intervals point_intervals; /* A point is selected if it lies in one of these. */
    kt_extent extent;             /* Its times are in ticks. */
} kt_selection;

/* Every function below that initializes a selection returns false, sets `error` and leaves the
 * selection empty on failure. Freeing an empty selection is allowed. */

/* Resolves `scope`, whose times are microseconds. A verdict filter reads the range from the file.
 * An invalid scope is KT_ERR_ARGUMENT. */
[[nodiscard]] bool kt_selection_init(const kt_recording *recording, const kt_scope *scope,
                                     kt_selection *selection, kt_error *error);

typedef bool (*kt_frame_predicate)(const void *context, const kt_recording *recording,
                                   size_t frame_index);

/* Selects the frames of `parent` for which `predicate`, called in index order, returns true. */
[[nodiscard]] bool kt_selection_init_subset(const kt_selection *parent,
                                            kt_frame_predicate predicate, const void *context,
                                            kt_selection *subset, kt_error *error);

/* Selects the frames [first_frame_index, end_frame_index), and all events in `interval` whichever
 * frame owns them. */
[[nodiscard]] bool kt_selection_init_by_interval(const kt_recording *recording,
                                                 size_t first_frame_index, size_t end_frame_index,
                                                 kt_interval interval, kt_selection *selection,
                                                 kt_error *error);

void kt_selection_free(kt_selection *selection);

static inline bool kt_scope_is_unfiltered(const kt_scope *scope) {
    return scope->range == KT_RANGE_WHOLE && !scope->verdict_count && !scope->hide_unchanged;
}

/* Returns whether frame `frame_index`, which need not exist, is selected. */
static inline bool kt_selection_has_frame(const kt_selection *selection, size_t frame_index) {
    return frame_index >= selection->first_frame_index &&
           frame_index < selection->end_frame_index &&
           selection->frame_flags.items[frame_index - selection->first_frame_index];
}

/* Returns the number of selected frames in `burn`. */
size_t kt_selection_count_burn_frames(const kt_selection *selection, const kt_burn *burn);

/* Returns the number of burns with a selected frame, and stores the number of those frames in
 * `frame_count`. */
size_t kt_selection_count_burns(const kt_selection *selection, size_t *frame_count);

/* Returns event iterator options whose time range covers every selected event. */
kt_event_iterator_options kt_selection_get_iterator_options(const kt_selection *selection);

/* A position at which a pass over a recording can be split. */
typedef struct kt_split_position {
    size_t frame_index; /* The number of frames that begin in earlier blocks. */
    uint64_t time_ticks;
} kt_split_position;

/* Returns the position at the start of block `block_index`. */
kt_split_position kt_get_split_position(const kt_recording *recording, size_t block_index);

/* Returns whether `intervals` contains `time_ticks`, in amortized constant time. `cursor` starts at
 * 0, and `time_ticks` may not decrease between calls that share it. */
KT_INLINE bool kt_intervals_contain_next(const kt_intervals *intervals, size_t *cursor,
                                         uint64_t time_ticks) {
    while (*cursor < intervals->count && intervals->items[*cursor].to_ticks <= time_ticks)
        ++*cursor;
    return *cursor < intervals->count && intervals->items[*cursor].from_ticks <= time_ticks;
}

/* Returns whether `span` starts in the selection and passes the recording's track filter. `cursor`
 * is as for kt_intervals_contain_next. */
KT_INLINE bool kt_selection_has_next_span(const kt_selection *selection, size_t *cursor,
                                          const kt_span *span) {
    return (selection->is_unfiltered ||
            kt_intervals_contain_next(&selection->span_intervals, cursor, span->start_ticks)) &&
           kt_recording_is_track_selected(selection->recording, span->track);
}

/* Returns whether `intervals` contains `time_ticks`, by binary search. */
bool kt_intervals_contain(const kt_intervals *intervals, uint64_t time_ticks);

#endif
