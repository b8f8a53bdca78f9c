#include "io/file_sink.h"

#include "base/arithmetic.h"
#include "base/c_locale.h"
#include "base/memory.h"
#include "base/thread_pool.h"
#include "io/atomic_file.h"
#include "io/file.h"
#include "io/gzip_encoder.h"

#include <fcntl.h>

typedef struct buffer_slot {
    char *buffer; /* Allocated on first use. */
    size_t size;
    kt_gzip_chunk chunk;
} buffer_slot;

/* Each submitted buffer is one job. For gzip, the job compresses it, and the caller's thread writes
 * the results in order. Otherwise the job writes it, so only one can be pending. */
struct kt_file_sink {
    kt_atomic_file file;
    bool is_gzip;
    kt_gzip_encoder encoder;
    kt_thread_pool *pool;
    kt_job_queue *queue; /* Created when the first buffer is submitted. */
    size_t submitted_count, completed_count;
    size_t slot_count;
    buffer_slot *current_slot;
    buffer_slot slots[KT_MAX_JOB_SLOTS];
};

static bool select_slot(kt_file_sink *sink, size_t job_index, kt_error *error) {
    buffer_slot *slot = &sink->slots[job_index % sink->slot_count];
    if (!slot->buffer)
        slot->buffer = malloc(KT_FILE_SINK_BUFFER_SIZE);
    if (!slot->buffer)
        return kt_fail_memory(error);
    sink->current_slot = slot;
    return true;
}

static kt_file_sink *create_sink(kt_error *error) {
    kt_file_sink *sink = kt_allocate(1, sizeof *sink, error);
    if (!sink)
        return nullptr;
    sink->file.fd = -1;
    sink->slot_count = 1;
    if (!select_slot(sink, 0, error)) {
        kt_file_sink_free(sink);
        return nullptr;
    }
    return sink;
}

kt_file_sink *kt_file_sink_open(const char *path, bool is_gzip, kt_error *error) {
    kt_file_sink *sink = create_sink(error);
    if (!sink)
        return nullptr;
    sink->is_gzip = is_gzip;
    if (!kt_atomic_file_open(&sink->file, path, error)) {
        kt_file_sink_free(sink);
        return nullptr;
    }
    return sink;
}

kt_file_sink *kt_file_sink_open_temp(kt_error *error) {
    kt_file_sink *sink = create_sink(error);
    if (!sink)
        return nullptr;
    kt_snprintf(sink->file.name, sizeof sink->file.name, KT_TEMP_FILE_DISPLAY_NAME);
    sink->file.fd = kt_create_temp_file(error);
    if (sink->file.fd < 0) {
        kt_file_sink_free(sink);
        return nullptr;
    }
    return sink;
}

void kt_file_sink_set_thread_pool(kt_file_sink *sink, kt_thread_pool *pool) {
    if (sink->queue)
        return;
    sink->pool = pool;
    sink->slot_count = kt_min(kt_thread_pool_get_slot_count(pool), sink->is_gzip ? SIZE_MAX : 2);
}

void kt_file_sink_preallocate([[maybe_unused]] kt_file_sink *sink, [[maybe_unused]] uint64_t size) {
#ifdef __linux__
    if (!sink->is_gzip && sink->file.temp_path[0])
        (void)fallocate(sink->file.fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
#endif
}

int kt_file_sink_get_fd(const kt_file_sink *sink) {
    return sink->file.fd;
}

const char *kt_file_sink_get_temp_path(const kt_file_sink *sink) {
    return sink->file.temp_path;
}

char *kt_file_sink_get_buffer(kt_file_sink *sink) {
    return sink->current_slot->buffer;
}

static bool check_write(const kt_file_sink *sink, int error_number, kt_error *error) {
    if (error_number)
        return kt_fail_system(error, sink->file.name, error_number);
    return true;
}

/* Compresses the buffer of `slot`, or writes it. */
static bool process_slot(kt_file_sink *sink, buffer_slot *slot, kt_error *error) {
    if (sink->is_gzip)
        return kt_check_allocation(kt_gzip_chunk_compress(&slot->chunk, slot->buffer, slot->size),
                                   error);
    return check_write(sink, kt_write_all(sink->file.fd, slot->buffer, slot->size), error);
}

/* Writes the chunk that process_slot compressed, if any. */
static bool complete_slot(kt_file_sink *sink, const buffer_slot *slot, kt_error *error) {
    if (!sink->is_gzip)
        return true;
    return check_write(
        sink, kt_gzip_encoder_write_chunk(&sink->encoder, sink->file.fd, &slot->chunk), error);
}

/* A kt_job_function. */
static bool process_job(void *context, size_t job_index, kt_error *error) {
    kt_file_sink *sink = context;
    return process_slot(sink, &sink->slots[job_index % sink->slot_count], error);
}

/* Completes jobs until at most `max_pending_count` are pending. */
static bool complete_jobs(kt_file_sink *sink, size_t max_pending_count, kt_error *error) {
    for (; sink->submitted_count - sink->completed_count > max_pending_count;
         sink->completed_count++)
        if (!kt_job_queue_wait_next(sink->queue, error) ||
            !complete_slot(sink, &sink->slots[sink->completed_count % sink->slot_count], error))
            return false;
    return true;
}

bool kt_file_sink_write(kt_file_sink *sink, size_t size, bool is_flush, kt_error *error) {
    buffer_slot *slot = sink->current_slot;
    slot->size = size;
    if (is_flush || sink->slot_count == 1) {
        if (!complete_jobs(sink, 0, error))
            return false;
        return !size || (process_slot(sink, slot, error) && complete_slot(sink, slot, error));
    }
    if (!sink->queue)
        sink->queue = kt_job_queue_create(sink->pool, 0, 0, process_job, sink, error);
    /* Frees the slot that is filled next. */
    if (!sink->queue || !complete_jobs(sink, sink->slot_count - 2, error))
        return false;
    if (!select_slot(sink, sink->submitted_count + 1, error))
        return false;
    sink->submitted_count++;
    kt_job_queue_submit(sink->queue);
    return true;
}

bool kt_file_sink_finish(kt_file_sink *sink, kt_error *error) {
    if (sink->is_gzip &&
        !check_write(sink, kt_gzip_encoder_finish(&sink->encoder, sink->file.fd), error))
        return false;
    return kt_atomic_file_commit(&sink->file, error);
}

void kt_file_sink_free(kt_file_sink *sink) {
    if (!sink)
        return;
    kt_job_queue_free(sink->queue);
    kt_atomic_file_discard(&sink->file);
    for (size_t i = 0; i < sink->slot_count; i++) {
        free(sink->slots[i].buffer);
        kt_gzip_chunk_free(&sink->slots[i].chunk);
    }
    free(sink);
}
