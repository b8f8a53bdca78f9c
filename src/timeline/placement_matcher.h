/* Gives a "fill <namespace>" span the name of the component that it drew. That is the component of
 * the first placement from the span's end on, if it follows closely and is in that namespace. */
#ifndef KT_TIMELINE_PLACEMENT_MATCHER_H
#define KT_TIMELINE_PLACEMENT_MATCHER_H

#include "index/event.h"
#include "index/recording.h"

/* The longest time from the end of a span to its placement. */
constexpr uint64_t KT_PLACEMENT_MAX_DELAY_US = 50;

typedef struct kt_placement {
    uint64_t time_ticks;
    uint32_t component;
} kt_placement;

/* Initialize with only `recording` set. */
typedef struct kt_placement_matcher {
    const kt_recording *recording;
    KT_VECTOR(kt_placement) placements; /* In time order. */
    uint64_t watermark_ticks;           /* Every placement before this time has been added. */
} kt_placement_matcher;

/* Adds the placements among the sorted `points` that precede `watermark_ticks`, and were not added
 * before. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_placement_matcher_add(kt_placement_matcher *matcher,
                                            const kt_point_vector *points,
                                            uint64_t watermark_ticks);

/* Sets the display names of the sorted `spans` that start before `to_ticks`. Stops at the first
 * span whose placement may be still to come, and returns its start; otherwise returns UINT64_MAX.
 */
uint64_t kt_placement_matcher_name_spans(const kt_placement_matcher *matcher, kt_span *spans,
                                         size_t span_count, uint64_t to_ticks);

/* Allows the placements before `time_ticks` to be removed. */
void kt_placement_matcher_trim(kt_placement_matcher *matcher, uint64_t time_ticks);

void kt_placement_matcher_free(kt_placement_matcher *matcher);

#endif
