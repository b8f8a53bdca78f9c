#include "import/trace/nesting.h"

#include "import/importer.h"
#include "import/trace/builder.h"
#include "kuitrace/limits.h"

/* Returns the innermost span of `stack` that ends at or after `end_ns`, or null. A span that ends
 * earlier is removed: any later span inside it is also inside the current one. */
static const kt_enclosing_span *find_parent(kt_enclosing_spans *stack, uint64_t end_ns) {
    while (stack->count && KT_VECTOR_LAST(*stack).end_ns < end_ns)
        stack->count--;
    return stack->count ? &KT_VECTOR_LAST(*stack) : nullptr;
}

/* Async spans are shown on the track of their root. */
static uint32_t get_track_id(kt_record_output *output, const kt_trace_event *event,
                             const kt_enclosing_span *parent) {
    if (parent)
        return parent->track_id;
    if (event->flags & KT_TRACE_IS_ASYNC)
        return kt_record_output_get_async_track_id(output, event->track, event->name);
    return kt_record_output_get_track_id(output, event->track, event->name);
}

static void write_gauge(kt_record_output *output, const kt_trace_event *event) {
    uint32_t name_id = kt_record_output_get_name_id(output, event->name, 0);
    kt_writer_put(&output->writer, &(kt_record){.kind = KT_GAUGE,
                                                .time_us = kt_record_output_get_time(output, event),
                                                .gauge = {name_id, event->value}});
}

static void write_mark(kt_record_output *output, const kt_trace_event *event, uint32_t track_id) {
    uint32_t name_id = kt_record_output_get_name_id(output, event->name, event->label);
    kt_writer_put(&output->writer, &(kt_record){.kind = KT_MARK,
                                                .time_us = kt_record_output_get_time(output, event),
                                                .mark = {track_id, name_id}});
}

static void write_event(kt_span_nesting *nesting, const kt_trace_event *event) {
    kt_record_output *output = nesting->output;
    if (event->kind == KT_TRACE_GAUGE) {
        write_gauge(output, event);
        return;
    }
    size_t stack_index = event->flags & KT_TRACE_IS_ASYNC ? event->async_key : event->track;
    if (!KT_VECTOR_EXTEND(nesting->stacks, stack_index + 1)) {
        kt_output_check_allocation(output->writer.output, false);
        return;
    }
    kt_enclosing_spans *stack = &nesting->stacks.items[stack_index];
    uint64_t end_ns = event->time_ns + event->duration_ns;
    const kt_enclosing_span *parent = find_parent(stack, end_ns);
    /* The stack index may have belonged to another key until this timestamp. */
    if (event->flags & KT_TRACE_IS_ASYNC_ROOT && !event->duration_ns)
        parent = nullptr;
    uint32_t track_id = get_track_id(output, event, parent);
    if (event->kind == KT_TRACE_INSTANT) {
        write_mark(output, event, track_id);
        return;
    }
    nesting->last_id = nesting->last_id % UINT32_MAX + 1;
    kt_span_record span = {
        .track = track_id, .id = nesting->last_id, .parent = parent ? parent->id : 0};
    kt_record_output_write_span(output, event, &span);
    if (event->duration_ns &&
        !KT_VECTOR_PUSH(*stack, (kt_enclosing_span){end_ns, span.id, track_id}))
        kt_output_check_allocation(output->writer.output, false);
}

static uint64_t get_duration(const kt_trace_event *event) {
    return event->kind == KT_TRACE_COMPLETE ? event->duration_ns : 0;
}

static bool is_in_postorder(const kt_trace_event *event, const kt_trace_builder *builder) {
    return get_duration(event) && !(event->flags & KT_TRACE_WAS_PAIR) &&
           builder->tracks.list.items[event->track].postorder_balance > 0;
}

/* Orders events of one time from the outermost to the innermost: the longest first, then in input
 * order, or in its reverse for a producer that writes children before their parents. */
static int compare_simultaneous(const void *left_item, const void *right_item, void *context) {
    const kt_trace_event *left = *(const kt_trace_event *const *)left_item;
    const kt_trace_event *right = *(const kt_trace_event *const *)right_item;
    if (get_duration(left) != get_duration(right))
        return KT_COMPARE(get_duration(right), get_duration(left));
    const kt_span_nesting *nesting = context;
    bool is_left_reversed = is_in_postorder(left, nesting->output->builder);
    if (is_left_reversed != is_in_postorder(right, nesting->output->builder))
        return is_left_reversed ? 1 : -1;
    return is_left_reversed ? KT_COMPARE(right, left) : KT_COMPARE(left, right);
}

void kt_span_nesting_flush(kt_span_nesting *nesting) {
    size_t count = nesting->simultaneous.count;
    nesting->simultaneous.count = 0;
    if (KT_LIKELY(count == 1)) {
        write_event(nesting, nesting->simultaneous.items);
        return;
    }
    if (!kt_output_check_allocation(nesting->output->writer.output,
                                    KT_VECTOR_RESERVE(nesting->order, count)))
        return;
    for (size_t i = 0; i < count; i++)
        nesting->order.items[i] = &nesting->simultaneous.items[i];
    kt_sort_with_context((void *)nesting->order.items, count, sizeof *nesting->order.items,
                         compare_simultaneous, nesting);
    for (size_t i = 0; i < count; i++)
        write_event(nesting, nesting->order.items[i]);
}

void kt_span_nesting_add_event(kt_span_nesting *nesting, const kt_trace_event *event) {
    if (KT_UNLIKELY(nesting->simultaneous.count == KT_MAX_OPEN_SPANS))
        kt_record_output_fail_limit(nesting->output, KT_MAX_OPEN_SPANS,
                                    "events with one timestamp");
    else if (!KT_VECTOR_PUSH(nesting->simultaneous, *event))
        kt_output_check_allocation(nesting->output->writer.output, false);
}

void kt_span_nesting_free(kt_span_nesting *nesting) {
    for (size_t i = 0; i < nesting->stacks.count; i++)
        KT_VECTOR_FREE(nesting->stacks.items[i]);
    KT_VECTOR_FREE(nesting->stacks);
    KT_VECTOR_FREE(nesting->simultaneous);
    KT_VECTOR_FREE(nesting->order);
}
