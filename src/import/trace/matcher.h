/* Matches begin and end events. */
#ifndef KT_IMPORT_TRACE_MATCHER_H
#define KT_IMPORT_TRACE_MATCHER_H

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event_queue.h"

/* Reads the events of `builder`, whose sorter must be finished, and passes them to `consume` in
 * time order. Each begin arrives as a complete event, and no end arrives. A begin without an end
 * is cut at the end of the trace; an end without a begin is counted.
 *
 * The `async_key` of an async event becomes a stack index, which is at least the number of source
 * tracks and is reused once every span of its key has ended. An async instant whose key has no
 * open span loses KT_TRACE_IS_ASYNC. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_match_events(kt_trace_builder *builder, kt_event_consumer consume,
                                   void *context, kt_error *error);

#endif
