/* The `summary` query. */
#ifndef KT_QUERY_SUMMARY_H
#define KT_QUERY_SUMMARY_H

#include "analysis/aggregate.h"
#include "index/recording.h"
#include "query/context.h"
#include "query/result.h"

/* The kt_query_handler of KT_ASK_SUMMARY. */
[[nodiscard]] bool kt_query_run_summary(kt_query_context *context);

/* Runs the summary `query`, and in the same pass computes the span groups by display name and the
 * series, which it stores in `aggregate` for the caller to free. Returns the result, or null with
 * `error` set and `aggregate` unchanged. */
[[nodiscard]] kt_query_result *kt_query_summarize(const kt_recording *recording,
                                                  const kt_query *query, kt_aggregate *aggregate,
                                                  kt_error *error);

#endif
