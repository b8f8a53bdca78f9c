/* Concatenated Java thread dumps. Each runnable thread of each dump is one sample.
 *
 * The JVM also reports its service threads, and threads that wait in native I/O, as RUNNABLE. Those
 * are excluded by name. */
#include "base/error.h"
#include "base/text_scan.h"
#include "import/counters.h"
#include "import/importer.h"
#include "import/profile/builder.h"
#include "import/profile/formats.h"
#include "import/profile/line_reader.h"
#include "io/input_file.h"

#define STATE_PREFIX KT_TEXT("java.lang.Thread.State:")

typedef struct dump_reader {
    kt_profile_builder *builder;
    uint32_t root_label_index; /* Of the current thread, or KT_NONE if there is none to count. */
    bool is_runnable, has_threads;
    bool is_truncated; /* The input ends inside a frame. */
} dump_reader;

static bool detect_jstack(kt_text prefix) {
    bool follows_thread = false;
    for (kt_text line; kt_read_prefix_line(&prefix, &line);) {
        if (kt_text_starts_with(line, KT_TEXT("Full thread dump")) ||
            (follows_thread && kt_text_starts_with(kt_text_trim_start(line), STATE_PREFIX)))
            return true;
        follows_thread = kt_text_starts_with(line, KT_TEXT("\""));
    }
    return false;
}

static bool is_service_thread(kt_text name) {
    static const char *const substrings[] = {"C1 CompilerThread", "C2 CompilerThread",
                                             "Signal Dispatcher", "Service Thread",
                                             "Attach Listener"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(substrings); i++)
        if (kt_text_contains(name, kt_text_of(substrings[i])))
            return true;
    return false;
}

static bool is_waiting_method(kt_text method) {
    return kt_text_contains(method, KT_TEXT("epollWait")) ||
           kt_text_contains(method, KT_TEXT("EPoll.wait")) ||
           kt_text_ends_with(method, KT_TEXT("socketAccept")) ||
           kt_text_ends_with(method, KT_TEXT("socketRead0")) ||
           kt_text_ends_with(method, KT_TEXT("waitForReferencePendingList")) ||
           (kt_text_ends_with(method, KT_TEXT("accept0")) &&
            kt_text_contains(method, KT_TEXT("Socket")));
}

static bool end_thread(dump_reader *reader, kt_error *error) {
    kt_profile_builder *builder = reader->builder;
    uint32_t root_label_index = reader->root_label_index;
    bool is_sample = root_label_index != KT_NONE && reader->is_runnable && builder->frames.count;
    reader->root_label_index = KT_NONE;
    reader->is_runnable = false;
    if (!is_sample) {
        builder->frames.count = 0;
        return true;
    }
    return kt_profile_builder_push_label(builder, root_label_index, error) &&
           kt_profile_builder_add_stack(builder, KT_LEAF_FIRST, 1, error);
}

static bool is_not_quote(char character) {
    return character != '"';
}

/* `name` is the line after its opening quote. The threads of a pool differ only in "-NUMBER". */
static bool begin_thread(dump_reader *reader, kt_text name, kt_error *error) {
    kt_text_consume_trailing(&name, is_not_quote);
    if (!kt_text_consume_suffix(&name, KT_TEXT("\"")))
        return true;
    reader->has_threads = true;
    if (is_service_thread(name))
        return true;
    kt_text pool_name = name;
    if (kt_text_consume_trailing(&pool_name, kt_is_digit) &&
        kt_text_consume_suffix(&pool_name, KT_TEXT("-")))
        name = pool_name;
    reader->root_label_index = kt_profile_builder_intern_name(reader->builder, name, error);
    return reader->root_label_index != KT_NONE;
}

/* Returns whether `line`, the last one of the input, is only the start of "at METHOD(SOURCE)". */
static bool is_partial_frame(kt_text line) {
    line = kt_text_trim_start(line);
    if (kt_text_starts_with(line, KT_TEXT("at ")))
        return !kt_text_ends_with(kt_text_trim_end(line), KT_TEXT(")"));
    return kt_text_starts_with(KT_TEXT("at "), line);
}

static bool read_line(void *context, kt_text line, uint64_t, kt_error *error) {
    dump_reader *reader = context;
    if (reader->is_runnable && kt_is_line_unterminated(line) && is_partial_frame(line)) {
        reader->is_truncated = true;
        return true;
    }
    if (kt_text_consume_prefix(&line, KT_TEXT("\"")))
        return end_thread(reader, error) && begin_thread(reader, line, error);
    line = kt_text_trim(line);
    if (!line.size)
        return end_thread(reader, error);
    if (kt_text_consume_prefix(&line, STATE_PREFIX)) {
        reader->is_runnable = kt_text_equals(kt_text_consume_word(&line), KT_TEXT("RUNNABLE"));
        return true;
    }
    if (!reader->is_runnable || !kt_text_consume_prefix(&line, KT_TEXT("at ")))
        return true;
    kt_text method = {line.data, kt_text_find(line, KT_TEXT("("))};
    if (is_waiting_method(method))
        reader->is_runnable = false;
    return kt_profile_builder_push_name(reader->builder, method, error);
}

static bool import_jstack(const kt_input_file *file, kt_profile_builder *builder, kt_error *error) {
    dump_reader reader = {.builder = builder, .root_label_index = KT_NONE};
    if (!kt_visit_lines(file, builder->request->progress, read_line, &reader, error))
        return false;
    if (!reader.has_threads)
        return kt_fail(error, KT_ERR_FORMAT, "%s: contains no Java threads", file->name);
    if (!file->is_truncated && !reader.is_truncated)
        return end_thread(&reader, error);
    kt_import_counters_add(&builder->counters, KT_SKIP_TRUNCATED_TAIL, file->size);
    return true;
}

const kt_importer kt_jstack_importer = {.name = "jstack",
                                        .description = "jstack output",
                                        .extensions = (const char *const[]){".jstack", nullptr},
                                        .detect_format = detect_jstack,
                                        .import_samples = import_jstack};
