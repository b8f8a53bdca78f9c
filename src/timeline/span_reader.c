#include "timeline/span_reader.h"

bool kt_span_reader_open(kt_span_reader *reader, const kt_selection *selection, uint64_t min_ticks,
                         kt_stack_table *stacks, kt_error *error) {
    kt_event_iterator_options options = kt_selection_get_iterator_options(selection);
    options.has_display_names = options.has_aligned_tracks = true;
    options.omitted_point_kinds = UINT32_MAX;
    if (stacks) {
        options.from_ticks = 0;
        options.is_node_omitted = true;
        options.stacks = stacks;
    }
    *reader =
        (kt_span_reader){.selection = selection,
                         .min_ticks = min_ticks,
                         .iterator = kt_event_iterator_open(selection->recording, &options, error)};
    return reader->iterator != nullptr;
}

/* Removes and returns the first span of `batch`, or returns null if it has none. */
static const kt_span *pop_span(kt_event_batch *batch) {
    if (batch->main_span_count &&
        (!batch->other_span_count || kt_span_is_before(batch->main_spans, batch->other_spans))) {
        batch->main_span_count--;
        return batch->main_spans++;
    }
    if (!batch->other_span_count)
        return nullptr;
    batch->other_span_count--;
    return batch->other_spans++;
}

const kt_span *kt_span_reader_next(kt_span_reader *reader) {
    do {
        for (const kt_span *span; (span = pop_span(&reader->batch));)
            if (span->duration_ticks >= reader->min_ticks &&
                kt_selection_has_next_span(reader->selection, &reader->interval_cursor, span))
                return span;
    } while (kt_event_iterator_next(reader->iterator, &reader->batch));
    return nullptr;
}

bool kt_span_reader_close(kt_span_reader *reader) {
    kt_event_iterator *iterator = reader->iterator;
    *reader = (kt_span_reader){};
    return kt_event_iterator_close(iterator);
}
