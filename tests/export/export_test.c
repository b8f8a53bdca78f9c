/* The public export API, and the validity of the directly encoded Perfetto packets. */
#include "format/perfetto_export.pb-c.h"
#include "index/recording.h"
#include "kuitrace/export.h"
#include "support/assertions.h"
#include "support/random_recording.h"

#include <cjson/cJSON.h>

/* Exports to a temporary file, and initializes `content` with its bytes. */
static void export_to_memory(const kt_recording *recording, kt_export_request request,
                             kt_output *content) {
    kt_export_result result;
    kt_error error;
    require(kt_export(recording, &request, get_temp_path("out"), &result, &error));
    kt_output_init(content);
    read_file(get_temp_path("out"), content);
    if (request.format != KT_FORMAT_PPROF)
        assert_int_equal(result.bytes, kt_output_get_size(content));
}

static Kt__Perfetto__Trace *unpack_trace(const kt_output *content) {
    kt_text bytes = kt_output_get_text(content);
    Kt__Perfetto__Trace *trace =
        kt__perfetto__trace__unpack(nullptr, bytes.size, (const uint8_t *)bytes.data);
    require(trace);
    /* Equal sizes mean that every length and varint has its shortest encoding. */
    assert_int_equal(kt__perfetto__trace__get_packed_size(trace), bytes.size);
    return trace;
}

/* Asserts that the schema covers every field, and returns the number of `id` annotations. */
static size_t count_perfetto_spans(const kt_output *content) {
    Kt__Perfetto__Trace *trace = unpack_trace(content);
    constexpr uint32_t ID_IID = 5;
    size_t span_count = 0;
    for (size_t i = 0; i < trace->n_packet; i++) {
        const Kt__Perfetto__Event *event = trace->packet[i]->track_event;
        assert_int_equal(trace->packet[i]->base.n_unknown_fields, 0);
        if (!event)
            continue;
        assert_int_equal(event->base.n_unknown_fields, 0);
        for (size_t k = 0; k < event->n_debug_annotations; k++) {
            assert_int_equal(event->debug_annotations[k]->base.n_unknown_fields, 0);
            span_count += event->debug_annotations[k]->name_iid == ID_IID;
        }
    }
    kt__perfetto__trace__free_unpacked(trace, nullptr);
    return span_count;
}

/* Asserts that `content` is valid JSON, and returns the number of occurrences of `substring`. */
static size_t count_in_json(kt_output *content, const char *substring) {
    const char *json = kt_output_get_string(content);
    cJSON *document = cJSON_ParseWithOpts(json, nullptr, true);
    assert_non_null(document);
    cJSON_Delete(document);
    size_t count = 0;
    for (const char *match = json; (match = strstr(match, substring)); match++)
        count++;
    return count;
}

static size_t count_recorded_spans(const char *path) {
    kt_error error;
    kt_reader *reader = kt_reader_open(path, &error);
    require(reader);
    size_t span_count = 0;
    for (kt_record record; kt_reader_next(reader, &record, &error) == KT_READ_RECORD;)
        span_count += record.kind == KT_SPAN;
    kt_reader_free(reader);
    return span_count;
}

TEST(test_export_of_inconsistent_input_has_the_same_spans_in_every_format) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        kt_record spans[RANDOM_SPAN_COUNT];
        kt_recording *recording = open_random_recording(seed, spans);
        uint64_t frame = kt_recording_get_frame(recording, seed)->number;
        kt_scope scope = {seed % 2 ? KT_RANGE_FRAMES : KT_RANGE_WHOLE, .from = frame, .to = frame};
        size_t expected_count = RANDOM_SPAN_COUNT;
        for (kt_format format = 0; format < KT_FORMAT_COUNT; format++) {
            kt_output content;
            export_to_memory(recording, (kt_export_request){format, scope, 0}, &content);
            if (format == KT_FORMAT_KUITRACE && scope.range == KT_RANGE_WHOLE)
                assert_int_equal(count_recorded_spans(get_temp_path("out")), expected_count);
            if (format == KT_FORMAT_CHROME && scope.range != KT_RANGE_WHOLE)
                expected_count = count_in_json(&content, "\"self_us\":");
            if (format == KT_FORMAT_CHROME || format == KT_FORMAT_FIREFOX)
                assert_int_equal(count_in_json(&content, "\"self_us\":"), expected_count);
            if (format == KT_FORMAT_PERFETTO)
                assert_int_equal(count_perfetto_spans(&content), expected_count);
            if (format == KT_FORMAT_SPEEDSCOPE)
                assert_in_range(count_in_json(&content, "\"O\""), expected_count, SIZE_MAX);
            kt_output_free(&content);
        }
        kt_recording_free(recording);
    }
}

/* The sizes of the note's string, annotation, event and packet each cross 2^7 and 2^14. */
TEST(test_perfetto_encodes_text_of_every_size) {
    constexpr size_t RANGE_SIZE = 140;
    constexpr size_t SECOND_RANGE_START = (1 << 14) - 100;
    static char text[SECOND_RANGE_START + RANGE_SIZE];
    memset(text, 'x', sizeof text);
    kt_error error;
    kt_writer *writer = kt_writer_open(get_temp_path("in"), &error);
    require(writer);
    size_t sizes[2 * RANGE_SIZE];
    for (size_t i = 0; i < KT_ARRAY_LENGTH(sizes); i++) {
        sizes[i] = i < RANGE_SIZE ? i + 1 : SECOND_RANGE_START + i - RANGE_SIZE;
        kt_writer_put(writer, &(kt_record){KT_NOTE, i, .note = {{text, sizes[i]}}});
    }
    kt_recording *recording = finish_and_open_recording(writer);
    kt_output content;
    export_to_memory(recording, (kt_export_request){.format = KT_FORMAT_PERFETTO}, &content);
    Kt__Perfetto__Trace *trace = unpack_trace(&content);
    size_t note_count = 0;
    for (size_t i = 0; i < trace->n_packet; i++) {
        const Kt__Perfetto__Event *event = trace->packet[i]->track_event;
        if (!event)
            continue;
        require(event->n_debug_annotations == 1 && note_count < KT_ARRAY_LENGTH(sizes));
        ProtobufCBinaryData value = event->debug_annotations[0]->string_value;
        assert_int_equal(value.len, sizes[note_count++]);
        assert_memory_equal(value.data, text, value.len);
    }
    assert_int_equal(note_count, KT_ARRAY_LENGTH(sizes));
    kt__perfetto__trace__free_unpacked(trace, nullptr);
    kt_output_free(&content);
    kt_recording_free(recording);
}

static void assert_export_fails(const kt_recording *recording, kt_export_request request,
                                const char *path, kt_status expected_status) {
    kt_export_result result;
    kt_error error;
    assert_false(kt_export(recording, &request, path, &result, &error));
    assert_int_equal(error.status, expected_status);
    assert_false(kt_export(recording, &request, path, nullptr, nullptr));
}

TEST(test_export_reports_the_status_of_each_failure) {
    kt_error error;
    kt_writer *writer = kt_writer_open(get_temp_path("in"), &error);
    require(writer);
    for (uint32_t i = 0; i < KT_MAX_ROWS; i++)
        kt_writer_put(writer,
                      &(kt_record){KT_SPAN, i, .span = {.id = i + 1, .duration_us = KT_MAX_ROWS}});
    kt_recording *recording = finish_and_open_recording(writer);
    assert_export_fails(recording, (kt_export_request){.format = KT_FORMAT_SPEEDSCOPE},
                        get_temp_path("out"), KT_ERR_LIMIT);
    assert_export_fails(recording, (kt_export_request){.format = KT_FORMAT_COUNT},
                        get_temp_path("out"), KT_ERR_ARGUMENT);
    assert_export_fails(recording, (kt_export_request){.scope.hide_unchanged = true},
                        get_temp_path("out"), KT_ERR_NOT_FOUND);
    assert_export_fails(recording, (kt_export_request){.min_us = 1}, get_temp_path("in"),
                        KT_ERR_IO);
    assert_export_fails(recording, (kt_export_request){}, nullptr, KT_ERR_ARGUMENT);
    assert_export_fails(nullptr, (kt_export_request){}, get_temp_path("out"), KT_ERR_ARGUMENT);
    kt_recording_free(recording);
}

TEST(test_format_is_found_by_name_and_by_path) {
    kt_format actual;
    for (kt_format format = 0; format < KT_FORMAT_COUNT; format++) {
        assert_true(kt_format_named(kt_format_name(format), &actual));
        assert_int_equal(actual, format);
    }
    assert_false(kt_format_named("", &actual));
    assert_false(kt_format_named(nullptr, &actual));
    assert_null(kt_format_name(KT_FORMAT_COUNT));
    assert_int_equal(kt_format_of_path("a.pb"), KT_FORMAT_KUITRACE);
    assert_int_equal(kt_format_of_path(".gz"), KT_FORMAT_KUITRACE);
    assert_int_equal(kt_format_of_path("a.FIREFOX.json.GZ"), KT_FORMAT_FIREFOX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_export_of_inconsistent_input_has_the_same_spans_in_every_format),
        cmocka_unit_test(test_perfetto_encodes_text_of_every_size),
        cmocka_unit_test(test_export_reports_the_status_of_each_failure),
        cmocka_unit_test(test_format_is_found_by_name_and_by_path)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
