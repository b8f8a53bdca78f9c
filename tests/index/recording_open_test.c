#include "base/text.h"
#include "index/block_reader.h"
#include "index/recording.h"
#include "io/input_file.h"
#include "support/assertions.h"

#include <unistd.h>

static const char *write_generated_recording(uint64_t frame_count, uint64_t seed) {
    kt_output bytes;
    kt_output_init(&bytes);
    generate_recording(frame_count, seed, &bytes);
    const char *path = write_temp_file("in", kt_output_get_text(&bytes));
    kt_output_free(&bytes);
    return path;
}

/* Returns the result that ends an iteration over all records. */
static kt_read read_all_records(const kt_recording *recording, kt_error *error) {
    kt_record_iterator iterator;
    kt_record_iterator_init(&iterator, recording, 0, kt_recording_get_block_count(recording));
    kt_record record;
    kt_read result;
    do
        result = kt_record_iterator_read_next(&iterator, &record, error);
    while (result == KT_READ_RECORD);
    kt_record_iterator_free(&iterator);
    return result;
}

static void assert_change_is_detected(const kt_recording *recording) {
    kt_error error;
    assert_int_equal(read_all_records(recording, &error), KT_READ_ERROR);
    assert_int_equal(error.status, KT_ERR_IO);
    assert_non_null(strstr(error.message, "in: the file was truncated or rewritten"));
}

TEST(test_recording_tolerates_append_and_detects_other_changes) {
    const char *path = write_generated_recording(300, 1);
    kt_recording *recording = kt_recording_open(path, nullptr, nullptr);
    require(recording);
    append_temp_file("in", KT_TEXT("\x08\x7F more"));
    assert_int_equal(read_all_records(recording, nullptr), KT_READ_END);
    require(!truncate(path, (off_t)recording->file.size / 2));
    assert_change_is_detected(recording);
    write_generated_recording(400, 2);
    assert_change_is_detected(recording);
    kt_recording_free(recording);
}

TEST(test_open_options_accept_older_and_newer_struct_sizes) {
    const char *path = write_generated_recording(3, 1);
    struct {
        kt_open_options options;
        uint64_t future_member;
    } newer = {.options = {.struct_size = sizeof newer, .frame_budget_ns = 5'000'000}};
    kt_recording *recording = kt_recording_open_with_options(path, &newer.options, nullptr);
    assert_int_equal(kt_recording_describe(recording).budget_us, 5000);
    kt_recording_free(recording);

    kt_error error;
    newer.future_member = 1;
    assert_null(kt_recording_open_with_options(path, &newer.options, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    newer.options.struct_size = 0;
    assert_null(kt_recording_open_with_options(path, &newer.options, &error));
    assert_non_null(strstr(error.message, "invalid options.struct_size 0"));

    newer.options.struct_size = offsetof(kt_open_options, frame_budget_ns);
    recording = kt_recording_open_with_options(path, &newer.options, nullptr);
    assert_int_equal(kt_recording_describe(recording).budget_us, 8333);
    kt_recording_free(recording);
}

TEST(test_track_patterns_select_declared_and_undeclared_tracks) {
    const char *path = get_temp_path("in");
    kt_writer *writer = kt_writer_open(path, nullptr);
    uint32_t name = kt_writer_name(writer, KT_TEXT("worker"));
    kt_writer_put(writer, &(kt_record){.kind = KT_TRACK, .track = {2, name}});
    kt_writer_put(writer, &(kt_record){.kind = KT_SPAN, .span = {.track = 900'000}});
    require(kt_writer_finish(writer, nullptr));
    kt_writer_free(writer);

    kt_open_options options = {.struct_size = sizeof options,
                               .track_patterns = (const char *[]){"w*", "track *"},
                               .track_pattern_count = 2};
    kt_recording *recording = kt_recording_open_with_options(path, &options, nullptr);
    require(recording);
    assert_false(kt_recording_is_track_selected(recording, KT_TRACK_MAIN));
    assert_true(kt_recording_is_track_selected(recording, 2));
    assert_true(kt_recording_is_track_selected(recording, 900'000));
    kt_recording_free(recording);

    kt_error error;
    options.track_patterns = (const char *[]){"gpu", "io"};
    assert_null(kt_recording_open_with_options(path, &options, &error));
    assert_int_equal(error.status, KT_ERR_NOT_FOUND);
    assert_non_null(strstr(error.message, "no track matches 'gpu'; it has 'main', 'worker'"));
}

TEST(test_imported_trace_counts_nanoseconds_and_describes_microseconds) {
    const char *path = write_temp_file(
        "in",
        KT_TEXT("[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":7,\"dur\":2.501}]"));
    kt_recording *recording = kt_recording_open(path, nullptr, nullptr);
    require(recording);
    assert_int_equal(recording->last_ticks, 2501);
    assert_int_equal(kt_recording_describe(recording).last_us, 3);
    assert_false(recording->is_from_kui_recorder);
    assert_true(kt_input_file_is_same_file(&recording->file, path));
    kt_recording_free(recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recording_tolerates_append_and_detects_other_changes),
        cmocka_unit_test(test_open_options_accept_older_and_newer_struct_sizes),
        cmocka_unit_test(test_track_patterns_select_declared_and_undeclared_tracks),
        cmocka_unit_test(test_imported_trace_counts_nanoseconds_and_describes_microseconds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
