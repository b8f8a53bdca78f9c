#include "analysis/call_tree_loader.h"
#include "calltree/call_tree.h"
#include "import/detect.h"
#include "import/profile/builder.h"
#include "support/allocation_failure.h"
#include "support/assertions.h"
#include "support/operations_report.h"

static bool write_profile(const char *path, size_t variant, kt_error *error) {
    kt_input input;
    if (!kt_input_open(&input, path, nullptr, nullptr, error))
        return false;
    kt_tree tree;
    bool has_succeeded =
        kt_tree_load_profile(&tree, &input, &(kt_profile_request){.is_only_input = true}, error) &&
        run_tree_writers(&tree, variant, error);
    kt_tree_free(&tree);
    kt_input_close(&input);
    return has_succeeded;
}

TEST(test_report_reports_allocation_failure) {
    assert_allocation_failures_reported(run_report_operation, REPORT_OPERATION_COUNT,
                                        "testdata/good/odd-text.kuitrace", 0);
}

TEST(test_tree_writers_report_allocation_failure) {
    assert_allocation_failures_reported(write_profile, 2, "testdata/flame/seed.folded", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_report_reports_allocation_failure),
        cmocka_unit_test(test_tree_writers_report_allocation_failure)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
