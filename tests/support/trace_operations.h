/* Operations on imported traces and on JSON text, for fuzzers and unit tests. */
#ifndef TESTS_TRACE_OPERATIONS_H
#define TESTS_TRACE_OPERATIONS_H

#include "io/json_tokenizer.h"

#include <cjson/cJSON.h>

/* The variants of run_trace_import: default options, a label, frame spans, and frame marks. */
constexpr size_t TRACE_IMPORT_VARIANT_COUNT = 4;

/* Imports the file at `path` as `format_name`, which may be null, and runs dump and stats on it.
 * Returns false and sets `error` if it is rejected. Aborts if the importer's records are damaged or
 * an output is malformed. */
bool run_trace_import(const char *path, const char *format_name, size_t variant_index,
                      kt_error *error);

/* Reads one value from `json` through the typed functions, and returns whether it equals
 * `expected`. Recurses on the depth of `expected`. */
bool json_value_equals(kt_json_tokenizer *json, const cJSON *expected);

#endif
