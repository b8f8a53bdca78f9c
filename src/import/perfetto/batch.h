/* Decompresses a batch of packets. */
#ifndef KT_IMPORT_PERFETTO_BATCH_H
#define KT_IMPORT_PERFETTO_BATCH_H

#include "base/vector.h"

typedef enum kt_batch_codec { KT_BATCH_ZLIB, KT_BATCH_ZSTD } kt_batch_codec;

/* Replaces `packets` with the decompressed `batch`, followed by KT_PADDING zero bytes. Returns
 * KT_OK, KT_ERR_MEMORY, KT_ERR_FORMAT for corrupt data, or KT_ERR_LIMIT if the result exceeds
 * KT_MAX_PACKET_BYTES. */
[[nodiscard]] kt_status kt_decompress_batch(kt_batch_codec codec, kt_text batch,
                                            kt_byte_vector *packets);

#endif
