#include "base/random.h"
#include "base/text.h"
#include "format/file_header.h"
#include "format/record_decoder.h"
#include "format/writer.h"
#include "kuitrace/recording.h"
#include "support/assertions.h"

#include <stdio.h>
#include <unistd.h>

/* Returns a value whose varint length is uniformly distributed. */
static uint64_t generate_integer(kt_random *random) {
    uint64_t value = kt_random_next(random);
    return value >> kt_random_next_in_range(random, 0, 63);
}

static kt_text generate_text(kt_random *random) {
    static const char *const texts[] = {"", "x", "表示する", "line\nbreak"};
    return kt_text_of(texts[kt_random_next_in_range(random, 0, 3)]);
}

/* Sets random fields. Padding and unused members stay zero, so records compare bytewise. */
static void generate_fields(kt_record *record, kt_random *random) {
    uint64_t a = generate_integer(random), b = generate_integer(random),
             c = generate_integer(random);
    uint32_t x = (uint32_t)generate_integer(random), y = (uint32_t)generate_integer(random),
             z = (uint32_t)generate_integer(random);
    /* clang-format off */
    switch (record->kind) {
    case KT_SESSION: record->session.refresh_hz = (float)x; record->session.budget_ms = (float)y / 7; record->session.scale = (float)z; record->session.wall_ms = a; break;
    case KT_NAME: record->name.id = x % 1000; break;
    case KT_TRACK: record->track.id = x; record->track.name = y; break;
    case KT_FRAME_BEGIN: record->begin.frame = a; record->begin.cause_count = x % 4; break;
    case KT_HOLDER: record->holder.frame = a; record->holder.what = x; record->holder.who = y; record->holder.node = b; break;
    case KT_FRAME_END: record->end.frame = a; record->end.change = (kt_change)(x % 3); record->end.nodes = y; break;
    case KT_PRESENT: record->present.frame = a; record->present.render_us = b; record->present.wait_us = c; break;
    case KT_SPAN:
        record->span.track = x; record->span.id = y; record->span.parent = z; record->span.name = x ^ y; record->span.origin = y ^ z;
        record->span.cut = a % 2; record->span.duration_us = a; record->span.cpu_us = b - 1; record->span.node = c;
        break;
    case KT_INPUT: record->input.kind = x; record->input.count = y; record->input.os_us = a - 1; record->input.length_us = b; break;
    case KT_EVENT: record->event.kind = x; record->event.node = a; break;
    case KT_WAKE: record->wake.name = x; break;
    case KT_REQUEST: record->request.why = x; record->request.at = y; break;
    case KT_LOOP: record->loop.kind = (kt_loop_kind)(x % 3); record->loop.name = x % 3 ? y : 0; record->loop.until_us = x % 3 ? KT_ABSENT : a - 1; break;
    case KT_COUNTER: record->counter.frame = a; record->counter.name = x; record->counter.value = (int64_t)(y % 2 ? b : ~b); break;
    case KT_GAUGE: record->gauge.name = x; memcpy(&record->gauge.value, &a, sizeof a); break;
    case KT_MARK: record->mark.track = x; record->mark.name = y; break;
    case KT_NOTE: break;
    case KT_PLACEMENT: record->placement.node = a; record->placement.component = x; record->placement.answer = y; record->placement.why = z; break;
    }
    /* clang-format on */
}

/* Returns the text field `index` of `record`, or null past the last. */
static kt_text *get_text_field(kt_record *record, size_t index) {
    kt_text *session[] = {&record->session.kui, &record->session.app, &record->session.platform};
    if (record->kind == KT_SESSION)
        return index < KT_ARRAY_LENGTH(session) ? session[index] : nullptr;
    if (record->kind == KT_NAME)
        return index ? nullptr : &record->name.text;
    return record->kind == KT_NOTE && !index ? &record->note.text : nullptr;
}

static void generate_record(kt_record *record, kt_random *random) {
    static const uint32_t causes[] = {7, UINT32_MAX, 300};
    memset(record, 0, sizeof *record);
    record->kind = (kt_kind)kt_random_next_in_range(random, KT_SESSION, KT_PLACEMENT);
    record->time_us = kt_kind_is_timed(record->kind) ? generate_integer(random) >> 1 : 0;
    generate_fields(record, random);
    for (size_t i = 0; get_text_field(record, i); i++)
        *get_text_field(record, i) = generate_text(random);
    if (record->kind == KT_FRAME_BEGIN)
        record->begin.causes = causes;
}

static void assert_same_record(kt_record *actual, kt_record *expected) {
    require(actual->kind == expected->kind);
    for (size_t i = 0; get_text_field(actual, i); i++) {
        assert_text(*get_text_field(actual, i), get_text_field(expected, i)->data);
        *get_text_field(actual, i) = *get_text_field(expected, i);
    }
    if (actual->kind == KT_FRAME_BEGIN) {
        assert_memory_equal(actual->begin.causes, expected->begin.causes,
                            expected->begin.cause_count * 4);
        actual->begin.causes = expected->begin.causes;
    }
    expected->offset = actual->offset;
    assert_memory_equal(actual, expected, sizeof *actual);
}

/* Writes `count` random records, and sets `end_offsets` to the offset after each record. */
static void write_records(uint64_t seed, size_t count, kt_output *output, size_t *end_offsets) {
    kt_random random = {seed};
    kt_writer writer;
    kt_output_init(output);
    kt_writer_init(&writer, output);
    for (size_t i = 0; i < count; i++) {
        kt_record record;
        generate_record(&record, &random);
        kt_writer_put(&writer, &record);
        end_offsets[i] = kt_output_get_size(output);
    }
    kt_writer_destroy(&writer);
}

/* Reads all available records, compares each with the generated one, and returns their number. */
static size_t read_records(kt_reader *reader, kt_random *random) {
    for (size_t count = 0;; count++) {
        kt_record actual, expected;
        kt_error error;
        memset(&actual, 0, sizeof actual);
        kt_read result = kt_reader_next(reader, &actual, &error);
        if (result == KT_READ_END)
            return count;
        require(result == KT_READ_RECORD);
        generate_record(&expected, random);
        assert_same_record(&actual, &expected);
    }
}

static constexpr size_t RECORD_COUNT = 400;

TEST(test_reader_round_trips_records_fed_in_any_chunks) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        kt_output bytes;
        kt_error error;
        size_t end_offsets[RECORD_COUNT], count = 0;
        write_records(seed, RECORD_COUNT, &bytes, end_offsets);
        kt_random random = {seed}, size_random = {~seed};
        kt_reader *reader = kt_reader_new(&error);
        for (size_t offset = 0, size; offset < kt_output_get_size(&bytes); offset += size) {
            size = kt_random_next_in_range(&size_random, 0, 1U << seed % 14);
            size = kt_min(size, kt_output_get_size(&bytes) - offset);
            require(kt_reader_feed(reader, bytes.start + offset, size, &error));
            count += read_records(reader, &random);
        }
        assert_int_equal(count, RECORD_COUNT);
        assert_false(kt_reader_damage(reader).cut_off);
        kt_reader_free(reader);
        kt_output_free(&bytes);
    }
}

TEST(test_writer_creates_gzip_file_only_when_finished) {
    kt_error error;
    kt_random random = {5};
    const char *path = get_temp_path("output.kuitrace.gz");
    kt_writer *writer = kt_writer_open(path, &error);
    for (size_t i = 0; i < 50000; i++) {
        kt_record record;
        generate_record(&record, &random);
        kt_writer_put(writer, &record);
    }
    assert_int_equal(access(path, F_OK), -1);
    assert_true(kt_writer_finish(writer, &error));
    kt_writer_free(writer);
    kt_reader *reader = kt_reader_open(path, &error);
    assert_int_equal(read_records(reader, &(kt_random){5}), 50000);
    kt_reader_free(reader);
}

static void assert_truncated_file_reads(const char *path, size_t size, size_t record_count,
                                        size_t complete_size) {
    kt_error error;
    kt_reader *reader = kt_reader_open(path, &error);
    kt_recording *recording = kt_recording_open(path, nullptr, &error);
    require(reader && recording);
    assert_int_equal(read_records(reader, &(kt_random){9}), record_count);
    const kt_damage damages[] = {kt_reader_damage(reader), kt_recording_describe(recording).damage};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(damages); i++) {
        assert_int_equal(damages[i].cut_off, size > complete_size);
        assert_int_equal(damages[i].pending_offset, complete_size);
        assert_int_equal(damages[i].pending_bytes, size - complete_size);
    }
    kt_reader_free(reader);
    kt_recording_free(recording);
}

TEST(test_reader_returns_complete_records_of_truncated_file) {
    kt_output bytes;
    kt_error error;
    size_t end_offsets[RECORD_COUNT], record_count = 0;
    write_records(9, 80, &bytes, end_offsets);
    for (size_t size = 0; size <= kt_output_get_size(&bytes); size++) {
        const char *path = write_temp_file("cut.kuitrace", (kt_text){bytes.start, size});
        record_count += record_count < 80 && size == end_offsets[record_count];
        if (size >= KT_FILE_HEADER_SIZE) {
            assert_truncated_file_reads(path, size, record_count,
                                        record_count ? end_offsets[record_count - 1]
                                                     : KT_FILE_HEADER_SIZE);
            continue;
        }
        assert_null(kt_recording_open(path, nullptr, &error));
        assert_non_null(strstr(error.message, "not a kui recording (no KUITRACE header)"));
    }
    kt_output_free(&bytes);
}

static kt_reader *create_fed_reader(kt_text bytes) {
    kt_error error;
    kt_reader *reader = kt_reader_new(&error);
    require(reader && kt_reader_feed(reader, bytes.data, bytes.size, &error));
    return reader;
}

TEST(test_reader_accepts_unusual_encodings) {
    kt_reader *reader = create_fed_reader(
        KT_TEXT(KT_FILE_HEADER
                "\x63\x01\x14" /* An unknown tag does not move the time. */
                "\x0B\x01\x14" /* A short body does, to 10. */
                "\x0B\x11\x02\x85\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7F\x09\x09"
                "\x0B\x02\x63\x00" /* 50 back, clamped to 0. */));
    kt_record record;
    kt_error error;
    require(kt_reader_next(reader, &record, &error) == KT_READ_RECORD);
    assert_int_equal(record.time_us, 11);
    assert_int_equal(record.wake.name, 5); /* Overlong, with bits past 64 and trailing bytes. */
    require(kt_reader_next(reader, &record, &error) == KT_READ_RECORD);
    assert_int_equal(record.time_us, 0);
    assert_int_equal(kt_reader_damage(reader).malformed, 1);
    assert_int_equal(kt_reader_damage(reader).malformed_offset, 13);
    kt_reader_free(reader);
}

TEST(test_reader_follows_created_grown_and_replaced_file) {
    kt_output first, second;
    kt_error error;
    kt_record record;
    size_t end_offsets[RECORD_COUNT], second_end_offsets[RECORD_COUNT];
    write_records(1, 20, &first, end_offsets);
    write_records(2, 40, &second, second_end_offsets);
    kt_random random = {1};
    kt_reader *reader = kt_reader_watch(get_temp_path("live"), &error);
    assert_int_equal(read_records(reader, &random), 0);
    write_temp_file("live", (kt_text){first.start, end_offsets[4] + 1});
    assert_int_equal(read_records(reader, &random), 5);
    append_temp_file(
        "live", (kt_text){first.start + end_offsets[4] + 1, end_offsets[19] - end_offsets[4] - 1});
    assert_int_equal(read_records(reader, &random), 15);

    write_temp_file("live", kt_output_get_text(&second)); /* In place, and longer. */
    assert_int_equal(kt_reader_next(reader, &record, &error), KT_READ_RESTART);
    assert_int_equal(read_records(reader, &(kt_random){2}), 40);
    write_temp_file("live", (kt_text){second.start, second_end_offsets[2]});
    assert_int_equal(kt_reader_next(reader, &record, &error), KT_READ_RESTART);
    assert_int_equal(read_records(reader, &(kt_random){2}), 3);
    unlink(get_temp_path("live"));
    assert_int_equal(kt_reader_next(reader, &record, &error), KT_READ_END);
    write_temp_file("live", kt_output_get_text(&second));
    assert_int_equal(kt_reader_next(reader, &record, &error), KT_READ_RESTART);
    assert_int_equal(read_records(reader, &(kt_random){2}), 40);
    kt_reader_free(reader);
    kt_output_free(&first);
    kt_output_free(&second);
}

TEST(test_writer_reports_invalid_record) {
    kt_error error;
    const char *path = get_temp_path("invalid.kuitrace");
    kt_writer *writer = kt_writer_open(path, &error);
    kt_writer_put(writer, &(kt_record){.kind = (kt_kind)0});
    assert_false(kt_writer_finish(writer, &error));
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
    assert_string_equal(error.message, "invalid record.kind 0: expected 1 to 18");
    kt_writer_free(writer);
    assert_int_equal(access(path, F_OK), -1);
}

TEST(test_reader_rejects_null_arguments) {
    kt_error error;
    assert_null(kt_reader_open(nullptr, &error));
    assert_string_equal(error.message, "invalid argument: path is null");
    assert_null(kt_reader_open(get_temp_path("missing"), nullptr));
    assert_int_equal(kt_reader_next(nullptr, &(kt_record){.kind = KT_SPAN}, &error), KT_READ_ERROR);
    assert_int_equal(error.status, KT_ERR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reader_round_trips_records_fed_in_any_chunks),
        cmocka_unit_test(test_writer_creates_gzip_file_only_when_finished),
        cmocka_unit_test(test_reader_returns_complete_records_of_truncated_file),
        cmocka_unit_test(test_reader_accepts_unusual_encodings),
        cmocka_unit_test(test_reader_follows_created_grown_and_replaced_file),
        cmocka_unit_test(test_writer_reports_invalid_record),
        cmocka_unit_test(test_reader_rejects_null_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
