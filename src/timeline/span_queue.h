/* Spans in span order, with a hash table by id whose chains run through the spans themselves,
 * newest first. Entries are never deleted: a chain ends where it reaches a span that is no longer
 * needed. */
#ifndef KT_TIMELINE_SPAN_QUEUE_H
#define KT_TIMELINE_SPAN_QUEUE_H

#include "index/event.h"

/* All zero is empty. Each count is the length of a prefix of `spans`. */
typedef struct kt_span_queue {
    kt_span_vector spans;
    size_t released_count;      /* Returned to the iterator's caller. */
    size_t finished_count;      /* Their self times and display names are final. */
    size_t detached_count;      /* Resolved by lookahead, and no longer in the hash table. */
    size_t linked_count;        /* Their parents have been looked up. */
    size_t indexed_count;       /* Inserted into the hash table. */
    uint64_t removed_count;     /* Removed from the front of `spans` so far. */
    uint64_t max_end_ticks;     /* The latest end among the indexed spans. */
    kt_u32_vector bucket_heads; /* Serial numbers; the count is a power of two. */
} kt_span_queue;

/* Returns the serial number of the span at `index`. Serial numbers start at 1 and never change. */
KT_INLINE uint32_t kt_span_queue_get_serial(const kt_span_queue *queue, size_t index) {
    return (uint32_t)(queue->removed_count + index + 1);
}

/* Returns the index of the oldest span that is still in the hash table. */
KT_INLINE size_t kt_span_queue_get_oldest_index(const kt_span_queue *queue) {
    return kt_max(queue->released_count, queue->detached_count);
}

KT_INLINE uint32_t kt_span_queue_get_oldest_serial(const kt_span_queue *queue) {
    return kt_span_queue_get_serial(queue, kt_span_queue_get_oldest_index(queue));
}

/* Returns the head of the chain for `id`. Consecutive ids, which recorders assign, get consecutive
 * buckets. They then never collide, which makes the branches of a lookup predictable. */
KT_INLINE uint32_t *kt_span_queue_get_bucket(const kt_span_queue *queue, uint32_t id) {
    uint32_t hash = id + ((id >> 16) * 0x9E3779B1U >> 7);
    return &queue->bucket_heads.items[hash & (queue->bucket_heads.count - 1)];
}

/* Inserts the spans that start at or before `time_ticks` into the hash table. */
void kt_span_queue_index_through(kt_span_queue *queue, uint64_t time_ticks);

/* Grows the hash table for the spans now in the queue. Must precede indexing. Returns false if
 * memory is exhausted. */
[[nodiscard]] bool kt_span_queue_reserve_buckets(kt_span_queue *queue);

/* Removes the released spans from the front, once they are at least half of the queue. */
void kt_span_queue_compact(kt_span_queue *queue);

/* Leaves `queue` empty. */
void kt_span_queue_free(kt_span_queue *queue);

/* Subtracts from the self time of `parent` the part of `child` that precedes the parent's end.
 * `child` must start within `parent`, or at its very end, as an empty span does. */
KT_INLINE void kt_span_subtract_child_time(kt_span *parent, const kt_span *child) {
    uint64_t remaining_ticks = kt_span_get_end_ticks(parent) - child->start_ticks;
    parent->self_ticks =
        kt_subtract_saturating(parent->self_ticks, kt_min(child->duration_ticks, remaining_ticks));
    parent->has_children = true;
}

#endif
