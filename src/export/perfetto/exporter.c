/* Perfetto's TrackEvent format: a thread for each row, with a begin and an end event per slice. */
#include "export/exporter.h"
#include "export/perfetto/descriptors.h"
#include "export/perfetto/event_writer.h"
#include "export/perfetto/ids.h"
#include "index/recording.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/track_layout.h"

/* Further node keys are written inline each time, so that memory does not grow with them. */
static constexpr size_t MAX_INTERNED_NODE_COUNT = 1 << 16;

/* The incremental state of one row's sequence. */
typedef struct sequence_state {
    uint64_t clock_ticks;
    uint64_t cpu_clock_ticks;    /* Synthesized from the spans' CPU times. */
    uint32_t interned_key_flags; /* One bit for each kt_argument_key. */
    uint32_t last_iids[KT_INTERN_TABLE_COUNT];
    bool is_started, has_cpu_track;
} sequence_state;

static_assert(KT_ARGUMENT_KEY_COUNT <= 32, "interned_key_flags has one bit for each key");

typedef struct perfetto_writer {
    const kt_recording *recording;
    kt_output *output;
    kt_track_layout layout;
    KT_VECTOR(sequence_state) sequences;              /* By row index. */
    kt_hash_map iids_by_label[KT_INTERN_TABLE_COUNT]; /* Keyed by row index and label. */
    kt_hash_map node_ids;                             /* A dense id for each node key. */
    kt_hash_map iids_by_node_id;                      /* Keyed by row index and that id. */
    uint32_t series_count;
} perfetto_writer;

/* Interns `text` in the row's sequence, stores its iid in `iids` under (`row_index`, `id`), and
 * returns the iid. */
static uint32_t intern_string(perfetto_writer *writer, kt_hash_map *iids, uint32_t row_index,
                              uint32_t id, kt_intern_table table, kt_text text) {
    uint32_t iid = ++writer->sequences.items[row_index].last_iids[table];
    kt_output_check_allocation(writer->output,
                               kt_hash_map_put(iids, kt_pack_u32_pair(row_index, id), iid));
    kt_perfetto_write_interned_string(writer->output, row_index, table, iid, text);
    return iid;
}

KT_INLINE uint32_t get_label_iid(perfetto_writer *writer, uint32_t row_index, kt_intern_table table,
                                 uint32_t label) {
    kt_hash_map *iids = &writer->iids_by_label[table];
    uint32_t iid = kt_hash_map_get(iids, kt_pack_u32_pair(row_index, label));
    if (KT_LIKELY(iid != KT_NONE))
        return iid;
    return intern_string(writer, iids, row_index, label, table,
                         kt_track_layout_get_label(&writer->layout, label));
}

/* Returns the iid of the hexadecimal form of `node`, or KT_NONE if it is not interned. */
KT_INLINE uint32_t get_node_iid(perfetto_writer *writer, uint32_t row_index, uint64_t node) {
    uint32_t node_id = kt_hash_map_get(&writer->node_ids, node);
    if (KT_UNLIKELY(node_id == KT_NONE)) {
        node_id = (uint32_t)writer->node_ids.count;
        if (node_id == MAX_INTERNED_NODE_COUNT ||
            !kt_output_check_allocation(writer->output,
                                        kt_hash_map_put(&writer->node_ids, node, node_id)))
            return KT_NONE;
    }
    uint32_t iid = kt_hash_map_get(&writer->iids_by_node_id, kt_pack_u32_pair(row_index, node_id));
    if (KT_LIKELY(iid != KT_NONE))
        return iid;
    char digits[KT_INTEGER_BUFFER_SIZE];
    kt_text text = {digits, (size_t)(kt_format_hex64(digits, node) - digits)};
    return intern_string(writer, &writer->iids_by_node_id, row_index, node_id,
                         KT_INTERN_ANNOTATION_VALUES, text);
}

KT_INLINE uint32_t get_key_iid(perfetto_writer *writer, uint32_t row_index, kt_argument_key key) {
    uint32_t iid = key + 1, *flags = &writer->sequences.items[row_index].interned_key_flags;
    if (KT_UNLIKELY(!(*flags >> key & 1))) {
        *flags |= 1U << key;
        kt_perfetto_write_interned_string(writer->output, row_index, KT_INTERN_ANNOTATION_NAMES,
                                          iid, kt_text_of(kt_argument_table[key].name));
    }
    return iid;
}

/* Perfetto's SQL would show an unsigned value above INT64_MAX as negative. */
static kt_annotation_type get_integer_type(uint64_t value) {
    return value <= INT64_MAX ? KT_ANNOTATION_UNSIGNED : KT_ANNOTATION_DECIMAL_STRING;
}

KT_INLINE void add_annotation(perfetto_writer *writer, kt_perfetto_event *event, uint32_t row_index,
                              kt_argument argument) {
    uint32_t name_iid = get_key_iid(writer, row_index, argument.key);
    uint64_t value = argument.value;
    kt_annotation_type type = get_integer_type(value);
    switch (kt_argument_table[argument.key].type) {
    case KT_ARGUMENT_INTEGER:
        break;
    case KT_ARGUMENT_TICKS:
        if (writer->layout.ticks_per_us == 1)
            break;
        type = value % 1000 ? KT_ANNOTATION_THOUSANDTHS : KT_ANNOTATION_UNSIGNED;
        value = value % 1000 ? value : value / 1000;
        break;
    case KT_ARGUMENT_BOOLEAN:
        type = KT_ANNOTATION_BOOLEAN;
        break;
    case KT_ARGUMENT_HEX: {
        uint32_t iid = get_node_iid(writer, row_index, value);
        type = iid == KT_NONE ? KT_ANNOTATION_HEX_STRING : KT_ANNOTATION_INTERNED_STRING;
        value = iid == KT_NONE ? value : iid;
        break;
    }
    case KT_ARGUMENT_LABEL:
        type = KT_ANNOTATION_INTERNED_STRING;
        value = get_label_iid(writer, row_index, KT_INTERN_ANNOTATION_VALUES, (uint32_t)value);
        break;
    case KT_ARGUMENT_TEXT:
        event->text_name_iid = name_iid;
        return;
    }
    event->annotations[event->annotation_count++] = (kt_perfetto_annotation){name_iid, type, value};
}

/* Moves the clock of `sequence` to `time_ticks`, and returns the difference. */
static uint64_t advance_clock(sequence_state *sequence, uint64_t time_ticks) {
    uint64_t delta_ticks = time_ticks - sequence->clock_ticks;
    sequence->clock_ticks = time_ticks;
    return delta_ticks;
}

/* Returns the value of the CPU clock at the slice's end, or KT_ABSENT if it has no CPU time. */
static uint64_t open_slice(void *context, const kt_slice *slice) {
    perfetto_writer *writer = context;
    if (writer->output->has_failed)
        return KT_ABSENT;
    uint32_t row_index = slice->row_index;
    sequence_state *sequence = &writer->sequences.items[row_index];
    if (KT_UNLIKELY(!sequence->is_started)) {
        sequence->is_started = true;
        kt_perfetto_write_thread(writer->output, &writer->layout, row_index);
    }
    /* Assigned field by field, because zeroing `annotations` is measurably slower. */
    kt_perfetto_event event;
    event.sequence_id = kt_perfetto_get_row_sequence(row_index);
    event.delta_ticks = advance_clock(sequence, slice->start_ticks);
    event.is_instant = slice->kind == KT_SLICE_INSTANT;
    event.has_cpu_time = slice->span && slice->span->cpu_ticks != KT_ABSENT;
    event.category_iid =
        get_label_iid(writer, row_index, KT_INTERN_CATEGORIES, slice->category_label);
    if (slice->kind == KT_SLICE_FRAME) {
        event.name_iid = 0;
        event.frame_number = kt_recording_get_frame(writer->recording, slice->frame_index)->number;
    } else {
        event.name_iid = get_label_iid(writer, row_index, KT_INTERN_EVENT_NAMES, slice->name_label);
    }
    event.flow_id = slice->flow_id;
    event.text_name_iid = 0;
    event.text = slice->text;
    event.annotation_count = 0;
    for (size_t i = 0; i < slice->argument_count; i++)
        add_annotation(writer, &event, row_index, slice->arguments[i]);
    if (KT_UNLIKELY(event.has_cpu_time && !sequence->has_cpu_track)) {
        sequence->has_cpu_track = true;
        kt_perfetto_write_cpu_track(writer->output, &writer->layout, row_index);
    }
    kt_perfetto_write_event(writer->output, &event);
    if (!event.has_cpu_time)
        return KT_ABSENT;
    return kt_min(kt_add_saturating(sequence->cpu_clock_ticks, slice->span->cpu_ticks),
                  writer->layout.max_ticks);
}

/* If children have more CPU time than their parent, the clock decreases, which keeps all exact. */
static void close_slice(void *context, uint32_t row_index, uint64_t end_ticks,
                        uint64_t cpu_clock_ticks) {
    perfetto_writer *writer = context;
    if (writer->output->has_failed)
        return;
    sequence_state *sequence = &writer->sequences.items[row_index];
    bool has_cpu_time = cpu_clock_ticks != KT_ABSENT;
    int64_t cpu_delta_ticks = 0;
    if (has_cpu_time) {
        cpu_delta_ticks = (int64_t)cpu_clock_ticks - (int64_t)sequence->cpu_clock_ticks;
        sequence->cpu_clock_ticks = cpu_clock_ticks;
    }
    kt_perfetto_write_end(writer->output, kt_perfetto_get_row_sequence(row_index),
                          advance_clock(sequence, end_ticks), has_cpu_time, cpu_delta_ticks);
}

static void add_instant(void *context, const kt_slice *slice) {
    open_slice(context, slice);
}

static void add_row(void *context, uint32_t row_index) {
    perfetto_writer *writer = context;
    sequence_state sequence = {.clock_ticks = writer->layout.start_ticks};
    kt_output_check_allocation(writer->output, KT_VECTOR_PUSH(writer->sequences, sequence));
    if (row_index == KT_ROW_FRAMES)
        kt_perfetto_write_process(writer->output, &writer->layout, &writer->recording->metadata);
}

static void add_sample(void *context, const kt_series_sample *sample) {
    perfetto_writer *writer = context;
    if (sample->series_index == writer->series_count) {
        writer->series_count++;
        kt_perfetto_write_series_track(writer->output, &writer->layout, sample);
    }
    kt_perfetto_write_sample(writer->output, sample,
                             sample->time_ticks * kt_perfetto_get_ns_per_tick(&writer->layout));
}

static bool check_status(void *context, kt_error *error) {
    const perfetto_writer *writer = context;
    return kt_output_check(writer->output, error);
}

bool kt_export_perfetto(const kt_export_job *job) {
    static const kt_layout_callbacks callbacks = {.add_row = add_row,
                                                  .open_slice = open_slice,
                                                  .close_slice = close_slice,
                                                  .add_instant = add_instant,
                                                  .add_sample = add_sample,
                                                  .check_status = check_status,
                                                  .max_depth = KT_PERFETTO_MAX_DEPTH};
    perfetto_writer writer = {.recording = job->recording, .output = job->output};
    bool is_built = kt_track_layout_build(&writer.layout, job->selection, job->min_ticks,
                                          &callbacks, &writer, job->error);
    for (size_t i = 0; i < KT_INTERN_TABLE_COUNT; i++)
        kt_hash_map_free(&writer.iids_by_label[i]);
    kt_hash_map_free(&writer.node_ids);
    kt_hash_map_free(&writer.iids_by_node_id);
    KT_VECTOR_FREE(writer.sequences);
    kt_track_layout_free(&writer.layout);
    return is_built;
}
