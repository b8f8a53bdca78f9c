#include "base/heap.h"
#include "base/random.h"
#include "base/string_table.h"
#include "base/text.h"
#include "support/assertions.h"

TEST(test_hash_map_matches_array_under_random_operations) {
    constexpr size_t KEY_COUNT = 300;
    uint32_t expected[KEY_COUNT];
    memset(expected, 0xFF, sizeof expected);
    kt_hash_map map = {};
    kt_random random = {1};
    for (uint32_t step = 0; step < 5000; step++) {
        uint64_t key = kt_random_next_in_range(&random, 0, KEY_COUNT - 1);
        expected[key] = kt_random_next_one_in(&random, 3) ? KT_NONE : step;
        if (expected[key] == KT_NONE)
            kt_hash_map_remove(&map, key);
        else
            assert_true(kt_hash_map_put(&map, key, step));
        size_t expected_count = 0;
        for (size_t i = 0; i < KEY_COUNT; i++) {
            assert_int_equal(kt_hash_map_get(&map, i), expected[i]);
            expected_count += expected[i] != KT_NONE;
        }
        assert_int_equal(map.count, expected_count);
    }
    kt_hash_map_free(&map);
}

TEST(test_string_table_distinguishes_equal_hashes) {
    kt_string_table table = {};
    assert_int_equal(kt_string_table_intern_hashed(&table, KT_TEXT("a"), 7), 0);
    assert_int_equal(kt_string_table_intern_hashed(&table, KT_TEXT("b"), 7), 1);
    assert_int_equal(kt_string_table_intern_hashed(&table, KT_TEXT("c"), 8), 2);
    assert_int_equal(kt_string_table_intern_hashed(&table, KT_TEXT("b"), 7), 1);
    assert_text(kt_string_table_get(&table, 2), "c");
    kt_string_table_free(&table);
}

TEST(test_heap_pops_in_key_order) {
    kt_heap heap = {};
    kt_random random = {2};
    uint64_t keys[500];
    for (uint32_t i = 0; i < KT_ARRAY_LENGTH(keys); i++) {
        keys[i] = kt_random_next_in_range(&random, 0, 200);
        assert_true(kt_heap_push(&heap, keys[i], i));
    }
    kt_sort(keys, KT_ARRAY_LENGTH(keys), sizeof *keys, kt_compare_u64);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(keys); i++)
        assert_int_equal(kt_heap_pop(&heap).key, keys[i]);
    KT_VECTOR_FREE(heap);
}

TEST(test_vector_compacts_once_half_is_consumed) {
    kt_u32_vector vector = {};
    for (uint32_t i = 0; i < 6; i++)
        require(KT_VECTOR_PUSH(vector, i));
    assert_int_equal(KT_VECTOR_COMPACT(vector, 2), 0);
    assert_int_equal(KT_VECTOR_COMPACT(vector, 4), 4);
    assert_int_equal(vector.count, 2);
    assert_int_equal(vector.items[0], 4);
    KT_VECTOR_FREE(vector);
}

TEST(test_lower_bound_uses_named_member) {
    static const struct {
        uint64_t other, key;
    } items[] = {{9, 1}, {5, 3}, {7, 3}, {0, 8}};
    assert_int_equal(KT_FIND_LOWER_BOUND(items, 4, key, 0), 0);
    assert_int_equal(KT_FIND_LOWER_BOUND(items, 4, key, 3), 1);
    assert_int_equal(KT_FIND_LOWER_BOUND(items, 4, key, 4), 3);
    assert_int_equal(KT_FIND_LOWER_BOUND(items, 4, key, 9), 4);
}

TEST(test_glob_matches_brackets_as_class_or_literal) {
    assert_true(kt_glob_matches("worker [12]", "worker 2"));
    assert_true(kt_glob_matches("span * [kui] *", "span layout [kui] self"));
    assert_false(kt_glob_matches("span * [kui]", "span layout [host]"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hash_map_matches_array_under_random_operations),
        cmocka_unit_test(test_string_table_distinguishes_equal_hashes),
        cmocka_unit_test(test_heap_pops_in_key_order),
        cmocka_unit_test(test_vector_compacts_once_half_is_consumed),
        cmocka_unit_test(test_lower_bound_uses_named_member),
        cmocka_unit_test(test_glob_matches_brackets_as_class_or_literal),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
