/* Reads a baseline, compares it with itself, and finds its trend. */
#include "regression/trend.h"
#include "regression/trend_result.h"
#include "render/styled_output.h"
#include "report/trend_writers.h"
#include "support/operations.h"
#include "support/run_operations.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *path = write_fuzz_input(bytes, size);
    kt_error error;
    kt_output output;
    kt_output_init(&output);
    kt_trend_options options = {.build_options.open_options.struct_size = sizeof(kt_open_options)};
    kt_trend trend;
    if (run_self_diff(path, size % 2, &output, &error) &&
        kt_trend_compute(&trend, (const char *[]){path, path}, 2, &options, &error)) {
        assert_or_abort(!trend.changes.count, "a baseline changed against itself");
        kt_trend_write_summary((kt_styled_output){.output = &output}, &trend, false, true);
        kt_trend_free(&trend);
    }
    kt_output_free(&output);
    return 0;
}
