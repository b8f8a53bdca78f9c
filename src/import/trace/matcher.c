/* The open spans of a track or an async key form a stack, kept as a doubly linked list because a
 * named end may close a span below the top. Such an end finds its span through a map by name. Spans
 * enter that map only then, so properly nested events never touch it. */
#include "import/trace/matcher.h"

#include "base/config.h"
#include "base/error.h"
#include "base/progress.h"
#include "import/counters.h"
#include "import/trace/event.h"
#include "import/trace/sorter.h"
#include "kuitrace/limits.h"

static constexpr size_t BATCH_LENGTH = KT_BLOCK_BYTES / 128;

/* Links are indexes into `open_spans`, whose item 0 is a sentinel that stands for none. */
typedef struct open_span {
    uint64_t queue_position;
    uint32_t name;
    uint32_t outer, inner; /* `outer` also links the free list. */
    uint32_t outer_with_same_name;
    bool is_indexed; /* In `innermost_by_name`, as is every enclosing span. */
} open_span;

typedef struct event_matcher {
    kt_trace_builder *builder;
    kt_event_queue queue;
    KT_VECTOR(open_span) open_spans;
    uint32_t first_free_span;
    kt_u32_vector innermost_by_stack; /* The source tracks, then the async stacks. */
    kt_u32_vector free_stacks;
    kt_hash_map stack_by_async_key;
    kt_hash_map innermost_by_name; /* By stack and name. */
} event_matcher;

/* Returns the stack for a new async `key`, or KT_NONE if memory is exhausted. */
static uint32_t allocate_stack(event_matcher *matcher, uint64_t key) {
    uint32_t stack = (uint32_t)matcher->innermost_by_stack.count;
    if (matcher->free_stacks.count)
        stack = matcher->free_stacks.items[--matcher->free_stacks.count];
    else if (!KT_VECTOR_PUSH(matcher->innermost_by_stack, 0))
        return KT_NONE;
    return kt_hash_map_put(&matcher->stack_by_async_key, key, stack) ? stack : KT_NONE;
}

KT_INLINE uint32_t find_stack(const event_matcher *matcher, const kt_trace_event *event) {
    if (event->flags & KT_TRACE_IS_ASYNC)
        return kt_hash_map_get(&matcher->stack_by_async_key, event->async_key);
    return event->track;
}

KT_INLINE bool begin_span(event_matcher *matcher, kt_trace_event *begin, kt_error *error) {
    uint32_t stack = find_stack(matcher, begin);
    if (begin->flags & KT_TRACE_IS_ASYNC) {
        if (stack == KT_NONE) {
            begin->flags |= KT_TRACE_IS_ASYNC_ROOT;
            if ((stack = allocate_stack(matcher, begin->async_key)) == KT_NONE)
                return kt_fail_memory(error);
        }
        begin->async_key = stack;
    }
    if (KT_UNLIKELY(!matcher->first_free_span)) {
        if (matcher->open_spans.count > KT_MAX_OPEN_SPANS)
            return kt_fail_limit(error, matcher->builder->input_name, KT_ABSENT, KT_MAX_OPEN_SPANS,
                                 "spans open at one time");
        matcher->first_free_span = (uint32_t)matcher->open_spans.count;
        if (!KT_VECTOR_PUSH(matcher->open_spans, (open_span){}))
            return kt_fail_memory(error);
    }
    open_span *spans = matcher->open_spans.items;
    uint32_t index = matcher->first_free_span, outer = matcher->innermost_by_stack.items[stack];
    matcher->first_free_span = spans[index].outer;
    spans[index] = (open_span){.queue_position = kt_event_queue_push(&matcher->queue, begin),
                               .name = begin->name,
                               .outer = outer};
    spans[outer].inner = matcher->innermost_by_stack.items[stack] = index;
    return true;
}

/* Adds the spans of `stack` that are not indexed yet to the map by name. Returns false if memory
 * is exhausted. */
static bool index_stack(event_matcher *matcher, uint32_t stack) {
    open_span *spans = matcher->open_spans.items;
    uint32_t outermost = 0;
    for (uint32_t index = matcher->innermost_by_stack.items[stack];
         index && !spans[index].is_indexed; index = spans[index].outer)
        outermost = index;
    for (uint32_t index = outermost; index; index = spans[index].inner) {
        uint64_t key = kt_pack_u32_pair(stack, spans[index].name);
        spans[index].outer_with_same_name = kt_hash_map_get(&matcher->innermost_by_name, key);
        spans[index].is_indexed = true;
        if (!kt_hash_map_put(&matcher->innermost_by_name, key, index))
            return false;
    }
    return true;
}

/* Removes the span `index`, which is the innermost of its name. Returns false if memory is
 * exhausted. */
KT_INLINE bool unlink_span(event_matcher *matcher, uint32_t stack, uint32_t index) {
    open_span *spans = matcher->open_spans.items, *span = &spans[index];
    spans[span->outer].inner = span->inner;
    if (span->inner)
        spans[span->inner].outer = span->outer;
    else
        matcher->innermost_by_stack.items[stack] = span->outer;
    span->outer = matcher->first_free_span;
    matcher->first_free_span = index;
    if (KT_LIKELY(!span->is_indexed))
        return true;
    uint64_t key = kt_pack_u32_pair(stack, span->name);
    if (span->outer_with_same_name != KT_NONE)
        return kt_hash_map_put(&matcher->innermost_by_name, key, span->outer_with_same_name);
    kt_hash_map_remove(&matcher->innermost_by_name, key);
    return true;
}

KT_INLINE void combine_events(kt_trace_event *begin, const kt_trace_event *end) {
    begin->kind = KT_TRACE_COMPLETE;
    begin->flags |= KT_TRACE_WAS_PAIR | (end->flags & KT_TRACE_IS_CUT);
    begin->duration_ns = end->time_ns - begin->time_ns;
    if (!begin->label && !begin->kui_role)
        begin->label = end->label;
    if (!(begin->flags & KT_TRACE_CPU_IS_TOTAL)) {
        bool has_cpu = end->cpu_ns != KT_ABSENT && begin->cpu_ns <= end->cpu_ns;
        begin->cpu_ns = has_cpu ? end->cpu_ns - begin->cpu_ns : KT_ABSENT;
    }
}

/* Turns the begin event at `position` in the queue into a complete event. */
KT_INLINE bool complete_span(event_matcher *matcher, uint64_t position, const kt_trace_event *end,
                             kt_error *error) {
    kt_trace_event *begin = kt_event_queue_find(&matcher->queue, position);
    if (KT_LIKELY(begin)) {
        combine_events(begin, end);
        return true;
    }
    kt_trace_event spilled;
    if (!kt_event_queue_load(&matcher->queue, position, &spilled, error))
        return false;
    combine_events(&spilled, end);
    return kt_event_queue_store(&matcher->queue, position, &spilled, error);
}

KT_INLINE bool end_span(event_matcher *matcher, const kt_trace_event *end, kt_error *error) {
    uint32_t stack = find_stack(matcher, end);
    uint32_t index = stack == KT_NONE ? 0 : matcher->innermost_by_stack.items[stack];
    if (index && end->name && matcher->open_spans.items[index].name != end->name) {
        if (!index_stack(matcher, stack))
            return kt_fail_memory(error);
        index = kt_hash_map_get(&matcher->innermost_by_name, kt_pack_u32_pair(stack, end->name));
    }
    if (KT_UNLIKELY(!index || index == KT_NONE)) {
        kt_import_counters_add(&matcher->builder->counters, KT_SKIP_UNMATCHED_END, KT_ABSENT);
        return true;
    }
    if (!unlink_span(matcher, stack, index))
        return kt_fail_memory(error);
    if (end->flags & KT_TRACE_IS_ASYNC && !matcher->innermost_by_stack.items[stack]) {
        kt_hash_map_remove(&matcher->stack_by_async_key, end->async_key);
        if (!KT_VECTOR_PUSH(matcher->free_stacks, stack))
            return kt_fail_memory(error);
    }
    return complete_span(matcher, matcher->open_spans.items[index].queue_position, end, error);
}

KT_INLINE bool match_event(event_matcher *matcher, kt_trace_event *event, kt_error *error) {
    if (event->kind == KT_TRACE_BEGIN)
        return begin_span(matcher, event, error);
    if (event->kind == KT_TRACE_END)
        return end_span(matcher, event, error);
    if (event->flags & KT_TRACE_IS_ASYNC) {
        event->async_key = find_stack(matcher, event);
        if (event->async_key == KT_NONE)
            event->flags &= (uint8_t)~KT_TRACE_IS_ASYNC;
    }
    if (event->flags & KT_TRACE_IS_CUT && !matcher->builder->is_kui_export)
        event->duration_ns = matcher->builder->end_time_ns - event->time_ns;
    kt_event_queue_push(&matcher->queue, event);
    return true;
}

static bool cut_open_spans(event_matcher *matcher, kt_error *error) {
    const kt_trace_event end = {
        .time_ns = matcher->builder->end_time_ns, .cpu_ns = KT_ABSENT, .flags = KT_TRACE_IS_CUT};
    const open_span *spans = matcher->open_spans.items;
    for (size_t stack = 0; stack < matcher->innermost_by_stack.count; stack++)
        for (uint32_t i = matcher->innermost_by_stack.items[stack]; i; i = spans[i].outer)
            if (!complete_span(matcher, spans[i].queue_position, &end, error))
                return false;
    return true;
}

static bool match_all_events(event_matcher *matcher, kt_event_consumer consume, void *context,
                             kt_error *error) {
    const kt_trace_builder *builder = matcher->builder;
    if (!KT_VECTOR_EXTEND(matcher->open_spans, 1) ||
        !KT_VECTOR_EXTEND(matcher->innermost_by_stack, builder->tracks.list.count))
        return kt_fail_memory(error);
    kt_trace_event events[BATCH_LENGTH];
    size_t count;
    for (uint64_t done_count = 0; done_count < builder->event_count; done_count += count) {
        if (!kt_event_sorter_read(builder->sorter, events, BATCH_LENGTH, &count, error) ||
            !kt_event_queue_reserve(&matcher->queue, count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!match_event(matcher, &events[i], error))
                return false;
        if (!kt_event_queue_release(&matcher->queue, consume, context, error))
            return false;
        kt_progress_report(builder->options->progress, "sorting", done_count, builder->event_count);
    }
    if (!cut_open_spans(matcher, error))
        return false;
    return kt_event_queue_drain(&matcher->queue, consume, context, error);
}

bool kt_match_events(kt_trace_builder *builder, kt_event_consumer consume, void *context,
                     kt_error *error) {
    event_matcher matcher = {.builder = builder};
    bool is_matched = match_all_events(&matcher, consume, context, error);
    kt_event_queue_free(&matcher.queue);
    KT_VECTOR_FREE(matcher.open_spans);
    KT_VECTOR_FREE(matcher.innermost_by_stack);
    KT_VECTOR_FREE(matcher.free_stacks);
    kt_hash_map_free(&matcher.stack_by_async_key);
    kt_hash_map_free(&matcher.innermost_by_name);
    return is_matched;
}
