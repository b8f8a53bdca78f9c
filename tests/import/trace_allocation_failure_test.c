#include "support/allocation_failure.h"
#include "support/assertions.h"
#include "support/trace_operations.h"

#include <glob.h>

static bool import_trace(const char *path, size_t variant_index, kt_error *error) {
    return run_trace_import(path, nullptr, variant_index, error);
}

static void check_files(const char *pattern) {
    glob_t files;
    require(!glob(pattern, 0, nullptr, &files));
    /* The variants with default options and with a label. */
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_allocation_failures_reported(import_trace, 2, files.gl_pathv[i], 0);
    globfree(&files);
}

TEST(test_chrome_importer_reports_allocation_failures) {
    check_files("testdata/chrome/*.json");
}

TEST(test_perfetto_importer_reports_allocation_failures) {
    check_files("testdata/perfetto/*.pftrace");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_chrome_importer_reports_allocation_failures),
        cmocka_unit_test(test_perfetto_importer_reports_allocation_failures)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
