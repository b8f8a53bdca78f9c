#include "format/record_decoder.h"

#include "base/error.h"

uint64_t kt_record_decoder_get_required_size(const kt_record_decoder *decoder) {
    kt_cursor cursor = {decoder->position + 1, decoder->end};
    uint64_t body_size = kt_cursor_read_varint(&cursor);
    if (!kt_cursor_is_in_bounds(&cursor))
        return (uint64_t)(decoder->end - decoder->position) + 1;
    return kt_add_saturating((uint64_t)(cursor.position - decoder->position), body_size);
}

bool kt_decode_session(kt_cursor body, kt_session *session) {
    session->kui = kt_cursor_read_text(&body);
    session->app = kt_cursor_read_text(&body);
    session->platform = kt_cursor_read_text(&body);
    kt_cursor_read_bytes(&body, &session->refresh_hz, sizeof(float));
    kt_cursor_read_bytes(&body, &session->budget_ms, sizeof(float));
    kt_cursor_read_bytes(&body, &session->scale, sizeof(float));
    session->wall_ms = kt_cursor_read_varint(&body);
    return kt_cursor_is_in_bounds(&body);
}

bool kt_record_decoder_read_next(kt_record_decoder *decoder, kt_record *record) {
    for (kt_raw_record raw; kt_record_decoder_read_raw(decoder, &raw);)
        if (kt_record_decoder_decode(decoder, &raw, record) == KT_DECODE_OK)
            return true;
    return false;
}

bool kt_damage_add_skipped_record(kt_damage *damage, kt_decode_status status, uint64_t offset,
                                  const char *path, kt_error *error) {
    if (status == KT_DECODE_TOO_MANY_CAUSES)
        return kt_fail_limit(error, path, offset, KT_MAX_CAUSES, "causes of one frame");
    if (status == KT_DECODE_MALFORMED && !damage->malformed++)
        damage->malformed_offset = offset;
    return true;
}

bool kt_fail_record_size(kt_error *error, const char *path, uint64_t offset) {
    return kt_fail_limit(error, path, offset, KT_MAX_RECORD_BYTES, "bytes in one record");
}
