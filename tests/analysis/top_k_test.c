#include "analysis/top_k.h"
#include "base/arithmetic.h"
#include "support/assertions.h"

static constexpr size_t ROW_COUNT = 1000;

/* Inserts a permutation of [0, ROW_COUNT), in which row i has the key i / 2. */
static kt_top_k select_rows(uint64_t limit, bool is_descending) {
    kt_top_k top_k = {.limit = limit, .is_descending = is_descending};
    for (size_t i = 0; i < ROW_COUNT; i++) {
        size_t index = i * 387 % ROW_COUNT;
        kt_top_k_insert(&top_k, (kt_sort_entry){.number = index / 2, .index = index});
    }
    require(kt_top_k_finish(&top_k));
    assert_int_equal(top_k.inserted_count, ROW_COUNT);
    assert_int_equal(top_k.entries.count, kt_min(limit, ROW_COUNT));
    return top_k;
}

TEST(test_top_k_retains_first_rows_with_ascending_ties) {
    static const uint64_t limits[] = {0, 1, 7, ROW_COUNT, KT_ABSENT};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(limits); i++) {
        kt_top_k ascending = select_rows(limits[i], false);
        kt_top_k descending = select_rows(limits[i], true);
        for (size_t rank = 0; rank < ascending.entries.count; rank++) {
            assert_int_equal(ascending.entries.items[rank].index, rank);
            assert_int_equal(descending.entries.items[rank].index, (ROW_COUNT - 1 - rank) ^ 1);
        }
        kt_top_k_free(&ascending);
        kt_top_k_free(&descending);
    }
}

TEST(test_top_k_sorts_absent_keys_last_in_both_directions) {
    for (int is_descending = 0; is_descending < 2; is_descending++) {
        kt_top_k top_k = {.limit = 2, .is_descending = is_descending};
        for (size_t i = 0; i < 20; i++)
            kt_top_k_insert(&top_k, (kt_sort_entry){.is_absent = true, .number = 5, .index = i});
        kt_top_k_insert(&top_k, (kt_sort_entry){.number = is_descending ? 1 : 9, .index = 20});
        require(kt_top_k_finish(&top_k));
        assert_int_equal(top_k.entries.items[0].index, 20);
        assert_int_equal(top_k.entries.items[1].index, 0);
        kt_top_k_free(&top_k);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_top_k_retains_first_rows_with_ascending_ties),
        cmocka_unit_test(test_top_k_sorts_absent_keys_last_in_both_directions)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
