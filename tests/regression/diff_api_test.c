#include "kuitrace/regression.h"
#include "support/assertions.h"

#include <math.h>

static constexpr char BEFORE_PATH[] = "testdata/good/editor.kuitrace";
static constexpr char AFTER_PATH[] = "testdata/good/editor-slower.kuitrace";

TEST(test_diff_rows_match_the_regression_count) {
    kt_diff *diff = kt_diff_create(BEFORE_PATH, AFTER_PATH, nullptr, nullptr);
    require(diff);
    kt_diff_row row = {.struct_size = sizeof row};
    require(kt_diff_get_row(diff, 0, &row, nullptr));
    assert_string_equal(row.name.data, "frames");
    assert_string_equal(row.unit, "count");
    assert_int_equal(lround(row.before), 240);
    assert_true(isnan(row.p_value));
    size_t regression_count = 0;
    for (size_t i = 0; i < kt_diff_get_row_count(diff); i++) {
        require(kt_diff_get_row(diff, i, &row, nullptr));
        regression_count += row.outcome == KT_OUTCOME_REGRESSED;
    }
    assert_int_not_equal(regression_count, 0);
    assert_int_equal(regression_count, kt_diff_get_regression_count(diff));

    kt_error error;
    assert_false(kt_diff_get_row(diff, kt_diff_get_row_count(diff), &row, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    assert_false(kt_diff_get_row(diff, 0, &(kt_diff_row){}, nullptr));
    kt_diff_free(diff);
}

TEST(test_diff_rejects_invalid_arguments) {
    constexpr size_t SIZE = sizeof(kt_diff_options);
    const kt_diff_options invalid_options[] = {
        {},
        {.struct_size = SIZE, .threshold = -1},
        {.struct_size = SIZE, .threshold = NAN},
        {.struct_size = SIZE, .override_count = 1},
        {.struct_size = SIZE, .overrides = &(kt_row_override){}, .override_count = 1},
        {.struct_size = SIZE, .open_options = &(kt_open_options){}},
        {.struct_size = SIZE, .scope = {.verdict_count = 1}},
        {.struct_size = SIZE,
         .open_options =
             &(kt_open_options){.struct_size = sizeof(kt_open_options), .track_pattern_count = 1}}};
    kt_error error;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(invalid_options); i++) {
        assert_null(kt_diff_create(BEFORE_PATH, AFTER_PATH, &invalid_options[i], &error));
        assert_int_equal(error.status, KT_ERR_ARGUMENT);
    }
    assert_null(kt_diff_create(nullptr, AFTER_PATH, nullptr, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    assert_null(kt_diff_create("no such file", AFTER_PATH, nullptr, nullptr));
    assert_int_equal(kt_diff_get_row_count(nullptr), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_diff_rows_match_the_regression_count),
                                       cmocka_unit_test(test_diff_rejects_invalid_arguments)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
