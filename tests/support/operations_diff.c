#include "regression/diff_result.h"
#include "render/styled_output.h"
#include "report/diff/writers.h"
#include "support/operations.h"

static bool write_reports(const kt_diff *diff, kt_output *output, kt_error *error) {
    kt_styled_output styled = {.output = output};
    if (kt_diff_has_original_table(diff))
        kt_diff_write_original_table(styled, diff);
    kt_diff_write_summary(styled, diff, false, true);
    kt_diff_write_summary(styled, diff, true, false);
    if (!check_output(output, false, error))
        return false;
    kt_diff_write_json(output, diff);
    return check_output(output, true, error);
}

bool run_self_diff(const char *path, bool is_strict, kt_output *output, kt_error *error) {
    kt_diff_options options = {.struct_size = sizeof options,
                               .threshold = 0.1,
                               .is_strict = is_strict,
                               .is_lenient = true};
    kt_diff *diff = kt_diff_create(path, path, &options, error);
    if (!diff)
        return false;
    assert_or_abort(!is_strict || !kt_diff_get_regression_count(diff),
                    "a recording regressed against itself");
    bool is_written = write_reports(diff, output, error);
    kt_diff_free(diff);
    return is_written;
}
