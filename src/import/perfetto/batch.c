#include "import/perfetto/batch.h"

#include "base/arithmetic.h"
#include "base/config.h"
#include "kuitrace/limits.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Both decompress `batch` into at most `*size` bytes and update `size`. They return KT_ERR_LIMIT if
 * that is too few. */

static kt_status decompress_zlib(kt_text batch, uint8_t *destination, size_t *size) {
    uLongf result_size = *size;
    int result = uncompress(destination, &result_size, (const Bytef *)batch.data, batch.size);
    *size = result_size;
    if (result == Z_OK)
        return KT_OK;
    return result == Z_BUF_ERROR   ? KT_ERR_LIMIT
           : result == Z_MEM_ERROR ? KT_ERR_MEMORY
                                   : KT_ERR_FORMAT;
}

static kt_status decompress_zstd(kt_text batch, uint8_t *destination, size_t *size) {
    *size = ZSTD_decompress(destination, *size, batch.data, batch.size);
    switch (ZSTD_getErrorCode(*size)) {
    case ZSTD_error_no_error:
        return KT_OK;
    case ZSTD_error_dstSize_tooSmall:
        return KT_ERR_LIMIT;
    case ZSTD_error_memory_allocation:
        return KT_ERR_MEMORY;
    default:
        return KT_ERR_FORMAT;
    }
}

/* A batch does not state its size, so the buffer grows until it fits. Later batches reuse it. */
kt_status kt_decompress_batch(kt_batch_codec codec, kt_text batch, kt_byte_vector *packets) {
    packets->count = 0;
    size_t capacity = kt_max(kt_subtract_saturating(packets->capacity, KT_PADDING), KT_BLOCK_BYTES);
    for (;; capacity *= 4) {
        size_t size = capacity = kt_min(capacity, KT_MAX_PACKET_BYTES);
        if (!KT_VECTOR_RESERVE(*packets, capacity + KT_PADDING))
            return KT_ERR_MEMORY;
        kt_status status = codec == KT_BATCH_ZLIB ? decompress_zlib(batch, packets->items, &size)
                                                  : decompress_zstd(batch, packets->items, &size);
        if (status == KT_OK) {
            packets->count = size;
            memset(packets->items + size, 0, KT_PADDING);
        }
        if (status != KT_ERR_LIMIT || capacity == KT_MAX_PACKET_BYTES)
            return status;
    }
}
