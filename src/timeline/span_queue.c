#include "timeline/span_queue.h"

static constexpr size_t MIN_BUCKET_COUNT = 64;

void kt_span_queue_index_through(kt_span_queue *shared_queue, uint64_t time_ticks) {
    kt_span_queue queue = *shared_queue; /* Stays in registers. */
    for (; queue.indexed_count < queue.spans.count; queue.indexed_count++) {
        kt_span *span = &queue.spans.items[queue.indexed_count];
        if (span->start_ticks > time_ticks)
            break;
        uint32_t *head = kt_span_queue_get_bucket(&queue, span->id);
        span->hash_chain = *head;
        *head = kt_span_queue_get_serial(&queue, queue.indexed_count);
        queue.max_end_ticks = kt_max(queue.max_end_ticks, kt_span_get_end_ticks(span));
    }
    shared_queue->indexed_count = queue.indexed_count;
    shared_queue->max_end_ticks = queue.max_end_ticks;
}

bool kt_span_queue_reserve_buckets(kt_span_queue *queue) {
    size_t oldest_index = kt_span_queue_get_oldest_index(queue);
    size_t bucket_count = kt_max(queue->bucket_heads.count, MIN_BUCKET_COUNT);
    while (bucket_count < 2 * (queue->spans.count - oldest_index))
        bucket_count *= 2;
    if (bucket_count == queue->bucket_heads.count)
        return true;
    queue->bucket_heads.count = 0;
    if (!KT_VECTOR_EXTEND(queue->bucket_heads, bucket_count))
        return false;
    if (queue->indexed_count > oldest_index) {
        uint64_t last_start_ticks = queue->spans.items[queue->indexed_count - 1].start_ticks;
        queue->indexed_count = oldest_index;
        kt_span_queue_index_through(queue, last_start_ticks);
    }
    return true;
}

void kt_span_queue_compact(kt_span_queue *queue) {
    size_t removed_count = KT_VECTOR_COMPACT(queue->spans, queue->released_count);
    queue->released_count -= removed_count;
    queue->finished_count -= removed_count;
    queue->detached_count = kt_subtract_saturating(queue->detached_count, removed_count);
    queue->linked_count -= removed_count;
    queue->indexed_count -= removed_count;
    queue->removed_count += removed_count;
}

void kt_span_queue_free(kt_span_queue *queue) {
    KT_VECTOR_FREE(queue->spans);
    KT_VECTOR_FREE(queue->bucket_heads);
    *queue = (kt_span_queue){};
}
