#include "support/run_operations.h"
#include "support/trace_operations.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_error error;
    /* Every other group of sizes goes through format detection. */
    const char *format_name = size / TRACE_IMPORT_VARIANT_COUNT % 2 ? "perfetto" : nullptr;
    run_trace_import(write_fuzz_input(bytes, size), format_name, size % TRACE_IMPORT_VARIANT_COUNT,
                     &error);
    return 0;
}
