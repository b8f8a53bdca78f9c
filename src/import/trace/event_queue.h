/* A FIFO queue of events that can be modified while they are queued, in bounded memory.
 *
 * The matcher queues each begin event until its end arrives, and every later event behind it. When
 * a long span blocks too many events, the queue moves to a temporary file, and from then on
 * releases nothing until the input has ended.
 */
#ifndef KT_IMPORT_TRACE_EVENT_QUEUE_H
#define KT_IMPORT_TRACE_EVENT_QUEUE_H

#include "base/vector.h"
#include "import/trace/event.h"

/* Zero-initialize before use. An event's position is the number of events pushed before it. */
typedef struct kt_event_queue {
    KT_VECTOR(kt_trace_event) events; /* The newest events. */
    uint64_t first_position;          /* Of events.items[0]. */
    size_t released_count;            /* A prefix of `events`. */
    uint64_t spilled_count;           /* The events in the file, which directly precede `events`. */
    int fd;                           /* Valid if `has_file`. */
    bool has_file;
} kt_event_queue;

/* Receives `count` released events. Returns false and sets `error` on failure. */
typedef bool (*kt_event_consumer)(void *context, const kt_trace_event *events, size_t count,
                                  kt_error *error);

/* Each of the following returns false and sets `error` if an allocation or file I/O fails. */

/* Ensures that `count` events can be pushed. */
[[nodiscard]] bool kt_event_queue_reserve(kt_event_queue *queue, size_t count, kt_error *error);

/* Passes on the events that precede the first KT_TRACE_BEGIN, unless the queue has spilled. */
[[nodiscard]] bool kt_event_queue_release(kt_event_queue *queue, kt_event_consumer consume,
                                          void *context, kt_error *error);

/* Passes on all remaining events. */
[[nodiscard]] bool kt_event_queue_drain(kt_event_queue *queue, kt_event_consumer consume,
                                        void *context, kt_error *error);

/* Copy the event at `position`, for which kt_event_queue_find returned null, from or to the file.
 */
[[nodiscard]] bool kt_event_queue_load(const kt_event_queue *queue, uint64_t position,
                                       kt_trace_event *event, kt_error *error);
[[nodiscard]] bool kt_event_queue_store(const kt_event_queue *queue, uint64_t position,
                                        const kt_trace_event *event, kt_error *error);

void kt_event_queue_free(kt_event_queue *queue);

/* Appends `event`, for which space must be reserved, and returns its position. */
static inline uint64_t kt_event_queue_push(kt_event_queue *queue, const kt_trace_event *event) {
    queue->events.items[queue->events.count] = *event;
    return queue->first_position + queue->events.count++;
}

/* Returns the queued event at `position`, or null if it is in the file. */
static inline kt_trace_event *kt_event_queue_find(kt_event_queue *queue, uint64_t position) {
    if (position < queue->first_position)
        return nullptr;
    return &queue->events.items[position - queue->first_position];
}

#endif
