/* The JSON of `summary`. */
#ifndef KT_REPORT_QUERY_SUMMARY_JSON_H
#define KT_REPORT_QUERY_SUMMARY_JSON_H

#include "io/json_writer.h"
#include "query/result.h"

/* Adds the members of the summary in `result` to `object`. */
void kt_json_write_summary(kt_json object, const kt_query_result *result);

#endif
