#include "base/text.h"
#include "kuitrace/call_tree.h"
#include "support/assertions.h"

static bool append_entry(void *context, const kt_call_tree_entry *entry) {
    kt_output_printf(context, "%u %s %g/%g %g/%g\n", (unsigned)entry->depth, entry->name.data,
                     entry->self[KT_CALL_TREE_BEFORE], entry->total[KT_CALL_TREE_BEFORE],
                     entry->self[KT_CALL_TREE_AFTER], entry->total[KT_CALL_TREE_AFTER]);
    return true;
}

static bool copy_first_entry(void *context, const kt_call_tree_entry *entry) {
    *(kt_call_tree_entry *)context = *entry;
    return false;
}

static void append_message(void *context, const char *message) {
    kt_output_write_string(context, message);
}

TEST(test_call_tree_visits_nodes_and_functions) {
    kt_error error;
    kt_call_tree *tree =
        kt_call_tree_load(write_temp_file("in", KT_TEXT("a;b 1\na;c;a 5\n")), nullptr, &error);
    require(tree);
    assert_string_equal(kt_call_tree_get_unit(tree), "samples");
    kt_output actual;
    kt_output_init(&actual);
    assert_true(kt_call_tree_visit_nodes(tree, append_entry, &actual, &error));
    assert_text(kt_output_get_text(&actual),
                "1 a 0/0 0/6\n2 c 0/0 0/5\n3 a 0/0 5/5\n2 b 0/0 1/1\n");
    kt_output_clear(&actual);
    assert_true(kt_call_tree_visit_functions(tree, append_entry, &actual, &error));
    assert_text(kt_output_get_text(&actual), "0 a 0/0 5/6\n0 b 0/0 1/1\n0 c 0/0 0/5\n");
    kt_output_free(&actual);
    kt_call_tree_free(tree);
}

TEST(test_call_tree_sums_the_inputs_of_a_side) {
    kt_error error;
    kt_output messages, actual;
    kt_output_init(&messages);
    kt_output_init(&actual);
    kt_profile_options options = {.struct_size = sizeof options,
                                  .message_handler = {append_message, &messages},
                                  .frame_count = 2};
    kt_call_tree *tree = kt_call_tree_create(nullptr, &error);
    require(tree);
    const char *const contents[] = {"a 10\n", "a 1\ninvalid\na 1\n", "a 6\n"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(contents); i++)
        assert_true(kt_call_tree_add_file(tree, i ? KT_CALL_TREE_AFTER : KT_CALL_TREE_BEFORE,
                                          write_temp_file("in", kt_text_of(contents[i])), nullptr,
                                          &options, &error));
    assert_true(kt_call_tree_finalize(tree, &error));
    assert_true(kt_call_tree_visit_nodes(tree, append_entry, &actual, &error));
    assert_text(kt_output_get_text(&actual), "1 a 5/5 2/2\n");
    assert_non_null(strstr(kt_output_get_string(&messages), "line 2"));
    kt_output_free(&messages);
    kt_output_free(&actual);
    kt_call_tree_free(tree);
}

TEST(test_call_tree_reads_recordings) {
    kt_error error;
    kt_call_tree_options options = {.struct_size = sizeof options, .focus_name = "highlight"};
    kt_call_tree *tree = kt_call_tree_load("testdata/good/launch.kuitrace", &options, &error);
    require(tree);
    kt_call_tree_entry entry = {};
    assert_true(kt_call_tree_visit_nodes(tree, copy_first_entry, &entry, &error));
    assert_string_equal(kt_call_tree_get_unit(tree), "microseconds");
    assert_text(entry.name, "highlight");
    assert_text(entry.origin, "host");
    assert_int_equal(entry.call_count[KT_CALL_TREE_AFTER], 240);
    assert_int_equal(entry.self[KT_CALL_TREE_AFTER], 122187);
    kt_call_tree_free(tree);
}

#define assert_invalid_argument(call)                                                              \
    do {                                                                                           \
        error.status = KT_OK;                                                                      \
        assert_false(call);                                                                        \
        assert_int_equal(error.status, KT_ERR_ARGUMENT);                                           \
    } while (false)

TEST(test_call_tree_validates_arguments) {
    kt_error error;
    const char *path = "testdata/folded/compiler.folded";
    kt_call_tree_options unsized = {}, negative = {sizeof negative, .weight_factor = -1};
    kt_profile_options three_weights = {sizeof three_weights, .weight_count = 3};
    assert_invalid_argument(kt_call_tree_create(&unsized, &error));
    assert_invalid_argument(kt_call_tree_create(&negative, &error));
    assert_invalid_argument(kt_call_tree_load(nullptr, nullptr, &error));
    assert_invalid_argument(kt_call_tree_finalize(nullptr, &error));
    assert_null(kt_call_tree_load("missing", nullptr, nullptr));

    kt_call_tree *tree = kt_call_tree_create(nullptr, &error);
    require(tree);
    assert_null(kt_call_tree_get_unit(tree));
    assert_invalid_argument(kt_call_tree_finalize(tree, &error));
    assert_invalid_argument(kt_call_tree_visit_nodes(tree, append_entry, nullptr, &error));
    assert_invalid_argument(kt_call_tree_add_file(tree, 2, path, nullptr, nullptr, &error));
    assert_invalid_argument(kt_call_tree_add_file(tree, 0, path, nullptr, &three_weights, &error));
    assert_invalid_argument(kt_call_tree_add_recording(tree, 0, nullptr, nullptr, &error));
    assert_true(kt_call_tree_add_file(tree, KT_CALL_TREE_AFTER, path, nullptr, nullptr, nullptr));
    assert_true(kt_call_tree_finalize(tree, nullptr));
    assert_invalid_argument(kt_call_tree_add_file(tree, 0, path, nullptr, nullptr, &error));
    assert_invalid_argument(kt_call_tree_visit_functions(tree, nullptr, nullptr, &error));
    kt_call_tree_free(tree);
}

TEST(test_call_tree_accepts_a_null_error_at_a_limit) {
    kt_output content;
    kt_output_init(&content);
    kt_output_write_repeated(&content, ';', 10001);
    kt_output_write_string(&content, "a 1\n");
    assert_null(
        kt_call_tree_load(write_temp_file("in", kt_output_get_text(&content)), nullptr, nullptr));
    kt_output_free(&content);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_call_tree_visits_nodes_and_functions),
        cmocka_unit_test(test_call_tree_sums_the_inputs_of_a_side),
        cmocka_unit_test(test_call_tree_reads_recordings),
        cmocka_unit_test(test_call_tree_validates_arguments),
        cmocka_unit_test(test_call_tree_accepts_a_null_error_at_a_limit)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
