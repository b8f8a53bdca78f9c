/* The timeline reports every failed allocation, and leaks nothing. */
#include "support/allocation_failure.h"
#include "support/assertions.h"
#include "support/view_session.h"

TEST(test_view_reports_each_allocation_failure) {
    assert_allocation_failures_reported(run_view_session, 1, "testdata/good/nesting.kuitrace", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_view_reports_each_allocation_failure)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
