#include "export/firefox/column_codec.h"
#include "io/file_sink.h"
#include "io/spill_store.h"
#include "support/assertions.h"

static void assert_json(kt_spill_store *store, kt_column_type type, uint32_t ticks_per_us,
                        const char *expected) {
    kt_output output;
    kt_output_init(&output);
    kt_column_write_json(store, 0, type, ticks_per_us, &output);
    assert_string_equal(kt_output_get_string(&output), expected);
    kt_output_free(&output);
}

TEST(test_column_codec_preserves_indexes_around_escape) {
    static const uint32_t indexes[] = {0, KT_NONE, 65533, 65534, 65535, KT_NONE - 1, 7};
    kt_spill_store store = {};
    assert_json(&store, KT_COLUMN_TYPE_INDEX, 1, "");
    for (size_t i = 0; i < KT_ARRAY_LENGTH(indexes); i++)
        kt_column_append_code(&store, 0, kt_column_encode_index(indexes[i]));
    assert_json(&store, KT_COLUMN_TYPE_INDEX, 1, "0,null,65533,65534,65535,4294967294,7");
    kt_spill_store_free(&store);
}

TEST(test_column_codec_preserves_unordered_and_absent_times) {
    static const uint64_t times[] = {0, 1500, KT_ABSENT, 1499, (1ULL << 52) * 1000, 20};
    kt_spill_store store = {};
    uint64_t previous_ticks = 0;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(times); i++)
        kt_column_append_code(&store, 0, kt_column_encode_time(times[i], &previous_ticks));
    assert_json(&store, KT_COLUMN_TYPE_TIME, 1,
                "0.000,1.500,null,1.499,4503599627370496.000,0.020");
    assert_json(&store, KT_COLUMN_TYPE_TIME, 1000,
                "0,0.0015,null,0.001499,4503599627370.496,0.00002");
    assert_json(&store, KT_COLUMN_TYPE_HAS_TIME, 1, "1,1,0,1,1,1");
    kt_spill_store_free(&store);
}

TEST(test_column_codec_continues_across_spilled_chunks) {
    kt_spill_store store = {};
    kt_output expected;
    kt_output_init(&expected);
    uint64_t previous_ticks = 0;
    for (size_t i = 0; i < KT_FILE_SINK_BUFFER_SIZE / 8; i++) {
        size_t time_ms = i + i / 3 * 100;
        kt_column_append_code(&store, 0, kt_column_encode_time(time_ms * 1000, &previous_ticks));
        kt_output_printf(&expected, "%s%zu.000", i ? "," : "", time_ms);
    }
    assert_true(store.chunks.count > 1);
    assert_json(&store, KT_COLUMN_TYPE_TIME, 1, kt_output_get_string(&expected));
    kt_output_free(&expected);
    kt_spill_store_free(&store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_column_codec_preserves_indexes_around_escape),
        cmocka_unit_test(test_column_codec_preserves_unordered_and_absent_times),
        cmocka_unit_test(test_column_codec_continues_across_spilled_chunks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
