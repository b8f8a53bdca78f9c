/* Reads the indexed blocks of a recording, and the records in them in file order. Every read
 * verifies the block's checksum, so a file that was rewritten after indexing causes an error. */
#ifndef KT_INDEX_BLOCK_READER_H
#define KT_INDEX_BLOCK_READER_H

#include "format/record_decoder.h"
#include "index/event.h"
#include "index/recording.h"

/* Returns the checksum of `size` `bytes`, for kt_block.checksum. */
uint64_t kt_compute_block_checksum(const uint8_t *bytes, size_t size);

/* Replaces `bytes` with the block `block_index`, and initializes `decoder` for it. `causes` becomes
 * `decoder->causes`. Returns false and sets `error` if the read fails or the block has changed. Any
 * number of threads may call this at once. */
[[nodiscard]] bool kt_recording_open_block(const kt_recording *recording, size_t block_index,
                                           kt_byte_vector *bytes, uint32_t *causes,
                                           kt_record_decoder *decoder, kt_error *error);

/* Replaces `bytes` with the text of the point `note`, which may be invalid UTF-8, and sets `text`
 * to it. Returns false and sets `error` if the read fails. */
[[nodiscard]] bool kt_recording_read_note(const kt_recording *recording, const kt_point *note,
                                          kt_byte_vector *bytes, kt_text *text, kt_error *error);

/* Iterates over the valid records of consecutive blocks. Must not be moved while in use. */
typedef struct kt_record_iterator {
    const kt_recording *recording;
    size_t next_block_index; /* The current record is in the block before this one. */
    size_t end_block_index;
    kt_record_decoder decoder;
    kt_byte_vector bytes;
    uint32_t causes[KT_MAX_CAUSES];
} kt_record_iterator;

/* Initializes `iterator` for the blocks [`first_block_index`, `end_block_index`). */
void kt_record_iterator_init(kt_record_iterator *iterator, const kt_recording *recording,
                             size_t first_block_index, size_t end_block_index);

/* Decodes the next record into `record`; its text and causes are valid until the next call. Returns
 * KT_READ_RECORD, KT_READ_END, or KT_READ_ERROR with `error` set. */
[[nodiscard]] kt_read kt_record_iterator_read_next(kt_record_iterator *iterator, kt_record *record,
                                                   kt_error *error);

void kt_record_iterator_free(kt_record_iterator *iterator);

#endif
