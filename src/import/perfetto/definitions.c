#include "import/perfetto/definitions.h"

#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/kui_slices.h"
#include "import/trace/tracks.h"

#include "format/perfetto_import.pb-c.h"

static constexpr uint32_t THREAD_TIME_COUNTER_TYPE = 1;

static kt_text get_text(ProtobufCBinaryData bytes) {
    return bytes.len ? (kt_text){(const char *)bytes.data, bytes.len} : (kt_text){"", 0};
}

static void intern_strings(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                           kt_intern_table table, Kt__Source__InternedString *const *strings,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t name = kt_trace_builder_intern(state->builder, get_text(strings[i]->text));
        kt_trace_builder_check_allocation(
            state->builder,
            kt_interned_names_put(&sequence->interned[table], strings[i]->iid, name));
    }
}

static void apply_interned_data(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                                const void *message) {
    const Kt__Source__InternedData *data = message;
    intern_strings(state, sequence, KT_INTERNED_CATEGORY, data->event_categories,
                   data->n_event_categories);
    intern_strings(state, sequence, KT_INTERNED_EVENT_NAME, data->event_names, data->n_event_names);
    if (!kt_kui_needs_arguments(state->builder) && !state->builder->options->label_argument)
        return;
    intern_strings(state, sequence, KT_INTERNED_ARGUMENT_NAME, data->debug_annotation_names,
                   data->n_debug_annotation_names);
    intern_strings(state, sequence, KT_INTERNED_ARGUMENT_VALUE,
                   data->debug_annotation_string_values, data->n_debug_annotation_string_values);
}

static void apply_defaults(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                           const void *message) {
    const Kt__Source__PacketDefaults *defaults = message;
    const Kt__Source__EventDefaults *event = defaults->track_event_defaults;
    sequence->default_clock =
        kt_perfetto_get_clock(state, sequence->id, defaults->timestamp_clock_id);
    sequence->default_track =
        event && event->has_track_uuid ? kt_perfetto_get_track(state, event->track_uuid) : KT_NONE;
    sequence->default_counter_count =
        event ? kt_min(event->n_extra_counter_track_uuids, KT_PERFETTO_MAX_EXTRA_COUNTERS) : 0;
    for (size_t i = 0; i < sequence->default_counter_count; i++)
        sequence->default_counters[i] =
            kt_perfetto_get_track(state, event->extra_counter_track_uuids[i]);
}

static uint64_t get_reading_ns(const Kt__Source__Clock *reading) {
    return reading->timestamp * kt_max(reading->unit_multiplier_ns, 1);
}

/* A snapshot holds simultaneous readings. Their time is that of the primary clock, or else of a
 * clock that an earlier snapshot synchronized, or else of the first. */
static void apply_clock_snapshot(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                                 const void *message) {
    const Kt__Source__ClockSnapshot *snapshot = message;
    if (state->primary_clock == KT_NONE)
        state->primary_clock = kt_perfetto_get_clock(state, 0, snapshot->primary_trace_clock);
    uint64_t time_ns = 0;
    int best_rank = -1;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        uint32_t index = kt_perfetto_get_clock(state, sequence->id, snapshot->clocks[i]->clock_id);
        if (index == KT_NONE)
            return;
        const kt_perfetto_clock *clock = &state->clocks.items[index];
        bool is_global = !kt_perfetto_is_sequence_clock(snapshot->clocks[i]->clock_id);
        int rank = index == state->primary_clock ? 3 : is_global * (1 + clock->is_synchronized);
        if (rank > best_rank) {
            best_rank = rank;
            time_ns = get_reading_ns(snapshot->clocks[i]) + clock->offset_ns;
        }
    }
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        const Kt__Source__Clock *reading = snapshot->clocks[i];
        uint32_t index = kt_perfetto_get_clock(state, sequence->id, reading->clock_id);
        state->clocks.items[index] =
            (kt_perfetto_clock){.unit_ns = kt_max(reading->unit_multiplier_ns, 1),
                                .offset_ns = time_ns - get_reading_ns(reading),
                                .value = reading->timestamp,
                                .is_incremental = reading->is_incremental,
                                .is_synchronized = true};
    }
}

static uint64_t get_numeric_id(int64_t id) {
    return (uint64_t)id & ~KT_NAMED_ID_BIT;
}

/* Returns the index of the process, or KT_NONE on failure. */
static uint32_t declare_process(kt_trace_builder *builder, const Kt__Source__Process *process) {
    uint32_t index = kt_trace_builder_get_process(builder, get_numeric_id(process->pid));
    kt_trace_builder_set_process_name(builder, index, get_text(process->process_name));
    return index;
}

/* Returns the source track of the thread, or KT_NONE on failure. */
static uint32_t declare_thread(kt_trace_builder *builder, const Kt__Source__Thread *thread) {
    uint32_t name = kt_trace_builder_intern(builder, get_text(thread->thread_name));
    uint32_t index = kt_trace_builder_get_thread(builder, get_numeric_id(thread->pid),
                                                 get_numeric_id(thread->tid));
    if (index != KT_NONE && name)
        builder->tracks.list.items[index].name = name;
    return index;
}

static void attach_thread(kt_trace_builder *builder, kt_perfetto_track *track, uint32_t thread) {
    kt_source_track *sources = builder->tracks.list.items;
    track->process = sources[thread].process;
    if (!sources[thread].name)
        sources[thread].name = track->name;
    if (track->source_track == KT_NONE || sources[track->source_track].is_thread)
        track->source_track = thread;
    else
        sources[track->source_track].alias = thread; /* Events preceded this descriptor. */
}

static void apply_track(kt_perfetto_state *state, kt_perfetto_sequence *, const void *message) {
    const Kt__Source__Track *descriptor = message;
    kt_trace_builder *builder = state->builder;
    uint32_t index = kt_perfetto_get_track(state, descriptor->uuid);
    if (index == KT_NONE)
        return;
    kt_perfetto_track *track = &state->tracks.items[index];
    ProtobufCBinaryData name = descriptor->has_name          ? descriptor->name
                               : descriptor->has_static_name ? descriptor->static_name
                                                             : descriptor->atrace_name;
    if (name.len)
        track->name = kt_trace_builder_intern(builder, get_text(name));
    if (descriptor->has_parent_uuid)
        track->parent_uuid = descriptor->parent_uuid;
    if (descriptor->process)
        track->process = declare_process(builder, descriptor->process);
    uint32_t thread = descriptor->thread ? declare_thread(builder, descriptor->thread) : KT_NONE;
    if (thread != KT_NONE)
        attach_thread(builder, track, thread);
    const Kt__Source__Counter *counter = descriptor->counter;
    if (counter) {
        track->is_cpu_time = counter->type == THREAD_TIME_COUNTER_TYPE;
        track->is_incremental = counter->is_incremental;
        track->unit_multiplier = counter->unit_multiplier ? counter->unit_multiplier : 1;
    }
}

static void apply_legacy_process(kt_perfetto_state *state, kt_perfetto_sequence *,
                                 const void *message) {
    declare_process(state->builder, message);
}

static void apply_legacy_thread(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                                const void *message) {
    const Kt__Source__Thread *thread = message;
    sequence->legacy_thread = declare_thread(state->builder, thread);
    sequence->legacy_time_us = (uint64_t)thread->reference_timestamp_us;
}

static void apply_metadata(kt_perfetto_state *state, kt_perfetto_sequence *, const void *message) {
    const Kt__Source__ChromeEvents *events = message;
    for (size_t i = 0; i < events->n_metadata; i++)
        kt_kui_set_session_field(state->builder, get_text(events->metadata[i]->name),
                                 get_text(events->metadata[i]->string_value));
}

/* protobuf-c returns null both for malformed input and for a failed allocation. */
static void *allocate_message(void *builder, size_t size) {
    void *memory = malloc(kt_max(size, 1));
    kt_trace_builder_check_allocation(builder, memory != nullptr);
    return memory;
}

static void free_message(void *, void *memory) {
    free(memory);
}

bool kt_perfetto_apply_definition(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                                  kt_perfetto_definition type, kt_cursor message) {
    static const struct {
        const ProtobufCMessageDescriptor *descriptor;
        void (*apply)(kt_perfetto_state *state, kt_perfetto_sequence *sequence,
                      const void *message);
    } types[KT_PERFETTO_DEFINITION_COUNT] = {
        [KT_PERFETTO_INTERNED_DATA] = {&kt__source__interned_data__descriptor, apply_interned_data},
        [KT_PERFETTO_DEFAULTS] = {&kt__source__packet_defaults__descriptor, apply_defaults},
        [KT_PERFETTO_CLOCK_SNAPSHOT] = {&kt__source__clock_snapshot__descriptor,
                                        apply_clock_snapshot},
        [KT_PERFETTO_TRACK] = {&kt__source__track__descriptor, apply_track},
        [KT_PERFETTO_LEGACY_PROCESS] = {&kt__source__process__descriptor, apply_legacy_process},
        [KT_PERFETTO_LEGACY_THREAD] = {&kt__source__thread__descriptor, apply_legacy_thread},
        [KT_PERFETTO_METADATA] = {&kt__source__chrome_events__descriptor, apply_metadata}};
    ProtobufCAllocator allocator = {allocate_message, free_message, state->builder};
    ProtobufCMessage *unpacked =
        protobuf_c_message_unpack(types[type].descriptor, &allocator,
                                  (size_t)(message.end - message.position), message.position);
    if (!unpacked)
        return state->builder->has_failed;
    types[type].apply(state, sequence, unpacked);
    protobuf_c_message_free_unpacked(unpacked, &allocator);
    return true;
}
