#include "export/perfetto/descriptors.h"

#include "export/perfetto/ids.h"
#include "format/session_fields.h"
#include "index/recording.h"

#include "format/perfetto_export.pb-c.h"

static constexpr int32_t PROCESS_ID = 1;

/* Values of Perfetto's enums. Clock ids from 64 are private to a sequence. */
static constexpr uint32_t BOOT_TIME_CLOCK = 6;
static constexpr uint32_t DELTA_CLOCK = 64;
static constexpr uint32_t EXPLICIT_THREAD_ORDERING = 1;
static constexpr uint32_t COUNTER_TYPE_THREAD_TIME = 1;
static constexpr uint32_t COUNTER_UNIT_COUNT = 2;

/* The subrows of one track that get distinct ranks. More would overflow the int32 rank. */
static constexpr uint64_t RANKED_SUBROW_COUNT = 4096;

#define SET_OPTIONAL(message, field, value)                                                        \
    ((message).has_##field = true, (message).field = (value))

typedef struct output_buffer {
    ProtobufCBuffer base;
    kt_output *output;
} output_buffer;

static void append_to_output(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes) {
    kt_output_write_bytes(((output_buffer *)buffer)->output, bytes, size);
}

static ProtobufCBinaryData convert_to_bytes(kt_text text) {
    return (ProtobufCBinaryData){text.size, (uint8_t *)text.data};
}

static Kt__Perfetto__Packet make_packet(uint32_t sequence_id) {
    Kt__Perfetto__Packet packet = KT__PERFETTO__PACKET__INIT;
    packet.trusted_packet_sequence_id = sequence_id;
    packet.sequence_flags = KT_PERFETTO_NEEDS_STATE;
    return packet;
}

/* A file is a Trace message, and concatenating such messages appends their packets. */
static void write_packet(kt_output *output, Kt__Perfetto__Packet *packet) {
    Kt__Perfetto__Trace trace = KT__PERFETTO__TRACE__INIT;
    trace.packet = &packet;
    trace.n_packet = 1;
    output_buffer buffer = {{append_to_output}, output};
    kt__perfetto__trace__pack_to_buffer(&trace, &buffer.base);
}

static void write_track(kt_output *output, uint32_t sequence_id, Kt__Perfetto__Track *track) {
    Kt__Perfetto__Packet packet = make_packet(sequence_id);
    packet.track_descriptor = track;
    write_packet(output, &packet);
}

/* All fields go in one packet, or Perfetto would number their names. The packet has a timestamp, or
 * the trace would start at 0. */
static void write_session(kt_output *output, const kt_metadata *metadata, uint64_t start_ns) {
    kt_session_fields fields;
    kt_session_fields_init(&fields, metadata);
    Kt__Perfetto__Metadata entries[KT_SESSION_FIELD_COUNT], *entry_pointers[KT_SESSION_FIELD_COUNT];
    for (size_t i = 0; i < fields.count; i++) {
        kt__perfetto__metadata__init(entry_pointers[i] = &entries[i]);
        entries[i].name = convert_to_bytes(kt_text_of(fields.keys[i]));
        entries[i].string_value = convert_to_bytes(fields.values[i]);
    }
    Kt__Perfetto__ChromeEvents events = KT__PERFETTO__CHROME_EVENTS__INIT;
    events.metadata = entry_pointers;
    events.n_metadata = fields.count;
    Kt__Perfetto__Packet packet = make_packet(KT_PERFETTO_PROCESS_SEQUENCE);
    packet.chrome_events = &events;
    SET_OPTIONAL(packet, timestamp, start_ns);
    /* ChromeEvents packets default to the monotonic clock. */
    SET_OPTIONAL(packet, timestamp_clock_id, BOOT_TIME_CLOCK);
    write_packet(output, &packet);
}

void kt_perfetto_write_process(kt_output *output, const kt_track_layout *layout,
                               const kt_metadata *metadata) {
    Kt__Perfetto__Process process = KT__PERFETTO__PROCESS__INIT;
    process.pid = PROCESS_ID;
    process.process_name = convert_to_bytes(kt_get_process_name(metadata));
    Kt__Perfetto__Track track = KT__PERFETTO__TRACK__INIT;
    track.uuid = kt_perfetto_get_track_uuid(KT_PERFETTO_PROCESS_TRACK, 0);
    track.process = &process;
    Kt__Perfetto__Packet packet = make_packet(KT_PERFETTO_PROCESS_SEQUENCE);
    packet.track_descriptor = &track;
    packet.sequence_flags |= KT_PERFETTO_STATE_CLEARED;
    write_packet(output, &packet);

    Kt__Perfetto__Track root_track = KT__PERFETTO__TRACK__INIT;
    SET_OPTIONAL(root_track, thread_ordering, EXPLICIT_THREAD_ORDERING);
    write_track(output, KT_PERFETTO_PROCESS_SEQUENCE, &root_track);
    write_session(output, metadata, layout->start_ticks * kt_perfetto_get_ns_per_tick(layout));
}

/* The sequence's events default to the row's thread, and to timestamps that are deltas in ticks. */
static void start_sequence(kt_output *output, const kt_track_layout *layout, uint32_t row_index) {
    Kt__Perfetto__Clock boot_clock = KT__PERFETTO__CLOCK__INIT;
    boot_clock.clock_id = BOOT_TIME_CLOCK;
    boot_clock.timestamp = layout->start_ticks * kt_perfetto_get_ns_per_tick(layout);
    Kt__Perfetto__Clock delta_clock = KT__PERFETTO__CLOCK__INIT;
    delta_clock.clock_id = DELTA_CLOCK;
    delta_clock.timestamp = layout->start_ticks;
    SET_OPTIONAL(delta_clock, is_incremental, true);
    SET_OPTIONAL(delta_clock, unit_multiplier_ns, kt_perfetto_get_ns_per_tick(layout));
    Kt__Perfetto__Clock *clocks[] = {&boot_clock, &delta_clock};
    Kt__Perfetto__ClockSnapshot snapshot = KT__PERFETTO__CLOCK_SNAPSHOT__INIT;
    snapshot.clocks = clocks;
    snapshot.n_clocks = KT_ARRAY_LENGTH(clocks);

    Kt__Perfetto__EventDefaults event_defaults = KT__PERFETTO__EVENT_DEFAULTS__INIT;
    event_defaults.track_uuid = kt_perfetto_get_track_uuid(KT_PERFETTO_THREAD_TRACK, row_index);
    event_defaults.extra_counter_track_uuid =
        kt_perfetto_get_track_uuid(KT_PERFETTO_CPU_TIME_TRACK, row_index);
    Kt__Perfetto__Defaults defaults = KT__PERFETTO__DEFAULTS__INIT;
    defaults.track_event_defaults = &event_defaults;
    defaults.timestamp_clock_id = DELTA_CLOCK;

    Kt__Perfetto__Packet packet = make_packet(kt_perfetto_get_row_sequence(row_index));
    packet.sequence_flags |= KT_PERFETTO_STATE_CLEARED;
    packet.clock_snapshot = &snapshot;
    packet.trace_packet_defaults = &defaults;
    write_packet(output, &packet);
}

void kt_perfetto_write_thread(kt_output *output, const kt_track_layout *layout,
                              uint32_t row_index) {
    const kt_row *row = &layout->rows.items[row_index];
    Kt__Perfetto__Thread thread = KT__PERFETTO__THREAD__INIT;
    thread.pid = PROCESS_ID;
    thread.tid = row->thread_id;
    thread.thread_name = convert_to_bytes(kt_track_layout_get_label(layout, row->name_label));
    uint64_t rank = kt_min(row->group_key, KT_MAX_DENSE_TRACK_ID + 1) * RANKED_SUBROW_COUNT +
                    kt_min(row->subrow_index, RANKED_SUBROW_COUNT - 1);
    Kt__Perfetto__Track track = KT__PERFETTO__TRACK__INIT;
    track.uuid = kt_perfetto_get_track_uuid(KT_PERFETTO_THREAD_TRACK, row_index);
    track.thread = &thread;
    SET_OPTIONAL(track, sibling_order_rank, (int32_t)rank);
    start_sequence(output, layout, row_index);
    write_track(output, kt_perfetto_get_row_sequence(row_index), &track);
}

/* The track is unnamed, because Perfetto recognizes thread time by its default name. */
void kt_perfetto_write_cpu_track(kt_output *output, const kt_track_layout *layout,
                                 uint32_t row_index) {
    Kt__Perfetto__Counter counter = KT__PERFETTO__COUNTER__INIT;
    SET_OPTIONAL(counter, type, COUNTER_TYPE_THREAD_TIME);
    SET_OPTIONAL(counter, unit_multiplier, kt_perfetto_get_ns_per_tick(layout));
    SET_OPTIONAL(counter, is_incremental, true);
    Kt__Perfetto__Track track = KT__PERFETTO__TRACK__INIT;
    track.uuid = kt_perfetto_get_track_uuid(KT_PERFETTO_CPU_TIME_TRACK, row_index);
    track.counter = &counter;
    SET_OPTIONAL(track, parent_uuid,
                 kt_perfetto_get_track_uuid(KT_PERFETTO_THREAD_TRACK, row_index));
    write_track(output, kt_perfetto_get_row_sequence(row_index), &track);
}

void kt_perfetto_write_series_track(kt_output *output, const kt_track_layout *layout,
                                    const kt_series_sample *sample) {
    Kt__Perfetto__Counter counter = KT__PERFETTO__COUNTER__INIT;
    if (!sample->is_gauge)
        SET_OPTIONAL(counter, unit, COUNTER_UNIT_COUNT);
    const char *description = sample->is_gauge ? "A gauge" : "A count for each frame";
    Kt__Perfetto__Track track = KT__PERFETTO__TRACK__INIT;
    track.uuid = kt_perfetto_get_track_uuid(KT_PERFETTO_SERIES_TRACK, sample->series_index);
    track.counter = &counter;
    SET_OPTIONAL(track, parent_uuid, kt_perfetto_get_track_uuid(KT_PERFETTO_PROCESS_TRACK, 0));
    SET_OPTIONAL(track, name,
                 convert_to_bytes(kt_track_layout_get_label(layout, sample->name_label)));
    SET_OPTIONAL(track, description, convert_to_bytes(kt_text_of(description)));
    write_track(output, KT_PERFETTO_PROCESS_SEQUENCE, &track);
}

void kt_perfetto_write_interned_string(kt_output *output, uint32_t row_index, kt_intern_table table,
                                       uint32_t iid, kt_text text) {
    Kt__Perfetto__Interned entry = KT__PERFETTO__INTERNED__INIT;
    entry.iid = iid;
    entry.text = convert_to_bytes(text);
    Kt__Perfetto__InternedData data = KT__PERFETTO__INTERNED_DATA__INIT;
    Kt__Perfetto__Interned **tables[KT_INTERN_TABLE_COUNT] = {
        [KT_INTERN_CATEGORIES] = &data.event_category,
        [KT_INTERN_EVENT_NAMES] = &data.event_name,
        [KT_INTERN_ANNOTATION_NAMES] = &data.debug_annotation_name,
        [KT_INTERN_ANNOTATION_VALUES] = &data.debug_annotation_string_value};
    *tables[table] = &entry;
    Kt__Perfetto__Packet packet = make_packet(kt_perfetto_get_row_sequence(row_index));
    packet.interned_data = &data;
    write_packet(output, &packet);
}
