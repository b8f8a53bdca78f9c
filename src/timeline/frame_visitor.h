/* Visits chosen frames with all their details, reading only the blocks that hold them. */
#ifndef KT_TIMELINE_FRAME_VISITOR_H
#define KT_TIMELINE_FRAME_VISITOR_H

#include "index/event.h"
#include "index/recording.h"
#include "timeline/frame_metrics.h"

/* The frames [first_frame_index, end_frame_index). */
typedef struct kt_frame_range {
    uint64_t first_frame_index, end_frame_index;
    void *row; /* For the caller's use. */
} kt_frame_range;

/* Valid during one call of the visitor. */
typedef struct kt_frame_events {
    const kt_frame_metrics *metrics; /* With KT_FRAME_METRICS_FULL and display names. */
    const kt_point *attributes;      /* The frame's holders and counters. */
    /* The notes, and the placements that were not replayed, from the gap's start to the end. */
    const kt_point *annotations;
    size_t attribute_count, annotation_count;
} kt_frame_events;

/* Receives one frame of `range`. To stop, sets the error given to kt_visit_frames and returns
 * false. */
typedef bool (*kt_frame_visitor)(void *context, const kt_frame_range *range,
                                 const kt_frame_events *events);

/* Sorts `ranges`, which must be non-empty and disjoint, and calls `visitor` for each of their
 * frames in index order. Returns false on failure, with `error` set. */
[[nodiscard]] bool kt_visit_frames(const kt_recording *recording, kt_frame_range *ranges,
                                   size_t range_count, kt_frame_visitor visitor, void *context,
                                   kt_error *error);

/* Like kt_visit_frames, but starts no jobs and reports no progress: for a caller that is itself one
 * of several parallel jobs. */
[[nodiscard]] bool kt_visit_frames_serially(const kt_recording *recording, kt_frame_range *ranges,
                                            size_t range_count, kt_frame_visitor visitor,
                                            void *context, kt_error *error);

#endif
