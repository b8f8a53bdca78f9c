/* Chooses the slices of a timeline that is too large for a report: all slices of the worst frames,
 * and elsewhere the longest ones. */
#ifndef KT_REPORT_HTML_SLICE_FILTER_H
#define KT_REPORT_HTML_SLICE_FILTER_H

#include "index/recording.h"
#include "layout/slice.h"
#include "timeline/selection.h"

typedef struct kt_slice_filter {
    const kt_recording *recording;
    kt_byte_vector frame_flags; /* By frame index: whether all its slices are retained. */
    size_t complete_frame_count;
    uint64_t min_ticks; /* The shortest duration that is retained elsewhere. */
    uint64_t total_slice_count;
} kt_slice_filter;

/* Reads `selection`, and initializes `filter` to accept at most `max_slice_count` of its slices and
 * instants. `stall_ticks` has the stall of each selected frame. On failure, returns false, sets
 * `error` and leaves `filter` empty. */
[[nodiscard]] bool kt_slice_filter_init(kt_slice_filter *filter, const kt_selection *selection,
                                        const kt_u64_vector *stall_ticks, uint64_t max_slice_count,
                                        kt_error *error);

bool kt_slice_filter_accepts(const kt_slice_filter *filter, const kt_slice *slice);

void kt_slice_filter_free(kt_slice_filter *filter);

#endif
