/* An input that is read once, sequentially. gzip is detected by content and decompressed. */
#ifndef KT_IO_INPUT_STREAM_H
#define KT_IO_INPUT_STREAM_H

#include "kuitrace/base.h"

#include <sys/types.h>

typedef struct kt_gzip_decoder kt_gzip_decoder;

/* A zero-initialized stream is closed. */
typedef struct kt_input_stream {
    const char *name; /* For messages; null if the stream is closed. */
    int fd;
    uint64_t size;     /* The bytes returned so far. */
    bool is_truncated; /* The input ended inside a gzip member. */
    /* The offset of ignored bytes, other than zero padding, after the last gzip member; or 0. */
    uint64_t trailing_data_offset;

    kt_gzip_decoder *decoder; /* Null unless the input is gzip. */
    uint8_t *buffer;
    size_t buffer_start, buffer_end; /* The unconsumed bytes. */
    uint64_t raw_size;               /* The bytes read from `fd` so far. */
    bool is_at_end;                  /* `fd` has no more bytes. */
} kt_input_stream;

/* Returns whether `prefix` starts with gzip's magic number. */
bool kt_has_gzip_magic(kt_text prefix);

/* Returns a new descriptor for `path`, or for standard input if `path` is "-". Returns -1 and sets
 * `error` on failure. */
[[nodiscard]] int kt_open_input_fd(const char *path, kt_error *error);

/* Opens `stream` on `fd` without reading from it. `name` must outlive the stream. The stream owns
 * `fd`. On failure, closes both, sets `error` and returns false. */
[[nodiscard]] bool kt_input_stream_open(kt_input_stream *stream, int fd, const char *name,
                                        kt_error *error);

/* Reads `size` < 2^31 `bytes`. Returns their number, which is less than `size` only at the end of
 * the input. Returns -1 and sets `error` on a read error, corrupt gzip data or an exceeded limit.
 */
[[nodiscard]] ssize_t kt_input_stream_read(kt_input_stream *stream, void *bytes, size_t size,
                                           kt_error *error);

void kt_input_stream_close(kt_input_stream *stream);

/* Returns false and sets `error` if `size`, of the input `name`, exceeds KT_MAX_INPUT_BYTES. */
[[nodiscard]] bool kt_check_input_size(uint64_t size, const char *name, kt_error *error);

#endif
