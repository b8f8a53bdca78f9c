/* Assigns ids and parents to spans by containment, and writes spans, marks and gauges. */
#ifndef KT_IMPORT_TRACE_NESTING_H
#define KT_IMPORT_TRACE_NESTING_H

#include "import/trace/event.h"
#include "import/trace/record_output.h"

typedef struct kt_enclosing_span {
    uint64_t end_ns;
    uint32_t id, track_id;
} kt_enclosing_span;

typedef KT_VECTOR(kt_enclosing_span) kt_enclosing_spans;

/* Zero-initialize all but `output`, and optionally `last_id`. Failures are stored in the output. */
typedef struct kt_span_nesting {
    kt_record_output *output;
    uint32_t last_id;
    KT_VECTOR(kt_enclosing_spans) stacks;   /* By the matcher's stack index. */
    KT_VECTOR(kt_trace_event) simultaneous; /* The events of the latest time, not yet written. */
    KT_VECTOR(const kt_trace_event *) order;
} kt_span_nesting;

/* Adds an event from the matcher. Events must come in time order. */
void kt_span_nesting_add_event(kt_span_nesting *nesting, const kt_trace_event *event);

/* Writes the events that were added. Call it before any later event is written. */
void kt_span_nesting_flush(kt_span_nesting *nesting);

/* Whether `event` is later than events that are not written yet. */
static inline bool kt_span_nesting_needs_flush(const kt_span_nesting *nesting,
                                               const kt_trace_event *event) {
    return nesting->simultaneous.count && nesting->simultaneous.items[0].time_ns != event->time_ns;
}

void kt_span_nesting_free(kt_span_nesting *nesting);

#endif
