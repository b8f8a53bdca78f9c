#include "import/trace/event_queue.h"

#include "base/arithmetic.h"
#include "base/config.h"
#include "base/memory.h"
#include "io/file.h"

#include <errno.h>
#include <unistd.h>

static constexpr size_t MAX_BUFFERED_COUNT = KT_BLOCK_BYTES;
static constexpr size_t DRAIN_BATCH_LENGTH = KT_BLOCK_BYTES / sizeof(kt_trace_event);

static uint64_t get_file_offset(const kt_event_queue *queue, uint64_t position) {
    return (position - (queue->first_position - queue->spilled_count)) * sizeof(kt_trace_event);
}

static bool read_events(const kt_event_queue *queue, uint64_t position, kt_trace_event *events,
                        size_t count, kt_error *error) {
    size_t size = count * sizeof *events;
    ssize_t read_size = kt_read_at(queue->fd, events, size, get_file_offset(queue, position));
    if (read_size != (ssize_t)size)
        return kt_fail_system(error, KT_TEMP_FILE_DISPLAY_NAME, read_size < 0 ? errno : EIO);
    return true;
}

static bool write_events(const kt_event_queue *queue, uint64_t position,
                         const kt_trace_event *events, size_t count, kt_error *error) {
    int error_number =
        kt_write_at(queue->fd, events, count * sizeof *events, get_file_offset(queue, position));
    if (error_number)
        return kt_fail_system(error, KT_TEMP_FILE_DISPLAY_NAME, error_number);
    return true;
}

/* Moves the unreleased events to the file. */
static bool spill_events(kt_event_queue *queue, kt_error *error) {
    if (!queue->has_file) {
        queue->fd = kt_create_temp_file(error);
        if (queue->fd < 0)
            return false;
        queue->has_file = true;
    }
    size_t count = queue->events.count - queue->released_count;
    queue->first_position += queue->released_count;
    if (count && !write_events(queue, queue->first_position,
                               queue->events.items + queue->released_count, count, error))
        return false;
    queue->first_position += count;
    queue->spilled_count += count;
    queue->events.count = queue->released_count = 0;
    return true;
}

bool kt_event_queue_reserve(kt_event_queue *queue, size_t count, kt_error *error) {
    size_t removed_count = KT_VECTOR_COMPACT(queue->events, queue->released_count);
    queue->released_count -= removed_count;
    queue->first_position += removed_count;
    if (queue->events.count + count > MAX_BUFFERED_COUNT && !spill_events(queue, error))
        return false;
    return kt_check_allocation(KT_VECTOR_RESERVE(queue->events, count), error);
}

bool kt_event_queue_release(kt_event_queue *queue, kt_event_consumer consume, void *context,
                            kt_error *error) {
    if (queue->has_file)
        return true;
    size_t first = queue->released_count, end = first;
    while (end < queue->events.count && queue->events.items[end].kind != KT_TRACE_BEGIN)
        end++;
    queue->released_count = end;
    if (end == first)
        return true;
    return consume(context, queue->events.items + first, end - first, error);
}

bool kt_event_queue_drain(kt_event_queue *queue, kt_event_consumer consume, void *context,
                          kt_error *error) {
    if (!queue->has_file)
        return kt_event_queue_release(queue, consume, context, error);
    if (!spill_events(queue, error))
        return false;
    if (!KT_VECTOR_RESERVE(queue->events, DRAIN_BATCH_LENGTH))
        return kt_fail_memory(error);
    uint64_t end = queue->first_position;
    for (uint64_t position = end - queue->spilled_count; position < end;) {
        size_t count = kt_min(DRAIN_BATCH_LENGTH, end - position);
        if (!read_events(queue, position, queue->events.items, count, error) ||
            !consume(context, queue->events.items, count, error))
            return false;
        position += count;
    }
    return true;
}

bool kt_event_queue_load(const kt_event_queue *queue, uint64_t position, kt_trace_event *event,
                         kt_error *error) {
    return read_events(queue, position, event, 1, error);
}

bool kt_event_queue_store(const kt_event_queue *queue, uint64_t position,
                          const kt_trace_event *event, kt_error *error) {
    return write_events(queue, position, event, 1, error);
}

void kt_event_queue_free(kt_event_queue *queue) {
    KT_VECTOR_FREE(queue->events);
    if (queue->has_file)
        close(queue->fd);
    *queue = (kt_event_queue){};
}
