/* The queries that list point events: `counters` and `marks`. */
#ifndef KT_QUERY_POINTS_H
#define KT_QUERY_POINTS_H

#include "query/context.h"

/* The kt_query_handler of KT_ASK_COUNTERS. */
[[nodiscard]] bool kt_query_run_counters(kt_query_context *context);

/* The kt_query_handler of KT_ASK_MARKS. */
[[nodiscard]] bool kt_query_run_marks(kt_query_context *context);

#endif
