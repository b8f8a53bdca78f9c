/* Path hashes practically never collide, so these tests force collisions. */
#include "calltree/call_tree.h"
#include "import/folded/prefix_lookup.h"
#include "import/folded/tokenizer.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "io/input_file.h"
#include "support/assertions.h"
#include "support/memory_input.h"

/* Many of these are prefixes or suffixes of others. */
static const char *const names[] = {"a", "b", "ab", "aab", "all"};

/* Writes every stack of one to three names. */
static void write_stacks(kt_output *output) {
    size_t name_count = KT_ARRAY_LENGTH(names);
    for (size_t stack_count = name_count; stack_count <= name_count * name_count * name_count;
         stack_count *= name_count) {
        for (size_t i = 0; i < stack_count; i++) {
            for (size_t divisor = 1; divisor < stack_count; divisor *= name_count)
                kt_output_printf(output, "%s%s", divisor > 1 ? ";" : "",
                                 names[i / divisor % name_count]);
            kt_output_write_string(output, " 1\n");
        }
    }
}

static bool has_path(const kt_tree *tree, uint32_t node_index, const kt_tokenized_chunk *chunk,
                     const kt_folded_line *line) {
    uint32_t segment_index = line->end_segment_index - 1;
    while (segment_index && node_index != KT_TREE_ROOT) {
        if (!kt_text_equals(kt_tree_get_name(tree, node_index),
                            kt_tokenized_chunk_get_name(chunk, line, segment_index)))
            return false;
        node_index = tree->nodes.items[node_index].parent_index;
        segment_index = chunk->segments.items[segment_index].parent_index;
    }
    return !segment_index && node_index == KT_TREE_ROOT;
}

/* Maps the hash of the whole line to each node in turn. */
static void check_line(kt_tree *tree, const kt_tokenized_chunk *chunk, kt_folded_line *line) {
    uint64_t path_hash = chunk->segments.items[line->end_segment_index - 1].path_hash;
    size_t match_count = 0;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        kt_hash_map_free(&tree->child_by_key);
        assert_true(kt_hash_map_put(&tree->child_by_key, path_hash, i));
        kt_folded_find_prefixes(tree, chunk, line, 1);
        assert_int_equal(line->prefix_match.node_index,
                         has_path(tree, i, chunk, line) ? i : KT_NONE);
        match_count += line->prefix_match.node_index == i &&
                       line->prefix_match.next_segment_index == line->end_segment_index;
    }
    assert_int_equal(match_count, 1);
}

TEST(test_prefix_lookup_rejects_hash_collisions) {
    kt_output content;
    kt_output_init(&content);
    write_stacks(&content);
    kt_error error;
    kt_tree tree;
    require(import_from_memory(&tree, &kt_folded_importer, kt_output_get_text(&content), nullptr,
                               &error));
    kt_input_file file = open_memory_input(kt_output_get_text(&content));
    kt_tokenized_chunk chunk = {};
    size_t line_count = 0;
    for (size_t index = 0; index < kt_count_line_chunks(&file); index++) {
        require(kt_tokenized_chunk_read(&chunk, &file, index, false, &error));
        for (size_t i = 0; i < chunk.lines.count; i++, line_count++)
            check_line(&tree, &chunk, &chunk.lines.items[i]);
    }
    assert_int_equal(line_count, 5 + 25 + 125);
    kt_tokenized_chunk_free(&chunk);
    kt_tree_free(&tree);
    kt_input_file_close(&file);
    kt_output_free(&content);
}

/* Round 0 inserts the nodes, round 1 finds them, and round 2 finds them by the default keys. */
TEST(test_tree_separates_children_with_equal_keys) {
    kt_error error;
    kt_tree tree;
    require(kt_tree_init(&tree, &error));
    tree.has_custom_keys = true;
    for (int round = 0; round < 3; round++) {
        uint32_t expected_index = KT_TREE_ROOT;
        for (uint32_t parent_index = KT_TREE_ROOT; parent_index < 20; parent_index++) {
            for (size_t i = 0; i < KT_ARRAY_LENGTH(names); i++) {
                uint32_t label_index =
                    kt_tree_intern_label(&tree, kt_text_of(names[i]), KT_TEXT(""), &error);
                uint32_t node_index =
                    round < 2 ? kt_tree_get_or_add_keyed_child(&tree, parent_index, label_index, 7,
                                                               &error)
                              : kt_tree_get_or_add_child(&tree, parent_index, label_index, &error);
                assert_int_equal(node_index, ++expected_index);
            }
        }
    }
    kt_tree_free(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_prefix_lookup_rejects_hash_collisions),
        cmocka_unit_test(test_tree_separates_children_with_equal_keys)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
