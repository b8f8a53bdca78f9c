/* The `spans` query: span times summed by name, by origin or by track. */
#ifndef KT_QUERY_SPANS_H
#define KT_QUERY_SPANS_H

#include "analysis/span_groups.h"
#include "analysis/top_k.h"
#include "format/metadata.h"
#include "query/context.h"

/* The kt_query_handler of KT_ASK_SPANS. */
[[nodiscard]] bool kt_query_run_spans(kt_query_context *context);

/* The kt_query_handler of KT_ASK_TRACKS. */
[[nodiscard]] bool kt_query_run_tracks(kt_query_context *context);

typedef enum kt_grouping { KT_GROUP_BY_NAME, KT_GROUP_BY_ORIGIN, KT_GROUP_BY_TRACK } kt_grouping;

/* Ranks the groups of `context->aggregate` in `top_k` by `key`. Returns a row for each entry that
 * it retains, or null with `context->error` set. The caller frees the entries. */
[[nodiscard]] kt_group_row *kt_query_list_groups(kt_query_context *context, kt_grouping grouping,
                                                 kt_sort_key key, kt_top_k *top_k);

/* Returns the entry that sorts `groups`' item `index` by `key`, then by name and origin. */
kt_sort_entry kt_make_group_sort_entry(const kt_metadata *metadata, const kt_span_groups *groups,
                                       size_t index, kt_sort_key key);

#endif
