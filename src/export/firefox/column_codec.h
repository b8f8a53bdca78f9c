/* The binary form of a numeric column in a spill stream, a fifth the size of a time as JSON.
 *
 * Each value becomes an unsigned code, which is stored as a uint16_t or, from KT_COLUMN_ESCAPE, as
 * that escape followed by a uint64_t. Unlike a varint, this has a predictable size. */
#ifndef KT_EXPORT_FIREFOX_COLUMN_CODEC_H
#define KT_EXPORT_FIREFOX_COLUMN_CODEC_H

#include "base/arithmetic.h"
#include "base/varint.h"
#include "io/spill_store.h"

static constexpr uint16_t KT_COLUMN_ESCAPE = UINT16_MAX;

/* The JSON values that a stream's codes are written as. */
typedef enum kt_column_type {
    KT_COLUMN_TYPE_INDEX,    /* From kt_column_encode_index: an integer or null. */
    KT_COLUMN_TYPE_TIME,     /* From kt_column_encode_time: milliseconds or null. */
    KT_COLUMN_TYPE_HAS_TIME, /* From kt_column_encode_time: 1, or 0 for null. */
    KT_COLUMN_TYPE_DURATION  /* The code is in ticks: milliseconds. */
} kt_column_type;

/* Returns the code of `index`, which is 0 for KT_NONE. */
KT_INLINE uint64_t kt_column_encode_index(uint32_t index) {
    return (uint32_t)(index + 1);
}

/* Returns the code of `ticks` < 2^62, or 0 for KT_ABSENT. Updates `previous_ticks`, the last time
 * in the column, which is initially 0. */
KT_INLINE uint64_t kt_column_encode_time(uint64_t ticks, uint64_t *previous_ticks) {
    if (ticks == KT_ABSENT)
        return 0;
    int64_t delta_ticks = (int64_t)(ticks - *previous_ticks);
    *previous_ticks = ticks;
    return kt_encode_zigzag(delta_ticks) + 1;
}

/* Appends `code` to the stream `stream_index`. */
KT_INLINE void kt_column_append_code(kt_spill_store *store, size_t stream_index, uint64_t code) {
    char *cursor = kt_spill_store_reserve(store, stream_index);
    uint16_t short_code = (uint16_t)kt_min(code, KT_COLUMN_ESCAPE);
    cursor = (char *)memcpy(cursor, &short_code, sizeof short_code) + sizeof short_code;
    if (KT_UNLIKELY(code >= KT_COLUMN_ESCAPE))
        cursor = (char *)memcpy(cursor, &code, sizeof code) + sizeof code;
    kt_spill_store_commit(store, stream_index, cursor);
}

/* Writes the stream `stream_index` to `output` as comma-separated JSON values of `type`. Errors are
 * stored in `store` and `output`. */
void kt_column_write_json(kt_spill_store *store, size_t stream_index, kt_column_type type,
                          uint32_t ticks_per_us, kt_output *output);

#endif
