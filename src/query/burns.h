/* The `burns` query. A burn is listed completely if any of its frames is selected. */
#ifndef KT_QUERY_BURNS_H
#define KT_QUERY_BURNS_H

#include "analysis/top_k.h"
#include "query/context.h"

/* The kt_query_handler of KT_ASK_BURNS. */
[[nodiscard]] bool kt_query_run_burns(kt_query_context *context);

/* Ranks the selected burns in `top_k` by `key`. Returns a row for each entry that it retains, or
 * null with `context->error` set. The caller frees the entries. */
[[nodiscard]] kt_burn_row *kt_query_list_burns(kt_query_context *context, kt_sort_key key,
                                               kt_top_k *top_k);

#endif
