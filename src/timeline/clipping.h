/* Clips spans to an interval, so that only the time inside it counts. A clipped span is marked as
 * cut and loses its CPU time, which cannot be apportioned. */
#ifndef KT_TIMELINE_CLIPPING_H
#define KT_TIMELINE_CLIPPING_H

#include "index/event.h"
#include "index/recording.h"

/* Returns whether a span of `duration_ticks` from `start_ticks` begins before `time_ticks` and ends
 * after it. */
static inline bool kt_is_open_at(uint64_t start_ticks, uint64_t duration_ticks,
                                 uint64_t time_ticks) {
    return start_ticks < time_ticks && time_ticks - start_ticks < duration_ticks;
}

/* Clips the span `record` if it crosses an end of `interval`. */
void kt_clip_span_record(kt_record *record, kt_interval interval);

/* Clips those of the `count` sorted `spans` that cross an end of `interval`, and keeps them sorted.
 */
void kt_clip_spans(kt_span *spans, size_t count, kt_interval interval);

/* Sets the spans of the empty `events` to those of `recording` that are open at the start of
 * `interval`, clipped and sorted. Returns false and sets `error` on failure; the caller frees
 * `events` in either case. */
[[nodiscard]] bool kt_read_leading_spans(const kt_recording *recording, kt_interval interval,
                                         kt_event_set *events, kt_error *error);

#endif
