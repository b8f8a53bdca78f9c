/* The spans that one frame owns, as a tree. */
#ifndef KT_QUERY_FRAME_SPANS_H
#define KT_QUERY_FRAME_SPANS_H

#include "format/metadata.h"
#include "index/event.h"
#include "query/context.h"

/* Sets `row->spans` to the spans that frame `row->index` owns, in depth-first order and with the
 * main track first. Returns false and sets `context->error` on failure. */
[[nodiscard]] bool kt_query_list_frame_spans(kt_query_context *context, kt_frame_row *row);

/* Returns the row of `span`. */
kt_span_row kt_make_span_row(const kt_metadata *metadata, const kt_span *span);

#endif
