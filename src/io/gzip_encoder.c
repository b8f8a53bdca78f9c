#include "io/gzip_encoder.h"

#include "base/arithmetic.h"
#include "io/file.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

/* ISA-L's level 2 compresses as well as zlib's level 1, and four to five times faster. */
static constexpr uint32_t COMPRESSION_LEVEL = 2;
static constexpr uint32_t WORKSPACE_SIZE = ISAL_DEF_LVL2_DEFAULT;

/* Without history, ISA-L 2.30 hashes the address of its stream, so the compressed bytes would vary
 * between runs. This many bytes are therefore stored, and are the dictionary of the rest. */
static constexpr size_t MAX_STORED_SIZE = 8;

/* Appends a deflate block of `size` uncompressed `bytes`. `output` must have the capacity. */
static void append_stored_block(kt_byte_vector *output, const uint8_t *bytes, uint8_t size) {
    const uint8_t header[] = {0, size, 0, (uint8_t)~size, 0xFF};
    memcpy(output->items + output->count, header, sizeof header);
    memcpy(output->items + output->count + sizeof header, bytes, size);
    output->count += sizeof header + size;
}

bool kt_gzip_chunk_compress(kt_gzip_chunk *chunk, const void *bytes, size_t size) {
    /* Incompressible data takes at most nine bits a byte. */
    size_t max_compressed_size = size + size / 8 + 2 * (size_t)ISAL_DEF_MAX_HDR_SIZE;
    kt_byte_vector *output = &chunk->compressed_bytes;
    output->count = 0;
    if (!KT_VECTOR_RESERVE(*output, max_compressed_size) ||
        !KT_VECTOR_RESERVE(chunk->workspace, WORKSPACE_SIZE))
        return false;
    uint8_t stored_size = (uint8_t)kt_min(size, MAX_STORED_SIZE);
    append_stored_block(output, bytes, stored_size);
    /* The init function leaves members unset that affect the compressed bytes. */
    struct isal_zstream stream = {};
    isal_deflate_init(&stream);
    stream.level = COMPRESSION_LEVEL;
    stream.level_buf = chunk->workspace.items;
    stream.level_buf_size = WORKSPACE_SIZE;
    stream.flush = FULL_FLUSH;
    stream.next_in = (uint8_t *)bytes + stored_size;
    stream.avail_in = (uint32_t)(size - stored_size);
    stream.next_out = output->items + output->count;
    stream.avail_out = (uint32_t)(max_compressed_size - output->count);
    if (isal_deflate_set_dict(&stream, (uint8_t *)bytes, stored_size) != COMP_OK ||
        isal_deflate(&stream) != COMP_OK || stream.avail_in || !stream.avail_out)
        return false;
    output->count += stream.total_out;
    chunk->input_size = size;
    chunk->input_crc = crc32_gzip_refl(0, bytes, size);
    return true;
}

void kt_gzip_chunk_free(kt_gzip_chunk *chunk) {
    KT_VECTOR_FREE(chunk->compressed_bytes);
    KT_VECTOR_FREE(chunk->workspace);
}

/* Writes `size` `bytes` to `fd`, preceded by the gzip header if they are the first. */
static int write_after_header(kt_gzip_encoder *encoder, int fd, const void *bytes, size_t size) {
    /* RFC 1952: magic, deflate, no flags, no modification time, fastest algorithm, Unix. */
    static const uint8_t header[] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 4, 3};
    int error_number = encoder->is_header_written ? 0 : kt_write_all(fd, header, sizeof header);
    encoder->is_header_written = true;
    return error_number ? error_number : kt_write_all(fd, bytes, size);
}

int kt_gzip_encoder_write_chunk(kt_gzip_encoder *encoder, int fd, const kt_gzip_chunk *chunk) {
    encoder->input_crc =
        (uint32_t)crc32_combine(encoder->input_crc, chunk->input_crc, (z_off_t)chunk->input_size);
    encoder->input_size += chunk->input_size;
    return write_after_header(encoder, fd, chunk->compressed_bytes.items,
                              chunk->compressed_bytes.count);
}

int kt_gzip_encoder_finish(kt_gzip_encoder *encoder, int fd) {
    /* An empty final deflate block, the CRC-32, and the input size modulo 2^32. */
    uint8_t trailer[10] = {0x03, 0x00};
    memcpy(trailer + 2, &encoder->input_crc, 4);
    memcpy(trailer + 6, &encoder->input_size, 4);
    return write_after_header(encoder, fd, trailer, sizeof trailer);
}
