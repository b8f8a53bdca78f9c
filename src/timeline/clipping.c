#include "timeline/clipping.h"

#include "base/memory.h"
#include "index/block_reader.h"
#include "index/event_sort.h"

/* Returns whether it changed the span. */
static bool clip_times(uint64_t *start_ticks, uint64_t *duration_ticks, kt_interval interval) {
    uint64_t original_ticks = *duration_ticks;
    if (kt_is_open_at(*start_ticks, *duration_ticks, interval.from_ticks)) {
        *duration_ticks -= interval.from_ticks - *start_ticks;
        *start_ticks = interval.from_ticks;
    }
    if (kt_is_open_at(*start_ticks, *duration_ticks, interval.to_ticks))
        *duration_ticks = interval.to_ticks - *start_ticks;
    return *duration_ticks != original_ticks;
}

void kt_clip_span_record(kt_record *record, kt_interval interval) {
    if (!clip_times(&record->time_us, &record->span.duration_us, interval))
        return;
    record->span.cpu_us = KT_ABSENT;
    record->span.cut = true;
}

void kt_clip_spans(kt_span *spans, size_t count, kt_interval interval) {
    for (kt_span *span = spans; span < spans + count; span++) {
        if (!clip_times(&span->start_ticks, &span->duration_ticks, interval))
            continue;
        span->self_ticks = span->duration_ticks;
        span->cpu_ticks = KT_ABSENT;
        span->is_cut = true;
    }
    kt_sort_spans(spans, count, 0);
}

static bool read_leading_spans_of_block(const kt_recording *recording, size_t block_index,
                                        kt_interval interval, kt_event_set *events,
                                        kt_error *error) {
    kt_record_iterator iterator;
    kt_record_iterator_init(&iterator, recording, block_index, block_index + 1);
    kt_record record;
    kt_read status;
    while ((status = kt_record_iterator_read_next(&iterator, &record, error)) == KT_READ_RECORD) {
        if (record.kind != KT_SPAN ||
            !kt_is_open_at(record.time_us, record.span.duration_us, interval.from_ticks))
            continue;
        kt_clip_span_record(&record, interval);
        if (!kt_check_allocation(kt_event_set_add_span(events, &record), error))
            break;
    }
    kt_record_iterator_free(&iterator);
    return status == KT_READ_END;
}

bool kt_read_leading_spans(const kt_recording *recording, kt_interval interval,
                           kt_event_set *events, kt_error *error) {
    for (size_t i = 0; i < kt_recording_get_block_count(recording); i++) {
        const kt_block *block = &recording->blocks.items[i];
        if (block->min_time_ticks < interval.from_ticks &&
            block->max_end_ticks > interval.from_ticks &&
            !read_leading_spans_of_block(recording, i, interval, events, error))
            return false;
    }
    kt_sort_spans(events->main_spans.items, events->main_spans.count, 0);
    kt_sort_spans(events->other_spans.items, events->other_spans.count, 0);
    return true;
}
