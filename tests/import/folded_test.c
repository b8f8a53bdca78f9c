#include "base/random.h"
#include "format/folded.h"
#include "import/profile/line_reader.h"
#include "io/input_file.h"
#include "support/assertions.h"
#include "support/memory_input.h"

static bool record_line(void *context, kt_text line, uint64_t line_number, kt_error *) {
    kt_output_printf(context, "%zu:%zu ", (size_t)line_number, line.size);
    return true;
}

TEST(test_line_reader_accepts_terminators_at_chunk_boundaries) {
    static const char *const terminators[] = {"\n", "\r\n", "\r"};
    for (size_t trial = 0; trial < 3 * KT_ARRAY_LENGTH(terminators); trial++) {
        const char *terminator = terminators[trial % KT_ARRAY_LENGTH(terminators)];
        size_t boundary = (1 + trial / KT_ARRAY_LENGTH(terminators)) * KT_LINE_CHUNK_BYTES;
        for (size_t size = boundary - 14; size < boundary + 6; size++) {
            kt_output content, actual, expected;
            kt_output_init(&content);
            kt_output_init(&actual);
            kt_output_init(&expected);
            kt_output_write_repeated(&content, 'a', size);
            kt_output_printf(&content, "%s%sb;c 45%s", terminator, terminator,
                             size % 2 ? terminator : "");
            kt_input_file file = open_memory_input(kt_output_get_text(&content));
            kt_error error;
            assert_true(kt_visit_lines(&file, nullptr, record_line, &actual, &error));
            kt_output_printf(&expected, "1:%zu 2:0 3:6 ", size);
            assert_text(kt_output_get_text(&actual), kt_output_get_string(&expected));
            kt_input_file_close(&file);
            kt_output_free(&content);
        }
    }
}

TEST(test_written_name_parses_as_one_name_and_one_weight) {
    static const char *const fragments[] = {" ", " ",  ";", "#", "\n", "\r",           "\t",  "1",
                                            "2", "e3", ".", "-", "a",  "\xEF\xBB\xBF", "\xFF"};
    kt_random random = {1};
    for (int trial = 0; trial < 20000; trial++) {
        kt_output name, content;
        kt_output_init(&name);
        kt_output_init(&content);
        for (uint64_t count = kt_random_next_in_range(&random, 1, 5); count--;)
            kt_output_write_string(
                &name,
                fragments[kt_random_next_in_range(&random, 0, KT_ARRAY_LENGTH(fragments) - 1)]);
        kt_output_write_folded_name(&content, kt_output_get_text(&name));
        size_t size = kt_output_get_size(&content);
        assert_null(memchr(content.start, ';', size));
        kt_output_write_string(&content, " 7\n");
        kt_text rest = kt_output_get_text(&content), line;
        kt_folded_stack stack;
        require(kt_read_prefix_line(&rest, &line));
        assert_int_equal(rest.size, 0);
        assert_int_not_equal(kt_parse_folded_line(line, true, &stack), KT_FOLDED_STACK);
        assert_int_equal(kt_parse_folded_line(line, false, &stack), KT_FOLDED_STACK);
        assert_int_equal(stack.names.size, size);
        assert_int_equal(stack.weight, 7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_line_reader_accepts_terminators_at_chunk_boundaries),
        cmocka_unit_test(test_written_name_parses_as_one_name_and_one_weight)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
