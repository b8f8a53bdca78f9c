#include "base/text.h"
#include "io/escape.h"
#include "io/json_writer.h"
#include "support/assertions.h"

static void assert_written(void (*write)(kt_output *, kt_text), kt_text text,
                           const char *expected) {
    kt_output output;
    kt_output_init(&output);
    write(&output, text);
    assert_text(kt_output_get_text(&output), expected);
    kt_output_free(&output);
}

TEST(test_utf8_replaces_each_maximal_invalid_subpart) {
    assert_written(kt_output_write_valid_utf8, KT_TEXT("a\xFFz"), "a\uFFFDz");
    assert_written(kt_output_write_valid_utf8, KT_TEXT("\xE2\x82z"), "\uFFFDz");
    assert_written(kt_output_write_valid_utf8, KT_TEXT("\xF0\x9F\x98"), "\uFFFD");
    assert_written(kt_output_write_valid_utf8, KT_TEXT("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");
    assert_written(kt_output_write_valid_utf8, KT_TEXT("\xC0\xAF"), "\uFFFD\uFFFD");
}

TEST(test_terminal_text_escapes_controls) {
    assert_written(kt_output_write_terminal_text, KT_TEXT("a\n\r\t\0\x1B\x7F\xC2\x9B\\é"),
                   "a\\n\\r\\t\\x00\\x1b\\x7f\\x9b\\é");
}

TEST(test_json_string_escapes_controls) {
    assert_written(kt_output_write_json_string, KT_TEXT("\"\\\n\0\x1B\xC2\x9B\xFF"),
                   "\"\\\"\\\\\\n\\u0000\\u001b\\u009b\uFFFD\"");
}

TEST(test_lowercase_follows_unicode) {
    assert_written(kt_output_write_lowercase, KT_TEXT("GRÖSSE ΟΔΟΣ Σ ΣΑ"), "grösse οδος σ σα");
}

TEST(test_text_width_counts_terminal_columns) {
    assert_int_equal(kt_text_get_width(KT_TEXT("表示e\u0301")), 5);
}

TEST(test_bidi_controls_are_escaped) {
    static const char name[] = {'a', '\xE2', '\x80', '\xAE', 'b', '\xD8', '\x9C', '\0'};
    assert_written(kt_output_write_terminal_text, kt_text_of(name), "a\\u202eb\\u061c");
    assert_written(kt_output_write_json_string, kt_text_of(name), "\"a\\u202eb\\u061c\"");
}

TEST(test_terminal_escape_length_matches_output) {
    kt_output output;
    kt_output_init(&output);
    for (int32_t code_point = 0; code_point < 0x3000; code_point++) {
        kt_output_clear(&output);
        kt_escape_for_terminal(&output, code_point);
        assert_int_equal(kt_get_terminal_escape_length(code_point), kt_output_get_size(&output));
    }
}

TEST(test_html_safe_json_string_cannot_close_script) {
    assert_written(kt_output_write_html_safe_json_string, KT_TEXT("</script>&\u2028"),
                   "\"\\u003c/script\\u003e\\u0026\\u2028\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_utf8_replaces_each_maximal_invalid_subpart),
        cmocka_unit_test(test_terminal_text_escapes_controls),
        cmocka_unit_test(test_json_string_escapes_controls),
        cmocka_unit_test(test_lowercase_follows_unicode),
        cmocka_unit_test(test_text_width_counts_terminal_columns),
        cmocka_unit_test(test_bidi_controls_are_escaped),
        cmocka_unit_test(test_terminal_escape_length_matches_output),
        cmocka_unit_test(test_html_safe_json_string_cannot_close_script),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
