#include "support/operations_report.h"
#include "support/run_operations.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    kt_error error;
    run_report_operation(write_fuzz_input(bytes, size), size % REPORT_OPERATION_COUNT, &error);
    return 0;
}
