#include "io/input_stream.h"

#include "base/arithmetic.h"
#include "base/config.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/file.h"
#include "kuitrace/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

static constexpr size_t BUFFER_SIZE = 2 * KT_BLOCK_BYTES;
static constexpr size_t GZIP_MAGIC_SIZE = 2;

typedef enum gzip_stage { BEFORE_MEMBER, IN_HEADER, IN_BODY, AFTER_LAST_MEMBER } gzip_stage;

struct kt_gzip_decoder {
    gzip_stage stage;
    struct isal_gzip_header header;
    struct inflate_state state;
};

bool kt_has_gzip_magic(kt_text prefix) {
    return kt_text_starts_with(prefix, KT_TEXT("\x1f\x8b"));
}

int kt_open_input_fd(const char *path, kt_error *error) {
    int fd = kt_path_is_stdio(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        kt_error_set_system(error, kt_get_input_display_name(path), errno);
    return fd;
}

bool kt_check_input_size(uint64_t size, const char *name, kt_error *error) {
    if (size > KT_MAX_INPUT_BYTES)
        return kt_fail_limit(error, name, KT_ABSENT, KT_MAX_INPUT_BYTES, "bytes in one input");
    return true;
}

bool kt_input_stream_open(kt_input_stream *stream, int fd, const char *name, kt_error *error) {
    *stream = (kt_input_stream){.name = name, .fd = fd, .buffer = malloc(BUFFER_SIZE)};
    if (!stream->buffer) {
        kt_input_stream_close(stream);
        return kt_fail_memory(error);
    }
    return true;
}

void kt_input_stream_close(kt_input_stream *stream) {
    if (stream->name)
        close(stream->fd);
    free(stream->decoder);
    free(stream->buffer);
    *stream = (kt_input_stream){};
}

/* Reads up to `size` > 0 `bytes` from the descriptor, and adds their number to `total_size`. */
static bool read_raw(kt_input_stream *stream, uint8_t *bytes, size_t size, size_t *total_size,
                     kt_error *error) {
    ssize_t read_size = kt_read_available(stream->fd, bytes, size);
    if (read_size < 0)
        return kt_fail_system(error, stream->name, errno);
    stream->is_at_end = !read_size;
    stream->raw_size += (size_t)read_size;
    *total_size += (size_t)read_size;
    return kt_check_input_size(stream->raw_size, stream->name, error);
}

static kt_text get_buffered_bytes(const kt_input_stream *stream) {
    return (kt_text){(const char *)stream->buffer + stream->buffer_start,
                     stream->buffer_end - stream->buffer_start};
}

/* Returns the input offset of the first unconsumed byte. */
static uint64_t get_raw_offset(const kt_input_stream *stream) {
    return stream->raw_size - get_buffered_bytes(stream).size;
}

/* Reads until at least `min_size` bytes are buffered or the input ends. */
static bool fill_buffer(kt_input_stream *stream, size_t min_size, kt_error *error) {
    kt_text buffered = get_buffered_bytes(stream);
    if (buffered.size >= min_size)
        return true;
    memmove(stream->buffer, buffered.data, buffered.size);
    stream->buffer_start = 0;
    stream->buffer_end = buffered.size;
    while (stream->buffer_end < min_size && !stream->is_at_end)
        if (!read_raw(stream, stream->buffer + stream->buffer_end, BUFFER_SIZE - stream->buffer_end,
                      &stream->buffer_end, error))
            return false;
    return true;
}

static bool read_plain(kt_input_stream *stream, uint8_t *bytes, size_t size, size_t *read_size,
                       kt_error *error) {
    kt_text buffered = get_buffered_bytes(stream);
    *read_size = kt_min(size, buffered.size);
    memcpy(bytes, buffered.data, *read_size);
    stream->buffer_start += *read_size;
    while (*read_size < size && !stream->is_at_end)
        if (!read_raw(stream, bytes + *read_size, size - *read_size, read_size, error))
            return false;
    return true;
}

/* Consumes the zero bytes with which tar and tape devices pad a file, and records anything else. */
static bool skip_padding(kt_input_stream *stream, kt_error *error) {
    uint64_t member_end_offset = get_raw_offset(stream);
    while (get_buffered_bytes(stream).size) {
        if (stream->buffer[stream->buffer_start++]) {
            stream->trailing_data_offset = member_end_offset;
            break;
        }
        if (!fill_buffer(stream, 1, error))
            return false;
    }
    return true;
}

static bool start_next_member(kt_input_stream *stream, kt_error *error) {
    kt_gzip_decoder *decoder = stream->decoder;
    if (!fill_buffer(stream, GZIP_MAGIC_SIZE, error))
        return false;
    if (!kt_has_gzip_magic(get_buffered_bytes(stream))) {
        decoder->stage = AFTER_LAST_MEMBER;
        return skip_padding(stream, error);
    }
    isal_inflate_init(&decoder->state);
    isal_gzip_header_init(&decoder->header);
    decoder->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    decoder->stage = IN_HEADER;
    return true;
}

/* Decodes the buffered input of the current member into `size` > 0 `bytes`, and adds the number of
 * decoded bytes to `total_size`. */
static bool decode_member(kt_input_stream *stream, uint8_t *bytes, size_t size, size_t *total_size,
                          kt_error *error) {
    if (!fill_buffer(stream, 1, error))
        return false;
    kt_gzip_decoder *decoder = stream->decoder;
    struct inflate_state *state = &decoder->state;
    size_t input_size = get_buffered_bytes(stream).size;
    state->next_in = stream->buffer + stream->buffer_start;
    state->avail_in = (uint32_t)input_size;
    state->next_out = bytes;
    state->avail_out = (uint32_t)size;
    int status = decoder->stage == IN_HEADER ? isal_read_gzip_header(state, &decoder->header)
                                             : isal_inflate(state);
    stream->buffer_start = stream->buffer_end - state->avail_in;
    *total_size += size - state->avail_out;
    if (status < 0)
        return kt_fail(error, KT_ERR_FORMAT, "%s: corrupt gzip data (before byte %" PRIu64 ")",
                       stream->name, get_raw_offset(stream));
    if (decoder->stage == IN_HEADER && status == ISAL_DECOMP_OK) {
        decoder->stage = IN_BODY;
    } else if (state->block_state == ISAL_BLOCK_FINISH) {
        decoder->stage = BEFORE_MEMBER;
    } else if (!input_size && state->avail_out == size) {
        stream->is_truncated = true;
        decoder->stage = AFTER_LAST_MEMBER;
    }
    return true;
}

static bool read_gzip(kt_input_stream *stream, uint8_t *bytes, size_t size, size_t *read_size,
                      kt_error *error) {
    while (*read_size < size && stream->decoder->stage != AFTER_LAST_MEMBER) {
        bool has_advanced =
            stream->decoder->stage == BEFORE_MEMBER
                ? start_next_member(stream, error)
                : decode_member(stream, bytes + *read_size, size - *read_size, read_size, error);
        if (!has_advanced)
            return false;
    }
    /* A small input must not be able to fill the disk. */
    uint64_t total_size = stream->size + *read_size;
    if (total_size > KT_MAX_UNCHECKED_GZIP_BYTES &&
        total_size / KT_MAX_GZIP_RATIO > get_raw_offset(stream))
        return kt_fail(error, KT_ERR_LIMIT,
                       "%s: gzip compression ratio %" PRIu64
                       " exceeds the limit of %u; decompress the file first",
                       stream->name, total_size / get_raw_offset(stream), KT_MAX_GZIP_RATIO);
    return kt_check_input_size(total_size, stream->name, error);
}

static bool detect_gzip(kt_input_stream *stream, kt_error *error) {
    if (!fill_buffer(stream, GZIP_MAGIC_SIZE, error))
        return false;
    if (!kt_has_gzip_magic(get_buffered_bytes(stream)))
        return true;
    stream->decoder = kt_allocate(1, sizeof *stream->decoder, error);
    return stream->decoder != nullptr;
}

ssize_t kt_input_stream_read(kt_input_stream *stream, void *bytes, size_t size, kt_error *error) {
    if (!stream->raw_size && !detect_gzip(stream, error))
        return -1;
    size_t read_size = 0;
    if (!(stream->decoder ? read_gzip : read_plain)(stream, bytes, size, &read_size, error))
        return -1;
    stream->size += read_size;
    return (ssize_t)read_size;
}
