/* The gzip encoder and decoder, each against zlib. */
#include "base/random.h"
#include "base/text.h"
#include "io/file_sink.h"
#include "io/input_stream.h"
#include "support/assertions.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>
#include <zlib.h>

static constexpr int GZIP_WINDOW_BITS = 16 + MAX_WBITS;

/* Appends `size` bytes in runs that are alternately compressible and incompressible. */
static void generate_content(kt_output *output, size_t size) {
    kt_random random = {size};
    for (size_t i = 0; i < size; i++)
        kt_output_write_char(output, (char)(i / 70'000 % 9 ? kt_random_next(&random) : i % 61 / 3));
}

/* Appends a gzip member with every optional header field. */
static void compress_with_zlib(kt_output *output, kt_text content, int level) {
    z_stream stream = {.next_in = (Bytef *)content.data, .avail_in = (uInt)content.size};
    gz_header header = {.name = (Bytef *)"name",
                        .comment = (Bytef *)"comment",
                        .extra = (Bytef *)"XY\0",
                        .extra_len = 4,
                        .hcrc = 1};
    require(deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) ==
            Z_OK);
    require(deflateSetHeader(&stream, &header) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        stream.next_out = (Bytef *)kt_output_reserve(output);
        stream.avail_out = KT_OUTPUT_RESERVE_SIZE;
        status = deflate(&stream, Z_FINISH);
        output->cursor = (char *)stream.next_out;
    }
    deflateEnd(&stream);
}

/* Asserts that `compressed` is exactly one gzip member that holds `expected`. */
static void assert_single_member(kt_text compressed, kt_text expected) {
    Bytef *actual = malloc(expected.size + 1);
    z_stream stream = {.next_in = (Bytef *)compressed.data,
                       .avail_in = (uInt)compressed.size,
                       .next_out = actual,
                       .avail_out = (uInt)expected.size + 1};
    require(actual && inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(stream.avail_in, 0);
    assert_true(kt_text_equals((kt_text){(char *)actual, stream.total_out}, expected));
    inflateEnd(&stream);
    free(actual);
}

static void compress_with_sink(kt_output *compressed, kt_text content, size_t thread_count) {
    kt_thread_pool *pool = kt_thread_pool_create(thread_count, nullptr);
    kt_output output;
    require(kt_output_attach(&output, kt_file_sink_open(get_temp_path("out"), true, nullptr)));
    kt_file_sink_set_thread_pool(output.sink, pool);
    size_t first_size = content.size / 3;
    kt_output_write_bytes(&output, content.data, first_size);
    assert_true(kt_output_flush(&output, nullptr));
    kt_output_write_text(&output, kt_text_remove_prefix(content, first_size));
    assert_true(kt_output_finish(&output, nullptr));
    kt_output_free(&output);
    kt_thread_pool_free(pool);
    read_file(get_temp_path("out"), compressed);
    remove(get_temp_path("out"));
}

TEST(test_gzip_sink_writes_same_single_member_on_any_thread_count) {
    static const size_t sizes[] = {0, 1, 300, 15 * KT_FILE_SINK_BUFFER_SIZE + 7};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(sizes); i++) {
        kt_output content, serial, parallel;
        kt_output_init(&content);
        kt_output_init(&serial);
        kt_output_init(&parallel);
        generate_content(&content, sizes[i]);
        compress_with_sink(&serial, kt_output_get_text(&content), 1);
        compress_with_sink(&parallel, kt_output_get_text(&content), 2);
        assert_single_member(kt_output_get_text(&serial), kt_output_get_text(&content));
        assert_true(kt_text_equals(kt_output_get_text(&parallel), kt_output_get_text(&serial)));
        kt_output_free(&content);
        kt_output_free(&serial);
        kt_output_free(&parallel);
    }
}

typedef struct read_result {
    bool has_succeeded, is_truncated;
    uint64_t trailing_data_offset;
} read_result;

/* Reads `input` through a stream, `chunk_size` bytes at a time, and replaces `output` with it. */
static read_result read_stream(kt_text input, size_t chunk_size, kt_output *output) {
    kt_input_stream stream;
    int fd = kt_open_input_fd(write_temp_file("in", input), nullptr);
    require(kt_input_stream_open(&stream, fd, "in", nullptr));
    kt_output_clear(output);
    ssize_t size;
    do {
        size = kt_input_stream_read(&stream, kt_output_reserve(output), chunk_size, nullptr);
        output->cursor += size < 0 ? 0 : size;
    } while (size == (ssize_t)chunk_size);
    read_result result = {size >= 0, stream.is_truncated, stream.trailing_data_offset};
    kt_input_stream_close(&stream);
    return result;
}

TEST(test_input_stream_concatenates_members_at_any_alignment) {
    kt_output compressed, expected, actual;
    kt_output_init(&compressed);
    kt_output_init(&expected);
    kt_output_init(&actual);
    for (size_t size = 0; kt_output_get_size(&compressed) < 40 * (size_t)KT_BLOCK_BYTES; size++) {
        size_t start = kt_output_get_size(&expected);
        generate_content(&expected, size % 1000 ? size % 90 : 100'000);
        compress_with_zlib(&compressed, kt_text_remove_prefix(kt_output_get_text(&expected), start),
                           (int)(size % 10));
    }
    static const size_t chunk_sizes[] = {7, KT_OUTPUT_RESERVE_SIZE};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(chunk_sizes); i++) {
        read_result result = read_stream(kt_output_get_text(&compressed), chunk_sizes[i], &actual);
        assert_true(result.has_succeeded);
        assert_false(result.is_truncated);
        assert_int_equal(result.trailing_data_offset, 0);
        assert_true(kt_text_equals(kt_output_get_text(&actual), kt_output_get_text(&expected)));
    }
    kt_output_free(&compressed);
    kt_output_free(&expected);
    kt_output_free(&actual);
}

TEST(test_input_stream_detects_truncation_corruption_and_trailing_data) {
    kt_output compressed, content, actual;
    kt_output_init(&compressed);
    kt_output_init(&content);
    kt_output_init(&actual);
    generate_recording(4, 1, &content);
    kt_text expected = kt_output_get_text(&content);
    compress_with_zlib(&compressed, expected, 6);
    size_t size = kt_output_get_size(&compressed);
    for (size_t offset = 2; offset < size; offset++) {
        read_result result = read_stream((kt_text){compressed.start, offset}, 100, &actual);
        assert_true(result.has_succeeded);
        assert_true(result.is_truncated);
        assert_true(kt_text_starts_with(expected, kt_output_get_text(&actual)));
        compressed.start[offset] ^= (char)(1 << offset % 8);
        result = read_stream(kt_output_get_text(&compressed), 100, &actual);
        if (result.has_succeeded && !result.is_truncated)
            assert_true(kt_text_equals(kt_output_get_text(&actual), expected));
        compressed.start[offset] ^= (char)(1 << offset % 8);
    }
    kt_output_write_repeated(&compressed, '\0', 3 * (size_t)KT_BLOCK_BYTES);
    assert_int_equal(
        read_stream(kt_output_get_text(&compressed), 100, &actual).trailing_data_offset, 0);
    kt_output_write_char(&compressed, 'x');
    assert_int_equal(
        read_stream(kt_output_get_text(&compressed), 100, &actual).trailing_data_offset, size);
    assert_true(kt_text_equals(kt_output_get_text(&actual), expected));
    kt_output_free(&compressed);
    kt_output_free(&content);
    kt_output_free(&actual);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gzip_sink_writes_same_single_member_on_any_thread_count),
        cmocka_unit_test(test_input_stream_concatenates_members_at_any_alignment),
        cmocka_unit_test(test_input_stream_detects_truncation_corruption_and_trailing_data),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
