/* The internal entry point for queries. Unlike kt_ask, it returns times in ticks. */
#ifndef KT_QUERY_DISPATCH_H
#define KT_QUERY_DISPATCH_H

#include "index/recording.h"
#include "query/result.h"

/* Validates and runs `query`. Returns the result, which borrows `recording` and the lists in
 * `query`, or null with `error` set. Free it with kt_query_result_free. */
[[nodiscard]] kt_query_result *kt_query_execute(const kt_recording *recording,
                                                const kt_query *query, kt_error *error);

#endif
