#include "recorder/thread_buffer.h"

KT_INLINE void write_span(kt_writer *writer, const kt_buffered_event *event, uint32_t track_id) {
    kt_writer_put_span(writer, event->time_us,
                       &(kt_span_record){.track = track_id,
                                         .id = event->span.id,
                                         .parent = event->span.parent_id,
                                         .name = event->name_id,
                                         .origin = KT_ORIGIN_HOST,
                                         .cut = event->is_cut,
                                         .duration_us = event->span.duration_us,
                                         .cpu_us = KT_ABSENT});
}

static void write_instant(kt_writer *writer, const kt_buffered_event *event, uint32_t track_id) {
    kt_record record = {.kind = event->kind, .time_us = event->time_us};
    switch (record.kind) {
    case KT_GAUGE:
        record.gauge = (typeof(record.gauge)){event->name_id, event->gauge_value};
        break;
    case KT_MARK:
        record.mark = (typeof(record.mark)){track_id, event->name_id};
        break;
    default:
        record.input =
            (typeof(record.input)){.kind = event->name_id, .count = 1, .os_us = KT_ABSENT};
    }
    kt_writer_put(writer, &record);
}

void kt_thread_buffer_drain(kt_thread_buffer *buffer, kt_writer *writer,
                            kt_counter_sums *counters) {
    size_t end = atomic_load_explicit(&buffer->write_count, memory_order_acquire);
    for (size_t i = atomic_load_explicit(&buffer->read_count, memory_order_relaxed); i != end;
         i++) {
        const kt_buffered_event *event = &buffer->events[i % KT_THREAD_BUFFER_CAPACITY];
        if (KT_LIKELY(event->kind == KT_SPAN))
            write_span(writer, event, buffer->track_id);
        else if (event->kind == KT_COUNTER)
            kt_output_check_allocation(writer->output, kt_counter_sums_add(counters, event->name_id,
                                                                           event->counter_value));
        else
            write_instant(writer, event, buffer->track_id);
    }
    atomic_store_explicit(&buffer->read_count, end, memory_order_release);
}

void kt_thread_buffer_close(kt_thread_buffer *buffer, kt_writer *writer, uint64_t end_us) {
    for (size_t i = buffer->open_spans.count; i--;) {
        kt_buffered_event *event = &buffer->open_spans.items[i];
        event->is_cut = true;
        event->span.duration_us = end_us - event->time_us;
        write_span(writer, event, buffer->track_id);
    }
    for (size_t i = 0; i < buffer->names.count; i++)
        free((void *)buffer->names.items[i].copy);
    KT_VECTOR_FREE(buffer->names);
    kt_hash_map_free(&buffer->name_index_by_hash);
    KT_VECTOR_FREE(buffer->open_spans);
    free(buffer);
}
