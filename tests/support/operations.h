/* The operations behind run_operations.h. Each run_* function writes to `output`, validates and
 * clears it, and returns false with `error` set if the library reports a failure. */
#ifndef TESTS_OPERATIONS_H
#define TESTS_OPERATIONS_H

#include "io/output.h"
#include "kuitrace/recording.h"

/* Prints `message` and aborts unless `condition` is true. Usable without cmocka, in fuzzers. */
void assert_or_abort(bool condition, const char *message);

/* Aborts if `output` contains a control character, or if `is_json` and it is not valid JSON. Then
 * clears it. Returns false and sets `error` if a write to it had failed. */
bool check_output(kt_output *output, bool is_json, kt_error *error);

/* Returns a scope of the middle frame and the next, or a filter on verdicts if `is_filtered`. */
kt_scope get_partial_scope(const kt_recording *recording, bool is_filtered);

bool run_incremental_stats(const char *path, kt_error *error);
bool run_dump_and_stats(const kt_recording *recording, const kt_scope *scope, kt_output *output,
                        kt_error *error);
bool run_all_queries(const kt_recording *recording, const kt_scope *scope, kt_output *output,
                     kt_error *error);
bool run_compare(const kt_recording *recording, const kt_scope *after_scope, kt_output *output,
                 kt_error *error);
bool run_self_diff(const char *path, bool is_strict, kt_output *output, kt_error *error);
bool run_export(const kt_recording *recording, size_t format_index, kt_output *output,
                kt_error *error);

#endif
