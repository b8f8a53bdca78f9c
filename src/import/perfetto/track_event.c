#include "import/perfetto/track_event.h"

#include "import/counters.h"
#include "import/importer.h"
#include "import/perfetto/annotations.h"
#include "import/protobuf_reader.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/known_names.h"
#include "import/trace/kui_slices.h"
#include "import/trace/options.h"

#include <xxhash.h>

/* The fields of TrackEvent. A repeated integer may be packed into a field of bytes. */
enum {
    TIMESTAMP_DELTA_US = KT_PROTOBUF_TAG(1, KT_WIRE_VARINT),
    CATEGORY_IID = KT_PROTOBUF_TAG(3, KT_WIRE_VARINT),
    PACKED_CATEGORY_IIDS = KT_PROTOBUF_TAG(3, KT_WIRE_BYTES),
    DEBUG_ANNOTATION = KT_PROTOBUF_TAG(4, KT_WIRE_BYTES),
    LEGACY_EVENT = KT_PROTOBUF_TAG(6, KT_WIRE_BYTES),
    TYPE = KT_PROTOBUF_TAG(9, KT_WIRE_VARINT),
    NAME_IID = KT_PROTOBUF_TAG(10, KT_WIRE_VARINT),
    TRACK_UUID = KT_PROTOBUF_TAG(11, KT_WIRE_VARINT),
    EXTRA_COUNTER_VALUE = KT_PROTOBUF_TAG(12, KT_WIRE_VARINT),
    PACKED_EXTRA_COUNTER_VALUES = KT_PROTOBUF_TAG(12, KT_WIRE_BYTES),
    TIMESTAMP_ABSOLUTE_US = KT_PROTOBUF_TAG(16, KT_WIRE_VARINT),
    CATEGORY = KT_PROTOBUF_TAG(22, KT_WIRE_BYTES),
    NAME = KT_PROTOBUF_TAG(23, KT_WIRE_BYTES),
    COUNTER_VALUE = KT_PROTOBUF_TAG(30, KT_WIRE_VARINT),
    EXTRA_COUNTER_UUID = KT_PROTOBUF_TAG(31, KT_WIRE_VARINT),
    PACKED_EXTRA_COUNTER_UUIDS = KT_PROTOBUF_TAG(31, KT_WIRE_BYTES),
    DOUBLE_COUNTER_VALUE = KT_PROTOBUF_TAG(44, KT_WIRE_FIXED64),
    FLOW_ID = KT_PROTOBUF_TAG(47, KT_WIRE_FIXED64),
    TERMINATING_FLOW_ID = KT_PROTOBUF_TAG(48, KT_WIRE_FIXED64)
};

/* The fields of TrackEvent.LegacyEvent. */
enum {
    LEGACY_NAME_IID = KT_PROTOBUF_TAG(1, KT_WIRE_VARINT),
    LEGACY_PHASE = KT_PROTOBUF_TAG(2, KT_WIRE_VARINT),
    LEGACY_DURATION_US = KT_PROTOBUF_TAG(3, KT_WIRE_VARINT),
    LEGACY_THREAD_DURATION_US = KT_PROTOBUF_TAG(4, KT_WIRE_VARINT),
    LEGACY_ID = KT_PROTOBUF_TAG(6, KT_WIRE_VARINT),
    LEGACY_SCOPE = KT_PROTOBUF_TAG(7, KT_WIRE_BYTES),
    LEGACY_LOCAL_ID = KT_PROTOBUF_TAG(10, KT_WIRE_VARINT),
    LEGACY_GLOBAL_ID = KT_PROTOBUF_TAG(11, KT_WIRE_VARINT)
};

enum { TYPE_UNSPECIFIED, TYPE_BEGIN, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };

/* Further categories of one event are ignored. */
static constexpr size_t MAX_CATEGORY_COUNT = 16;

typedef struct event_reader {
    kt_perfetto_state *state;
    kt_perfetto_sequence *sequence;
    kt_trace_event event;
    uint64_t time_ns, type;
    uint32_t track; /* An index into the state's tracks, or KT_NONE. */
    bool has_arguments, has_flow;
    size_t category_count, value_count, counter_count;
    uint64_t counter_tag, counter_value; /* The tag is 0 without a value. */
    kt_cursor legacy_event;
    int64_t values[KT_PERFETTO_MAX_EXTRA_COUNTERS];
    uint32_t counters[KT_PERFETTO_MAX_EXTRA_COUNTERS];
    kt_kui_arguments arguments;
} event_reader;

/* Categories are joined by commas, as in JSON. */
static uint32_t join_categories(kt_perfetto_state *state, uint32_t first, uint32_t second) {
    uint64_t key = kt_pack_u32_pair(first, second);
    uint32_t name = kt_hash_map_get(&state->joined_categories, key);
    if (name != KT_NONE)
        return name;
    kt_trace_builder *builder = state->builder;
    name = kt_trace_builder_join_names(builder, first, ",",
                                       kt_trace_builder_get_name(builder, second));
    kt_trace_builder_check_allocation(builder,
                                      kt_hash_map_put(&state->joined_categories, key, name));
    return name;
}

KT_INLINE void add_category(event_reader *reader, uint32_t name) {
    if (!reader->category_count++)
        reader->event.category = name;
    else if (reader->category_count <= MAX_CATEGORY_COUNT)
        reader->event.category = join_categories(reader->state, reader->event.category, name);
}

/* Handles one item of a repeated integer field; `tag` is that of its unpacked form. */
KT_INLINE void add_repeated_value(event_reader *reader, uint64_t tag, uint64_t value) {
    if (tag == CATEGORY_IID)
        add_category(reader,
                     kt_perfetto_find_interned(reader->sequence, KT_INTERNED_CATEGORY, value));
    else if (tag == EXTRA_COUNTER_VALUE && reader->value_count < KT_PERFETTO_MAX_EXTRA_COUNTERS)
        reader->values[reader->value_count++] = (int64_t)value;
    else if (tag == EXTRA_COUNTER_UUID && reader->counter_count < KT_PERFETTO_MAX_EXTRA_COUNTERS)
        reader->counters[reader->counter_count++] = kt_perfetto_get_track(reader->state, value);
}

static void add_packed_values(event_reader *reader, uint64_t tag, kt_cursor values) {
    while (values.position < values.end)
        add_repeated_value(reader, tag - KT_WIRE_BYTES, kt_cursor_read_varint(&values));
}

KT_INLINE void read_annotation(event_reader *reader, kt_cursor message) {
    kt_trace_builder *builder = reader->state->builder;
    reader->has_arguments = true;
    if (kt_kui_needs_arguments(builder))
        kt_perfetto_read_kui_argument(builder, reader->sequence, message, &reader->arguments);
    if (builder->options->label_argument)
        kt_perfetto_read_label(builder, reader->sequence, message, &reader->event);
}

static void read_rare_field(event_reader *reader, const kt_protobuf_field *field) {
    kt_trace_builder *builder = reader->state->builder;
    kt_perfetto_sequence *sequence = reader->sequence;
    switch (field->tag) {
    case NAME:
        reader->event.name = kt_trace_builder_intern(builder, kt_protobuf_field_get_text(field));
        break;
    case CATEGORY:
        add_category(reader, kt_trace_builder_intern(builder, kt_protobuf_field_get_text(field)));
        break;
    case EXTRA_COUNTER_UUID:
        add_repeated_value(reader, field->tag, field->value);
        break;
    case PACKED_CATEGORY_IIDS:
    case PACKED_EXTRA_COUNTER_VALUES:
    case PACKED_EXTRA_COUNTER_UUIDS:
        add_packed_values(reader, field->tag, field->body);
        break;
    case TRACK_UUID:
        reader->track = kt_perfetto_get_track(reader->state, field->value);
        break;
    case COUNTER_VALUE:
    case DOUBLE_COUNTER_VALUE:
        reader->counter_tag = field->tag;
        reader->counter_value = field->value;
        break;
    case TIMESTAMP_DELTA_US:
        reader->time_ns = (sequence->legacy_time_us += field->value) * KT_IMPORT_TICKS_PER_US;
        break;
    case TIMESTAMP_ABSOLUTE_US:
        reader->time_ns = field->value * KT_IMPORT_TICKS_PER_US;
        break;
    case LEGACY_EVENT:
        reader->legacy_event = field->body;
        break;
    case FLOW_ID:
    case TERMINATING_FLOW_ID:
        reader->has_flow = true;
        break;
    default:
        reader->has_arguments = true;
    }
}

KT_INLINE void read_field(event_reader *reader, kt_cursor *message) {
    uint64_t tag = kt_cursor_read_varint(message);
    kt_protobuf_field field;
    if (tag == DEBUG_ANNOTATION)
        read_annotation(reader, kt_protobuf_read_bytes(message));
    else if (tag == TYPE)
        reader->type = kt_cursor_read_varint(message);
    else if (tag == EXTRA_COUNTER_VALUE)
        add_repeated_value(reader, EXTRA_COUNTER_VALUE, kt_cursor_read_long_varint(message));
    else if (tag == CATEGORY_IID)
        add_repeated_value(reader, CATEGORY_IID, kt_cursor_read_varint(message));
    else if (tag == NAME_IID)
        reader->event.name = kt_perfetto_find_interned(reader->sequence, KT_INTERNED_EVENT_NAME,
                                                       kt_cursor_read_varint(message));
    else if (kt_protobuf_read_value(message, tag, &field))
        read_rare_field(reader, &field);
}

/* Returns the source track of the state's track `index`, or KT_NONE on failure. */
KT_INLINE uint32_t get_source_track(kt_perfetto_state *state, uint32_t index) {
    if (index == KT_NONE)
        return KT_NONE;
    kt_perfetto_track *track = &state->tracks.items[index];
    if (KT_UNLIKELY(track->source_track == KT_NONE))
        track->source_track = kt_trace_builder_add_track(state->builder);
    return track->source_track;
}

/* Returns the source track of an event that names none, or KT_NONE on failure. */
KT_INLINE uint32_t get_default_track(kt_perfetto_state *state,
                                     const kt_perfetto_sequence *sequence) {
    if (KT_LIKELY(sequence->default_track != KT_NONE))
        return get_source_track(state, sequence->default_track);
    if (sequence->legacy_thread != KT_NONE)
        return sequence->legacy_thread;
    return get_source_track(state, kt_perfetto_get_track(state, 0));
}

static kt_trace_event make_sample(const event_reader *reader, uint32_t counter) {
    uint32_t name = counter == KT_NONE ? 0 : reader->state->tracks.items[counter].name;
    return (kt_trace_event){.time_ns = reader->event.time_ns,
                            .cpu_ns = KT_ABSENT,
                            .track = reader->event.track,
                            .name = name ? name : KT_KNOWN_COUNTER,
                            .kind = KT_TRACE_GAUGE};
}

/* Adds a gauge sample for the track `counter`, or sets the event's `cpu_ns` for a CPU clock. */
KT_INLINE void add_counter_value(event_reader *reader, uint32_t counter, double value) {
    kt_perfetto_state *state = reader->state;
    if (counter == KT_NONE)
        return;
    value = kt_perfetto_update_counter(state, reader->sequence, counter, value);
    if (state->tracks.items[counter].is_cpu_time) {
        if (value >= 0 && value < (double)KT_MAX_TRACE_NS)
            reader->event.cpu_ns = (uint64_t)(int64_t)value;
        return;
    }
    kt_trace_event sample = make_sample(reader, counter);
    sample.name = kt_trace_builder_get_series_name(state->builder, sample.name, counter);
    sample.value = value;
    kt_trace_builder_add_event(state->builder, &sample);
}

static void add_counter_event(event_reader *reader) {
    uint32_t counter = reader->track == KT_NONE ? reader->sequence->default_track : reader->track;
    if (reader->counter_tag == DOUBLE_COUNTER_VALUE) {
        kt_protobuf_field field = {.value = reader->counter_value};
        add_counter_value(reader, counter, kt_protobuf_field_get_double(&field));
    } else if (reader->state->builder->is_kui_export) {
        kt_trace_event sample = make_sample(reader, counter);
        kt_kui_add_counter(reader->state->builder, &sample, (int64_t)reader->counter_value);
    } else {
        add_counter_value(reader, counter, (double)(int64_t)reader->counter_value);
    }
}

/* Returns `duration_us` in nanoseconds, or KT_ABSENT if it is negative or out of range. */
static uint64_t convert_legacy_duration(uint64_t duration_us) {
    bool is_valid = duration_us <= KT_MAX_TRACE_NS / KT_IMPORT_TICKS_PER_US;
    return is_valid ? duration_us * KT_IMPORT_TICKS_PER_US : KT_ABSENT;
}

/* Completes the event from its LegacyEvent, which follows the rules of JSON. Returns false if the
 * model has no such events. */
static bool apply_legacy_event(event_reader *reader) {
    kt_trace_builder *builder = reader->state->builder;
    kt_trace_event *event = &reader->event;
    uint64_t duration_ns = KT_ABSENT, cpu_ns = KT_ABSENT, id = 0, scope_hash = 0;
    uint32_t process = KT_NONE;
    char phase = 0;
    for (kt_protobuf_field field; kt_protobuf_read_field(&reader->legacy_event, &field);) {
        if (field.tag == LEGACY_NAME_IID)
            event->name =
                kt_perfetto_find_interned(reader->sequence, KT_INTERNED_EVENT_NAME, field.value);
        else if (field.tag == LEGACY_PHASE)
            phase = (char)field.value;
        else if (field.tag == LEGACY_DURATION_US)
            duration_ns = convert_legacy_duration(field.value);
        else if (field.tag == LEGACY_THREAD_DURATION_US)
            cpu_ns = convert_legacy_duration(field.value);
        else if (field.tag == LEGACY_SCOPE)
            scope_hash = XXH3_64bits(field.body.position, field.value);
        else if (field.tag == LEGACY_ID || field.tag == LEGACY_GLOBAL_ID ||
                 field.tag == LEGACY_LOCAL_ID)
            id = field.value;
        if (field.tag == LEGACY_LOCAL_ID)
            process = builder->tracks.list.items[event->track].process;
    }
    if (!kt_trace_builder_apply_phase(builder, phase, event))
        return false;
    if (event->flags & KT_TRACE_IS_ASYNC) {
        event->async_key = kt_compute_async_key(event->category, id + scope_hash, process);
        event->cpu_ns = KT_ABSENT;
    } else if (event->kind == KT_TRACE_COMPLETE) {
        event->flags |= duration_ns == KT_ABSENT ? KT_TRACE_IS_CUT : 0;
        event->duration_ns = duration_ns == KT_ABSENT ? 0 : duration_ns;
        event->cpu_ns = cpu_ns;
    }
    return true;
}

KT_INLINE void add_slice(event_reader *reader) {
    kt_trace_builder *builder = reader->state->builder;
    kt_trace_event *event = &reader->event;
    if (reader->type == TYPE_END) {
        event->kind = KT_TRACE_END;
        event->name = event->category = KT_KNOWN_EMPTY;
    } else if (reader->type == TYPE_BEGIN || reader->type == TYPE_INSTANT) {
        event->kind = reader->type == TYPE_BEGIN ? KT_TRACE_BEGIN : KT_TRACE_INSTANT;
    } else if (!apply_legacy_event(reader)) {
        return;
    }
    if (kt_kui_needs_arguments(builder) && event->kind != KT_TRACE_END)
        kt_kui_add_event(builder, event, &reader->arguments);
    else
        kt_trace_builder_add_event(builder, event);
    if (reader->has_arguments && !event->kui_role)
        kt_import_counters_add(&builder->counters, KT_SKIP_ARGUMENTS, KT_ABSENT);
    if (reader->has_flow && !event->kui_role)
        kt_import_counters_add(&builder->counters, KT_SKIP_FLOW, KT_ABSENT);
}

/* An instant on an unnamed async track would create a track for each name. It is shown on the
 * thread that wrote it instead, as in JSON. */
static void move_instant_to_thread(event_reader *reader) {
    const kt_trace_builder *builder = reader->state->builder;
    if (builder->writing_thread != KT_NONE && !reader->state->tracks.items[reader->track].name &&
        !builder->tracks.list.items[reader->event.track].is_thread)
        reader->event.track = builder->writing_thread;
}

bool kt_perfetto_read_track_event(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                                  kt_cursor message, uint64_t time_ns, uint64_t offset) {
    /* Member by member, because clearing the arrays would double the cost of a small event. */
    event_reader reader;
    reader.state = state;
    reader.sequence = sequence;
    reader.event = (kt_trace_event){.cpu_ns = KT_ABSENT};
    reader.time_ns = time_ns;
    reader.type = reader.counter_tag = reader.counter_value = 0;
    reader.track = KT_NONE;
    reader.has_arguments = reader.has_flow = false;
    reader.category_count = reader.value_count = reader.counter_count = 0;
    reader.legacy_event = (kt_cursor){message.end, message.end};
    reader.arguments.present_mask = 0;
    while (message.position < message.end)
        read_field(&reader, &message);
    if (!kt_cursor_is_in_bounds(&message))
        return false;

    kt_trace_builder *builder = state->builder;
    if (KT_UNLIKELY(reader.time_ns == KT_ABSENT || (int64_t)reader.time_ns > KT_MAX_TRACE_NS ||
                    (int64_t)reader.time_ns < -KT_MAX_TRACE_NS)) {
        kt_import_counters_add(&builder->counters, KT_SKIP_INVALID_EVENT, offset);
        return true;
    }
    reader.event.time_ns = kt_encode_trace_time((int64_t)reader.time_ns);
    uint32_t default_track = get_default_track(state, sequence);
    bool has_track = reader.track != KT_NONE && reader.type != TYPE_COUNTER;
    reader.event.track = has_track ? get_source_track(state, reader.track) : default_track;
    if (KT_UNLIKELY(builder->has_failed))
        return true;
    builder->writing_thread =
        builder->tracks.list.items[default_track].is_thread ? default_track : KT_NONE;

    if (KT_UNLIKELY(reader.type == TYPE_INSTANT) && has_track)
        move_instant_to_thread(&reader);

    const uint32_t *counters = reader.counter_count ? reader.counters : sequence->default_counters;
    size_t count = reader.counter_count ? reader.counter_count : sequence->default_counter_count;
    for (size_t i = 0; i < kt_min(count, reader.value_count); i++)
        add_counter_value(&reader, counters[i], (double)reader.values[i]);
    if (reader.type == TYPE_COUNTER)
        add_counter_event(&reader);
    else
        add_slice(&reader);
    return kt_cursor_is_in_bounds(&reader.legacy_event);
}
