#include "import/chrome/importer.h"

#include "base/error.h"
#include "base/number_parse.h"
#include "base/progress.h"
#include "base/text.h"
#include "import/chrome/arguments.h"
#include "import/chrome/microseconds.h"
#include "import/counters.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"
#include "import/trace/known_names.h"
#include "import/trace/kui_slices.h"
#include "import/trace/options.h"
#include "import/trace/tracks.h"
#include "io/input_file.h"
#include "io/json_tokenizer.h"

#include <math.h>
#include <xxhash.h>

/* Sentinel values of a time member, which otherwise holds nanoseconds. */
static constexpr int64_t ABSENT_TIME = INT64_MIN;
static constexpr int64_t INVALID_TIME = INT64_MIN + 1;
static constexpr uint64_t PROGRESS_INTERVAL = 4096;
static constexpr uint64_t MIN_NONEMPTY_OBJECT_SIZE = sizeof "{\"\":0}" - 1;

/* The members of one event. They may come in any order, so `args` is only located at first. */
typedef struct event_members {
    uint64_t offset;
    char phase;
    bool has_local_id, has_arguments;
    uint32_t name, category;
    int64_t time_ns, duration_ns, thread_time_ns, thread_duration_ns;
    uint64_t process_id, thread_id; /* KT_ABSENT if `thread_id` is missing. */
    uint64_t id_hash, scope_hash;
    kt_json_position arguments;
} event_members;

typedef struct chrome_reader {
    kt_json_tokenizer json;
    kt_trace_builder *builder;
    uint64_t cached_process_id, cached_thread_id;
    uint32_t cached_thread; /* The track of these ids, or KT_NONE. */
    uint64_t typed_event_count;
    uint64_t complete_offset; /* The end of the last complete event. */
} chrome_reader;

KT_INLINE int64_t read_time(kt_json_tokenizer *json) {
    uint64_t time_us;
    if (kt_json_try_read_short_integer(json, &time_us))
        return (int64_t)(time_us * KT_IMPORT_TICKS_PER_US);
    kt_text text;
    int64_t time_ns;
    if (!kt_json_read_scalar(json, &text))
        return ABSENT_TIME;
    return kt_parse_microseconds(text, &time_ns) ? time_ns : INVALID_TIME;
}

KT_INLINE uint32_t read_name(chrome_reader *reader) {
    kt_text text;
    if (!kt_json_read_scalar(&reader->json, &text))
        return KT_KNOWN_EMPTY;
    return kt_trace_builder_intern(reader->builder, text);
}

/* Reads a process or thread id. Returns `default_id` for null. */
KT_INLINE uint64_t read_id(chrome_reader *reader, uint64_t default_id) {
    kt_text text;
    uint64_t id;
    if (kt_json_try_read_short_integer(&reader->json, &id))
        return id;
    if (!kt_json_read_scalar(&reader->json, &text))
        return default_id;
    if (kt_parse_u64(text, &id) && id < KT_NAMED_ID_BIT / 2)
        return id;
    double number; /* A script may write 7.0 for 7. */
    if (kt_parse_double(text, &number) && fabs(number) < 0x1p53 && number == trunc(number))
        return (uint64_t)(int64_t)number & ~KT_NAMED_ID_BIT;
    return KT_NAMED_ID_BIT | kt_trace_builder_intern(reader->builder, text);
}

static uint64_t read_hash(kt_json_tokenizer *json) {
    kt_text text;
    return kt_json_read_scalar(json, &text) ? XXH3_64bits(text.data, text.size) : 0;
}

static void read_scoped_id(kt_json_tokenizer *json, event_members *members) {
    if (kt_json_peek_type(json) != KT_JSON_OBJECT) {
        kt_json_skip_value(json);
        return;
    }
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key);) {
        members->has_local_id = kt_text_equals(key, KT_TEXT("local"));
        members->id_hash = read_hash(json);
    }
}

KT_INLINE void locate_arguments(kt_json_tokenizer *json, event_members *members) {
    bool is_object = kt_json_peek_type(json) == KT_JSON_OBJECT;
    members->arguments = kt_json_get_position(json);
    kt_json_skip_value(json);
    uint64_t size = kt_json_get_position(json).offset - members->arguments.offset;
    members->has_arguments = is_object && size >= MIN_NONEMPTY_OBJECT_SIZE;
}

/* A key of up to five bytes as one integer, for a switch. */
#define KEY(size, first, second, third, fourth, fifth)                                             \
    ((uint64_t)(size) << 40 | (uint64_t)(fifth) << 32 | (fourth) << 24 | (third) << 16 |           \
     (second) << 8 | (first))

KT_INLINE uint64_t pack_key(kt_text key) {
    if (key.size > 5)
        return 0;
    uint64_t word;
    memcpy(&word, key.data, sizeof word); /* The tokenizer's buffers are padded. */
    return (uint64_t)key.size << 40 | (word & ((1ULL << 8 * key.size) - 1));
}

KT_INLINE void read_member(chrome_reader *reader, kt_text key, event_members *members) {
    kt_json_tokenizer *json = &reader->json;
    kt_text text;
    switch (pack_key(key)) {
    case KEY(2, 'p', 'h', 0, 0, 0):
        members->phase = kt_json_read_scalar(json, &text) && text.size == 1 ? text.data[0] : '?';
        break;
    case KEY(4, 'n', 'a', 'm', 'e', 0):
        members->name = read_name(reader);
        break;
    case KEY(3, 'c', 'a', 't', 0, 0):
        members->category = read_name(reader);
        break;
    case KEY(2, 't', 's', 0, 0, 0):
        members->time_ns = read_time(json);
        break;
    case KEY(3, 'd', 'u', 'r', 0, 0):
        members->duration_ns = read_time(json);
        break;
    case KEY(3, 't', 't', 's', 0, 0):
        members->thread_time_ns = read_time(json);
        break;
    case KEY(4, 't', 'd', 'u', 'r', 0):
        members->thread_duration_ns = read_time(json);
        break;
    case KEY(3, 'p', 'i', 'd', 0, 0):
        members->process_id = read_id(reader, 0);
        break;
    case KEY(3, 't', 'i', 'd', 0, 0):
        members->thread_id = read_id(reader, KT_ABSENT);
        break;
    case KEY(2, 'i', 'd', 0, 0, 0):
        members->id_hash = read_hash(json);
        break;
    case KEY(3, 'i', 'd', '2', 0, 0):
        read_scoped_id(json, members);
        break;
    case KEY(5, 's', 'c', 'o', 'p', 'e'):
        members->scope_hash = read_hash(json);
        break;
    case KEY(4, 'a', 'r', 'g', 's', 0):
        locate_arguments(json, members);
        break;
    default:
        kt_json_skip_value(json);
    }
}

static uint32_t get_thread(chrome_reader *reader, const event_members *members) {
    uint64_t thread_id = members->thread_id == KT_ABSENT ? members->process_id : members->thread_id;
    if (reader->cached_thread == KT_NONE || members->process_id != reader->cached_process_id ||
        thread_id != reader->cached_thread_id) {
        reader->cached_process_id = members->process_id;
        reader->cached_thread_id = thread_id;
        reader->cached_thread =
            kt_trace_builder_get_thread(reader->builder, members->process_id, thread_id);
    }
    return reader->cached_thread;
}

/* Returns false if the event has no arguments. */
static bool seek_arguments(chrome_reader *reader, const event_members *members) {
    if (members->has_arguments)
        kt_json_seek(&reader->json, members->arguments);
    return members->has_arguments;
}

static bool find_argument(chrome_reader *reader, const event_members *members, kt_text path,
                          kt_text *value) {
    return seek_arguments(reader, members) && kt_chrome_read_argument(&reader->json, path, value);
}

static void apply_metadata(chrome_reader *reader, const event_members *members) {
    kt_trace_builder *builder = reader->builder;
    kt_text type = kt_trace_builder_get_name(builder, members->name), text;
    bool is_thread = kt_text_equals(type, KT_TEXT("thread_name"));
    if ((!is_thread && !kt_text_equals(type, KT_TEXT("process_name"))) ||
        !find_argument(reader, members, KT_TEXT("name"), &text))
        return;
    if (!is_thread) {
        kt_trace_builder_set_process_name(
            builder, kt_trace_builder_get_process(builder, members->process_id), text);
        return;
    }
    uint32_t thread = get_thread(reader, members);
    if (thread != KT_NONE)
        builder->tracks.list.items[thread].name = kt_trace_builder_intern(builder, text);
}

/* clang ends a trace with one event per span name, which holds the total of those spans. */
static bool is_clang_summary(chrome_reader *reader, const event_members *members) {
    kt_text text;
    return members->time_ns == 0 && members->phase == 'X' &&
           kt_text_starts_with(kt_trace_builder_get_name(reader->builder, members->name),
                               KT_TEXT("Total ")) &&
           find_argument(reader, members, KT_TEXT("avg ms"), &text);
}

/* Sets the duration and the CPU time of `event`. Returns false if the duration is invalid. */
static bool set_durations(kt_trace_event *event, const event_members *members) {
    bool is_complete = event->kind == KT_TRACE_COMPLETE;
    int64_t cpu_ns = is_complete ? members->thread_duration_ns : members->thread_time_ns;
    bool has_cpu =
        cpu_ns >= 0 && event->kind != KT_TRACE_INSTANT && !(event->flags & KT_TRACE_IS_ASYNC);
    event->cpu_ns = has_cpu ? (uint64_t)cpu_ns : KT_ABSENT;
    if (!is_complete)
        return true;
    /* Perfetto's JSON export writes -1 for a span that did not end. */
    if (members->duration_ns == ABSENT_TIME || members->duration_ns == -1000)
        event->flags |= KT_TRACE_IS_CUT;
    else if (members->duration_ns >= 0)
        event->duration_ns = (uint64_t)members->duration_ns;
    else
        return false;
    return true;
}

static void add_slice(chrome_reader *reader, const event_members *members, kt_trace_event *event) {
    kt_trace_builder *builder = reader->builder;
    if (event->flags & KT_TRACE_IS_ASYNC) {
        uint32_t process = builder->tracks.list.items[event->track].process;
        event->async_key =
            kt_compute_async_key(event->category, members->id_hash + 3 * members->scope_hash,
                                 members->has_local_id ? process : KT_NONE);
    }
    const char *label_path = builder->options->label_argument;
    kt_text label;
    if (label_path && find_argument(reader, members, kt_text_of(label_path), &label))
        kt_trace_builder_set_label(builder, event, label);
    if (kt_kui_needs_arguments(builder)) {
        kt_kui_arguments arguments;
        arguments.present_mask = 0;
        if (seek_arguments(reader, members))
            kt_chrome_read_kui_arguments(&reader->json, builder, &arguments);
        kt_kui_add_event(builder, event, &arguments);
    } else {
        kt_trace_builder_add_event(builder, event);
    }
    if (members->has_arguments && !event->kui_role)
        kt_import_counters_add(&builder->counters, KT_SKIP_ARGUMENTS, KT_ABSENT);
}

static void add_event(chrome_reader *reader, const event_members *members) {
    kt_trace_builder *builder = reader->builder;
    kt_trace_event event = {
        .name = members->name, .category = members->category, .kind = KT_TRACE_GAUGE};
    reader->typed_event_count += members->phase != 0;
    if (members->phase == 'M') {
        apply_metadata(reader, members);
        return;
    }
    if (members->phase && members->phase != 'C' &&
        !kt_trace_builder_apply_phase(builder, members->phase, &event))
        return;
    if (!members->phase || members->time_ns <= INVALID_TIME || !set_durations(&event, members)) {
        kt_import_counters_add(&builder->counters, KT_SKIP_INVALID_EVENT, members->offset);
        return;
    }
    if (is_clang_summary(reader, members)) {
        kt_import_counters_add(&builder->counters, KT_SKIP_SUMMARY_EVENT, KT_ABSENT);
        return;
    }
    event.time_ns = kt_encode_trace_time(members->time_ns);
    event.track = get_thread(reader, members);
    if (event.track == KT_NONE)
        return;
    if (event.kind != KT_TRACE_GAUGE)
        add_slice(reader, members, &event);
    else if (seek_arguments(reader, members))
        kt_chrome_read_counter(&reader->json, builder, &event,
                               members->id_hash + members->process_id);
}

static void read_event(chrome_reader *reader) {
    kt_json_tokenizer *json = &reader->json;
    if (*json->cursor != '{')
        kt_json_peek_type(json); /* Skips whitespace, so that the offset is that of the brace. */
    event_members members = {.offset = kt_json_get_position(json).offset,
                             .time_ns = ABSENT_TIME,
                             .duration_ns = ABSENT_TIME,
                             .thread_time_ns = ABSENT_TIME,
                             .thread_duration_ns = ABSENT_TIME,
                             .thread_id = KT_ABSENT};
    bool is_empty = true;
    kt_json_enter_object(json);
    for (kt_text key; kt_json_next_member(json, &key); is_empty = false)
        read_member(reader, key, &members);
    if (json->has_failed)
        return;
    kt_json_position end = kt_json_get_position(json);
    reader->complete_offset = end.offset;
    if (!is_empty)
        add_event(reader, &members);
    kt_json_seek(json, end);
}

/* Reads the array of events. The format lets a top-level array end without its bracket. */
static void read_events(chrome_reader *reader, bool is_top_level) {
    kt_json_tokenizer *json = &reader->json;
    kt_json_enter_array(json);
    reader->complete_offset = json->has_failed ? 0 : kt_json_get_position(json).offset;
    for (uint64_t count = 1; !kt_trace_builder_has_stopped(reader->builder); count++) {
        if (is_top_level && kt_json_is_at_end(json))
            return;
        if (!kt_json_next_element(json) || (is_top_level && kt_json_is_at_end(json)))
            return;
        read_event(reader);
        if (count % PROGRESS_INTERVAL == 0)
            kt_progress_report(reader->builder->options->progress, "importing",
                               reader->complete_offset, json->file->size);
    }
}

static void read_session(chrome_reader *reader) {
    kt_json_tokenizer *json = &reader->json;
    kt_json_enter_object(json);
    for (kt_text key, value; kt_json_next_member(json, &key);) {
        uint32_t name = kt_trace_builder_intern(reader->builder, key);
        if (kt_json_read_scalar(json, &value))
            kt_kui_set_session_field(reader->builder,
                                     kt_trace_builder_get_name(reader->builder, name), value);
    }
}

static void read_document(chrome_reader *reader) {
    kt_json_tokenizer *json = &reader->json;
    if (kt_json_peek_type(json) == KT_JSON_ARRAY) {
        read_events(reader, true);
        return;
    }
    kt_json_enter_object(json);
    for (kt_text key;
         !kt_trace_builder_has_stopped(reader->builder) && kt_json_next_member(json, &key);) {
        if (kt_text_equals(key, KT_TEXT("traceEvents"))) {
            read_events(reader, false);
            continue;
        }
        if (kt_text_equals(key, KT_TEXT("systemTraceEvents")) ||
            kt_text_equals(key, KT_TEXT("samples")))
            kt_import_counters_add(&reader->builder->counters, KT_SKIP_OTHER_EVENT, KT_ABSENT);
        if (kt_text_equals(key, KT_TEXT("otherData")) && kt_json_peek_type(json) == KT_JSON_OBJECT)
            read_session(reader);
        else
            kt_json_skip_value(json);
    }
}

static bool check_result(chrome_reader *reader, kt_error *error) {
    kt_json_tokenizer *json = &reader->json;
    kt_import_counters *counters = &reader->builder->counters;
    if (kt_trace_builder_has_stopped(reader->builder))
        return true;
    kt_json_expect_end(json);
    if (json->is_truncated && reader->complete_offset)
        kt_import_counters_add(counters, KT_SKIP_TRUNCATED_TAIL, reader->complete_offset);
    else if (!kt_json_tokenizer_check(json, error))
        return false;
    if (!reader->complete_offset)
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: JSON, but not a trace or a profile: it has no \"traceEvents\" member",
                       json->file->name);
    if (!reader->typed_event_count && counters->counts[KT_SKIP_INVALID_EVENT])
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: JSON, but not a trace: no event has a \"ph\" member", json->file->name);
    return true;
}

static bool import_events(const kt_input_file *file, kt_trace_builder *builder, kt_error *error) {
    chrome_reader reader = {.builder = builder, .cached_thread = KT_NONE};
    kt_json_tokenizer_init(&reader.json, file);
    read_document(&reader);
    bool is_valid = check_result(&reader, error);
    kt_json_tokenizer_free(&reader.json);
    return is_valid;
}

/* Accepts the start of any JSON object or array of objects, since `traceEvents` may come late. */
static bool is_json_prefix(kt_text prefix) {
    kt_json_tokenizer json;
    char buffer[KT_JSON_PREFIX_BUFFER_SIZE];
    kt_json_tokenizer_init_prefix(&json, prefix, buffer);
    bool is_json = false;
    bool is_array = kt_json_peek_type(&json) == KT_JSON_ARRAY;
    kt_text key;
    if (is_array && kt_json_enter_array(&json) && !kt_json_next_element(&json))
        is_json = kt_json_is_at_end(&json);
    else if (is_array && kt_json_is_at_end(&json))
        is_json = true;
    else if (kt_json_enter_object(&json))
        is_json = kt_json_next_member(&json, &key) || json.is_truncated ||
                  (!json.has_failed && (is_array || kt_json_is_at_end(&json)));
    kt_json_tokenizer_free(&json);
    return is_json;
}

static bool detect_chrome(kt_text prefix) {
    return is_json_prefix(prefix) && kt_text_contains(prefix, KT_TEXT("\"ph\""));
}

const kt_importer kt_chrome_importer = {.name = "chrome",
                                        .description = "Chrome trace JSON",
                                        .extensions = (const char *const[]){".json", nullptr},
                                        .detect_format = detect_chrome,
                                        .accept_unidentified = is_json_prefix,
                                        .import_events = import_events};
