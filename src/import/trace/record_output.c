#include "import/trace/record_output.h"

#include "base/error.h"
#include "import/trace/known_names.h"
#include "import/trace/tracks.h"
#include "kuitrace/limits.h"

#include <inttypes.h>

static constexpr uint32_t FIRST_THREAD_TRACK_ID = KT_TRACK_LOOP + 1;
/* The async tracks of further names share one track per process. */
static constexpr size_t MAX_NAMED_ASYNC_TRACKS = 10000;
/* In an export of kui, the thread id of the event loop's row. */
static constexpr uint64_t KUI_LOOP_THREAD_ID = KT_TRACK_LOOP + 1;

static bool is_kui_loop_row(const kt_trace_builder *builder, const kt_source_track *track) {
    return builder->is_kui_export && track->thread_id == KUI_LOOP_THREAD_ID &&
           track->name == KT_KNOWN_LOOP;
}

/* Numbers the threads by process, so that the threads of a process are adjacent in a viewer. */
static bool reserve_thread_ids(kt_record_output *output) {
    const kt_source_tracks *tracks = &output->builder->tracks;
    kt_u64_vector keys = {};
    if (!KT_VECTOR_RESERVE(keys, tracks->list.count))
        return false;
    uint32_t main_process =
        output->main_track == KT_NONE ? KT_NONE : tracks->list.items[output->main_track].process;
    for (uint32_t i = 0; i < tracks->list.count; i++) {
        const kt_source_track *track = &tracks->list.items[i];
        if (is_kui_loop_row(output->builder, track))
            output->reserved_ids.items[i] = KT_TRACK_LOOP;
        else if (track->is_thread && track->alias == i && i != output->main_track)
            keys.items[keys.count++] =
                kt_pack_u32_pair(track->process == main_process ? 0 : track->process + 1, i);
    }
    KT_VECTOR_SORT(keys, kt_compare_u64);
    output->next_async_track_id = FIRST_THREAD_TRACK_ID;
    for (size_t i = 0; i < keys.count; i++)
        output->reserved_ids.items[(uint32_t)keys.items[i]] = output->next_async_track_id++;
    KT_VECTOR_FREE(keys);
    return true;
}

bool kt_record_output_init(kt_record_output *output, const kt_trace_builder *builder,
                           uint32_t main_track, kt_output *file, kt_error *error) {
    /* An export keeps the recording's clock, so that times agree with the recording. */
    *output = (kt_record_output){.builder = builder,
                                 .main_track = main_track,
                                 .origin_time_ns =
                                     builder->is_kui_export
                                         ? kt_min(kt_encode_trace_time(0), builder->start_time_ns)
                                         : builder->start_time_ns};
    kt_writer_init(&output->writer, file);
    kt_output_init(&output->text);
    size_t track_count = builder->tracks.list.count;
    if (!KT_VECTOR_EXTEND(output->name_ids, builder->names.count) ||
        !KT_VECTOR_EXTEND(output->track_ids, track_count) ||
        !KT_VECTOR_EXTEND(output->reserved_ids, track_count) || !reserve_thread_ids(output)) {
        kt_record_output_free(output);
        return kt_fail_memory(error);
    }
    for (size_t i = 0; i < track_count; i++)
        output->track_ids.items[i] = KT_NONE;
    if (main_track != KT_NONE)
        kt_record_output_define_track(output, main_track, KT_KNOWN_EMPTY);
    return true;
}

void kt_record_output_free(kt_record_output *output) {
    kt_writer_destroy(&output->writer);
    kt_output_free(&output->text);
    KT_VECTOR_FREE(output->name_ids);
    KT_VECTOR_FREE(output->track_ids);
    KT_VECTOR_FREE(output->reserved_ids);
    kt_hash_map_free(&output->labeled_name_ids);
    kt_hash_map_free(&output->async_track_ids);
}

void kt_record_output_fail_limit(kt_record_output *output, uint64_t limit, const char *unit) {
    kt_error error;
    kt_fail_limit(&error, output->builder->input_name, KT_ABSENT, limit, unit);
    kt_output_set_error(output->writer.output, &error);
}

static void append_name(kt_record_output *output, uint32_t name) {
    if (!output->writer.output->has_failed)
        kt_output_write_text(&output->text, kt_trace_builder_get_name(output->builder, name));
}

/* Returns the name id of the contents of `text`, and clears them. */
static uint32_t define_text(kt_record_output *output) {
    kt_output_propagate_error(output->writer.output, &output->text);
    uint32_t id = kt_writer_name(&output->writer, kt_output_get_text(&output->text));
    kt_output_clear(&output->text);
    if (output->writer.names.bytes.count > output->builder->max_name_bytes)
        kt_record_output_fail_limit(output, output->builder->max_name_bytes, "bytes of names");
    return id;
}

uint32_t kt_record_output_define_name(kt_record_output *output, uint32_t name, uint32_t label) {
    if (!label) {
        append_name(output, name);
        return output->name_ids.items[name] = define_text(output);
    }
    uint64_t key = kt_pack_u32_pair(name, label);
    uint32_t id = kt_hash_map_get(&output->labeled_name_ids, key);
    if (id != KT_NONE)
        return id;
    append_name(output, name);
    kt_output_write_string(&output->text, name ? " " : "");
    append_name(output, label);
    id = define_text(output);
    kt_output_check_allocation(output->writer.output,
                               kt_hash_map_put(&output->labeled_name_ids, key, id));
    return id;
}

/* Appends `name`; or without one, the string id `id`, or `noun` and the numeric id `id`. */
static void append_name_or_id(kt_record_output *output, uint32_t name, const char *noun,
                              uint64_t id) {
    if (name || id & KT_NAMED_ID_BIT)
        append_name(output, name ? name : (uint32_t)id);
    else
        kt_output_printf(&output->text, "%s %" PRId64, noun, (int64_t)(id << 1) >> 1);
}

/* The rows of an export already have their final names. */
static void append_process_prefix(kt_record_output *output, uint32_t process_index) {
    const kt_trace_builder *builder = output->builder;
    if (process_index == KT_NONE || (builder->is_kui_export && process_index == 0))
        return;
    const kt_source_process *process = &builder->tracks.processes.items[process_index];
    append_name_or_id(output, process->name, "process", process->id);
    kt_output_write_string(&output->text, ": ");
}

/* Declares the track `id` with the contents of `text` as its name. */
static void write_track(kt_record_output *output, uint32_t id) {
    uint32_t name_id = define_text(output);
    kt_writer_put(&output->writer, &(kt_record){.kind = KT_TRACK, .track = {id, name_id}});
    if (id >= KT_MAX_TRACKS)
        kt_record_output_fail_limit(output, KT_MAX_TRACKS, "tracks");
}

uint32_t kt_record_output_get_async_track_id(kt_record_output *output, uint32_t track,
                                             uint32_t name) {
    uint32_t process = output->builder->tracks.list.items[track].process;
    uint32_t id = kt_hash_map_get(&output->async_track_ids, kt_pack_u32_pair(process, name));
    if (id == KT_NONE && output->async_track_ids.count >= MAX_NAMED_ASYNC_TRACKS) {
        name = KT_KNOWN_EMPTY;
        id = kt_hash_map_get(&output->async_track_ids, kt_pack_u32_pair(process, name));
    }
    if (id != KT_NONE)
        return id;
    id = output->next_async_track_id++;
    append_process_prefix(output, process);
    append_name(output, name);
    kt_output_write_string(&output->text, name ? "" : "async");
    write_track(output, id);
    kt_output_check_allocation(
        output->writer.output,
        kt_hash_map_put(&output->async_track_ids, kt_pack_u32_pair(process, name), id));
    return id;
}

uint32_t kt_record_output_define_track(kt_record_output *output, uint32_t track,
                                       uint32_t default_name) {
    const kt_source_track *tracks = output->builder->tracks.list.items;
    uint32_t alias = tracks[track].alias;
    const kt_source_track *source = &tracks[alias];
    uint32_t *id = &output->track_ids.items[alias];
    if (*id == KT_NONE && (source->is_thread || alias == output->main_track)) {
        *id = output->reserved_ids.items[alias];
        append_process_prefix(output, source->process);
        append_name_or_id(output, source->name, "thread", source->thread_id);
        write_track(output, *id);
    } else if (*id == KT_NONE && source->name) {
        *id = kt_record_output_get_async_track_id(output, alias, source->name);
    } else if (*id == KT_NONE) {
        return kt_record_output_get_async_track_id(output, alias, default_name);
    }
    return output->track_ids.items[track] = *id;
}

static uint32_t get_origin(kt_record_output *output, uint32_t category) {
    if (category == KT_KNOWN_EMPTY || category == KT_KNOWN_HOST)
        return KT_ORIGIN_HOST;
    if (category == KT_KNOWN_KUI && output->builder->is_kui_export)
        return KT_ORIGIN_KUI;
    return KT_ORIGIN_EXTENSION + kt_record_output_get_name_id(output, category, 0);
}

void kt_record_output_write_span(kt_record_output *output, const kt_trace_event *event,
                                 kt_span_record *span) {
    span->name = kt_record_output_get_name_id(output, event->name, event->label);
    span->origin = get_origin(output, event->category);
    span->cut = event->flags & KT_TRACE_IS_CUT;
    span->duration_us = event->duration_ns;
    span->cpu_us = event->cpu_ns;
    kt_writer_put_span(&output->writer, kt_record_output_get_time(output, event), span);
}
