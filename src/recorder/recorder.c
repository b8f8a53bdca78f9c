/* Each thread appends events to its own buffer without a lock. The mutex is taken to write to the
 * file: at a frame's begin and end, when a buffer is full, and for a thread's first use of a name.
 */
#include "kuitrace/recorder.h"
#include "base/c_locale.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"
#include "format/metadata.h"
#include "format/writer.h"
#include "recorder/counter_sums.h"
#include "recorder/live_file.h"
#include "recorder/thread_buffer.h"

static constexpr double MAX_REFRESH_HZ = 10000;
/* A thread reserves this many span ids at a time, so that threads rarely share a cache line. */
static constexpr uint32_t SPAN_ID_BATCH_SIZE = 1024;
/* Without frames, a thread flushes at the end of a span if its last flush is at least this old. */
static constexpr uint64_t FLUSH_PERIOD_US = 100000;
/* Encoded records are also written once they take this many bytes. */
static constexpr size_t MAX_PENDING_SIZE = 128 << 10;

struct kt_recorder {
    uint64_t start_us;
    pthread_key_t buffer_key;
    _Atomic uint32_t next_span_id;

    pthread_mutex_t mutex; /* Guards the fields below. */
    kt_live_file file;
    KT_VECTOR(kt_thread_buffer *) buffers;
    uint32_t next_track_id;
    kt_counter_sums counters;
    uint64_t frame_number; /* Of the most recently begun frame; 0 before the first. */
    bool is_frame_open;
};

static uint64_t get_time_us(const kt_recorder *recorder) {
    return kt_read_clock_us(CLOCK_MONOTONIC) - recorder->start_us;
}

static void set_memory_error_locked(kt_recorder *recorder) {
    if (recorder->file.error.status == KT_OK)
        kt_error_set(&recorder->file.error, KT_ERR_MEMORY, "%s: out of memory",
                     recorder->file.path);
}

static void set_memory_error(kt_recorder *recorder) {
    pthread_mutex_lock(&recorder->mutex);
    set_memory_error_locked(recorder);
    pthread_mutex_unlock(&recorder->mutex);
}

static void drain_buffer_locked(kt_recorder *recorder, kt_thread_buffer *buffer) {
    kt_thread_buffer_drain(buffer, &recorder->file.writer, &recorder->counters);
}

static void drain_buffers_locked(kt_recorder *recorder) {
    for (size_t i = 0; i < recorder->buffers.count; i++)
        drain_buffer_locked(recorder, recorder->buffers.items[i]);
}

static void flush_buffers(kt_recorder *recorder) {
    pthread_mutex_lock(&recorder->mutex);
    drain_buffers_locked(recorder);
    kt_live_file_flush(&recorder->file);
    pthread_mutex_unlock(&recorder->mutex);
}

static void drain_full_buffer(kt_recorder *recorder, kt_thread_buffer *buffer) {
    pthread_mutex_lock(&recorder->mutex);
    drain_buffer_locked(recorder, buffer);
    if (kt_output_get_text(&recorder->file.pending).size >= MAX_PENDING_SIZE)
        kt_live_file_flush(&recorder->file);
    pthread_mutex_unlock(&recorder->mutex);
}

/* Moves `buffer` to a new track called `name`, or "thread N" if that is null. */
static void assign_track_locked(kt_recorder *recorder, kt_thread_buffer *buffer, const char *name) {
    kt_writer *writer = &recorder->file.writer;
    drain_buffer_locked(recorder, buffer);
    buffer->track_id = recorder->next_track_id++;
    char default_name[32];
    kt_snprintf(default_name, sizeof default_name, "thread %u", buffer->track_id - KT_TRACK_LOOP);
    uint32_t name_id = kt_writer_name(writer, kt_text_of(name ? name : default_name));
    kt_writer_put(writer, &(kt_record){KT_TRACK, .track = {buffer->track_id, name_id}});
}

/* A buffer with the calling thread's id belongs to a thread that has exited. Closing it here bounds
 * memory in a program that starts many short threads, without a key destructor, which would race
 * with kt_recorder_close. */
static void close_stale_buffer_locked(kt_recorder *recorder) {
    for (size_t i = 0; i < recorder->buffers.count; i++) {
        kt_thread_buffer *buffer = recorder->buffers.items[i];
        if (pthread_equal(buffer->thread, pthread_self())) {
            drain_buffer_locked(recorder, buffer);
            kt_thread_buffer_close(buffer, &recorder->file.writer, get_time_us(recorder));
            recorder->buffers.items[i] = recorder->buffers.items[--recorder->buffers.count];
            return;
        }
    }
}

/* Creates the calling thread's buffer, on the main track if it is the first. Returns null if an
 * allocation fails. */
[[gnu::cold]] static kt_thread_buffer *create_buffer(kt_recorder *recorder, const char *name) {
    kt_thread_buffer *buffer = calloc(1, sizeof *buffer);
    pthread_mutex_lock(&recorder->mutex);
    bool is_first = !recorder->buffers.count;
    close_stale_buffer_locked(recorder);
    if (buffer && KT_VECTOR_RESERVE(recorder->buffers, 1) &&
        !pthread_setspecific(recorder->buffer_key, buffer)) {
        buffer->thread = pthread_self();
        recorder->buffers.items[recorder->buffers.count++] = buffer;
        if (!is_first)
            assign_track_locked(recorder, buffer, name);
    } else {
        set_memory_error_locked(recorder);
        free(buffer);
        buffer = nullptr;
    }
    pthread_mutex_unlock(&recorder->mutex);
    return buffer;
}

/* Returns the calling thread's buffer. Returns null if `recorder` is null or an allocation fails.
 */
KT_INLINE kt_thread_buffer *get_buffer(kt_recorder *recorder) {
    if (!recorder)
        return nullptr;
    kt_thread_buffer *buffer = pthread_getspecific(recorder->buffer_key);
    return KT_LIKELY(buffer) ? buffer : create_buffer(recorder, nullptr);
}

/* Returns the entry for `name` among those that the thread has used, adding it if it is new. */
static kt_name_cache_entry intern_name(kt_recorder *recorder, kt_thread_buffer *buffer,
                                       const char *name) {
    kt_text text = kt_text_of(name);
    uint64_t key = kt_text_hash(text);
    for (uint32_t index; (index = kt_hash_map_get(&buffer->name_index_by_hash, key)) != KT_NONE;
         key++)
        if (!strcmp(buffer->names.items[index].copy, name))
            return buffer->names.items[index];
    kt_name_cache_entry entry = {.copy = strdup(name)};
    if (!entry.copy || !KT_VECTOR_RESERVE(buffer->names, 1) ||
        !kt_hash_map_put(&buffer->name_index_by_hash, key, (uint32_t)buffer->names.count)) {
        free((void *)entry.copy);
        set_memory_error(recorder);
        return (kt_name_cache_entry){};
    }
    pthread_mutex_lock(&recorder->mutex);
    entry.name_id = kt_writer_name(&recorder->file.writer, text);
    pthread_mutex_unlock(&recorder->mutex);
    buffer->names.items[buffer->names.count++] = entry;
    return entry;
}

KT_INLINE uint32_t get_name_id(kt_recorder *recorder, kt_thread_buffer *buffer, const char *name) {
    if (!name)
        return 0;
    kt_name_cache_entry *entry =
        &buffer->name_cache[kt_hash_map_hash_key((uintptr_t)name) % KT_NAME_CACHE_SIZE];
    if (KT_UNLIKELY(!entry->copy || strcmp(entry->copy, name) != 0))
        *entry = intern_name(recorder, buffer, name);
    return entry->name_id;
}

KT_INLINE void publish_event(kt_recorder *recorder, kt_thread_buffer *buffer, uint64_t now_us) {
    if (KT_UNLIKELY(kt_thread_buffer_publish(buffer)))
        drain_full_buffer(recorder, buffer);
    if (KT_UNLIKELY(now_us - buffer->last_flush_us >= FLUSH_PERIOD_US)) {
        flush_buffers(recorder);
        buffer->last_flush_us = now_us;
    }
}

static void add_instant(kt_recorder *recorder, const char *name, kt_buffered_event event) {
    kt_thread_buffer *buffer = get_buffer(recorder);
    if (!buffer)
        return;
    event.name_id = get_name_id(recorder, buffer, name);
    event.time_us = get_time_us(recorder);
    *kt_thread_buffer_get_slot(buffer) = event;
    publish_event(recorder, buffer, event.time_us);
}

void kt_recorder_begin_span(kt_recorder *recorder, const char *name) {
    kt_thread_buffer *buffer = get_buffer(recorder);
    if (!buffer)
        return;
    if (!KT_VECTOR_RESERVE(buffer->open_spans, 1)) {
        set_memory_error(recorder);
        return;
    }
    if (KT_UNLIKELY(buffer->next_span_id % SPAN_ID_BATCH_SIZE == 0)) {
        uint32_t first_id = atomic_fetch_add(&recorder->next_span_id, SPAN_ID_BATCH_SIZE);
        buffer->next_span_id = first_id ? first_id : 1; /* 0 means no span. */
    }
    size_t depth = buffer->open_spans.count++;
    kt_buffered_event *event = &buffer->open_spans.items[depth];
    *event = (kt_buffered_event){
        .kind = KT_SPAN,
        .name_id = get_name_id(recorder, buffer, name),
        .span = {.id = buffer->next_span_id++, .parent_id = depth ? event[-1].span.id : 0}};
    event->time_us = get_time_us(recorder);
}

void kt_recorder_end_span(kt_recorder *recorder) {
    kt_thread_buffer *buffer = get_buffer(recorder);
    if (!buffer || !buffer->open_spans.count)
        return;
    uint64_t now_us = get_time_us(recorder);
    kt_buffered_event *event = kt_thread_buffer_get_slot(buffer);
    *event = buffer->open_spans.items[--buffer->open_spans.count];
    event->span.duration_us = now_us - event->time_us;
    publish_event(recorder, buffer, now_us);
}

void kt_recorder_add_counter(kt_recorder *recorder, const char *name, int64_t value) {
    add_instant(recorder, name, (kt_buffered_event){.kind = KT_COUNTER, .counter_value = value});
}

void kt_recorder_add_gauge(kt_recorder *recorder, const char *name, double value) {
    add_instant(recorder, name, (kt_buffered_event){.kind = KT_GAUGE, .gauge_value = value});
}

void kt_recorder_add_mark(kt_recorder *recorder, const char *name) {
    add_instant(recorder, name, (kt_buffered_event){.kind = KT_MARK});
}

void kt_recorder_add_input(kt_recorder *recorder, const char *name) {
    add_instant(recorder, name, (kt_buffered_event){.kind = KT_INPUT});
}

void kt_recorder_set_thread_name(kt_recorder *recorder, const char *name) {
    if (!recorder)
        return;
    kt_thread_buffer *buffer = pthread_getspecific(recorder->buffer_key);
    if (!buffer) {
        create_buffer(recorder, name);
        return;
    }
    pthread_mutex_lock(&recorder->mutex);
    if (buffer->track_id != KT_TRACK_MAIN)
        assign_track_locked(recorder, buffer, name);
    pthread_mutex_unlock(&recorder->mutex);
}

static void end_frame_locked(kt_recorder *recorder, uint64_t time_us) {
    kt_writer *writer = &recorder->file.writer;
    uint64_t number = recorder->frame_number;
    drain_buffers_locked(recorder);
    kt_counter_sums_write(&recorder->counters, writer, number, time_us);
    kt_writer_put(writer, &(kt_record){KT_FRAME_END, time_us, .end = {.frame = number}});
    kt_writer_put(writer, &(kt_record){KT_PRESENT, time_us, .present = {.frame = number}});
    kt_live_file_flush(&recorder->file);
    recorder->is_frame_open = false;
}

static void assign_main_track_locked(kt_recorder *recorder, kt_thread_buffer *buffer) {
    for (size_t i = 0; i < recorder->buffers.count; i++)
        if (recorder->buffers.items[i]->track_id == KT_TRACK_MAIN)
            assign_track_locked(recorder, recorder->buffers.items[i], nullptr);
    buffer->track_id = KT_TRACK_MAIN;
}

void kt_recorder_begin_frame(kt_recorder *recorder) {
    kt_thread_buffer *buffer = get_buffer(recorder);
    if (!buffer)
        return;
    pthread_mutex_lock(&recorder->mutex);
    if (recorder->is_frame_open)
        end_frame_locked(recorder, get_time_us(recorder));
    drain_buffer_locked(recorder, buffer);
    if (buffer->track_id != KT_TRACK_MAIN)
        assign_main_track_locked(recorder, buffer);
    /* The frame's end will flush, so no span within the frame should pay for a periodic flush. */
    buffer->last_flush_us = get_time_us(recorder);
    kt_writer_put(&recorder->file.writer,
                  &(kt_record){KT_FRAME_BEGIN, buffer->last_flush_us,
                               .begin = {.frame = ++recorder->frame_number}});
    recorder->is_frame_open = true;
    pthread_mutex_unlock(&recorder->mutex);
}

void kt_recorder_end_frame(kt_recorder *recorder) {
    if (!recorder)
        return;
    uint64_t time_us = get_time_us(recorder);
    pthread_mutex_lock(&recorder->mutex);
    if (recorder->is_frame_open)
        end_frame_locked(recorder, time_us);
    pthread_mutex_unlock(&recorder->mutex);
}

/* Sets `session` from `caller_options`, which may be null. */
static bool parse_options(const kt_recorder_options *caller_options, kt_session *session,
                          kt_error *error) {
    kt_recorder_options options;
    if (!kt_copy_options(&options, sizeof options, caller_options, error))
        return false;
    double refresh_hz = options.refresh_hz != 0 ? options.refresh_hz : KT_DEFAULT_REFRESH_HZ;
    if (!(refresh_hz >= 1 && refresh_hz <= MAX_REFRESH_HZ))
        return kt_fail(error, KT_ERR_ARGUMENT, "invalid options.refresh_hz %g: expected 1 to %g",
                       refresh_hz, MAX_REFRESH_HZ);
    /* The empty kui version tells readers that kui's recorder did not write the file. */
    *session = (kt_session){.app = kt_text_of(options.app_name ? options.app_name : ""),
                            .platform = KT_TEXT("kt_recorder"),
                            .refresh_hz = (float)refresh_hz,
                            .budget_ms = (float)(1000 / refresh_hz),
                            .scale = 1,
                            .wall_ms = kt_read_clock_ms(CLOCK_REALTIME)};
    return true;
}

kt_recorder *kt_recorder_open(const char *path, const kt_recorder_options *options,
                              kt_error *error) {
    kt_error ignored_error;
    error = error ? error : &ignored_error;
    *error = (kt_error){.offset = KT_ABSENT};
    kt_record session = {.kind = KT_SESSION};
    if (!path || !*path || !parse_options(options, &session.session, error))
        return nullptr;
    kt_recorder *recorder = kt_allocate(1, sizeof *recorder, error);
    if (!recorder)
        return nullptr;
    int error_number = pthread_key_create(&recorder->buffer_key, nullptr);
    if (error_number || !kt_live_file_open(&recorder->file, path, error)) {
        if (error_number)
            kt_error_set_system(error, path, error_number);
        else
            pthread_key_delete(recorder->buffer_key);
        free(recorder);
        return nullptr;
    }
    pthread_mutex_init(&recorder->mutex, nullptr);
    recorder->next_track_id = KT_TRACK_LOOP + 1;
    recorder->start_us = kt_read_clock_us(CLOCK_MONOTONIC);
    kt_writer_put(&recorder->file.writer, &session);
    kt_live_file_flush(&recorder->file);
    create_buffer(recorder, nullptr);
    return recorder;
}

bool kt_recorder_close(kt_recorder *recorder, kt_error *error) {
    if (!recorder)
        return true;
    uint64_t end_us = get_time_us(recorder);
    drain_buffers_locked(recorder);
    kt_counter_sums_write(&recorder->counters, &recorder->file.writer, recorder->frame_number,
                          end_us);
    kt_counter_sums_free(&recorder->counters);
    for (size_t i = 0; i < recorder->buffers.count; i++)
        kt_thread_buffer_close(recorder->buffers.items[i], &recorder->file.writer, end_us);
    kt_error ignored_error;
    bool is_complete = kt_live_file_close(&recorder->file, error ? error : &ignored_error);
    KT_VECTOR_FREE(recorder->buffers);
    pthread_key_delete(recorder->buffer_key);
    pthread_mutex_destroy(&recorder->mutex);
    free(recorder);
    return is_complete;
}
