#include "timeline/span_linker.h"

#include "base/error.h"

static constexpr size_t CHUNK_SPAN_COUNT = 64;

typedef enum link_state { LINK_STATE_NEW, LINK_STATE_PENDING, LINK_STATE_DONE } link_state;

typedef struct parent_search {
    kt_span *parent; /* The first match. */
    size_t match_count;
} parent_search;

bool kt_fail_shared_ids(kt_error *error, const kt_recording *recording, const kt_span *child) {
    return kt_fail_limit(error, recording->file.name, child->offset, KT_MAX_SHARED_IDS,
                         "overlapping spans with one id");
}

/* Subtracts `child` from every open span of `queue` that has its parent's id; there are several
 * only if ids repeat. Unlinks the ended spans that it passes, so each is passed once. */
static void subtract_from_parents(kt_span_queue *queue, const kt_span *child,
                                  parent_search *search) {
    if (!queue->indexed_count || queue->max_end_ticks < child->start_ticks)
        return;
    uint32_t oldest_serial = kt_span_queue_get_oldest_serial(queue);
    for (uint32_t *link = kt_span_queue_get_bucket(queue, child->parent); *link >= oldest_serial;) {
        kt_span *span = &queue->spans.items[*link - kt_span_queue_get_serial(queue, 0)];
        if (kt_span_get_end_ticks(span) < child->start_ticks) {
            *link = span->hash_chain;
            continue;
        }
        link = &span->hash_chain;
        if (span->id != child->parent || span == child || span->start_ticks > child->start_ticks)
            continue;
        kt_span_subtract_child_time(span, child);
        if (!search->match_count++)
            search->parent = span;
    }
}

/* `parent` is null for a root. Returns false if memory is exhausted. */
KT_INLINE bool set_parent(kt_span_linker *linker, kt_span *span, const kt_span *parent) {
    span->link_state = LINK_STATE_DONE;
    span->depth = parent ? parent->depth + 1 : 0;
    if (!linker->stacks)
        return true;
    span->stack_index = kt_stack_table_intern(linker->stacks, &linker->recording->metadata,
                                              parent ? parent->stack_index : KT_NONE, span);
    return span->stack_index != KT_NONE;
}

/* The general case. A parent with the same start may sort after its child, and is then linked
 * first. A cycle of parents is broken where it closes. */
[[gnu::noinline]] static bool link_span(kt_span_linker *linker, kt_span *span, kt_error *error) {
    parent_search search;
    for (;; span = search.parent) {
        span->link_state = LINK_STATE_PENDING;
        search = (parent_search){};
        if (!span->parent)
            break;
        subtract_from_parents(&linker->main_queue, span, &search);
        subtract_from_parents(&linker->other_queue, span, &search);
        subtract_from_parents(&linker->detached_queue, span, &search);
        if (search.match_count > KT_MAX_SHARED_IDS)
            return kt_fail_shared_ids(error, linker->recording, span);
        if (!search.parent || search.parent->link_state != LINK_STATE_NEW)
            break;
        if (!KT_VECTOR_PUSH(linker->pending_children, span))
            return kt_fail_memory(error);
    }
    bool is_cycle = search.parent && search.parent->link_state == LINK_STATE_PENDING;
    if (!set_parent(linker, span, is_cycle ? nullptr : search.parent))
        return kt_fail_memory(error);
    while (linker->pending_children.count) {
        kt_span *child = linker->pending_children.items[--linker->pending_children.count];
        if (!set_parent(linker, child, span))
            return kt_fail_memory(error);
        span = child;
    }
    return true;
}

/* Returns whether `queue` has a span in its hash table that may be open at `time_ticks`. */
static bool has_open_spans(const kt_span_queue *queue, uint64_t time_ticks) {
    return queue->indexed_count && queue->max_end_ticks >= time_ticks;
}

/* Returns whether the chain of `queue` for `id` is not empty. */
KT_INLINE bool may_hold_id(const kt_span_queue *queue, uint32_t id) {
    return queue->indexed_count &&
           *kt_span_queue_get_bucket(queue, id) >= kt_span_queue_get_oldest_serial(queue);
}

/* The usual case: returns the parent of `child` if it is linked, open, and alone in its chain. */
KT_INLINE kt_span *find_only_parent(const kt_span_queue *queue, const kt_span *child) {
    uint32_t oldest_serial = kt_span_queue_get_oldest_serial(queue);
    uint32_t serial = *kt_span_queue_get_bucket(queue, child->parent);
    if (serial < oldest_serial)
        return nullptr;
    kt_span *span = &queue->spans.items[serial - kt_span_queue_get_serial(queue, 0)];
    bool is_match = span->id == child->parent && span->hash_chain < oldest_serial && span < child &&
                    child->start_ticks - span->start_ticks <= span->duration_ticks;
    return is_match ? span : nullptr;
}

/* Links the spans of `shared_queue` up to `end_index`, which are indexed. `opposite_queue` is the
 * linker's other live queue. */
static bool link_chunk(kt_span_linker *linker, const kt_span_queue *shared_queue,
                       const kt_span_queue *opposite_queue, size_t end_index, kt_error *error) {
    /* A local copy stays in registers, although the stores to spans could alias the original. */
    const kt_span_queue queue = *shared_queue;
    kt_span *span = queue.spans.items + queue.linked_count;
    const bool has_other_parents = has_open_spans(opposite_queue, span->start_ticks) ||
                                   has_open_spans(&linker->detached_queue, span->start_ticks);
    for (; span < queue.spans.items + end_index; span++) {
        if (KT_UNLIKELY(span->link_state != LINK_STATE_NEW))
            continue;
        kt_span *parent = nullptr;
        if (span->parent) {
            parent = find_only_parent(&queue, span);
            if (KT_UNLIKELY(!parent || (has_other_parents &&
                                        (may_hold_id(opposite_queue, span->parent) ||
                                         may_hold_id(&linker->detached_queue, span->parent))))) {
                if (!link_span(linker, span, error))
                    return false;
                continue;
            }
            kt_span_subtract_child_time(parent, span);
        }
        if (!set_parent(linker, span, parent))
            return kt_fail_memory(error);
    }
    return true;
}

/* Links the spans of `queue` that start before `to_ticks`. Indexing a chunk before linking it is
 * faster than alternating; the chunk's size bounds the later spans that a lookup passes. Marks
 * whole chunks as finished while every span ends before `watermark_ticks`. */
static bool link_until(kt_span_linker *linker, kt_span_queue *queue,
                       const kt_span_queue *opposite_queue, uint64_t to_ticks,
                       uint64_t watermark_ticks, kt_error *error) {
    const kt_span *spans = queue->spans.items;
    while (queue->linked_count < queue->spans.count &&
           spans[queue->linked_count].start_ticks < to_ticks) {
        size_t end_index = kt_min(queue->linked_count + CHUNK_SPAN_COUNT, queue->spans.count);
        if (spans[end_index - 1].start_ticks >= to_ticks)
            for (end_index = queue->linked_count; spans[end_index].start_ticks < to_ticks;)
                end_index++;
        kt_span_queue_index_through(queue, spans[end_index - 1].start_ticks);
        if (!link_chunk(linker, queue, opposite_queue, end_index, error))
            return false;
        queue->linked_count = end_index;
        if (queue->max_end_ticks < watermark_ticks)
            queue->finished_count = end_index;
    }
    return true;
}

static uint64_t get_next_start(const kt_span_queue *queue, uint64_t watermark_ticks) {
    if (queue->linked_count == queue->spans.count)
        return watermark_ticks;
    return kt_min(queue->spans.items[queue->linked_count].start_ticks, watermark_ticks);
}

bool kt_span_linker_link(kt_span_linker *linker, uint64_t watermark_ticks, kt_error *error) {
    kt_span_queue *main_queue = &linker->main_queue, *other_queue = &linker->other_queue;
    if (!kt_span_queue_reserve_buckets(main_queue) || !kt_span_queue_reserve_buckets(other_queue))
        return kt_fail_memory(error);
    if (linker->stacks && linker->stacks->stacks.count > KT_MAX_TREE_STACKS)
        return kt_fail_limit(error, linker->recording->file.name, KT_ABSENT, KT_MAX_TREE_STACKS,
                             "distinct stacks");
    /* Alternates between the queues. The other tracks go first among spans with one start. */
    for (;;) {
        uint64_t other_start_ticks = get_next_start(other_queue, watermark_ticks);
        if (!link_until(linker, main_queue, other_queue, other_start_ticks, watermark_ticks, error))
            return false;
        if (other_start_ticks == watermark_ticks)
            return true;
        kt_span_queue_index_through(main_queue, other_start_ticks);
        uint64_t to_ticks =
            kt_max(get_next_start(main_queue, watermark_ticks), other_start_ticks + 1);
        if (!link_until(linker, other_queue, main_queue, to_ticks, watermark_ticks, error))
            return false;
    }
}

/* Appends to `spans` the linked spans of `queue` that are open at `watermark_ticks`. */
static bool copy_open_spans(kt_span_vector *spans, const kt_span_queue *queue,
                            uint64_t watermark_ticks) {
    for (size_t i = kt_span_queue_get_oldest_index(queue); i < queue->linked_count; i++)
        if (kt_span_get_end_ticks(&queue->spans.items[i]) >= watermark_ticks &&
            !KT_VECTOR_PUSH(*spans, queue->spans.items[i]))
            return false;
    return true;
}

bool kt_span_linker_detach(kt_span_linker *linker, uint64_t watermark_ticks) {
    kt_span_queue previous_queue = linker->detached_queue;
    kt_span_queue *queue = &linker->detached_queue;
    *queue = (kt_span_queue){};
    bool is_allocated = copy_open_spans(&queue->spans, &previous_queue, watermark_ticks) &&
                        copy_open_spans(&queue->spans, &linker->other_queue, watermark_ticks) &&
                        copy_open_spans(&queue->spans, &linker->main_queue, watermark_ticks);
    kt_span_queue_free(&previous_queue);
    if (!is_allocated || !kt_span_queue_reserve_buckets(queue))
        return false;
    kt_span_queue_index_through(queue, UINT64_MAX);
    queue->linked_count = queue->spans.count;
    linker->main_queue.detached_count = linker->main_queue.linked_count;
    linker->other_queue.detached_count = linker->other_queue.linked_count;
    return true;
}

void kt_span_linker_free(kt_span_linker *linker) {
    kt_span_queue_free(&linker->main_queue);
    kt_span_queue_free(&linker->other_queue);
    kt_span_queue_free(&linker->detached_queue);
    KT_VECTOR_FREE(linker->pending_children);
}
