#include "base/text.h"
#include "render/styled_output.h"
#include "render/table_writer.h"
#include "render/truncation.h"
#include "render/units.h"
#include "support/assertions.h"

/* Asserts the contents of `output`, and frees it. */
static void assert_output(kt_output *output, const char *expected) {
    assert_text(kt_output_get_text(output), expected);
    kt_output_free(output);
}

TEST(test_duration_is_exact_below_100_us) {
    static const struct {
        uint64_t ticks;
        uint32_t ticks_per_us;
        const char *expected;
    } cases[] = {{0, 1, "0.000 ms"},         {1234, 1, "1.234 ms"},      {KT_ABSENT, 1, "-"},
                 {342, 1000, "342 ns"},      {42000, 1000, "0.042 ms"},  {99999, 1000, "99999 ns"},
                 {100499, 1000, "0.100 ms"}, {100500, 1000, "0.101 ms"}, {KT_ABSENT, 1000, "-"}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        kt_output output;
        kt_output_init(&output);
        kt_write_duration(&output, cases[i].ticks, cases[i].ticks_per_us);
        assert_output(&output, cases[i].expected);
    }
}

TEST(test_byte_size_uses_binary_units) {
    static const struct {
        double bytes;
        const char *expected;
    } cases[] = {{1023, "1023 B"}, {0.25, "0.25 B"}, {-1536, "-1.50 KiB"}, {0x1p61, "2048.00 PiB"}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        kt_output output;
        kt_output_init(&output);
        kt_write_byte_size(&output, cases[i].bytes);
        assert_output(&output, cases[i].expected);
    }
}

TEST(test_shortened_text_fits_the_width) {
    static const struct {
        const char *text;
        size_t max_width;
        const char *expected;
    } cases[] = {{"abcde", 5, "abcde"},
                 {"abcdef", 5, "ab…ef"},
                 {"abcdef", 1, "…"},
                 {"日本語の名前", 7, "日…名前"},
                 {"\nabcdef\t", 5, "\\n…\\t"}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(cases); i++) {
        kt_output output;
        kt_output_init(&output);
        kt_write_shortened_text(&output, kt_text_of(cases[i].text), cases[i].max_width);
        assert_output(&output, cases[i].expected);
    }
}

static void write_example_row(kt_row_writer *row, const void *, size_t row_index) {
    kt_row_write_string(row, row_index ? "b\"" : "alpha");
    kt_row_write_duration(row, row_index ? KT_ABSENT : 1500250, 1000);
    kt_row_write_u64(row, row_index);
}

TEST(test_table_has_the_same_values_in_every_format) {
    static const kt_table_column columns[] = {
        {"name", "span", 'l'}, {"time", "took", 'r'}, {"index", "hidden", 'r'}, {}};
    static const kt_table_schema schema = {
        .columns = columns, .write_row = write_example_row, .hidden_column_mask = 1U << 2};
    static const char expected_json[] = "[{\"name\":\"alpha\",\"time\":1.500250,\"index\":0},"
                                        "{\"name\":\"b\\\"\",\"time\":null,\"index\":1}]";
    static const char *const expected[] = {
        [KT_REPORT_FORMAT_TEXT] = "span       took\nalpha  1.500 ms\nb\"            -\n",
        [KT_REPORT_FORMAT_JSON] = expected_json,
        [KT_REPORT_FORMAT_CSV] = "name,time,index\n\"alpha\",1.500250,0\n\"b\"\"\",,1\n"};
    for (kt_report_format format = 0; format <= KT_REPORT_FORMAT_CSV; format++) {
        kt_output output;
        kt_output_init(&output);
        kt_write_table((kt_styled_output){.output = &output}, format, &schema, nullptr, 2);
        assert_output(&output, expected[format]);
    }
}

/* Some rows are long enough to end their chunk early. */
static void write_numbered_row(kt_row_writer *row, const void *, size_t row_index) {
    kt_row_write_u64(row, row_index);
    kt_output_write_repeated(&row->text_buffer, 'x', row_index % 700 == 300 ? 300'000 : 1);
    kt_row_write_text_buffer(row);
}

TEST(test_table_does_not_depend_on_the_thread_count) {
    static const kt_table_column columns[] = {{"index", "", 'r'}, {"text", "", 'l'}, {}};
    kt_thread_pool *pool = kt_thread_pool_create(4, nullptr);
    require(pool);
    for (kt_report_format format = KT_REPORT_FORMAT_JSON; format <= KT_REPORT_FORMAT_CSV;
         format++) {
        kt_table_schema schema = {.columns = columns, .write_row = write_numbered_row};
        kt_output expected, actual;
        kt_output_init(&expected);
        kt_output_init(&actual);
        kt_write_table((kt_styled_output){.output = &expected}, format, &schema, nullptr, 3000);
        schema.thread_pool = pool;
        kt_write_table((kt_styled_output){.output = &actual}, format, &schema, nullptr, 3000);
        assert_true(kt_text_equals(kt_output_get_text(&actual), kt_output_get_text(&expected)));
        kt_output_free(&actual);
        kt_output_free(&expected);
    }
    kt_thread_pool_free(pool);
}

static void write_style_tag(void *context, kt_text_style style) {
    kt_output_printf(context, "<%d>", (int)style);
}

TEST(test_style_handler_replaces_ansi_sequences) {
    kt_output output;
    kt_output_init(&output);
    kt_styled_output styled = {.output = &output, .has_color = true};
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "a");
    styled.style_handler = &(kt_style_handler){write_style_tag, &output};
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "b");
    kt_styled_output_printf(styled, KT_TEXT_STYLE_PLAIN, "c");
    assert_output(&output, "\x1b[1ma\x1b[m<1>b<0>c");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_duration_is_exact_below_100_us),
        cmocka_unit_test(test_byte_size_uses_binary_units),
        cmocka_unit_test(test_shortened_text_fits_the_width),
        cmocka_unit_test(test_table_has_the_same_values_in_every_format),
        cmocka_unit_test(test_table_does_not_depend_on_the_thread_count),
        cmocka_unit_test(test_style_handler_replaces_ansi_sequences)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
