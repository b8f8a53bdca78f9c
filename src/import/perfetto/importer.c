#include "import/perfetto/importer.h"

#include "base/error.h"
#include "base/progress.h"
#include "format/cursor.h"
#include "import/counters.h"
#include "import/perfetto/batch.h"
#include "import/perfetto/definitions.h"
#include "import/perfetto/state.h"
#include "import/perfetto/track_event.h"
#include "import/protobuf_reader.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "io/input_file.h"
#include "kuitrace/limits.h"

#include <inttypes.h>

/* The only field of Trace. */
enum { PACKET = KT_PROTOBUF_TAG(1, KT_WIRE_BYTES) };

/* The fields of TracePacket. */
enum {
    FTRACE_EVENTS = KT_PROTOBUF_TAG(1, KT_WIRE_BYTES),
    CHROME_EVENTS = KT_PROTOBUF_TAG(5, KT_WIRE_BYTES),
    CLOCK_SNAPSHOT = KT_PROTOBUF_TAG(6, KT_WIRE_BYTES),
    TIMESTAMP = KT_PROTOBUF_TAG(8, KT_WIRE_VARINT),
    SEQUENCE_ID = KT_PROTOBUF_TAG(10, KT_WIRE_VARINT),
    TRACK_EVENT = KT_PROTOBUF_TAG(11, KT_WIRE_BYTES),
    INTERNED_DATA = KT_PROTOBUF_TAG(12, KT_WIRE_BYTES),
    SEQUENCE_FLAGS = KT_PROTOBUF_TAG(13, KT_WIRE_VARINT),
    HEAP_PROFILE = KT_PROTOBUF_TAG(37, KT_WIRE_BYTES),
    STATE_CLEARED = KT_PROTOBUF_TAG(41, KT_WIRE_VARINT),
    PREVIOUS_PACKET_DROPPED = KT_PROTOBUF_TAG(42, KT_WIRE_VARINT),
    PROCESS_DESCRIPTOR = KT_PROTOBUF_TAG(43, KT_WIRE_BYTES),
    THREAD_DESCRIPTOR = KT_PROTOBUF_TAG(44, KT_WIRE_BYTES),
    ZLIB_BATCH = KT_PROTOBUF_TAG(50, KT_WIRE_BYTES),
    STREAMING_PROFILE = KT_PROTOBUF_TAG(54, KT_WIRE_BYTES),
    CLOCK_ID = KT_PROTOBUF_TAG(58, KT_WIRE_VARINT),
    PACKET_DEFAULTS = KT_PROTOBUF_TAG(59, KT_WIRE_BYTES),
    TRACK_DESCRIPTOR = KT_PROTOBUF_TAG(60, KT_WIRE_BYTES),
    PERF_SAMPLE = KT_PROTOBUF_TAG(66, KT_WIRE_BYTES),
    ZSTD_BATCH = KT_PROTOBUF_TAG(133, KT_WIRE_BYTES)
};

enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE = 2 };

static constexpr size_t MAX_DETECTION_PACKET_COUNT = 16;
static constexpr size_t READ_SIZE = 2 * KT_BLOCK_BYTES;
/* A tag and a length, each padded to ten bytes. */
static constexpr size_t MAX_FIELD_HEADER_SIZE = 20;

typedef struct trace_packet {
    uint64_t timestamp; /* Or KT_ABSENT. */
    uint64_t flags;
    uint32_t sequence_id, clock_id;
    bool follows_loss;
    unsigned definition_mask; /* A bit per kt_perfetto_definition. */
    kt_cursor event, batch;   /* Each has a null position if it is missing. */
    kt_batch_codec codec;
    kt_cursor definitions[KT_PERFETTO_DEFINITION_COUNT];
} trace_packet;

typedef struct perfetto_reader {
    kt_perfetto_state state;
    const kt_input_file *file;
    uint64_t packet_offset; /* Of the current packet, or of the batch that contains it. */
    uint64_t decompressed_size;
    kt_byte_vector window, batch;
} perfetto_reader;

KT_INLINE void set_definition(trace_packet *packet, kt_perfetto_definition type, kt_cursor body) {
    packet->definition_mask |= 1U << type;
    packet->definitions[type] = body;
}

static void read_rare_field(trace_packet *packet, uint64_t tag, uint64_t value, kt_cursor body,
                            kt_import_counters *counters) {
    switch (tag) {
    case CLOCK_ID:
        packet->clock_id = (uint32_t)value;
        break;
    case STATE_CLEARED:
        packet->flags |= value ? FLAG_STATE_CLEARED : 0;
        break;
    case PREVIOUS_PACKET_DROPPED:
        packet->follows_loss = value != 0;
        break;
    case INTERNED_DATA:
        set_definition(packet, KT_PERFETTO_INTERNED_DATA, body);
        break;
    case PACKET_DEFAULTS:
        set_definition(packet, KT_PERFETTO_DEFAULTS, body);
        break;
    case CLOCK_SNAPSHOT:
        set_definition(packet, KT_PERFETTO_CLOCK_SNAPSHOT, body);
        break;
    case TRACK_DESCRIPTOR:
        set_definition(packet, KT_PERFETTO_TRACK, body);
        break;
    case PROCESS_DESCRIPTOR:
        set_definition(packet, KT_PERFETTO_LEGACY_PROCESS, body);
        break;
    case THREAD_DESCRIPTOR:
        set_definition(packet, KT_PERFETTO_LEGACY_THREAD, body);
        break;
    case CHROME_EVENTS:
        set_definition(packet, KT_PERFETTO_METADATA, body);
        break;
    case ZLIB_BATCH:
    case ZSTD_BATCH:
        packet->batch = body;
        packet->codec = tag == ZLIB_BATCH ? KT_BATCH_ZLIB : KT_BATCH_ZSTD;
        break;
    case HEAP_PROFILE:
    case STREAMING_PROFILE:
    case PERF_SAMPLE:
        kt_import_counters_add(counters, KT_SKIP_SAMPLE, KT_ABSENT);
        break;
    case FTRACE_EVENTS:
        kt_import_counters_add(counters, KT_SKIP_KERNEL_EVENTS, KT_ABSENT);
        break;
    default:
        break;
    }
}

/* Returns false if `message` is malformed. */
KT_INLINE bool parse_packet(kt_cursor message, trace_packet *packet, kt_import_counters *counters) {
    packet->timestamp = KT_ABSENT;
    packet->flags = packet->sequence_id = packet->clock_id = packet->definition_mask = 0;
    packet->follows_loss = false;
    packet->event = packet->batch = (kt_cursor){};
    while (message.position < message.end) {
        uint64_t tag = kt_cursor_read_varint(&message);
        kt_protobuf_field field;
        if (tag == TIMESTAMP)
            packet->timestamp = kt_cursor_read_long_varint(&message);
        else if (tag == SEQUENCE_ID)
            packet->sequence_id = kt_cursor_read_u32(&message);
        else if (tag == TRACK_EVENT)
            packet->event = kt_protobuf_read_bytes(&message);
        else if (tag == SEQUENCE_FLAGS)
            packet->flags |= kt_cursor_read_varint(&message);
        else if (kt_protobuf_read_value(&message, tag, &field))
            read_rare_field(packet, tag, field.value, field.body, counters);
    }
    return kt_cursor_is_in_bounds(&message);
}

/* Returns the time of `packet` on the primary clock, or KT_ABSENT, and advances its own clock. */
KT_INLINE uint64_t resolve_time(kt_perfetto_state *state, const kt_perfetto_sequence *sequence,
                                const trace_packet *packet) {
    if (packet->timestamp == KT_ABSENT)
        return KT_ABSENT;
    uint32_t index = packet->clock_id ? kt_perfetto_get_clock(state, sequence->id, packet->clock_id)
                                      : sequence->default_clock;
    if (index == KT_NONE)
        return KT_ABSENT;
    kt_perfetto_clock *clock = &state->clocks.items[index];
    clock->value = clock->is_incremental ? clock->value + packet->timestamp : packet->timestamp;
    return clock->value * clock->unit_ns + clock->offset_ns;
}

/* Applies all of `packet` but its batch. Returns false if a part of it is malformed. */
KT_INLINE bool apply_packet(perfetto_reader *reader, const trace_packet *packet) {
    kt_perfetto_state *state = &reader->state;
    kt_perfetto_sequence *sequence = kt_perfetto_get_sequence(state, packet->sequence_id);
    if (!sequence)
        return true;
    sequence->has_lost_state |= packet->follows_loss;
    if (packet->flags & FLAG_STATE_CLEARED)
        kt_perfetto_clear_sequence(state, sequence);
    if (KT_UNLIKELY(sequence->has_lost_state) && packet->flags & FLAG_NEEDS_STATE) {
        kt_import_counters_add(&state->builder->counters, KT_SKIP_LOST_PACKET,
                               reader->packet_offset);
        return true;
    }
    for (unsigned type = 0; packet->definition_mask >> type; type++)
        if (packet->definition_mask >> type & 1 &&
            !kt_perfetto_apply_definition(state, sequence, type, packet->definitions[type]))
            return false;
    uint64_t time_ns = resolve_time(state, sequence, packet);
    if (!packet->event.position)
        return true;
    return kt_perfetto_read_track_event(state, sequence, packet->event, time_ns,
                                        reader->packet_offset);
}

static bool fail_malformed(const perfetto_reader *reader, const char *part, kt_error *error) {
    kt_error_set(error, KT_ERR_FORMAT, "%s: malformed Perfetto %s (at byte %" PRIu64 ")",
                 reader->file->name, part, reader->packet_offset);
    kt_error_set_offset(error, reader->packet_offset);
    return false;
}

static bool fail_packet_size(const perfetto_reader *reader, kt_error *error) {
    return kt_fail_limit(error, reader->file->name, reader->packet_offset, KT_MAX_PACKET_BYTES,
                         "bytes in one packet");
}

static bool decompress_batch(perfetto_reader *reader, const trace_packet *packet, kt_error *error) {
    kt_text batch = {(const char *)packet->batch.position,
                     (size_t)(packet->batch.end - packet->batch.position)};
    kt_status status = kt_decompress_batch(packet->codec, batch, &reader->batch);
    if (status == KT_ERR_MEMORY)
        return kt_fail_memory(error);
    if (status == KT_ERR_LIMIT)
        return fail_packet_size(reader, error);
    if (status != KT_OK)
        return fail_malformed(reader, "batch of compressed packets", error);
    reader->decompressed_size += reader->batch.count;
    if (reader->decompressed_size > KT_MAX_UNCHECKED_GZIP_BYTES &&
        reader->decompressed_size / KT_MAX_GZIP_RATIO > reader->file->size)
        return kt_fail_limit(error, reader->file->name, reader->packet_offset, KT_MAX_GZIP_RATIO,
                             "decompressed bytes per input byte");
    return true;
}

static bool has_stopped(const perfetto_reader *reader) {
    return kt_trace_builder_has_stopped(reader->state.builder);
}

/* The packets of a batch share the outer state. They may not contain another batch. */
static bool read_batch(perfetto_reader *reader, const trace_packet *outer, kt_error *error) {
    if (!decompress_batch(reader, outer, error))
        return false;
    kt_cursor packets = {reader->batch.items, reader->batch.items + reader->batch.count};
    trace_packet packet;
    for (kt_protobuf_field field;
         !has_stopped(reader) && kt_protobuf_read_field(&packets, &field);) {
        if (field.tag == PACKET &&
            (!parse_packet(field.body, &packet, &reader->state.builder->counters) ||
             packet.batch.position || !apply_packet(reader, &packet)))
            return fail_malformed(reader, "packet in a compressed batch", error);
    }
    if (!kt_cursor_is_in_bounds(&packets))
        return fail_malformed(reader, "batch of compressed packets", error);
    return true;
}

/* Reads the complete fields of the window at `packet_offset`, and advances `packet_offset`. */
static bool read_window(perfetto_reader *reader, kt_error *error) {
    const uint8_t *start = reader->window.items;
    uint64_t window_offset = reader->packet_offset;
    kt_cursor packets = {start, start + reader->window.count};
    trace_packet packet;
    for (kt_protobuf_field field; !has_stopped(reader) && kt_protobuf_read_field(&packets, &field);
         reader->packet_offset = window_offset + (uint64_t)(packets.position - start)) {
        if (field.tag != PACKET)
            continue;
        if (!parse_packet(field.body, &packet, &reader->state.builder->counters) ||
            !apply_packet(reader, &packet))
            return fail_malformed(reader, "packet", error);
        if (KT_UNLIKELY(packet.batch.position) && !read_batch(reader, &packet, error))
            return false;
    }
    return true;
}

/* Returns the size of the packet that starts at `cursor`, including its header. If the header is
 * incomplete, returns more than the cursor's size. Returns 0 if no packet starts there. */
static uint64_t measure_packet(kt_cursor cursor) {
    const uint8_t *start = cursor.position;
    if (kt_cursor_read_varint(&cursor) != PACKET)
        return 0;
    uint64_t body_size = kt_cursor_read_varint(&cursor);
    return kt_add_saturating((uint64_t)(cursor.position - start), body_size);
}

static bool read_packets(perfetto_reader *reader, kt_error *error) {
    const kt_input_file *file = reader->file;
    kt_trace_builder *builder = reader->state.builder;
    for (uint64_t size = READ_SIZE; reader->packet_offset < file->size && !has_stopped(reader);) {
        uint64_t offset = reader->packet_offset;
        size = kt_min(size, file->size - offset);
        if (!kt_input_file_read(file, offset, size, &reader->window, error) ||
            !read_window(reader, error))
            return false;
        kt_progress_report(builder->options->progress, "importing", reader->packet_offset,
                           file->size);
        if (reader->packet_offset > offset || has_stopped(reader)) {
            size = READ_SIZE;
            continue;
        }
        uint64_t packet_size =
            measure_packet((kt_cursor){reader->window.items, reader->window.items + size});
        if (packet_size <= size)
            return fail_malformed(reader, "trace: expected a packet", error);
        if (packet_size > KT_MAX_PACKET_BYTES)
            return fail_packet_size(reader, error);
        if (packet_size > file->size - offset) {
            kt_import_counters_add(&builder->counters, KT_SKIP_TRUNCATED_TAIL, offset);
            break;
        }
        size = packet_size + MAX_FIELD_HEADER_SIZE;
    }
    return true;
}

static bool import_events(const kt_input_file *file, kt_trace_builder *builder, kt_error *error) {
    perfetto_reader reader = {.state = {.builder = builder, .primary_clock = KT_NONE},
                              .file = file};
    bool is_read = read_packets(&reader, error);
    kt_perfetto_resolve_tracks(&reader.state);
    kt_perfetto_state_free(&reader.state);
    KT_VECTOR_FREE(reader.window);
    KT_VECTOR_FREE(reader.batch);
    return is_read;
}

/* Whether `tag` starts a packet that is unlikely to be text or another protobuf format. */
static bool is_characteristic(uint64_t tag) {
    return tag == TRACK_DESCRIPTOR || tag == PACKET_DEFAULTS || tag == ZLIB_BATCH ||
           tag == ZSTD_BATCH || tag == CLOCK_SNAPSHOT || tag == TRACK_EVENT || tag == SEQUENCE_ID;
}

/* The format has no magic number, and its first byte is a line feed. So the first packets
 * must be well formed, and one must have a characteristic field. */
static bool detect_format(kt_text prefix) {
    if (!prefix.size || prefix.data[0] != PACKET)
        return false;
    uint8_t bytes[KT_INPUT_PREFIX_SIZE + KT_PADDING] = {};
    size_t size = kt_min(prefix.size, KT_INPUT_PREFIX_SIZE), packet_count = 0;
    kt_cursor packets = {memcpy(bytes, prefix.data, size), bytes + size};
    bool has_characteristic_field = false;
    for (kt_protobuf_field packet, field;
         packet_count < MAX_DETECTION_PACKET_COUNT && kt_protobuf_read_field(&packets, &packet);
         packet_count++) {
        if (packet.tag != PACKET)
            return false;
        while (kt_protobuf_read_field(&packet.body, &field))
            has_characteristic_field |= is_characteristic(field.tag);
        if (!kt_cursor_is_in_bounds(&packet.body))
            return false;
    }
    if (packet_count)
        return has_characteristic_field;
    /* The first packet exceeds the prefix, as a compressed batch may. */
    packets = (kt_cursor){bytes + 1, bytes + size};
    return kt_cursor_read_varint(&packets) >= 0x80 &&
           is_characteristic(kt_cursor_read_varint(&packets));
}

const kt_importer kt_perfetto_importer = {
    .name = "perfetto",
    .description = "Perfetto protobuf",
    .extensions = (const char *const[]){".pftrace", ".perfetto-trace", nullptr},
    .detect_format = detect_format,
    .import_events = import_events};
