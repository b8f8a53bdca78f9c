#include "base/random.h"
#include "base/text.h"
#include "import/chrome/microseconds.h"
#include "io/input_file.h"
#include "io/json_tokenizer.h"
#include "kuitrace/limits.h"
#include "support/assertions.h"
#include "support/trace_operations.h"

#include <math.h>

/* Tokenizes `text` as one document. Returns the error, whose status is KT_OK if it is valid. */
static kt_error validate_document(kt_text text, bool *is_truncated) {
    kt_json_tokenizer json;
    kt_json_tokenizer_init_text(&json, text);
    kt_json_skip_value(&json);
    kt_json_expect_end(&json);
    kt_error error = {};
    bool is_valid = kt_json_tokenizer_check(&json, &error);
    assert_int_equal(is_valid, error.status == KT_OK);
    *is_truncated = json.is_truncated;
    kt_json_tokenizer_free(&json);
    return error;
}

static void write_random_string(kt_output *output, kt_random *random) {
    static const char *const parts[] = {"a",   "name", "\\\"",    "\\\\",           "\\n", "é",
                                        "\\/", " ",    "\\u00e9", "\\ud83d\\ude00", "]},"};
    kt_output_write_char(output, '"');
    for (uint64_t count = kt_random_next_in_range(random, 0, 12); count; count--)
        kt_output_write_string(output, parts[kt_random_next(random) % KT_ARRAY_LENGTH(parts)]);
    kt_output_write_char(output, '"');
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` is at most 4. */
static void write_random_value(kt_output *output, kt_random *random, size_t depth) {
    static const char *const scalars[] = {
        "true", "false",   "null",  "0",    "-0.5",
        "1e3",  "-2.5E-7", "12345", "1E+2", "1799407022208068.25"};
    uint64_t choice = kt_random_next_in_range(random, 0, depth ? 3 : 1);
    kt_output_write_string(output, kt_random_next_one_in(random, 4) ? " \r\n\t" : "");
    if (choice == 0) {
        kt_output_write_string(output, scalars[kt_random_next(random) % KT_ARRAY_LENGTH(scalars)]);
    } else if (choice == 1) {
        write_random_string(output, random);
    } else {
        kt_output_write_char(output, choice == 2 ? '[' : '{');
        for (uint64_t i = 0, count = kt_random_next_in_range(random, 0, 4); i < count; i++) {
            kt_output_write_string(output, i ? "," : "");
            if (choice == 3) {
                write_random_string(output, random);
                kt_output_write_string(output, kt_random_next_one_in(random, 2) ? " :" : ":");
            }
            write_random_value(output, random, depth - 1);
        }
        kt_output_write_char(output, choice == 2 ? ']' : '}');
    }
}

/* The document spans many windows, so every kind of token crosses a boundary. */
TEST(test_json_tokenizer_agrees_with_cjson) {
    kt_random random = {1};
    kt_output text;
    kt_output_init(&text);
    for (size_t i = 0; kt_output_get_size(&text) < 4 << 20; i++) {
        kt_output_write_char(&text, i ? ',' : '[');
        write_random_value(&text, &random, 4);
    }
    kt_output_write_char(&text, ']');
    cJSON *expected = cJSON_Parse(kt_output_get_string(&text));
    require(expected);
    kt_input_file file;
    require(kt_input_file_open(&file, write_temp_file("random.json", kt_output_get_text(&text)),
                               nullptr, nullptr, nullptr));
    kt_json_tokenizer json;
    kt_json_tokenizer_init(&json, &file);
    kt_json_position start = kt_json_get_position(&json);
    assert_true(kt_json_skip_value(&json));
    assert_true(kt_json_is_at_end(&json));
    kt_json_seek(&json, start);
    assert_true(json_value_equals(&json, expected));
    assert_true(kt_json_expect_end(&json));
    kt_json_tokenizer_free(&json);
    kt_input_file_close(&file);
    cJSON_Delete(expected);
    kt_output_free(&text);
}

TEST(test_json_tokenizer_reports_offset_of_syntax_error) {
    static const struct {
        const char *text;
        uint64_t offset;
    } cases[] = {{"[1 2]", 3},     {"{\"a\" 1}", 5}, {"{a:1}", 1},        {"[01]", 2},
                 {"[1.]", 3},      {"[1e]", 3},      {"[-]", 2},          {"[tru]", 4},
                 {"[\"\\x\"]", 3}, {"[,1]", 1},      {"[\"\\u12g\"]", 6}, {"[\"a\nb\"]", 3},
                 {"[1}", 2},       {"{} x", 3},      {"[1,,2]", 3},       {"{\"a\":}", 5}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        bool is_truncated;
        kt_error error = validate_document(kt_text_of(cases[i].text), &is_truncated);
        assert_int_equal(error.status, KT_ERR_FORMAT);
        assert_int_equal(error.offset, cases[i].offset);
        assert_false(is_truncated);
    }
}

TEST(test_json_tokenizer_reports_every_prefix_as_truncated) {
    kt_text text = KT_TEXT("{\"a\\u00e9\" : [-1.5e+3, true, null, NaN, -Infinity, \"\\n\"],}");
    bool is_truncated;
    assert_int_equal(validate_document(text, &is_truncated).status, KT_OK);
    while (text.size--) {
        assert_int_equal(validate_document(text, &is_truncated).offset, text.size);
        assert_true(is_truncated);
    }
}

TEST(test_json_tokenizer_reads_extensions_and_integers) {
    kt_json_tokenizer json;
    kt_json_tokenizer_init_text(
        &json, KT_TEXT("\xEF\xBB\xBF[-Infinity,\"\\ud800x\",-9223372036854775808,2e3,1.5]"));
    double real;
    kt_text text;
    int64_t integer;
    require(kt_json_enter_array(&json));
    require(kt_json_next_element(&json) && kt_json_read_double(&json, &real));
    assert_true(isinf(real) && real < 0);
    require(kt_json_next_element(&json) && kt_json_read_string(&json, &text));
    assert_text(text, "\xEF\xBF\xBDx");
    require(kt_json_next_element(&json) && kt_json_read_i64(&json, &integer));
    assert_int_equal(integer, INT64_MIN);
    require(kt_json_next_element(&json) && kt_json_read_i64(&json, &integer));
    assert_int_equal(integer, 2000);
    require(kt_json_next_element(&json));
    assert_false(kt_json_read_i64(&json, &integer));
    assert_false(kt_json_next_element(&json));
    kt_json_tokenizer_free(&json);
}

TEST(test_json_tokenizer_limits_depth) {
    for (size_t depth = KT_MAX_JSON_DEPTH; depth <= KT_MAX_JSON_DEPTH + 1; depth++) {
        kt_output text;
        kt_output_init(&text);
        kt_output_write_repeated(&text, '[', depth);
        kt_output_write_repeated(&text, ']', depth);
        bool is_truncated;
        assert_int_equal(validate_document(kt_output_get_text(&text), &is_truncated).status,
                         depth > KT_MAX_JSON_DEPTH ? KT_ERR_LIMIT : KT_OK);
        kt_output_free(&text);
    }
}

TEST(test_parse_microseconds_is_exact) {
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {{"0", 0},
                 {"-7", -7000},
                 {"1.5e3", 1'500'000},
                 {"1500E-3", 1500},
                 {"0.0004", 0},
                 {"0.0005", 1},
                 {"5e-4", 1},
                 {"1e-9", 0},
                 {"12125.86699999997", 12'125'867},
                 {"1799407022208068.2", 1'799'407'022'208'068'200},
                 {"1.799407022208068e+15", 1'799'407'022'208'068'000}};
    int64_t nanoseconds;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        assert_true(kt_parse_microseconds(kt_text_of(cases[i].text), &nanoseconds));
        assert_int_equal(nanoseconds, cases[i].nanoseconds);
    }
    static const char *const invalid[] = {
        "", "-", "NaN", "1e", "1x", "1e16", "18446744073709551616"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(invalid); i++)
        assert_false(kt_parse_microseconds(kt_text_of(invalid[i]), &nanoseconds));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_json_tokenizer_agrees_with_cjson),
        cmocka_unit_test(test_json_tokenizer_reports_offset_of_syntax_error),
        cmocka_unit_test(test_json_tokenizer_reports_every_prefix_as_truncated),
        cmocka_unit_test(test_json_tokenizer_reads_extensions_and_integers),
        cmocka_unit_test(test_json_tokenizer_limits_depth),
        cmocka_unit_test(test_parse_microseconds_is_exact)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
