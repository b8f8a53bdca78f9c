/* The selected spans of all tracks, one at a time and in span order. */
#ifndef KT_TIMELINE_SPAN_READER_H
#define KT_TIMELINE_SPAN_READER_H

#include "index/event.h"
#include "timeline/event_iterator.h"
#include "timeline/selection.h"
#include "timeline/stack_table.h"

typedef struct kt_span_reader {
    const kt_selection *selection;
    uint64_t min_ticks;
    kt_event_iterator *iterator;
    kt_event_batch batch; /* The spans of the current batch that are not yet read. */
    size_t interval_cursor;
} kt_span_reader;

/* Opens `reader` for the spans of `selection` that last at least `min_ticks`, with display names.
 * If `stacks` is not null, each span gets its complete stack, which requires reading from the start
 * of the recording, and `node` and `is_cut` are omitted. `error` is as for kt_event_iterator_open.
 * Returns false on failure, with nothing to close. */
[[nodiscard]] bool kt_span_reader_open(kt_span_reader *reader, const kt_selection *selection,
                                       uint64_t min_ticks, kt_stack_table *stacks, kt_error *error);

/* Returns the next span, valid until the next call, or null at the end and on failure. */
const kt_span *kt_span_reader_next(kt_span_reader *reader);

/* Returns false if `reader` had failed. */
bool kt_span_reader_close(kt_span_reader *reader);

#endif
