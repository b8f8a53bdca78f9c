/* A message's size precedes its fields. One byte is reserved for it, and the rare message of 128
 * bytes or more is moved afterwards. Text of unbounded size is always the last field of its packet,
 * so that everything before it fits in one kt_output_reserve. */
#include "export/perfetto/event_writer.h"

#include "export/perfetto/ids.h"

typedef enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_LENGTH_DELIMITED = 2 } wire_type;

typedef enum field_number {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_SEQUENCE_FLAGS = 13,

    EVENT_CATEGORY_IID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_EXTRA_COUNTER_VALUE = 12,
    EVENT_NAME = 23,
    EVENT_COUNTER_VALUE = 30,
    EVENT_DOUBLE_COUNTER_VALUE = 44,
    EVENT_FLOW_ID = 47,
    EVENT_TERMINATING_FLOW_ID = 48,

    ANNOTATION_NAME_IID = 1,
    ANNOTATION_BOOL_VALUE = 2,
    ANNOTATION_UINT_VALUE = 3,
    ANNOTATION_DOUBLE_VALUE = 5,
    ANNOTATION_STRING_VALUE = 6,
    ANNOTATION_STRING_VALUE_IID = 17
} field_number;

typedef enum event_type { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER } event_type;

/* The start of the fields of an unfinished packet, and of its TrackEvent. */
typedef struct open_packet {
    char *packet_body, *event_body;
} open_packet;

KT_INLINE char *encode_tag(char *cursor, field_number field, wire_type type) {
    return kt_encode_varint(cursor, (uint64_t)field << 3 | type);
}

KT_INLINE char *encode_varint_field(char *cursor, field_number field, uint64_t value) {
    return kt_encode_varint(encode_tag(cursor, field, WIRE_VARINT), value);
}

/* `value` points to a uint64_t or a double. */
KT_INLINE char *encode_fixed64_field(char *cursor, field_number field, const void *value) {
    return (char *)memcpy(encode_tag(cursor, field, WIRE_FIXED64), value, 8) + 8;
}

/* Starts a message or a string, and returns the start of its body. */
KT_INLINE char *begin_delimited(char *cursor, field_number field) {
    return encode_tag(cursor, field, WIRE_LENGTH_DELIMITED) + 1;
}

static char *insert_long_size(char *body, char *end, size_t size) {
    char varint[KT_MAX_VARINT_SIZE];
    size_t varint_size = (size_t)(kt_encode_varint(varint, size) - varint);
    memmove(body - 1 + varint_size, body, (size_t)(end - body));
    memcpy(body - 1, varint, varint_size);
    return end - 1 + varint_size;
}

/* Stores the size of the field that consists of [`body`, `end`) and `trailing_size` bytes that the
 * caller appends later. Returns the new position of `end`. */
KT_INLINE char *end_delimited(char *body, char *end, size_t trailing_size) {
    size_t size = (size_t)(end - body) + trailing_size;
    if (KT_UNLIKELY(size >= 0x80))
        return insert_long_size(body, end, size);
    body[-1] = (char)size;
    return end;
}

/* Returns the position of the event's next field. */
KT_INLINE char *begin_packet(kt_output *output, open_packet *packet, uint32_t sequence_id,
                             uint64_t timestamp, event_type type) {
    packet->packet_body = begin_delimited(kt_output_reserve(output), TRACE_PACKET);
    char *cursor = encode_varint_field(packet->packet_body, PACKET_TIMESTAMP, timestamp);
    cursor = encode_varint_field(cursor, PACKET_SEQUENCE_ID, sequence_id);
    cursor = encode_varint_field(cursor, PACKET_SEQUENCE_FLAGS, KT_PERFETTO_NEEDS_STATE);
    packet->event_body = begin_delimited(cursor, PACKET_TRACK_EVENT);
    return encode_varint_field(packet->event_body, EVENT_TYPE, type);
}

KT_INLINE void end_packet(kt_output *output, open_packet packet, char *end, size_t trailing_size) {
    end = end_delimited(packet.event_body, end, trailing_size);
    output->cursor = end_delimited(packet.packet_body, end, trailing_size);
}

KT_INLINE char *encode_annotation_value(char *cursor, kt_perfetto_annotation annotation) {
    if (annotation.type == KT_ANNOTATION_UNSIGNED)
        return encode_varint_field(cursor, ANNOTATION_UINT_VALUE, annotation.value);
    if (annotation.type == KT_ANNOTATION_INTERNED_STRING)
        return encode_varint_field(cursor, ANNOTATION_STRING_VALUE_IID, annotation.value);
    if (annotation.type == KT_ANNOTATION_BOOLEAN)
        return encode_varint_field(cursor, ANNOTATION_BOOL_VALUE, annotation.value != 0);
    if (annotation.type == KT_ANNOTATION_THOUSANDTHS)
        return encode_fixed64_field(cursor, ANNOTATION_DOUBLE_VALUE,
                                    &(double){(double)annotation.value / 1000});
    char *body = begin_delimited(cursor, ANNOTATION_STRING_VALUE);
    char *end = annotation.type == KT_ANNOTATION_HEX_STRING
                    ? kt_format_hex64(body, annotation.value)
                    : kt_format_u64(body, annotation.value);
    return end_delimited(body, end, 0);
}

/* Encodes an annotation up to its string value of `text_size` bytes. */
static char *encode_text_annotation_prefix(char *cursor, uint32_t name_iid, size_t text_size) {
    char *body = begin_delimited(cursor, EVENT_ANNOTATION);
    cursor = encode_varint_field(body, ANNOTATION_NAME_IID, name_iid);
    cursor = encode_tag(cursor, ANNOTATION_STRING_VALUE, WIRE_LENGTH_DELIMITED);
    return end_delimited(body, kt_encode_varint(cursor, text_size), text_size);
}

static char *encode_frame_name(char *cursor, uint64_t frame_number) {
    char *body = begin_delimited(cursor, EVENT_NAME);
    char *end = kt_format_u64(KT_FORMAT_LITERAL(body, "frame "), frame_number);
    return end_delimited(body, end, 0);
}

void kt_perfetto_write_event(kt_output *output, const kt_perfetto_event *event) {
    constexpr size_t MAX_ANNOTATION_SIZE = 32;
    constexpr size_t MAX_OTHER_FIELDS_SIZE = 160;
    static_assert(KT_MAX_SLICE_ARGUMENTS * MAX_ANNOTATION_SIZE + MAX_OTHER_FIELDS_SIZE <=
                  KT_OUTPUT_RESERVE_SIZE);
    open_packet packet;
    char *cursor = begin_packet(output, &packet, event->sequence_id, event->delta_ticks,
                                event->is_instant ? TYPE_INSTANT : TYPE_BEGIN);
    cursor = encode_varint_field(cursor, EVENT_CATEGORY_IID, event->category_iid);
    cursor = event->name_iid ? encode_varint_field(cursor, EVENT_NAME_IID, event->name_iid)
                             : encode_frame_name(cursor, event->frame_number);
    if (event->has_cpu_time)
        cursor = encode_varint_field(cursor, EVENT_EXTRA_COUNTER_VALUE, 0);
    if (event->flow_id)
        cursor = encode_fixed64_field(cursor,
                                      event->is_instant ? EVENT_FLOW_ID : EVENT_TERMINATING_FLOW_ID,
                                      &(uint64_t){event->flow_id});
    for (size_t i = 0; i < event->annotation_count; i++) {
        char *body = begin_delimited(cursor, EVENT_ANNOTATION);
        cursor = encode_varint_field(body, ANNOTATION_NAME_IID, event->annotations[i].name_iid);
        cursor = end_delimited(body, encode_annotation_value(cursor, event->annotations[i]), 0);
    }
    if (!event->text_name_iid) {
        end_packet(output, packet, cursor, 0);
        return;
    }
    cursor = encode_text_annotation_prefix(cursor, event->text_name_iid, event->text.size);
    end_packet(output, packet, cursor, event->text.size);
    kt_output_write_text(output, event->text);
}

void kt_perfetto_write_end(kt_output *output, uint32_t sequence_id, uint64_t delta_ticks,
                           bool has_cpu_time, int64_t cpu_delta_ticks) {
    open_packet packet;
    char *cursor = begin_packet(output, &packet, sequence_id, delta_ticks, TYPE_END);
    if (has_cpu_time)
        cursor = encode_varint_field(cursor, EVENT_EXTRA_COUNTER_VALUE, (uint64_t)cpu_delta_ticks);
    end_packet(output, packet, cursor, 0);
}

void kt_perfetto_write_sample(kt_output *output, const kt_series_sample *sample, uint64_t time_ns) {
    open_packet packet;
    char *cursor =
        begin_packet(output, &packet, KT_PERFETTO_PROCESS_SEQUENCE, time_ns, TYPE_COUNTER);
    cursor = encode_varint_field(
        cursor, EVENT_TRACK_UUID,
        kt_perfetto_get_track_uuid(KT_PERFETTO_SERIES_TRACK, sample->series_index));
    cursor =
        sample->is_gauge
            ? encode_fixed64_field(cursor, EVENT_DOUBLE_COUNTER_VALUE, &sample->gauge_value)
            : encode_varint_field(cursor, EVENT_COUNTER_VALUE, (uint64_t)sample->counter_value);
    end_packet(output, packet, cursor, 0);
}
