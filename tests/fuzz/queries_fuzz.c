#include "support/run_operations.h"

/* Runs one operation per input, which tries more inputs per second than running all of them. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_error error;
    size_t index = size % QUERY_OPERATION_COUNT;
    run_operations(write_fuzz_input(bytes, size), index, index + 1, &error);
    return 0;
}
