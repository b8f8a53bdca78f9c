/* Runs one recording or trace through the whole library, for fuzzers and their replay tests. */
#ifndef TESTS_RUN_OPERATIONS_H
#define TESTS_RUN_OPERATIONS_H

#include "kuitrace/export.h"

/* The first operations cover the reader, dump, stats, diff, and every query in every output format.
 * One operation per export format follows. */
constexpr size_t QUERY_OPERATION_COUNT = 5;
constexpr size_t OPERATION_COUNT = QUERY_OPERATION_COUNT + KT_FORMAT_COUNT;

/* Runs the operations [first_index, end_index) on the file at `path`. Returns false and sets
 * `error` if the library rejects the input. Aborts if an output is malformed. */
bool run_operations(const char *path, size_t first_index, size_t end_index, kt_error *error);

/* Replaces the content of a temporary file with `bytes`, and returns its path. */
const char *write_fuzz_input(const uint8_t *bytes, size_t size);

/* The entry point that each fuzzer defines for libFuzzer. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
