#include "import/trace/builder.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_scan.h"
#include "import/importer.h"
#include "import/trace/known_names.h"
#include "io/output.h"
#include "kuitrace/limits.h"

#include <xxhash.h>

#define LIST_KNOWN_NAME(suffix, text) text,

/* Labels, counter keys and track names are concatenations, so a long name could otherwise make a
 * small input need gigabytes. */
static constexpr uint64_t BASE_NAME_BYTES = 32 << 20;
static constexpr uint64_t NAME_BYTES_PER_INPUT_BYTE = 16;

void kt_trace_builder_fail_limit(kt_trace_builder *builder, uint64_t limit, const char *unit) {
    if (!builder->has_failed)
        kt_fail_limit(&builder->error, builder->input_name, KT_ABSENT, limit, unit);
    builder->has_failed = true;
}

bool kt_trace_builder_check_allocation(kt_trace_builder *builder, bool is_allocated) {
    if (!is_allocated && !builder->has_failed) {
        kt_fail_memory(&builder->error);
        builder->has_failed = true;
    }
    return is_allocated;
}

bool kt_trace_builder_check(const kt_trace_builder *builder, kt_error *error) {
    if (builder->has_failed)
        return kt_fail_with(error, &builder->error);
    return true;
}

bool kt_trace_builder_init(kt_trace_builder *builder, const kt_trace_import_options *options,
                           const kt_input_file *file, bool is_kui_export, kt_error *error) {
    static const char *const known_names[] = {KT_FOR_EACH_KNOWN_NAME(LIST_KNOWN_NAME)};
    *builder = (kt_trace_builder){
        .options = options,
        .input_name = file->name,
        .max_name_bytes =
            kt_min(BASE_NAME_BYTES + NAME_BYTES_PER_INPUT_BYTE * file->size, KT_MAX_NAME_BYTES),
        .is_kui_export = is_kui_export,
        .writing_thread = KT_NONE,
        .start_time_ns = UINT64_MAX};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(known_names); i++)
        kt_trace_builder_intern(builder, kt_text_of(known_names[i]));
    if (kt_trace_builder_check(builder, error))
        builder->sorter = kt_event_sorter_create(options->thread_pool, error);
    if (builder->sorter)
        return true;
    kt_trace_builder_free(builder);
    return false;
}

void kt_trace_builder_free(kt_trace_builder *builder) {
    kt_event_sorter_free(builder->sorter);
    builder->sorter = nullptr;
    kt_string_table_free(&builder->names);
    KT_VECTOR_FREE(builder->is_frame_name);
    kt_hash_map_free(&builder->series_names);
    kt_hash_map_free(&builder->series_counts);
    kt_source_tracks_free(&builder->tracks);
}

/* A name also matches without a suffix in parentheses, where VizTracer writes the file and line. */
static bool matches_frame_name(const kt_trace_builder *builder, kt_text name) {
    const kt_trace_import_options *options = builder->options;
    const char *pattern = options->frame_span ? options->frame_span : options->frame_mark;
    if (!pattern)
        return !builder->is_kui_export && kt_text_equals(name, KT_TEXT("AnimationFrame"));
    size_t length = strlen(pattern);
    if (kt_text_starts_with(name, (kt_text){pattern, length}) &&
        (name.size == length || !strncmp(name.data + length, " (", 2)))
        return true;
    return kt_glob_matches(pattern, name.data);
}

[[gnu::noinline]] static uint32_t register_name(kt_trace_builder *builder, uint32_t name) {
    if (!kt_trace_builder_check_allocation(builder, name != KT_NONE))
        return KT_KNOWN_EMPTY;
    if (name >= KT_MAX_NAMES)
        kt_trace_builder_fail_limit(builder, KT_MAX_NAMES, "names");
    if (builder->names.bytes.count > builder->max_name_bytes)
        kt_trace_builder_fail_limit(builder, builder->max_name_bytes, "bytes of names");
    if (kt_trace_builder_get_name(builder, name).size > KT_MAX_JSON_STRING_BYTES)
        kt_trace_builder_fail_limit(builder, KT_MAX_JSON_STRING_BYTES, "bytes in one name");
    bool is_frame_name = matches_frame_name(builder, kt_trace_builder_get_name(builder, name));
    kt_trace_builder_check_allocation(builder,
                                      KT_VECTOR_PUSH(builder->is_frame_name, is_frame_name));
    return name;
}

uint32_t kt_trace_builder_intern(kt_trace_builder *builder, kt_text text) {
    if (KT_UNLIKELY(builder->has_failed))
        return KT_KNOWN_EMPTY;
    uint32_t name = kt_string_table_intern(&builder->names, text);
    return KT_LIKELY(name < builder->is_frame_name.count) ? name : register_name(builder, name);
}

uint32_t kt_trace_builder_join_names(kt_trace_builder *builder, uint32_t first,
                                     const char *separator, kt_text second) {
    kt_output text;
    kt_output_init(&text);
    kt_output_write_text(&text, kt_trace_builder_get_name(builder, first));
    kt_output_write_string(&text, separator);
    kt_output_write_text(&text, second);
    kt_trace_builder_check_allocation(builder, !text.has_failed);
    uint32_t name = kt_trace_builder_intern(builder, kt_output_get_text(&text));
    kt_output_free(&text);
    return name;
}

uint32_t kt_trace_builder_get_series_name(kt_trace_builder *builder, uint32_t name,
                                          uint64_t source) {
    const uint64_t fields[] = {name, source};
    uint64_t key = XXH3_64bits(fields, sizeof fields);
    uint32_t series_name = kt_hash_map_get(&builder->series_names, key);
    if (series_name != KT_NONE)
        return series_name;
    uint32_t count = kt_hash_map_get(&builder->series_counts, name);
    count = count == KT_NONE ? 1 : count + 1;
    char suffix[KT_INTEGER_BUFFER_SIZE];
    kt_snprintf(suffix, sizeof suffix, "(%u)", count);
    series_name =
        count == 1 ? name : kt_trace_builder_join_names(builder, name, " ", kt_text_of(suffix));
    kt_trace_builder_check_allocation(
        builder, kt_hash_map_put(&builder->series_counts, name, count) &&
                     kt_hash_map_put(&builder->series_names, key, series_name));
    return series_name;
}

/* The other options differ between runs, and would repeat in the name of every track. */
static uint32_t intern_command_line(kt_trace_builder *builder, kt_text line, size_t path_size) {
    uint32_t name =
        kt_trace_builder_intern(builder, kt_text_get_basename((kt_text){line.data, path_size}));
    kt_text options = kt_text_remove_prefix(line, path_size);
    kt_text type = kt_text_remove_prefix(options, kt_text_find(options, KT_TEXT(" --type=")));
    if (!type.size)
        return name;
    type.size = 1 + kt_text_find(kt_text_remove_prefix(type, 1), KT_TEXT(" "));
    return kt_trace_builder_join_names(builder, name, "", type);
}

void kt_trace_builder_set_process_name(kt_trace_builder *builder, uint32_t index, kt_text name) {
    if (index == KT_NONE || !name.size)
        return;
    size_t path_size = name.data[0] == '/' ? kt_text_find(name, KT_TEXT(" -")) : name.size;
    builder->tracks.processes.items[index].name =
        path_size < name.size ? intern_command_line(builder, name, path_size)
                              : kt_trace_builder_intern(builder, name);
}

kt_text kt_match_argument_path(kt_text path, kt_text key) {
    if (path.size <= key.size || path.data[key.size] != '.' || !kt_text_starts_with(path, key))
        return (kt_text){};
    return (kt_text){path.data + key.size + 1, path.size - key.size - 1};
}

void kt_trace_builder_set_label(kt_trace_builder *builder, kt_trace_event *event, kt_text text) {
    builder->has_labels = true;
    event->label = kt_trace_builder_intern(builder, text);
}

uint32_t kt_trace_builder_check_index(kt_trace_builder *builder, uint32_t index) {
    if (kt_trace_builder_check_allocation(builder, index != KT_NONE) &&
        index >= KT_MAX_SOURCE_TRACKS)
        kt_trace_builder_fail_limit(builder, KT_MAX_SOURCE_TRACKS,
                                    "declared tracks, processes, sequences or clocks");
    return builder->has_failed ? KT_NONE : index;
}

uint32_t kt_trace_builder_get_process(kt_trace_builder *builder, uint64_t process_id) {
    return kt_trace_builder_check_index(builder,
                                        kt_source_tracks_get_process(&builder->tracks, process_id));
}

uint32_t kt_trace_builder_get_thread(kt_trace_builder *builder, uint64_t process_id,
                                     uint64_t thread_id) {
    return kt_trace_builder_check_index(
        builder, kt_source_tracks_get_thread(&builder->tracks, process_id, thread_id));
}

uint32_t kt_trace_builder_add_track(kt_trace_builder *builder) {
    return kt_trace_builder_check_index(builder, kt_source_tracks_add(&builder->tracks));
}

uint32_t kt_trace_builder_get_frame_thread(const kt_trace_builder *builder,
                                           const kt_trace_event *event) {
    bool is_implied = event->kui_role || builder->tracks.list.items[event->track].is_thread;
    return is_implied ? event->track : (uint32_t)event->frame_thread;
}

static void count_frame_event(kt_trace_builder *builder, kt_trace_event *event) {
    bool is_span = event->kind == KT_TRACE_BEGIN || event->kind == KT_TRACE_COMPLETE;
    bool uses_marks = builder->options->frame_mark && !builder->options->frame_span;
    if (uses_marks ? event->kind != KT_TRACE_INSTANT : !is_span)
        return;
    event->flags |= KT_TRACE_DEFINES_FRAME;
    if (!event->kui_role)
        event->frame_thread =
            builder->writing_thread == KT_NONE ? event->track : builder->writing_thread;
    builder->tracks.list.items[kt_trace_builder_get_frame_thread(builder, event)]
        .frame_event_count++;
}

static void update_postorder_balance(kt_source_track *track, uint64_t start_ns, uint64_t end_ns) {
    track->postorder_balance +=
        (start_ns < track->previous_start_ns && end_ns >= track->previous_end_ns) -
        (start_ns > track->previous_start_ns && end_ns < track->previous_end_ns);
    track->previous_start_ns = start_ns;
    track->previous_end_ns = end_ns;
}

bool kt_trace_builder_add_event(kt_trace_builder *builder, kt_trace_event *event) {
    if (KT_UNLIKELY(builder->has_failed))
        return false;
    kt_source_track *track = &builder->tracks.list.items[event->track];
    uint64_t end_time_ns = event->time_ns;
    if (event->kind == KT_TRACE_COMPLETE) {
        end_time_ns += event->duration_ns;
        update_postorder_balance(track, event->time_ns, end_time_ns);
    }
    if (KT_UNLIKELY(builder->is_frame_name.items[event->name]))
        count_frame_event(builder, event);
    track->event_count++;
    builder->event_count++;
    builder->start_time_ns = kt_min(builder->start_time_ns, event->time_ns);
    builder->end_time_ns = kt_max(builder->end_time_ns, end_time_ns);
    builder->has_failed = !kt_event_sorter_add(builder->sorter, event, &builder->error);
    return !builder->has_failed;
}

bool kt_trace_builder_apply_phase(kt_trace_builder *builder, char phase, kt_trace_event *event) {
    static const struct {
        bool is_imported;
        kt_trace_event_kind kind;
        uint8_t flags;
    } phases[256] = {['B'] = {true, KT_TRACE_BEGIN, 0},
                     ['E'] = {true, KT_TRACE_END, 0},
                     ['X'] = {true, KT_TRACE_COMPLETE, 0},
                     ['i'] = {true, KT_TRACE_INSTANT, 0},
                     ['I'] = {true, KT_TRACE_INSTANT, 0},
                     ['R'] = {true, KT_TRACE_INSTANT, 0},
                     ['b'] = {true, KT_TRACE_BEGIN, KT_TRACE_IS_ASYNC},
                     ['S'] = {true, KT_TRACE_BEGIN, KT_TRACE_IS_ASYNC},
                     ['e'] = {true, KT_TRACE_END, KT_TRACE_IS_ASYNC},
                     ['F'] = {true, KT_TRACE_END, KT_TRACE_IS_ASYNC},
                     ['n'] = {true, KT_TRACE_INSTANT, KT_TRACE_IS_ASYNC}};
    event->kind = phases[(uint8_t)phase].kind;
    event->flags |= phases[(uint8_t)phase].flags;
    if (phases[(uint8_t)phase].is_imported)
        return true;
    bool is_flow = phase == 's' || phase == 't' || phase == 'f';
    kt_skip_cause cause = is_flow        ? KT_SKIP_FLOW
                          : phase == 'P' ? KT_SKIP_SAMPLE
                                         : KT_SKIP_OTHER_EVENT;
    kt_import_counters_add(&builder->counters, cause, KT_ABSENT);
    return false;
}

uint64_t kt_compute_async_key(uint32_t category, uint64_t id_hash, uint32_t process) {
    const uint64_t fields[] = {kt_pack_u32_pair(category, process), id_hash};
    return XXH3_64bits(fields, sizeof fields);
}
