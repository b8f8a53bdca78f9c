#include "base/random.h"
#include "base/text.h"
#include "format/file_header.h"
#include "format/writer.h"
#include "index/block_reader.h"
#include "index/block_summary.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "support/assertions.h"

static constexpr size_t FILE_SIZE = 24 * KT_BLOCK_BYTES;

static kt_recording *open_recording(const char *path, size_t thread_count) {
    kt_open_options options = {.struct_size = sizeof options, .thread_count = thread_count};
    kt_error error;
    kt_recording *recording = kt_recording_open_with_options(path, &options, &error);
    if (!recording)
        abort_test(error.message, __FILE__, __LINE__);
    return recording;
}

/* Writes a record that defeats the speculation about record boundaries or about the clock. */
static void write_irregular_record(kt_writer *writer, kt_random *random, uint64_t time_us) {
    static char text[3 * KT_BLOCK_BYTES];
    kt_output *output = writer->output;
    switch (kt_random_next_in_range(random, 0, 5)) {
    case 0: /* Its text looks like a sequence of records. */
        memset(text, KT_SPAN, sizeof text);
        kt_writer_put(writer, &(kt_record){.kind = KT_NOTE,
                                           .time_us = time_us,
                                           .note = {{text, kt_random_next(random) % sizeof text}}});
        break;
    case 1:
        kt_output_write_text(output, KT_TEXT("\x63\x01\x00")); /* An unknown tag. */
        break;
    case 2:
        kt_output_write_text(output, KT_TEXT("\x08\x02\x00\x00")); /* A malformed span. */
        break;
    case 3: /* The clock saturates at 0. */
        kt_output_write_text(output, KT_TEXT("\x0B\x08\xFF\xFF\xFF\xFF\xFF\xFF\x01\x00"));
        writer->clock_ticks = 0;
        break;
    case 4:
        kt_writer_put_span(writer, time_us / 2,
                           &(kt_span_record){.track = 2, .duration_us = time_us});
        break;
    default:
        kt_writer_put(
            writer, &(kt_record){.kind = KT_COUNTER, .time_us = time_us, .counter = {.frame = 1}});
        break;
    }
}

/* Writes frames with about one irregular record in every two blocks, and returns the path. */
static const char *write_irregular_recording(uint64_t seed) {
    kt_output output;
    kt_output_init(&output);
    kt_writer writer;
    kt_writer_init(&writer, &output);
    kt_random random = {seed};
    for (uint64_t frame = 1, time_us = 100; kt_output_get_size(&output) < FILE_SIZE; frame++) {
        time_us += kt_random_next_in_range(&random, 30, 300);
        kt_writer_put(&writer, &(kt_record){.kind = KT_INPUT, .time_us = time_us - 5});
        kt_writer_put(
            &writer,
            &(kt_record){.kind = KT_FRAME_BEGIN, .time_us = time_us, .begin = {.frame = frame}});
        kt_writer_put_span(&writer, time_us + 1,
                           &(kt_span_record){.duration_us = 9, .node = kt_random_next(&random)});
        kt_writer_put(&writer, &(kt_record){.kind = KT_LOOP, .time_us = time_us + 3});
        if (kt_random_next_one_in(&random, KT_BLOCK_BYTES / 24))
            write_irregular_record(&writer, &random, time_us);
        kt_writer_put(
            &writer,
            &(kt_record){.kind = KT_FRAME_END, .time_us = time_us + 20, .end = {.frame = frame}});
    }
    kt_text bytes = {output.start, kt_output_get_size(&output) - seed % 3};
    const char *path = write_temp_file("in", bytes);
    kt_writer_destroy(&writer);
    kt_output_free(&output);
    return path;
}

static void assert_same_index(const kt_recording *actual, const kt_recording *expected) {
    assert_int_equal(actual->blocks.count, expected->blocks.count);
    for (size_t i = 0; i < expected->blocks.count; i++)
        assert_memory_equal(&actual->blocks.items[i], &expected->blocks.items[i],
                            offsetof(kt_block, oldest_frame_index) + sizeof(uint32_t));
    assert_int_equal(actual->frames.list.count, expected->frames.list.count);
    assert_memory_equal(actual->frames.list.items, expected->frames.list.items,
                        expected->frames.list.count * sizeof(kt_frame));
    assert_int_equal(kt_event_set_get_count(&actual->out_of_order_events),
                     kt_event_set_get_count(&expected->out_of_order_events));
    assert_int_equal(actual->inputs.count, expected->inputs.count);
    assert_int_equal(actual->max_track_id, expected->max_track_id);
}

/* Compares `recording` with a sequential reading of the same file by kt_reader. */
static void assert_matches_reader(const kt_recording *recording) {
    kt_reader *reader = kt_reader_open(recording->file.path, nullptr);
    kt_record_iterator iterator;
    kt_record_iterator_init(&iterator, recording, 0, recording->blocks.count);
    kt_time_range times = {UINT64_MAX, 0};
    size_t out_of_order_span_count = 0;
    kt_record actual, expected;
    while (kt_reader_next(reader, &expected, nullptr) == KT_READ_RECORD) {
        require(kt_record_iterator_read_next(&iterator, &actual, nullptr) == KT_READ_RECORD);
        assert_int_equal(actual.offset, expected.offset);
        assert_int_equal(actual.time_us, expected.time_us);
        kt_time_range_include(&times, expected.time_us);
        if (expected.kind != KT_SPAN)
            continue;
        kt_time_range_include(&times, expected.time_us + expected.span.duration_us);
        const kt_block *block = &recording->blocks.items[iterator.next_block_index - 1];
        if (expected.time_us < block->reorder_threshold_ticks)
            out_of_order_span_count++;
        else
            assert_in_range(expected.time_us, block->watermark_ticks, block->max_time_ticks);
    }
    assert_int_equal(kt_record_iterator_read_next(&iterator, &actual, nullptr), KT_READ_END);
    const kt_event_set *events = &recording->out_of_order_events;
    assert_int_equal(events->main_spans.count + events->other_spans.count, out_of_order_span_count);
    assert_int_equal(recording->first_ticks, times.min_ticks);
    assert_int_equal(recording->last_ticks, times.max_ticks);
    kt_damage damage = kt_reader_damage(reader);
    assert_int_equal(recording->damage.malformed, damage.malformed);
    assert_int_equal(recording->damage.malformed_offset, damage.malformed_offset);
    assert_int_equal(recording->damage.pending_bytes, damage.pending_bytes);
    kt_record_iterator_free(&iterator);
    kt_reader_free(reader);
}

TEST(test_index_is_identical_for_any_thread_count) {
    for (uint64_t seed = 1; seed <= 6 + 60'000 / KT_BLOCK_BYTES; seed++) {
        const char *path = write_irregular_recording(seed);
        kt_recording *serial = open_recording(path, 1);
        kt_recording *parallel = open_recording(path, seed % 2 ? 2 : 8);
        assert_same_index(parallel, serial);
        assert_matches_reader(serial);
        assert_matches_reader(parallel);
        kt_recording_free(serial);
        kt_recording_free(parallel);
    }
}

TEST(test_speculation_succeeds_for_most_blocks_of_regular_recording) {
    kt_output bytes;
    kt_output_init(&bytes);
    generate_recording(FILE_SIZE / 400, 1, &bytes);
    kt_recording *recording = open_recording(write_temp_file("in", kt_output_get_text(&bytes)), 1);
    kt_block_summary summary = {};
    size_t accepted_count = 0, block_count = recording->blocks.count;
    for (size_t i = 0; i + 1 < block_count; i++) {
        const kt_block *block = &recording->blocks.items[i];
        uint64_t offset = KT_FILE_HEADER_SIZE + i * KT_BLOCK_BYTES;
        require(kt_block_summary_speculate(&summary, &recording->file, offset,
                                           offset + KT_BLOCK_BYTES, nullptr));
        if (!kt_block_summary_rebase(&summary,
                                     &(kt_block_start){block->offset, block->start_clock_ticks, 0}))
            continue;
        accepted_count++;
        assert_int_equal(summary.checksum, block->checksum);
        assert_int_equal(summary.end_clock_ticks, block[1].start_clock_ticks);
    }
    assert_in_range(accepted_count, block_count * 8 / 10, block_count);
    kt_block_summary_free(&summary);
    kt_recording_free(recording);
    kt_output_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_index_is_identical_for_any_thread_count),
        cmocka_unit_test(test_speculation_succeeds_for_most_blocks_of_regular_recording),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
