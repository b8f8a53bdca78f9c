/* A query's JSON: the members that describe the request and the selection, and then `data`. */
#ifndef KT_REPORT_QUERY_JSON_ENVELOPE_H
#define KT_REPORT_QUERY_JSON_ENVELOPE_H

#include "io/json_writer.h"
#include "query/result.h"

/* Adds the envelope and the data of `result` to the empty object `root`. */
void kt_json_write_result(kt_json root, const kt_query_result *result);

/* Adds "limit", "matched", "returned", "omitted" and "truncated" to `object`. `limit` is KT_ABSENT
 * for all rows. */
void kt_json_write_row_counts(kt_json object, uint64_t limit, size_t matched_count,
                              size_t row_count);

#endif
