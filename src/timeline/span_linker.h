/* Links spans to their parents in order of start time, which yields self times, depths and stacks.
 * The main track has its own queue, so that a long job on another track does not delay it. */
#ifndef KT_TIMELINE_SPAN_LINKER_H
#define KT_TIMELINE_SPAN_LINKER_H

#include "index/event.h"
#include "index/recording.h"
#include "timeline/span_queue.h"
#include "timeline/stack_table.h"

/* Initialize with only the first two fields set. */
typedef struct kt_span_linker {
    const kt_recording *recording;
    kt_stack_table *stacks; /* If not null, each span gets its `stack_index` in this table. */
    kt_span_queue main_queue, other_queue;
    kt_span_queue detached_queue; /* Copies of the open spans that lookahead has resolved. */
    KT_VECTOR(kt_span *) pending_children;
} kt_span_linker;

/* Links the spans that start before `watermark_ticks`, all of which must be in the queues. Returns
 * false and sets `error` on failure. */
[[nodiscard]] bool kt_span_linker_link(kt_span_linker *linker, uint64_t watermark_ticks,
                                       kt_error *error);

/* Freezes the self times of all linked spans, so that they can be released before they end. Those
 * that are still open at `watermark_ticks` remain available as parents. Returns false if memory is
 * exhausted. */
[[nodiscard]] bool kt_span_linker_detach(kt_span_linker *linker, uint64_t watermark_ticks);

/* Sets `error` to the KT_MAX_SHARED_IDS limit at the span `child`, and returns false. */
bool kt_fail_shared_ids(kt_error *error, const kt_recording *recording, const kt_span *child);

void kt_span_linker_free(kt_span_linker *linker);

#endif
