/* The `hitches` query: the stalls that exceed the frame budget, grouped by cause. */
#ifndef KT_QUERY_HITCHES_H
#define KT_QUERY_HITCHES_H

#include "analysis/top_k.h"
#include "query/context.h"

/* The kt_query_handler of KT_ASK_HITCHES. */
[[nodiscard]] bool kt_query_run_hitches(kt_query_context *context);

/* Groups the hitches of `context->aggregate` by cause, ranks the groups in `top_k` by `key`, and
 * sets the result's hitch totals. Returns a row for each entry that `top_k` retains, or null with
 * `context->error` set. The caller frees the entries. */
[[nodiscard]] kt_hitch_row *kt_query_list_hitches(kt_query_context *context, kt_sort_key key,
                                                  kt_top_k *top_k);

#endif
