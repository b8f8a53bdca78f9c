/* Fails each allocation of every operation on a recording. */
#include "support/allocation_failure.h"
#include "support/assertions.h"
#include "support/run_operations.h"

static bool run_one_operation(const char *path, size_t index, kt_error *error) {
    return run_operations(path, index, index + 1, error);
}

TEST(test_operations_report_allocation_failure_on_nested_spans) {
    assert_allocation_failures_reported(run_one_operation, OPERATION_COUNT,
                                        "testdata/good/nesting.kuitrace", 2);
}

TEST(test_operations_report_allocation_failure_on_every_record_kind) {
    kt_output bytes;
    kt_output_init(&bytes);
    generate_recording(112, 1, &bytes);
    const char *path = write_temp_file("all.kuitrace", kt_output_get_text(&bytes));
    assert_allocation_failures_reported(run_one_operation, OPERATION_COUNT, path, 40);
    kt_output_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_operations_report_allocation_failure_on_nested_spans),
        cmocka_unit_test(test_operations_report_allocation_failure_on_every_record_kind)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
