#include "index/block_reader.h"

#include "io/input_file.h"

#include <xxhash.h>

/* Redirects XXH3_64bits to a version that selects AVX2 at run time, which is twice as fast. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

uint64_t kt_compute_block_checksum(const uint8_t *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

bool kt_recording_open_block(const kt_recording *recording, size_t block_index,
                             kt_byte_vector *bytes, uint32_t *causes, kt_record_decoder *decoder,
                             kt_error *error) {
    const kt_block *block = &recording->blocks.items[block_index];
    if (!kt_input_file_read(&recording->file, block->offset, block->size, bytes, error))
        return false;
    if (kt_compute_block_checksum(bytes->items, block->size) != block->checksum)
        return kt_fail_input_changed(error, &recording->file, block->offset);
    *decoder = (kt_record_decoder){.position = bytes->items,
                                   .end = bytes->items + block->size,
                                   .end_offset = block->offset + block->size,
                                   .clock_ticks = block->start_clock_ticks,
                                   .causes = causes};
    return true;
}

bool kt_recording_read_note(const kt_recording *recording, const kt_point *note,
                            kt_byte_vector *bytes, kt_text *text, kt_error *error) {
    if (!kt_input_file_read(&recording->file, note->text_offset, note->text_size, bytes, error))
        return false;
    *text = (kt_text){(const char *)bytes->items, bytes->count};
    return true;
}

void kt_record_iterator_init(kt_record_iterator *iterator, const kt_recording *recording,
                             size_t first_block_index, size_t end_block_index) {
    iterator->recording = recording;
    iterator->next_block_index = first_block_index;
    iterator->end_block_index = end_block_index;
    iterator->decoder = (kt_record_decoder){};
    iterator->bytes = (kt_byte_vector){};
}

kt_read kt_record_iterator_read_next(kt_record_iterator *iterator, kt_record *record,
                                     kt_error *error) {
    kt_record_decoder *decoder = &iterator->decoder;
    while (decoder->position == decoder->end || !kt_record_decoder_read_next(decoder, record)) {
        if (iterator->next_block_index >= iterator->end_block_index)
            return KT_READ_END;
        if (!kt_recording_open_block(iterator->recording, iterator->next_block_index++,
                                     &iterator->bytes, iterator->causes, decoder, error))
            return KT_READ_ERROR;
    }
    return KT_READ_RECORD;
}

void kt_record_iterator_free(kt_record_iterator *iterator) {
    KT_VECTOR_FREE(iterator->bytes);
}
