/* The state of one running query, and the steps that its handlers share. Every function that
 * returns false or null has set `context->error`. */
#ifndef KT_QUERY_CONTEXT_H
#define KT_QUERY_CONTEXT_H

#include "analysis/aggregate.h"
#include "analysis/top_k.h"
#include "base/memory.h"
#include "format/metadata.h"
#include "index/recording.h"
#include "query/result.h"
#include "timeline/selection.h"

typedef struct kt_query_context {
    kt_query_result *result;
    const kt_query *query; /* Points into `result`. */
    const kt_recording *recording;
    const kt_metadata *metadata;
    kt_selection selection;
    kt_aggregate aggregate;
    kt_error *error;
} kt_query_context;

/* Fills in `context->result` from the selection. */
typedef bool (*kt_query_handler)(kt_query_context *context);

/* Resolves the scope of `query` and calls `handler`. Returns the result, or null with `error` set.
 * On success, moves the handler's aggregate to `aggregate` unless that is null. */
[[nodiscard]] kt_query_result *kt_query_run_handler(const kt_recording *recording,
                                                    const kt_query *query, kt_query_handler handler,
                                                    kt_aggregate *aggregate, kt_error *error);

/* Returns the scope of the frames whose number is `frame_number`. */
static inline kt_scope kt_make_frame_scope(uint64_t frame_number) {
    return (kt_scope){.range = KT_RANGE_FRAMES, .from = frame_number, .to = frame_number};
}

/* Replaces the query's scope with the frames whose number is `frame_number`. */
[[nodiscard]] bool kt_query_context_select_frame(kt_query_context *context, uint64_t frame_number);

/* Computes `context->aggregate` with the KT_AGGREGATE_* `flags` and the query's span filter. */
[[nodiscard]] bool kt_query_context_aggregate(kt_query_context *context, unsigned flags);

/* Returns an empty top-k with the query's limit and sort direction. */
kt_top_k kt_query_context_create_top_k(const kt_query_context *context);

/* Sorts `top_k`, and returns a zeroed row of `row_size` bytes for each entry that it retains. */
[[nodiscard]] void *kt_query_context_allocate_rows(kt_query_context *context, kt_top_k *top_k,
                                                   size_t row_size);

/* Stores the row counts of the sorted `top_k` in the result, and frees its entries. */
void kt_query_context_finish_list(kt_query_context *context, kt_top_k *top_k);

/* Points `pointer` at `count` zeroed items that the result owns, or evaluates to false. */
#define KT_QUERY_ALLOCATE(context, pointer, count)                                                 \
    kt_check_allocation(KT_ARENA_ALLOCATE(&(context)->result->arena, pointer, count),              \
                        (context)->error)

#endif
