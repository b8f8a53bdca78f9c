/* gzip compression in chunks that can be compressed in parallel.
 *
 * Each chunk is compressed independently and ends on a byte boundary, so the chunks
 * concatenate to one deflate stream. The file is a single gzip member, because browsers reject
 * several.
 */
#ifndef KT_IO_GZIP_ENCODER_H
#define KT_IO_GZIP_ENCODER_H

#include "base/vector.h"

/* Zero-initialize before the first use; the buffers are then reused. */
typedef struct kt_gzip_chunk {
    kt_byte_vector compressed_bytes;
    size_t input_size;
    uint32_t input_crc;
    kt_byte_vector workspace;
} kt_gzip_chunk;

/* Replaces `chunk` with the compression of `size` `bytes`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_gzip_chunk_compress(kt_gzip_chunk *chunk, const void *bytes, size_t size);

void kt_gzip_chunk_free(kt_gzip_chunk *chunk);

/* The state of one gzip file. Zero-initialize before use. */
typedef struct kt_gzip_encoder {
    bool is_header_written;
    uint64_t input_size;
    uint32_t input_crc;
} kt_gzip_encoder;

/* Both write the next part of the file to `fd`, and return 0 or an errno value. */
int kt_gzip_encoder_write_chunk(kt_gzip_encoder *encoder, int fd, const kt_gzip_chunk *chunk);
int kt_gzip_encoder_finish(kt_gzip_encoder *encoder, int fd);

#endif
