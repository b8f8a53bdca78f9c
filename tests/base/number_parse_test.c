#include "base/number_parse.h"
#include "base/text.h"
#include "support/assertions.h"

TEST(test_parse_number_accepts_only_decimal) {
    static const char *const invalid_texts[] = {"",    "+",   " 1",    "1 ", "0x10",
                                                "inf", "nan", "1e999", "1,5"};
    uint64_t integer;
    double real;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(invalid_texts); i++) {
        assert_false(kt_parse_u64(kt_text_of(invalid_texts[i]), &integer));
        assert_false(kt_parse_double(kt_text_of(invalid_texts[i]), &real));
    }
    assert_true(kt_parse_u64(KT_TEXT("+18446744073709551615"), &integer));
    assert_int_equal(integer, UINT64_MAX);
    assert_false(kt_parse_u64(KT_TEXT("18446744073709551616"), &integer));
    assert_true(kt_parse_double(KT_TEXT("+.5E1"), &real));
    assert_float_equal(real, 5, 0);
}

TEST(test_parse_quantity_converts_units) {
    static const struct {
        const char *text;
        kt_quantity expected;
    } cases[] = {{"3", {3, KT_DIMENSION_NONE}},
                 {"2.5%", {2.5, KT_DIMENSION_PERCENT}},
                 {"2x", {2, KT_DIMENSION_FACTOR}},
                 {"8ms", {8e6, KT_DIMENSION_DURATION}},
                 {"1e3 µs", {1e6, KT_DIMENSION_DURATION}},
                 {"2MiB", {0x1p21, KT_DIMENSION_SIZE}}};
    kt_quantity actual;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        assert_true(kt_parse_quantity(kt_text_of(cases[i].text), &actual));
        assert_float_equal(actual.value, cases[i].expected.value, 0);
        assert_int_equal(actual.dimension, cases[i].expected.dimension);
    }
    static const char *const invalid_texts[] = {"", "ms", "-1ms", "1 ", "1 h", "1e308s"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(invalid_texts); i++)
        assert_false(kt_parse_quantity(kt_text_of(invalid_texts[i]), &actual));
}

TEST(test_parse_duration_rounds_and_checks_range) {
    uint64_t count;
    assert_true(kt_parse_duration(KT_TEXT("8.3ms"), 1, &count));
    assert_int_equal(count, 8'300'000);
    assert_true(kt_parse_duration(KT_TEXT("1500ns"), 1000, &count));
    assert_int_equal(count, 2);
    assert_false(kt_parse_duration(KT_TEXT("5"), 1, &count));
    assert_false(kt_parse_duration(KT_TEXT("1e11s"), 1, &count));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parse_number_accepts_only_decimal),
        cmocka_unit_test(test_parse_quantity_converts_units),
        cmocka_unit_test(test_parse_duration_rounds_and_checks_range),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
