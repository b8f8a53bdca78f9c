#include "io/spill_store.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/file.h"
#include "io/file_sink.h"

#include <errno.h>

static constexpr uint32_t MIN_CAPACITY = KT_SPILL_RESERVE_SIZE;
static constexpr uint32_t MAX_CHUNK_SIZE = KT_BLOCK_BYTES;
static constexpr size_t MAX_BUFFERED_SIZE = 128 * KT_BLOCK_BYTES;

/* Moves the buffered bytes of `stream` to the temporary file. */
static bool write_chunk(kt_spill_store *store, kt_spill_stream *stream) {
    if (!stream->size)
        return true;
    if (!store->file.sink) {
        if (!kt_output_attach(&store->file, kt_file_sink_open_temp(&store->error)))
            return false;
        kt_file_sink_set_thread_pool(store->file.sink, store->thread_pool);
    }
    kt_spill_chunk chunk = {.offset = kt_output_get_size(&store->file), .size = stream->size};
    if (!KT_VECTOR_PUSH(store->chunks, chunk))
        return kt_fail_memory(&store->error);
    uint32_t chunk_id = (uint32_t)store->chunks.count;
    if (stream->last_chunk)
        store->chunks.items[stream->last_chunk - 1].next_chunk_id = chunk_id;
    else
        stream->first_chunk = chunk_id;
    stream->last_chunk = chunk_id;
    kt_output_write_bytes(&store->file, stream->buffer, stream->size);
    stream->size = 0;
    return kt_output_check(&store->file, &store->error);
}

static bool release_all_buffers(kt_spill_store *store) {
    for (size_t i = 0; i < store->streams.count; i++) {
        kt_spill_stream *stream = &store->streams.items[i];
        if (!write_chunk(store, stream))
            return false;
        free(stream->buffer);
        stream->buffer = nullptr;
        stream->capacity = 0;
    }
    store->buffered_size = 0;
    return true;
}

/* Makes at least MIN_CAPACITY bytes free in the buffer of `stream`. */
static bool add_capacity(kt_spill_store *store, kt_spill_stream *stream) {
    if (stream->capacity == MAX_CHUNK_SIZE)
        return write_chunk(store, stream);
    /* The allowance per stream prevents thrashing when there are very many streams. */
    size_t max_size = MAX_BUFFERED_SIZE + store->streams.count * 2 * MIN_CAPACITY;
    if (store->buffered_size > max_size && !release_all_buffers(store))
        return false;
    uint32_t capacity = stream->capacity ? stream->capacity * 2 : MIN_CAPACITY;
    char *buffer = realloc(stream->buffer, capacity);
    if (!buffer)
        return kt_fail_memory(&store->error);
    store->buffered_size += capacity - stream->capacity;
    stream->buffer = buffer;
    stream->capacity = capacity;
    return true;
}

/* Returns the stream `stream_index`, which is created if necessary, or null after an error. */
static kt_spill_stream *get_stream(kt_spill_store *store, size_t stream_index) {
    if (store->error.status ||
        !kt_check_allocation(KT_VECTOR_EXTEND(store->streams, stream_index + 1), &store->error))
        return nullptr;
    return &store->streams.items[stream_index];
}

void kt_spill_store_append_slow_path(kt_spill_store *store, size_t stream_index, const char *bytes,
                                     size_t size) {
    kt_spill_stream *stream = get_stream(store, stream_index);
    while (stream && size) {
        if (stream->size == stream->capacity && !add_capacity(store, stream))
            return;
        size_t copied_size = kt_min(size, stream->capacity - stream->size);
        memcpy(stream->buffer + stream->size, bytes, copied_size);
        stream->size += (uint32_t)copied_size;
        bytes += copied_size;
        size -= copied_size;
    }
}

char *kt_spill_store_reserve_slow_path(kt_spill_store *store, size_t stream_index) {
    kt_spill_stream *stream = get_stream(store, stream_index);
    if (!stream || !add_capacity(store, stream))
        return store->discard_buffer;
    return stream->buffer + stream->size;
}

void kt_spill_store_visit_stream(kt_spill_store *store, size_t stream_index, kt_spill_visitor visit,
                                 void *context) {
    if (stream_index >= store->streams.count || store->error.status)
        return;
    const kt_spill_stream *stream = &store->streams.items[stream_index];
    if (stream->first_chunk && !kt_output_flush(&store->file, &store->error))
        return;
    for (uint32_t chunk_id = stream->first_chunk; chunk_id;) {
        const kt_spill_chunk *chunk = &store->chunks.items[chunk_id - 1];
        char bytes[MAX_CHUNK_SIZE];
        ssize_t size =
            kt_read_at(kt_file_sink_get_fd(store->file.sink), bytes, chunk->size, chunk->offset);
        if (size != (ssize_t)chunk->size) {
            kt_fail_system(&store->error, KT_TEMP_FILE_DISPLAY_NAME, size < 0 ? errno : EIO);
            return;
        }
        visit(context, bytes, chunk->size);
        chunk_id = chunk->next_chunk_id;
    }
    if (stream->size)
        visit(context, stream->buffer, stream->size);
}

typedef struct copy_state {
    kt_output *output;
    size_t remaining_skip_size;
} copy_state;

static void copy_chunk(void *context, const char *bytes, size_t size) {
    copy_state *state = context;
    size_t skipped_size = kt_min(state->remaining_skip_size, size);
    kt_output_write_bytes(state->output, bytes + skipped_size, size - skipped_size);
    state->remaining_skip_size -= skipped_size;
}

void kt_spill_store_copy_stream(kt_spill_store *store, size_t stream_index, size_t skipped_size,
                                kt_output *output) {
    if (!output->has_failed)
        kt_spill_store_visit_stream(store, stream_index, copy_chunk,
                                    &(copy_state){output, skipped_size});
}

bool kt_spill_store_check(const kt_spill_store *store, kt_error *error) {
    if (store->error.status)
        return kt_fail_with(error, &store->error);
    return true;
}

void kt_spill_store_free(kt_spill_store *store) {
    for (size_t i = 0; i < store->streams.count; i++)
        free(store->streams.items[i].buffer);
    KT_VECTOR_FREE(store->streams);
    KT_VECTOR_FREE(store->chunks);
    kt_output_free(&store->file);
}
