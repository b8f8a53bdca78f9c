/* The conversion of an internal result to the form that the public API documents. */
#ifndef KT_QUERY_PUBLISH_H
#define KT_QUERY_PUBLISH_H

#include "query/result.h"

/* Fills in the frame rows of `result->base`, and converts its times from ticks to microseconds.
 * Call it once; the report writers do not accept a published result. Returns false and sets `error`
 * if an allocation fails. */
[[nodiscard]] bool kt_query_result_publish(kt_query_result *result, kt_error *error);

#endif
