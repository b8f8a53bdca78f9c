/* One thread's completed events and open spans.
 *
 * The events are in a single-producer, single-consumer ring buffer. The producer is the owning
 * thread, which takes no lock. The consumer is whichever thread holds the recorder's mutex. */
#ifndef KT_RECORDER_THREAD_BUFFER_H
#define KT_RECORDER_THREAD_BUFFER_H

#include "format/writer.h"
#include "recorder/counter_sums.h"

#include <pthread.h>
#include <stdatomic.h>

/* A span, counter, gauge, mark or input. */
typedef struct kt_buffered_event {
    uint64_t time_us;
    uint32_t name_id;
    uint8_t kind; /* A kt_kind. */
    bool is_cut;
    union {
        struct {
            uint64_t duration_us;
            uint32_t id, parent_id;
        } span;
        int64_t counter_value;
        double gauge_value;
    };
} kt_buffered_event;

/* Small enough for the events to stay in the first-level cache. */
constexpr size_t KT_THREAD_BUFFER_CAPACITY = 256;
constexpr size_t KT_NAME_CACHE_SIZE = 256;

/* Maps the address of a name, usually a string literal, to its id. `copy` is compared with the name
 * on every use, because the caller may reuse the address for another name. */
typedef struct kt_name_cache_entry {
    const char *copy;
    uint32_t name_id;
} kt_name_cache_entry;

typedef struct kt_thread_buffer {
    /* Accessed by the owning thread only. */
    KT_VECTOR(kt_buffered_event) open_spans;
    uint32_t next_span_id;
    uint64_t last_flush_us;
    kt_name_cache_entry name_cache[KT_NAME_CACHE_SIZE];
    kt_hash_map name_index_by_hash;
    KT_VECTOR(kt_name_cache_entry) names;

    /* Accessed with the recorder's mutex held. */
    pthread_t thread;
    uint32_t track_id;

    atomic_size_t write_count, read_count;
    kt_buffered_event events[KT_THREAD_BUFFER_CAPACITY];
} kt_thread_buffer;

/* Producer: returns the slot for the next event. Filling it in place avoids a copy, whose wide
 * loads would stall on the narrow stores before them. */
static inline kt_buffered_event *kt_thread_buffer_get_slot(kt_thread_buffer *buffer) {
    size_t count = atomic_load_explicit(&buffer->write_count, memory_order_relaxed);
    return &buffer->events[count % KT_THREAD_BUFFER_CAPACITY];
}

/* Producer: makes that slot visible to the consumer. Returns whether the buffer is now full, in
 * which case it must be drained before the next slot is used. */
static inline bool kt_thread_buffer_publish(kt_thread_buffer *buffer) {
    size_t count = atomic_load_explicit(&buffer->write_count, memory_order_relaxed) + 1;
    atomic_store_explicit(&buffer->write_count, count, memory_order_release);
    return count - atomic_load_explicit(&buffer->read_count, memory_order_acquire) ==
           KT_THREAD_BUFFER_CAPACITY;
}

/* Consumer: removes all events. Adds counters to `counters`, and writes the others to `writer`. */
void kt_thread_buffer_drain(kt_thread_buffer *buffer, kt_writer *writer, kt_counter_sums *counters);

/* Consumer: writes the open spans of the drained `buffer` as cut at `end_us`, and frees it. The
 * owning thread must no longer use it. */
void kt_thread_buffer_close(kt_thread_buffer *buffer, kt_writer *writer, uint64_t end_us);

#endif
