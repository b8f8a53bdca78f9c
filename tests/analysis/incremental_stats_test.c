#include "analysis/incremental_stats.h"
#include "analysis/stats.h"
#include "base/random.h"
#include "base/text.h"
#include "index/recording.h"
#include "report/stats.h"
#include "support/assertions.h"

/* Frees `stats`. */
static void write_stats(kt_output *json, kt_stats *stats) {
    kt_output_init(json);
    kt_write_stats_json(json, stats);
    kt_stats_free(stats);
}

static void assert_stats_match_reopened_file(kt_incremental_stats *state) {
    kt_error error;
    kt_stats stats;
    kt_output expected, actual;
    kt_recording *recording = kt_recording_open(state->watcher.path, nullptr, &error);
    require(recording);
    require(kt_stats_compute(&stats, recording, &(kt_scope){}, 100, &error));
    write_stats(&expected, &stats);
    require(kt_incremental_stats_compute(state, 100, &stats, &error));
    write_stats(&actual, &stats);
    assert_string_equal(kt_output_get_string(&actual), kt_output_get_string(&expected));
    kt_output_free(&expected);
    kt_output_free(&actual);
    kt_recording_free(recording);
}

static bool poll_for_change(kt_incremental_stats *state) {
    kt_error error;
    bool has_changed;
    require(kt_incremental_stats_poll(state, &has_changed, &error));
    return has_changed;
}

/* Appends `bytes` to a file in chunks of random size, and checks the stats after each. Returns how
 * many of the updates discarded the committed part. */
static size_t follow_in_chunks(kt_text bytes, uint64_t max_chunk_size) {
    /* No span has this id, and only discarding removes it. */
    constexpr uint64_t sentinel_id = UINT64_MAX;
    kt_random random = {max_chunk_size};
    kt_incremental_stats state = {.watcher.path = write_temp_file("live", KT_TEXT(""))};
    size_t discard_count = 0;
    for (size_t offset = 0; offset < bytes.size;) {
        size_t size = kt_random_next_in_range(&random, 1, offset ? max_chunk_size : 5);
        size = kt_min(size, bytes.size - offset);
        append_temp_file("live", (kt_text){bytes.data + offset, size});
        offset += size;
        assert_true(poll_for_change(&state));
        require(kt_hash_map_put(&state.open_span_ids, sentinel_id, 0));
        if (state.recording)
            assert_stats_match_reopened_file(&state);
        discard_count += kt_hash_map_get(&state.open_span_ids, sentinel_id) == KT_NONE;
        assert_false(poll_for_change(&state));
    }
    kt_incremental_stats_free(&state);
    return discard_count;
}

TEST(test_incremental_stats_match_file_after_each_append) {
    static const char *const paths[] = {
        "testdata/good/launch.kuitrace",        "testdata/good/out-of-order.kuitrace",
        "testdata/good/ring.kuitrace",          "testdata/good/newer-writer.kuitrace",
        "testdata/good/nesting.kuitrace",       "testdata/good/no-frames.kuitrace",
        "testdata/good/original-synth.kuitrace"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(paths); i++) {
        kt_output bytes;
        kt_output_init(&bytes);
        read_file(paths[i], &bytes);
        follow_in_chunks(kt_output_get_text(&bytes), kt_output_get_size(&bytes) / 30 + 1);
        kt_output_free(&bytes);
    }
}

TEST(test_incremental_stats_retain_committed_part_for_late_jobs) {
    kt_output bytes;
    kt_output_init(&bytes);
    generate_recording(160, 1, &bytes);
    assert_int_equal(follow_in_chunks(kt_output_get_text(&bytes), 700), 0);
    kt_output_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_incremental_stats_match_file_after_each_append),
        cmocka_unit_test(test_incremental_stats_retain_committed_part_for_late_jobs)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
