/* Many append-only byte streams in bounded memory, for formats that store each row or column
 * contiguously. Full buffers are written, as chunks, to one temporary file.
 *
 * A zero-initialized store is empty. A stream exists from its first use. The store records its
 * first error and discards all later appends, so callers check once, with kt_spill_store_check.
 */
#ifndef KT_IO_SPILL_STORE_H
#define KT_IO_SPILL_STORE_H

#include "base/vector.h"
#include "io/output.h"

/* The number of bytes that kt_spill_store_reserve makes available. */
static constexpr uint32_t KT_SPILL_RESERVE_SIZE = 64;

typedef struct kt_spill_stream {
    char *buffer;
    uint32_t size, capacity;
    uint32_t first_chunk, last_chunk; /* Chunk ids: the index + 1, or 0 for none. */
} kt_spill_stream;

typedef struct kt_spill_chunk {
    uint64_t offset; /* In the temporary file. */
    uint32_t size, next_chunk_id;
} kt_spill_chunk;

typedef struct kt_spill_store {
    KT_VECTOR(kt_spill_stream) streams;
    KT_VECTOR(kt_spill_chunk) chunks;
    size_t buffered_size;        /* The sum of the streams' capacities. */
    kt_thread_pool *thread_pool; /* Optional, set by the caller: writes the file in parallel. */
    kt_output file;
    kt_error error; /* The status is KT_OK until an operation fails. */
    char discard_buffer[KT_SPILL_RESERVE_SIZE];
} kt_spill_store;

/* Receives `size` > 0 consecutive `bytes` of a stream, which are valid during the call. */
typedef void (*kt_spill_visitor)(void *context, const char *bytes, size_t size);

void kt_spill_store_append_slow_path(kt_spill_store *store, size_t stream_index, const char *bytes,
                                     size_t size);
char *kt_spill_store_reserve_slow_path(kt_spill_store *store, size_t stream_index);

/* Returns the stream `stream_index` if its buffer has at least `size` > 0 free bytes, or null. */
KT_INLINE kt_spill_stream *kt_spill_store_find_capacity(kt_spill_store *store, size_t stream_index,
                                                        size_t size) {
    if (KT_UNLIKELY(stream_index >= store->streams.count))
        return nullptr;
    kt_spill_stream *stream = &store->streams.items[stream_index];
    return KT_LIKELY(stream->capacity - stream->size >= size) ? stream : nullptr;
}

/* Appends `size` bytes to the stream `stream_index`. They may be split between chunks. */
KT_INLINE void kt_spill_store_append(kt_spill_store *store, size_t stream_index, const char *bytes,
                                     size_t size) {
    kt_spill_stream *stream = kt_spill_store_find_capacity(store, stream_index, size + 1);
    if (!stream) {
        kt_spill_store_append_slow_path(store, stream_index, bytes, size);
        return;
    }
    memcpy(stream->buffer + stream->size, bytes, size);
    stream->size += (uint32_t)size;
}

/* Returns a destination for up to KT_SPILL_RESERVE_SIZE bytes at the end of the stream
 * `stream_index`. The next call on `store` must be kt_spill_store_commit. */
KT_INLINE char *kt_spill_store_reserve(kt_spill_store *store, size_t stream_index) {
    kt_spill_stream *stream =
        kt_spill_store_find_capacity(store, stream_index, KT_SPILL_RESERVE_SIZE);
    return stream ? stream->buffer + stream->size
                  : kt_spill_store_reserve_slow_path(store, stream_index);
}

/* Appends the reserved bytes before `end`. They are never split between chunks. */
KT_INLINE void kt_spill_store_commit(kt_spill_store *store, size_t stream_index, const char *end) {
    if (KT_UNLIKELY(store->error.status))
        return;
    kt_spill_stream *stream = &store->streams.items[stream_index];
    stream->size = (uint32_t)(end - stream->buffer);
}

/* Passes the stream `stream_index` to `visit`, chunk by chunk. `visit` must not modify `store`. */
void kt_spill_store_visit_stream(kt_spill_store *store, size_t stream_index, kt_spill_visitor visit,
                                 void *context);

/* Writes the stream `stream_index`, without its first `skipped_size` bytes, to `output`. */
void kt_spill_store_copy_stream(kt_spill_store *store, size_t stream_index, size_t skipped_size,
                                kt_output *output);

/* Returns false and sets `error` if any operation on `store` has failed. */
[[nodiscard]] bool kt_spill_store_check(const kt_spill_store *store, kt_error *error);

void kt_spill_store_free(kt_spill_store *store);

#endif
