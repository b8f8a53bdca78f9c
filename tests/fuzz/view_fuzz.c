#include "support/run_operations.h"
#include "support/view_session.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_error error;
    run_view_session(write_fuzz_input(bytes, size), size, &error);
    return 0;
}
