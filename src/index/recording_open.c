#include "index/recording_open.h"

#include "base/memory.h"
#include "base/options.h"
#include "format/file_header.h"
#include "format/metadata.h"
#include "import/counters.h"
#include "import/trace_import.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "index/indexer.h"
#include "io/output.h"

/* The number of track names that the message about unmatched patterns lists. */
static constexpr size_t MAX_LISTED_TRACK_COUNT = 8;

/* Copies and validates `caller_options`, which may be null. */
static bool read_options(kt_open_options *options, const kt_open_options *caller_options,
                         kt_error *error) {
    if (!kt_copy_options(options, sizeof *options, caller_options, error))
        return false;
    if (options->frame_span && options->frame_mark)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "frames can be defined by a span name or by a mark name, but not by both");
    if (options->track_pattern_count &&
        !kt_check_not_null(options->track_patterns, "options.track_patterns", error))
        return false;
    for (size_t i = 0; i < options->track_pattern_count; i++)
        if (!kt_check_not_null(options->track_patterns[i], "an item of options.track_patterns",
                               error))
            return false;
    return true;
}

static bool init_recording(kt_recording *recording, const kt_open_options *options,
                           kt_error *error) {
    recording->ticks_per_us = 1;
    recording->indexed_size = KT_FILE_HEADER_SIZE;
    recording->frame_budget_override_ns = options->frame_budget_ns;
    if (options->progress)
        recording->progress = *options->progress;
    recording->has_track_filter = options->track_pattern_count > 0;
    for (size_t i = 0; i < options->track_pattern_count; i++)
        if (kt_string_table_add(&recording->track_patterns,
                                kt_text_of(options->track_patterns[i])) == KT_NONE)
            return kt_fail_memory(error);
    if (!kt_metadata_init(&recording->metadata))
        return kt_fail_memory(error);
    recording->is_thread_pool_owned = !options->thread_pool;
    recording->thread_pool = options->thread_pool
                                 ? options->thread_pool
                                 : kt_thread_pool_create(options->thread_count, error);
    if (!recording->thread_pool)
        return false;
    recording->indexer = kt_indexer_create(error);
    return recording->indexer != nullptr;
}

/* Returns a recording without a file, or null with `error` set. */
static kt_recording *create_recording(const kt_open_options *options, kt_error *error) {
    kt_recording *recording = kt_allocate(1, sizeof *recording, error);
    if (recording && !init_recording(recording, options, error)) {
        kt_recording_free(recording);
        return nullptr;
    }
    return recording;
}

static void move_file(kt_recording *recording, kt_input_file *file) {
    recording->file = *file;
    *file = (kt_input_file){};
}

static bool load_kuitrace(kt_recording *recording, kt_input_file *file,
                          const kt_open_options *options, kt_error *error) {
    kt_byte_vector header = {};
    bool is_valid =
        kt_input_file_read(file, 0, kt_min(file->size, KT_FILE_HEADER_SIZE), &header, error) &&
        kt_check_file_header((kt_text){(const char *)header.items, header.count}, false, file->name,
                             error);
    KT_VECTOR_FREE(header);
    if (!is_valid)
        return false;
    if (options->label_argument || options->frame_span || options->frame_mark)
        return kt_fail(
            error, KT_ERR_ARGUMENT,
            "%s: labels and frame definitions apply only to imported traces, and this is "
            "a .kuitrace recording",
            file->name);
    move_file(recording, file);
    return kt_recording_update_index(recording, error);
}

static bool load_imported_trace(kt_recording *recording, kt_input *input,
                                const kt_open_options *options, kt_error *error) {
    kt_trace_import_options import_options = {.label_argument = options->label_argument,
                                              .frame_span = options->frame_span,
                                              .frame_mark = options->frame_mark,
                                              .frame_budget_ns = options->frame_budget_ns,
                                              .progress = options->progress,
                                              .thread_pool = recording->thread_pool};
    kt_imported_trace trace;
    if (!kt_import_trace(input, &import_options, &trace, error))
        return false;
    uint64_t original_size = input->file.size;
    move_file(recording, &input->file);
    kt_input_file_replace_contents(&recording->file, trace.fd, trace.size);
    recording->is_imported = recording->metadata.is_main_track_nameable = true;
    recording->ticks_per_us = KT_IMPORT_TICKS_PER_US;
    recording->is_from_kui_recorder = trace.is_from_kui_recorder;
    recording->import_counters = trace.counters;
    if (!kt_recording_update_index(recording, error))
        return false;
    bool has_truncated_tail = trace.counters.counts[KT_SKIP_TRUNCATED_TAIL] > 0;
    uint64_t tail_offset = original_size;
    if (has_truncated_tail)
        tail_offset = kt_min(trace.counters.first_positions[KT_SKIP_TRUNCATED_TAIL], original_size);
    recording->damage = (kt_damage){.cut_off = has_truncated_tail || recording->file.is_truncated,
                                    .pending_offset = tail_offset,
                                    .pending_bytes = original_size - tail_offset};
    return true;
}

/* Fails, with a message that lists tracks, if the track patterns select none. */
static bool check_track_selection(const kt_recording *recording, kt_error *error) {
    if (!recording->has_track_filter || recording->selected_tracks.count)
        return true;
    const kt_metadata *metadata = &recording->metadata;
    kt_output names;
    kt_output_init(&names);
    if (!recording->is_imported)
        kt_output_write_string(&names, "'main'");
    for (size_t i = 0; i < kt_min(metadata->tracks.count, MAX_LISTED_TRACK_COUNT); i++) {
        char buffer[KT_TRACK_NAME_BUFFER_SIZE];
        kt_text name =
            kt_metadata_get_track_display_name(metadata, metadata->tracks.items[i].id, buffer);
        kt_output_printf(&names, "%s'%s'", kt_output_get_size(&names) ? ", " : "", name.data);
    }
    if (metadata->tracks.count > MAX_LISTED_TRACK_COUNT)
        kt_output_printf(&names, " and %zu more", metadata->tracks.count - MAX_LISTED_TRACK_COUNT);
    kt_error_set(error, KT_ERR_NOT_FOUND, "%s: no track matches '%s'; it has %s",
                 recording->file.name, kt_string_table_get(&recording->track_patterns, 0).data,
                 kt_output_get_size(&names) ? kt_output_get_string(&names) : "no tracks");
    kt_output_free(&names);
    return false;
}

static bool load_input(kt_recording *recording, kt_input *input, const kt_open_options *options,
                       kt_error *error) {
    if (kt_input_is_baseline(input))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: a baseline holds only metrics; use it with diff, check or trend",
                       input->file.name);
    if (kt_input_is_profile(input))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: a profile (%s) has no timeline; the commands for it are tree, flame, "
                       "spans, report, diff, check, baseline, trend, and convert to folded, pprof "
                       "or speedscope",
                       input->file.name, input->importer->description);
    bool is_loaded = kt_input_is_imported_trace(input)
                         ? load_imported_trace(recording, input, options, error)
                         : load_kuitrace(recording, &input->file, options, error);
    return is_loaded && check_track_selection(recording, error);
}

kt_recording *kt_recording_open_input(kt_input *input, const kt_open_options *options,
                                      kt_error *error) {
    kt_open_options valid_options;
    kt_recording *recording = nullptr;
    if (read_options(&valid_options, options, error))
        recording = create_recording(&valid_options, error);
    if (recording && !load_input(recording, input, &valid_options, error)) {
        kt_recording_free(recording);
        recording = nullptr;
    }
    kt_input_close(input);
    return recording;
}

kt_recording *kt_recording_open_growing_file(kt_input_file *file, const kt_open_options *options,
                                             kt_error *error) {
    kt_open_options valid_options;
    kt_recording *recording = nullptr;
    if (read_options(&valid_options, options, error))
        recording = create_recording(&valid_options, error);
    if (recording && !load_kuitrace(recording, file, &valid_options, error)) {
        kt_recording_free(recording);
        recording = nullptr;
    }
    kt_input_file_close(file);
    return recording;
}

kt_recording *kt_recording_open_with_options(const char *path, const kt_open_options *options,
                                             kt_error *error) {
    kt_open_options valid_options;
    if (!kt_check_not_null(path, "path", error) || !read_options(&valid_options, options, error))
        return nullptr;
    kt_input input;
    if (!kt_input_open(&input, path, valid_options.format, valid_options.progress, error))
        return nullptr;
    return kt_recording_open_input(&input, &valid_options, error);
}

kt_recording *kt_recording_open(const char *path, const kt_progress *progress, kt_error *error) {
    kt_open_options options = {.struct_size = sizeof options, .progress = progress};
    return kt_recording_open_with_options(path, &options, error);
}

bool kt_recording_extend_to(kt_recording *recording, uint64_t file_size, kt_error *error) {
    recording->file.size = file_size;
    return kt_recording_update_index(recording, error);
}

void kt_recording_free(kt_recording *recording) {
    if (!recording)
        return;
    kt_input_file_close(&recording->file);
    if (recording->is_thread_pool_owned)
        kt_thread_pool_free(recording->thread_pool);
    free(recording->indexer);
    KT_VECTOR_FREE(recording->blocks);
    kt_metadata_free(&recording->metadata);
    KT_VECTOR_FREE(recording->roles);
    kt_frame_table_free(&recording->frames);
    KT_VECTOR_FREE(recording->inputs);
    kt_event_set_free(&recording->out_of_order_events);
    kt_string_table_free(&recording->track_patterns);
    kt_hash_map_free(&recording->used_track_ids);
    kt_hash_map_free(&recording->selected_tracks);
    free(recording);
}
