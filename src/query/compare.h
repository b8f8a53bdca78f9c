/* The `compare` query: every metric of two summaries, side by side. */
#ifndef KT_QUERY_COMPARE_H
#define KT_QUERY_COMPARE_H

#include "kuitrace/query.h"

/* The leading rows of a comparison, which describe the frames and not a span or a series. */
static constexpr size_t KT_COMPARE_OVERVIEW_ROW_COUNT = 51;

/* Like kt_compare, but `before` and `after` of the result are the `base` of unpublished
 * kt_query_result values, in ticks. Metric rows are in milliseconds, and shift rows in
 * microseconds: per frame if both selections have frames, and otherwise totals. */
[[nodiscard]] kt_comparison *kt_query_compare(const kt_recording *before, const kt_recording *after,
                                              const kt_query *query, const kt_scope *after_scope,
                                              kt_error *error);

#endif
