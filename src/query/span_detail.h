/* The `span` query: one span with its ancestors, children, frame and placement. */
#ifndef KT_QUERY_SPAN_DETAIL_H
#define KT_QUERY_SPAN_DETAIL_H

#include "query/context.h"

/* The kt_query_handler of KT_ASK_SPAN. An unknown span id is KT_ERR_NOT_FOUND. */
[[nodiscard]] bool kt_query_run_span(kt_query_context *context);

#endif
