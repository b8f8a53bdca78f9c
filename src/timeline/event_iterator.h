/* The second pass: a recording's spans and points in time order, in batches, whatever their order
 * in the file. It holds a few blocks of events, however many lie inside one span. */
#ifndef KT_TIMELINE_EVENT_ITERATOR_H
#define KT_TIMELINE_EVENT_ITERATOR_H

#include "index/event.h"
#include "index/recording.h"
#include "timeline/stack_table.h"

/* Valid until the next call on its iterator. Spans are in span order, with final self times, and
 * spans with one start are never split between batches. */
typedef struct kt_event_batch {
    uint64_t to_ticks; /* No later batch has a main-track span or a point before this time. */
    const kt_span *main_spans;
    const kt_span *other_spans; /* These may lag behind while a long job is open. */
    const kt_point *points;
    size_t main_span_count, other_span_count, point_count;
} kt_event_batch;

typedef struct kt_event_iterator_options {
    /* Returns the events that start in [from_ticks, to_ticks). A span that starts earlier is not
     * read, and so is not a parent. */
    uint64_t from_ticks, to_ticks;
    /* If not null, spans are first clipped to it, so those open at its start count as starting
     * there, and nothing earlier is read. */
    const kt_interval *clip_interval;
    bool has_display_names;  /* Set `display_name` of fill spans to their component. */
    bool has_aligned_tracks; /* Make the main track wait for the others, so that none lags. */
    bool is_main_track_only; /* Neither return nor wait for the spans of other tracks. */
    bool is_single_threaded; /* The caller runs its own parallel jobs and reports progress. */
    bool is_node_omitted;    /* `node` and `is_cut` of spans are not needed, which is faster. */
    uint32_t omitted_point_kinds; /* KT_POINT_KIND_BIT values of the points that are not needed. */
    kt_stack_table *stacks;       /* If not null, each span gets its `stack_index` in this table. */
} kt_event_iterator_options;

typedef struct kt_event_iterator kt_event_iterator;

/* Returns a new iterator, or null on failure. `error` receives the failure of this call and of
 * kt_event_iterator_next, and must outlive the iterator. */
[[nodiscard]] kt_event_iterator *kt_event_iterator_open(const kt_recording *recording,
                                                        const kt_event_iterator_options *options,
                                                        kt_error *error);

/* Stores the next batch, which may be empty, in `batch`. Returns false at the end and on failure,
 * which kt_event_iterator_close tells apart. The last batch reaches the options' `to_ticks`. */
[[nodiscard]] bool kt_event_iterator_next(kt_event_iterator *iterator, kt_event_batch *batch);

/* Frees `iterator`. Returns false if it had failed, or is null. */
bool kt_event_iterator_close(kt_event_iterator *iterator);

#endif
