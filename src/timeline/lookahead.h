/* Completes the self times of spans that are still open, by scanning ahead for their children.
 *
 * The event iterator returns a span only with its final self time, and in order of start. Without
 * this scan, it would have to hold everything that starts inside a span such as main(). */
#ifndef KT_TIMELINE_LOOKAHEAD_H
#define KT_TIMELINE_LOOKAHEAD_H

#include "index/event.h"
#include "index/recording.h"

typedef KT_VECTOR(kt_span *) kt_span_pointer_vector;

/* Subtracts from each of `open_spans` its children that start at or after `from_ticks`. Adds the
 * number of blocks read to `block_count`. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_subtract_future_children(const kt_recording *recording,
                                               const kt_span_pointer_vector *open_spans,
                                               uint64_t from_ticks, size_t *block_count,
                                               kt_error *error);

#endif
