#include "export/firefox/column_codec.h"

typedef struct column_decoder {
    kt_output *output;
    kt_column_type type;
    uint32_t ticks_per_us;
    uint64_t previous_ticks;
    bool has_values; /* The next value needs a comma. */
} column_decoder;

KT_INLINE const char *read_code(const char *bytes, uint64_t *code) {
    uint16_t short_code;
    memcpy(&short_code, bytes, sizeof short_code);
    bytes += sizeof short_code;
    *code = short_code;
    if (KT_LIKELY(short_code != KT_COLUMN_ESCAPE))
        return bytes;
    memcpy(code, bytes, sizeof *code);
    return bytes + sizeof *code;
}

KT_INLINE char *format_ms(char *cursor, uint64_t ticks, uint32_t ticks_per_us) {
    cursor = kt_format_ticks_as_ms(cursor, ticks, ticks_per_us);
    return ticks_per_us == 1 ? cursor : kt_trim_fraction(cursor);
}

KT_INLINE char *format_code(char *cursor, column_decoder *decoder, kt_column_type type,
                            uint64_t code) {
    if (type == KT_COLUMN_TYPE_HAS_TIME) {
        *cursor = code ? '1' : '0';
        return cursor + 1;
    }
    if (type == KT_COLUMN_TYPE_DURATION)
        return format_ms(cursor, code, decoder->ticks_per_us);
    if (!code)
        return KT_FORMAT_LITERAL(cursor, "null");
    if (type == KT_COLUMN_TYPE_INDEX)
        return kt_format_u64(cursor, code - 1);
    decoder->previous_ticks += (uint64_t)kt_decode_zigzag(code - 1);
    return format_ms(cursor, decoder->previous_ticks, decoder->ticks_per_us);
}

/* Uses a local copy of `state`, which the output cannot alias. */
KT_INLINE void write_codes(column_decoder *state, kt_column_type type, const char *bytes,
                           const char *end) {
    constexpr size_t VALUES_PER_RESERVE = KT_OUTPUT_RESERVE_SIZE / (KT_INTEGER_BUFFER_SIZE + 1);
    column_decoder decoder = *state;
    while (bytes < end) {
        char *cursor = kt_output_reserve(decoder.output);
        for (size_t i = 0; i < VALUES_PER_RESERVE && bytes < end; i++) {
            uint64_t code;
            bytes = read_code(bytes, &code);
            *cursor = ',';
            cursor = format_code(cursor + decoder.has_values, &decoder, type, code);
            decoder.has_values = true;
        }
        decoder.output->cursor = cursor;
    }
    *state = decoder;
}

/* A kt_spill_visitor. Each case compiles to a loop for one type. */
static void write_chunk(void *context, const char *bytes, size_t size) {
    column_decoder *decoder = context;
    switch (decoder->type) {
    case KT_COLUMN_TYPE_INDEX:
        write_codes(decoder, KT_COLUMN_TYPE_INDEX, bytes, bytes + size);
        break;
    case KT_COLUMN_TYPE_TIME:
        write_codes(decoder, KT_COLUMN_TYPE_TIME, bytes, bytes + size);
        break;
    case KT_COLUMN_TYPE_HAS_TIME:
        write_codes(decoder, KT_COLUMN_TYPE_HAS_TIME, bytes, bytes + size);
        break;
    case KT_COLUMN_TYPE_DURATION:
        write_codes(decoder, KT_COLUMN_TYPE_DURATION, bytes, bytes + size);
        break;
    }
}

void kt_column_write_json(kt_spill_store *store, size_t stream_index, kt_column_type type,
                          uint32_t ticks_per_us, kt_output *output) {
    column_decoder decoder = {.output = output, .type = type, .ticks_per_us = ticks_per_us};
    if (!output->has_failed)
        kt_spill_store_visit_stream(store, stream_index, write_chunk, &decoder);
}
