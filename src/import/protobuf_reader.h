/* Iterates over the fields of a protobuf message without allocating. For the messages that occur
 * once per event; protobuf-c unpacks the others. */
#ifndef KT_IMPORT_PROTOBUF_READER_H
#define KT_IMPORT_PROTOBUF_READER_H

#include "format/cursor.h"

typedef enum kt_wire_type {
    KT_WIRE_VARINT = 0,
    KT_WIRE_FIXED64 = 1,
    KT_WIRE_BYTES = 2,
    KT_WIRE_FIXED32 = 5
} kt_wire_type;

#define KT_PROTOBUF_TAG(number, wire_type) ((number) << 3 | (wire_type))

typedef struct kt_protobuf_field {
    uint64_t tag;   /* See KT_PROTOBUF_TAG. */
    uint64_t value; /* The number, or the size of a KT_WIRE_BYTES field. */
    kt_cursor body; /* Set only for KT_WIRE_BYTES. */
} kt_protobuf_field;

/* `message` must be followed by KT_PADDING readable bytes. A malformed field moves its position
 * past its end, which kt_cursor_is_in_bounds detects. */

/* Consumes the value of a KT_WIRE_BYTES field, and returns it; empty if it is malformed. */
KT_INLINE kt_cursor kt_protobuf_read_bytes(kt_cursor *message) {
    kt_text text = kt_cursor_read_text(message);
    return (kt_cursor){(const uint8_t *)text.data, (const uint8_t *)text.data + text.size};
}

/* Consumes the value of the field with `tag`, which was just read, into `field`. Returns false if
 * it is malformed. A hot loop tests the common tags first, which saves a branch per field. */
KT_INLINE bool kt_protobuf_read_value(kt_cursor *message, uint64_t tag, kt_protobuf_field *field) {
    *field = (kt_protobuf_field){.tag = tag};
    unsigned wire_type = tag & 7;
    if (wire_type == KT_WIRE_VARINT) {
        field->value = kt_cursor_read_varint(message);
    } else if (wire_type == KT_WIRE_BYTES) {
        field->body = kt_protobuf_read_bytes(message);
        field->value = (uint64_t)(field->body.end - field->body.position);
    } else if (wire_type == KT_WIRE_FIXED64) {
        kt_cursor_read_bytes(message, &field->value, 8);
    } else if (wire_type == KT_WIRE_FIXED32) {
        uint32_t value;
        kt_cursor_read_bytes(message, &value, 4);
        field->value = value;
    } else {
        message->position = message->end + 1;
    }
    return kt_cursor_is_in_bounds(message);
}

/* Reads the next field. Returns false at the end of `message` and for a malformed field. */
KT_INLINE bool kt_protobuf_read_field(kt_cursor *message, kt_protobuf_field *field) {
    if (message->position >= message->end)
        return false;
    return kt_protobuf_read_value(message, kt_cursor_read_varint(message), field);
}

/* Returns the content of a KT_WIRE_BYTES field. */
static inline kt_text kt_protobuf_field_get_text(const kt_protobuf_field *field) {
    return (kt_text){(const char *)field->body.position, field->value};
}

/* Returns the value of a KT_WIRE_FIXED64 field as a double. */
static inline double kt_protobuf_field_get_double(const kt_protobuf_field *field) {
    double value;
    memcpy(&value, &field->value, sizeof value);
    return value;
}

#endif
