/* The `components` query: how often each component was placed, and why it was not replayed. */
#ifndef KT_QUERY_COMPONENTS_H
#define KT_QUERY_COMPONENTS_H

#include "query/context.h"

/* The kt_query_handler of KT_ASK_COMPONENTS. */
[[nodiscard]] bool kt_query_run_components(kt_query_context *context);

#endif
