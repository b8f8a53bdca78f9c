#include "support/run_operations.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_error error;
    size_t step =
        QUERY_OPERATION_COUNT + size % KT_FORMAT_COUNT; /* One an input, to try more inputs. */
    exercise(write_fuzz_input(bytes, size), step, step + 1, &error);
    return 0;
}
