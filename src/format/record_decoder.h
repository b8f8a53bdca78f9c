/* Decodes the records in a buffer. docs/format.md specifies them.
 *
 * The decoders of frequent records are inline, so that the compiler removes the fields that a pass
 * does not use. Text fields point into the buffer and may be invalid UTF-8.
 */
#ifndef KT_FORMAT_RECORD_DECODER_H
#define KT_FORMAT_RECORD_DECODER_H

#include "base/arithmetic.h"
#include "format/cursor.h"
#include "kuitrace/limits.h"
#include "kuitrace/record.h"

typedef struct kt_record_decoder {
    const uint8_t *position, *end; /* KT_PADDING readable bytes must follow `end`. */
    uint64_t end_offset;           /* The file offset of `end`. */
    uint64_t clock_ticks;          /* The running time, to which the next time delta is added. */
    uint32_t *causes;              /* A buffer for KT_MAX_CAUSES name ids. */
} kt_record_decoder;

/* A record whose body has not been decoded. */
typedef struct kt_raw_record {
    unsigned tag;
    uint64_t offset; /* In the file. */
    kt_cursor body;
} kt_raw_record;

typedef enum kt_decode_status {
    KT_DECODE_OK,
    KT_DECODE_UNKNOWN_TAG,
    KT_DECODE_MALFORMED, /* The body is too short for its fields. */
    KT_DECODE_TOO_MANY_CAUSES
} kt_decode_status;

/* Returns whether the body of a record with the tag `kind` starts with a time delta. */
KT_INLINE bool kt_kind_is_timed(unsigned kind) {
    return kind >= KT_FRAME_BEGIN && kind <= KT_PLACEMENT && kind != KT_HOLDER;
}

/* Returns the file offset of `byte`, which points into the decoder's buffer. */
KT_INLINE uint64_t kt_record_decoder_get_offset_of(const kt_record_decoder *decoder,
                                                   const void *byte) {
    return decoder->end_offset - ((uintptr_t)decoder->end - (uintptr_t)byte);
}

/* Returns the file offset of the next record. */
KT_INLINE uint64_t kt_record_decoder_get_offset(const kt_record_decoder *decoder) {
    return kt_record_decoder_get_offset_of(decoder, decoder->position);
}

/* Reads the next record's tag and length into `raw`, and advances past its body. Returns false if
 * the buffer has no complete record left. */
KT_INLINE bool kt_record_decoder_read_raw(kt_record_decoder *decoder, kt_raw_record *raw) {
    kt_cursor cursor = {decoder->position + 1, decoder->end};
    /* The cap keeps the sum below from overflowing. */
    uint64_t body_size = kt_cursor_read_capped_varint(&cursor, INT64_MAX);
    if (KT_UNLIKELY((uintptr_t)cursor.position + body_size > (uintptr_t)cursor.end))
        return false;
    *raw = (kt_raw_record){.tag = *decoder->position,
                           .offset = kt_record_decoder_get_offset(decoder),
                           .body = {cursor.position, cursor.position + body_size}};
    decoder->position = raw->body.end;
    return true;
}

/* Returns a lower bound of the size of the incomplete record at the decoder's position. The bound
 * is exact if the record's length field is complete. */
uint64_t kt_record_decoder_get_required_size(const kt_record_decoder *decoder);

/* Decodes the fields of a span up to its CPU time. */
KT_INLINE void kt_decode_span_prefix(kt_cursor *body, uint64_t *clock_ticks, kt_span_record *span) {
    kt_cursor_read_time(body, clock_ticks);
    span->track = kt_cursor_read_name_id(body);
    span->id = kt_cursor_read_u32(body);
    span->parent = kt_cursor_read_u32(body);
    span->name = kt_cursor_read_name_id(body);
    span->origin = (uint32_t)kt_cursor_read_capped_varint(body, UINT32_MAX);
    span->duration_us = kt_cursor_read_varint(body);
    span->cpu_us = kt_cursor_read_optional(body);
}

/* Decodes the `body` of a span record into `span`. Its start is then `decoder->clock_ticks`.
 * Returns false if the record is malformed. */
KT_INLINE bool kt_record_decoder_decode_span(kt_record_decoder *decoder, kt_cursor body,
                                             kt_span_record *span) {
    kt_decode_span_prefix(&body, &decoder->clock_ticks, span);
    span->node = kt_cursor_read_long_varint(&body);
    span->cut = kt_cursor_read_short_varint(&body) != 0;
    return kt_cursor_is_in_bounds(&body);
}

/* Like kt_record_decoder_decode_span, but only validates `node` and `cut`, and sets them to 0. That
 * is a fifth faster, because node keys are long and their lengths unpredictable. */
KT_INLINE bool kt_record_decoder_decode_span_without_node(kt_record_decoder *decoder,
                                                          kt_cursor body, kt_span_record *span) {
    kt_decode_span_prefix(&body, &decoder->clock_ticks, span);
    span->node = 0;
    span->cut = false;
    /* Two terminating bytes in the remainder prove that it holds two varints. */
    if (KT_LIKELY(body.position + 2 <= body.end && (body.end[-1] | body.end[-2]) < 0x80))
        return true;
    kt_cursor_read_long_varint(&body);
    kt_cursor_read_long_varint(&body);
    return kt_cursor_is_in_bounds(&body);
}

KT_INLINE kt_decode_status kt_record_decoder_decode_frame_begin(kt_record_decoder *decoder,
                                                                kt_cursor body, kt_record *record) {
    record->time_us = kt_cursor_read_time(&body, &decoder->clock_ticks);
    record->begin.frame = kt_cursor_read_varint(&body);
    uint64_t cause_count = kt_cursor_read_short_varint(&body);
    record->begin.causes = decoder->causes;
    record->begin.cause_count = cause_count;
    for (uint64_t i = 0; i < cause_count && kt_cursor_is_in_bounds(&body); i++)
        decoder->causes[i % KT_MAX_CAUSES] = kt_cursor_read_name_id(&body);
    if (!kt_cursor_is_in_bounds(&body))
        return KT_DECODE_MALFORMED;
    return cause_count > KT_MAX_CAUSES ? KT_DECODE_TOO_MANY_CAUSES : KT_DECODE_OK;
}

/* Decodes the `body` of a session record into `session`. Returns false if it is malformed. */
bool kt_decode_session(kt_cursor body, kt_session *session);

KT_INLINE void kt_decode_loop(kt_cursor *body, kt_record *record) {
    uint64_t kind = kt_min(kt_cursor_read_short_varint(body), KT_LOOP_OS);
    uint64_t value = kt_cursor_read_varint(body);
    record->loop.kind = (kt_loop_kind)kind;
    record->loop.name = kind == KT_LOOP_SLEEP ? 0 : (uint32_t)value;
    record->loop.until_us = kind == KT_LOOP_SLEEP ? value - 1 : KT_ABSENT;
}

/* Decodes the fields after the time, for each timed `record->kind` but a span or a frame begin. */
KT_INLINE void kt_decode_timed_fields(kt_cursor *body, kt_record *record) {
    switch (record->kind) {
    case KT_FRAME_END: {
        record->end.frame = kt_cursor_read_varint(body);
        uint64_t change = kt_cursor_read_short_varint(body);
        record->end.change = change <= KT_UNCHANGED ? (kt_change)change : KT_CHANGE_UNKNOWN;
        record->end.nodes = kt_cursor_read_u32(body);
        break;
    }
    case KT_PRESENT:
        record->present.frame = kt_cursor_read_varint(body);
        record->present.render_us = kt_cursor_read_varint(body);
        record->present.wait_us = kt_cursor_read_varint(body);
        break;
    case KT_INPUT:
        record->input.kind = kt_cursor_read_name_id(body);
        record->input.os_us = kt_cursor_read_optional(body);
        record->input.count = kt_cursor_read_u32(body);
        record->input.length_us = kt_cursor_read_varint(body);
        break;
    case KT_EVENT:
        record->event.kind = kt_cursor_read_name_id(body);
        record->event.node = kt_cursor_read_long_varint(body);
        break;
    case KT_WAKE:
        record->wake.name = kt_cursor_read_name_id(body);
        break;
    case KT_REQUEST:
        record->request.why = kt_cursor_read_name_id(body);
        record->request.at = kt_cursor_read_name_id(body);
        break;
    case KT_LOOP:
        kt_decode_loop(body, record);
        break;
    case KT_COUNTER:
        record->counter.frame = kt_cursor_read_varint(body);
        record->counter.name = kt_cursor_read_name_id(body);
        record->counter.value = kt_cursor_read_zigzag(body);
        break;
    case KT_GAUGE:
        record->gauge.name = kt_cursor_read_name_id(body);
        kt_cursor_read_bytes(body, &record->gauge.value, 8);
        break;
    case KT_MARK:
        record->mark.track = kt_cursor_read_name_id(body);
        record->mark.name = kt_cursor_read_name_id(body);
        break;
    case KT_NOTE:
        record->note.text = kt_cursor_read_text(body);
        break;
    case KT_PLACEMENT:
        record->placement.node = kt_cursor_read_long_varint(body);
        record->placement.component = kt_cursor_read_name_id(body);
        record->placement.answer = kt_cursor_read_name_id(body);
        record->placement.why = kt_cursor_read_u32(body);
        break;
    default:
        break;
    }
}

/* Decodes `raw` into `record`, which is valid only if the result is KT_DECODE_OK. Advances the
 * clock if the record's time field is complete. */
KT_INLINE kt_decode_status kt_record_decoder_decode(kt_record_decoder *decoder,
                                                    const kt_raw_record *raw, kt_record *record) {
    kt_cursor body = raw->body;
    record->kind = (kt_kind)raw->tag;
    record->offset = raw->offset;
    record->time_us = 0;
    switch (raw->tag) {
    case KT_SESSION: {
        /* A local keeps `record` from escaping, so that its fields can stay in registers. */
        kt_session session = {};
        bool is_valid = kt_decode_session(body, &session);
        record->session = session;
        return is_valid ? KT_DECODE_OK : KT_DECODE_MALFORMED;
    }
    case KT_NAME:
        record->name.id = kt_cursor_read_u32(&body);
        record->name.text = kt_cursor_read_text(&body);
        break;
    case KT_TRACK:
        record->track.id = kt_cursor_read_u32(&body);
        record->track.name = kt_cursor_read_name_id(&body);
        break;
    case KT_FRAME_BEGIN:
        return kt_record_decoder_decode_frame_begin(decoder, body, record);
    case KT_HOLDER:
        record->holder.frame = kt_cursor_read_varint(&body);
        record->holder.what = kt_cursor_read_name_id(&body);
        record->holder.who = kt_cursor_read_name_id(&body);
        record->holder.node = kt_cursor_read_long_varint(&body);
        break;
    case KT_SPAN:
        if (!kt_record_decoder_decode_span(decoder, body, &record->span))
            return KT_DECODE_MALFORMED;
        record->time_us = decoder->clock_ticks;
        return KT_DECODE_OK;
    default:
        if (!kt_kind_is_timed(raw->tag))
            return KT_DECODE_UNKNOWN_TAG;
        record->time_us = kt_cursor_read_time(&body, &decoder->clock_ticks);
        kt_decode_timed_fields(&body, record);
        break;
    }
    return kt_cursor_is_in_bounds(&body) ? KT_DECODE_OK : KT_DECODE_MALFORMED;
}

/* Decodes the next valid record into `record`, and skips all others. Returns false at the end of
 * the buffer. */
bool kt_record_decoder_read_next(kt_record_decoder *decoder, kt_record *record);

/* Counts, in `damage`, the record at `offset` whose decoding ended with `status`. Returns false and
 * sets `error`, with a message that names `path`, if the status is an exceeded limit. */
[[nodiscard]] bool kt_damage_add_skipped_record(kt_damage *damage, kt_decode_status status,
                                                uint64_t offset, const char *path, kt_error *error);

/* Sets `error` for a record at `offset` in `path` that exceeds KT_MAX_RECORD_BYTES. Returns false.
 */
bool kt_fail_record_size(kt_error *error, const char *path, uint64_t offset);

#endif
