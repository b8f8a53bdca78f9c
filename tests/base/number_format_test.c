#include "base/arithmetic.h"
#include "base/number_parse.h"
#include "base/random.h"
#include "base/text.h"
#include "io/json_writer.h"
#include "support/assertions.h"

#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static kt_text make_text(const char *start, const char *end) {
    return (kt_text){start, (size_t)(end - start)};
}

TEST(test_format_integer_matches_printf) {
    kt_random random = {1};
    char actual[KT_INTEGER_BUFFER_SIZE], expected[KT_INTEGER_BUFFER_SIZE];
    for (int i = 0; i < 20000; i++) {
        uint64_t value =
            i < 20 ? (uint64_t)pow(10, i) - (uint64_t)(i % 2) : kt_random_next(&random) >> i % 64;
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        assert_text(make_text(actual, kt_format_u64(actual, value)), expected);
        snprintf(expected, sizeof expected, "%" PRId64, (int64_t)~value);
        assert_text(make_text(actual, kt_format_i64(actual, (int64_t)~value)), expected);
        snprintf(expected, sizeof expected, "%" PRIu64 ".%03" PRIu64, value / 1000, value % 1000);
        assert_text(make_text(actual, kt_format_thousandths(actual, value)), expected);
        snprintf(expected, sizeof expected, "%016" PRIx64, value);
        assert_text(make_text(actual, kt_format_hex64(actual, value)), expected);
    }
}

TEST(test_format_double_is_shortest_without_exponent) {
    static const struct {
        double value;
        const char *text;
    } cases[] = {{2, "2"},
                 {-0.0, "-0"},
                 {0.1, "0.1"},
                 {12.000345, "12.000345"},
                 {1.0 / 3, "0.3333333333333333"},
                 {1e-7, "0.0000001"},
                 {1e21, "1000000000000000000000"},
                 {NAN, "NaN"},
                 {-INFINITY, "-inf"},
                 {0.1 + 0.2, "0.30000000000000004"}};
    char text[KT_DOUBLE_BUFFER_SIZE];
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++)
        assert_text(make_text(text, kt_format_double(text, cases[i].value)), cases[i].text);
    assert_text(make_text(text, kt_format_float(text, 59.94F)), "59.94");
}

TEST(test_format_fixed_rounds_like_printf) {
    kt_random random = {3};
    char actual[KT_DOUBLE_BUFFER_SIZE], expected[KT_DOUBLE_BUFFER_SIZE];
    for (int i = 0; i < 40000; i++) {
        double numerator =
            (double)(kt_random_next(&random) >> kt_random_next_in_range(&random, 10, 63));
        double value = (i % 7 ? numerator : -numerator) / (i % 3 ? 20000 : 7);
        snprintf(expected, sizeof expected, "%.*f", i % 11, value);
        assert_text(make_text(actual, kt_format_fixed(actual, value, i % 11)), expected);
    }
}

TEST(test_format_double_round_trips) {
    kt_random random = {2};
    char text[KT_DOUBLE_BUFFER_SIZE];
    for (int i = 0; i < 3000; i++) {
        uint64_t bits = kt_random_next(&random);
        double value;
        memcpy(&value, &bits, sizeof value);
        value = i == 0 ? -DBL_MAX : i == 1 ? -DBL_TRUE_MIN : isnan(value) ? 0 : value;
        *kt_format_double(text, value) = '\0';
        assert_true(strtod(text, nullptr) == value);
        assert_null(strchr(text, 'e'));
    }
}

TEST(test_format_ticks_is_exact) {
    char text[KT_INTEGER_BUFFER_SIZE];
    assert_text(make_text(text, kt_format_ticks_as_us(text, 1234567, 1)), "1234567");
    assert_text(make_text(text, kt_format_ticks_as_us(text, 1234567, 1000)), "1234.567");
    assert_text(make_text(text, kt_format_ticks_as_ms(text, 1234567, 1)), "1234.567");
    assert_text(make_text(text, kt_format_ticks_as_ms(text, 7, 1000)), "0.000007");
    assert_text(make_text(text, kt_format_ticks_as_ms(text, UINT64_MAX, 1000)),
                "18446744073709.551615");
    assert_int_equal(kt_round_ticks_to_us(1499, 1000), 1);
    assert_int_equal(kt_round_ticks_to_us(1500, 1000), 2);
    assert_int_equal(kt_round_ticks_to_us(7, 1), 7);
    assert_int_equal(kt_round_ticks_to_us(KT_ABSENT, 1000), KT_ABSENT);
}

TEST(test_format_ignores_process_locale) {
    const char *locales = getenv("TEST_LOCALES");
    require(locales && !setenv("LOCPATH", locales, 1) && setlocale(LC_ALL, "de_DE.UTF-8"));
    char localized[8];
    snprintf(localized, sizeof localized, "%.1f", 0.5);
    kt_output output;
    kt_output_init(&output);
    kt_output_printf(&output, "%.2f ", 0.5);
    kt_json_writer writer;
    kt_json json = kt_json_begin_object(&writer, &output);
    kt_json_add_double(json, "third", 1.0 / 3);
    kt_json_end(json);
    double parsed = 0;
    bool is_parsed = kt_parse_double(KT_TEXT("2.5"), &parsed);
    setlocale(LC_ALL, "C");
    assert_string_equal(localized, "0,5");
    assert_text(kt_output_get_text(&output), "0.50 {\"third\":0.3333333333333333}");
    assert_true(is_parsed);
    assert_float_equal(parsed, 2.5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_format_integer_matches_printf),
        cmocka_unit_test(test_format_double_is_shortest_without_exponent),
        cmocka_unit_test(test_format_fixed_rounds_like_printf),
        cmocka_unit_test(test_format_double_round_trips),
        cmocka_unit_test(test_format_ticks_is_exact),
        cmocka_unit_test(test_format_ignores_process_locale),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
