/* Fails each allocation of the operations on builds of several runs. */
#include "base/c_locale.h"
#include "base/text.h"
#include "metrics/recording_metrics.h"
#include "regression/baseline_writer.h"
#include "regression/build.h"
#include "regression/build_loader.h"
#include "regression/check.h"
#include "regression/diff_result.h"
#include "regression/metric_limit.h"
#include "regression/trend.h"
#include "regression/trend_result.h"
#include "render/styled_output.h"
#include "report/check_writers.h"
#include "report/diff/writers.h"
#include "report/trend_writers.h"
#include "support/allocation_failure.h"
#include "support/assertions.h"

static constexpr char BASELINE_PATH[] = "testdata/baseline/editor-v1.json";

static const kt_build_options BUILD_OPTIONS = {
    .open_options = {.struct_size = sizeof(kt_open_options)}, .measure_flags = KT_MEASURE_ALL};

static bool run_diff(const char *directory, kt_output *output, kt_error *error) {
    kt_diff_options options = {.struct_size = sizeof options,
                               .threshold = 0.1,
                               .overrides = &(kt_row_override){"span *", true},
                               .override_count = 1};
    kt_diff *diff = kt_diff_create(directory, directory, &options, error);
    if (!diff)
        return false;
    kt_diff_write_summary((kt_styled_output){.output = output}, diff, false, true);
    kt_diff_free(diff);
    return true;
}

static bool run_check(const char *directory, kt_output *output, kt_error *error) {
    kt_build build;
    if (!kt_build_load(&build, directory, &BUILD_OPTIONS, error))
        return false;
    kt_baseline_write(output, &build);
    kt_metric_limits limits = {};
    kt_check check;
    bool is_checked = kt_metric_limits_parse(&limits, KT_TEXT("*=1ms"), error) &&
                      kt_check_evaluate(&check, &build, &limits, error);
    if (is_checked) {
        kt_check_write_summary((kt_styled_output){.output = output}, &check, false, true);
        kt_check_free(&check);
    }
    kt_metric_limits_free(&limits);
    kt_build_free(&build);
    return is_checked;
}

static bool run_trend(const char *directory, kt_output *output, kt_error *error) {
    kt_trend trend;
    if (!kt_trend_compute(&trend, (const char *[]){directory, BASELINE_PATH}, 2,
                          &(kt_trend_options){.build_options = BUILD_OPTIONS, .threshold = 0.1},
                          error))
        return false;
    kt_trend_write_summary((kt_styled_output){.output = output}, &trend, false, true);
    kt_trend_free(&trend);
    return true;
}

static bool run_operation(const char *directory, size_t index, kt_error *error) {
    static bool (*const OPERATIONS[])(const char *, kt_output *, kt_error *) = {run_diff, run_check,
                                                                                run_trend};
    kt_output output;
    kt_output_init(&output);
    bool is_written =
        OPERATIONS[index](directory, &output, error) && kt_output_check(&output, error);
    kt_output_free(&output);
    return is_written;
}

TEST(test_gate_reports_allocation_failure) {
    for (unsigned seed = 1; seed <= 4; seed++) {
        char name[32];
        kt_snprintf(name, sizeof name, "%u.kuitrace", seed);
        kt_output recording;
        kt_output_init(&recording);
        generate_recording(3, seed, &recording);
        write_temp_file(name, kt_output_get_text(&recording));
        kt_output_free(&recording);
    }
    assert_allocation_failures_reported(run_operation, 3, get_temp_path("."), 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_gate_reports_allocation_failure)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
