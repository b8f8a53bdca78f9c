#include "base/arithmetic.h"
#include "base/random.h"
#include "base/text.h"
#include "io/spill_store.h"
#include "support/assertions.h"

static constexpr size_t STREAM_COUNT = 200;

TEST(test_spill_store_preserves_interleaved_streams) {
    static kt_output expected[STREAM_COUNT];
    for (size_t i = 0; i < STREAM_COUNT; i++)
        kt_output_init(&expected[i]);
    kt_spill_store store = {};
    kt_random random = {1};
    /* Enough to exceed the total buffer size. Stream 0 also fills its own buffer many times. */
    for (size_t total_size = 0; total_size < 200 * (size_t)KT_BLOCK_BYTES;) {
        size_t index =
            kt_random_next_one_in(&random, 8) ? 0 : kt_random_next(&random) % STREAM_COUNT;
        char bytes[KT_SPILL_RESERVE_SIZE];
        size_t size = kt_random_next_in_range(&random, 0, sizeof bytes);
        memset(bytes, (int)(total_size % 251), sizeof bytes);
        if (kt_random_next_one_in(&random, 2)) {
            kt_spill_store_append(&store, index, bytes, size);
        } else {
            char *destination = kt_spill_store_reserve(&store, index);
            memcpy(destination, bytes, sizeof bytes);
            kt_spill_store_commit(&store, index, destination + size);
        }
        kt_output_write_bytes(&expected[index], bytes, size);
        total_size += size;
    }
    assert_in_range(store.buffered_size, 0,
                    128 * KT_BLOCK_BYTES + STREAM_COUNT * 256 + KT_BLOCK_BYTES);
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        size_t skipped_size = kt_min(i, kt_output_get_size(&expected[i]));
        kt_output actual;
        kt_output_init(&actual);
        kt_spill_store_copy_stream(&store, i, skipped_size, &actual);
        assert_true(
            kt_text_equals(kt_output_get_text(&actual),
                           kt_text_remove_prefix(kt_output_get_text(&expected[i]), skipped_size)));
        kt_output_free(&actual);
        kt_output_free(&expected[i]);
    }
    assert_true(kt_spill_store_check(&store, nullptr));
    kt_spill_store_free(&store);
}

TEST(test_spill_store_reports_unusable_temp_directory) {
    require(!setenv("TMPDIR", get_temp_path("missing"), 1));
    kt_spill_store store = {};
    for (size_t i = 0; i < KT_BLOCK_BYTES; i++)
        kt_spill_store_commit(&store, 0,
                              (char *)memset(kt_spill_store_reserve(&store, 0), 0, 8) + 8);
    kt_error error;
    assert_false(kt_spill_store_check(&store, &error));
    assert_non_null(strstr(error.message, "set TMPDIR"));
    kt_spill_store_free(&store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spill_store_preserves_interleaved_streams),
        cmocka_unit_test(test_spill_store_reports_unusable_temp_directory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
