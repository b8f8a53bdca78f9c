/* The public interface to the span reader. */
#include "base/memory.h"
#include "base/options.h"
#include "format/metadata.h"
#include "index/event.h"
#include "index/recording.h"
#include "kuitrace/timeline.h"
#include "timeline/selection.h"
#include "timeline/span_reader.h"

struct kt_span_iterator {
    kt_selection selection;
    kt_span_reader reader; /* Closed at the end and on failure. */
    kt_read status;        /* KT_READ_RECORD while the reader is open. */
    kt_error error;
    uint64_t ns_per_tick;
    kt_span_info span_info;
    char track_name_buffer[KT_TRACK_NAME_BUFFER_SIZE];
};

static bool open_reader(kt_span_iterator *iterator, const kt_recording *recording,
                        const kt_span_iterator_options *options, kt_error *error) {
    if (!kt_selection_init(recording, &options->scope, &iterator->selection, error))
        return false;
    iterator->ns_per_tick = 1000 / recording->ticks_per_us;
    uint64_t min_ticks = options->min_duration_ns / iterator->ns_per_tick +
                         (options->min_duration_ns % iterator->ns_per_tick != 0);
    if (!kt_span_reader_open(&iterator->reader, &iterator->selection, min_ticks, nullptr,
                             &iterator->error))
        return kt_fail_with(error, &iterator->error);
    return true;
}

kt_span_iterator *kt_span_iterator_open(const kt_recording *recording,
                                        const kt_span_iterator_options *options, kt_error *error) {
    kt_span_iterator_options complete_options;
    if (!kt_check_not_null(recording, "recording", error) ||
        !kt_copy_options(&complete_options, sizeof complete_options, options, error))
        return nullptr;
    kt_span_iterator *iterator = kt_allocate(1, sizeof *iterator, error);
    if (iterator && !open_reader(iterator, recording, &complete_options, error)) {
        kt_span_iterator_free(iterator);
        return nullptr;
    }
    return iterator;
}

static void set_span_info(kt_span_iterator *iterator, const kt_span *span) {
    const kt_recording *recording = iterator->selection.recording;
    const kt_metadata *metadata = &recording->metadata;
    uint64_t ns_per_tick = iterator->ns_per_tick;
    uint32_t frame_index = kt_recording_find_owner_frame(recording, span->start_ticks);
    bool has_frame = frame_index != KT_NONE;
    iterator->span_info = (kt_span_info){
        .id = span->id,
        .parent_id = span->parent,
        .depth = span->depth,
        .track_id = span->track,
        .name = kt_metadata_get_name(metadata, span->display_name),
        .recorded_name = kt_metadata_get_name(metadata, span->name),
        .origin = kt_metadata_get_origin_name(metadata, span->origin),
        .track =
            kt_metadata_get_track_display_name(metadata, span->track, iterator->track_name_buffer),
        .start_ns = kt_multiply_saturating(span->start_ticks, ns_per_tick),
        .duration_ns = kt_multiply_saturating(span->duration_ticks, ns_per_tick),
        .self_ns = kt_multiply_saturating(span->self_ticks, ns_per_tick),
        .cpu_ns = kt_multiply_saturating(span->cpu_ticks, ns_per_tick),
        .node = span->node,
        .frame = has_frame ? kt_recording_get_frame(recording, frame_index)->number : 0,
        .has_frame = has_frame,
        .is_cut = span->is_cut};
}

kt_read kt_span_iterator_next(kt_span_iterator *iterator, const kt_span_info **span,
                              kt_error *error) {
    if (!kt_check_not_null(iterator, "iterator", error) || !kt_check_not_null(span, "span", error))
        return KT_READ_ERROR;
    *span = nullptr;
    if (iterator->status == KT_READ_RECORD) {
        const kt_span *next_span = kt_span_reader_next(&iterator->reader);
        if (next_span) {
            set_span_info(iterator, next_span);
            *span = &iterator->span_info;
            return KT_READ_RECORD;
        }
        iterator->status = kt_span_reader_close(&iterator->reader) ? KT_READ_END : KT_READ_ERROR;
    }
    if (iterator->status == KT_READ_ERROR)
        kt_fail_with(error, &iterator->error);
    return iterator->status;
}

void kt_span_iterator_free(kt_span_iterator *iterator) {
    if (!iterator)
        return;
    kt_span_reader_close(&iterator->reader);
    kt_selection_free(&iterator->selection);
    free(iterator);
}
