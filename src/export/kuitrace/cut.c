#include "export/kuitrace/cut.h"

#include "base/memory.h"
#include "base/progress.h"
#include "index/block_reader.h"
#include "index/event.h"
#include "index/recording.h"
#include "timeline/clipping.h"
#include "timeline/event_iterator.h"
#include "timeline/placement_matcher.h"
#include "timeline/record_filter.h"
#include "timeline/stall.h"

static uint64_t get_placement_delay_ticks(const kt_cut *cut) {
    return kt_convert_us_to_ticks(KT_PLACEMENT_MAX_DELAY_US, cut->job->recording->ticks_per_us);
}

/* Records the retained `spans` that end near or after the end of their interval. Returns false if
 * memory is exhausted. */
static bool add_open_spans(kt_cut *cut, const kt_span *spans, size_t count,
                           size_t *interval_index) {
    const kt_intervals *intervals = &cut->retained->point_intervals;
    for (size_t i = 0; i < count; i++) {
        const kt_span *span = &spans[i];
        uint64_t end_ticks = kt_span_get_end_ticks(span);
        if (!kt_intervals_contain_next(intervals, interval_index, span->start_ticks) ||
            kt_add_saturating(end_ticks, get_placement_delay_ticks(cut)) <
                intervals->items[*interval_index].to_ticks)
            continue;
        cut->open_spans_end_ticks = kt_max(cut->open_spans_end_ticks, end_ticks);
        if (span->has_children && !kt_hash_map_put(&cut->open_parent_ids, span->id, 0))
            return false;
        if (kt_recording_get_name_role(cut->job->recording, span->name) == KT_ROLE_FILL &&
            !KT_VECTOR_PUSH(cut->fill_end_times, end_ticks))
            return false;
    }
    return true;
}

static bool find_open_spans(kt_cut *cut) {
    const kt_export_job *job = cut->job;
    kt_event_iterator_options options = kt_selection_get_iterator_options(cut->retained);
    kt_event_iterator *iterator = kt_event_iterator_open(job->recording, &options, job->error);
    if (!iterator)
        return false;
    size_t main_interval_index = 0, other_interval_index = 0;
    bool is_allocated = true;
    for (kt_event_batch batch; is_allocated && kt_event_iterator_next(iterator, &batch);)
        is_allocated =
            add_open_spans(cut, batch.main_spans, batch.main_span_count, &main_interval_index) &&
            add_open_spans(cut, batch.other_spans, batch.other_span_count, &other_interval_index);
    KT_VECTOR_SORT(cut->fill_end_times, kt_compare_u64);
    return kt_event_iterator_close(iterator) && kt_check_allocation(is_allocated, job->error);
}

/* Returns whether `selection` has any frame that was built for the same present as `frame_index`.
 */
static bool is_present_selected(const kt_selection *selection, size_t frame_index) {
    const kt_recording *recording = selection->recording;
    if (frame_index >= kt_recording_get_frame_count(recording))
        return false;
    size_t last_index = kt_find_presenting_frame(recording, frame_index);
    for (size_t i = kt_find_first_built_frame(recording, frame_index); i <= last_index; i++)
        if (kt_selection_has_frame(selection, i))
            return true;
    return false;
}

/* A stall includes all frames of one present, and a gap starts at the end of the previous frame. An
 * unfinished frame ends where the next begins. `context` is the job's selection. */
static bool is_frame_required(const void *context, const kt_recording *recording,
                              size_t frame_index) {
    const kt_selection *selection = context;
    if (is_present_selected(selection, frame_index) ||
        is_present_selected(selection, frame_index + 1))
        return true;
    return frame_index && kt_selection_has_frame(selection, frame_index - 1) &&
           !kt_recording_get_frame(recording, frame_index - 1)->is_finished;
}

static bool expand_selection(kt_cut *cut) {
    const kt_export_job *job = cut->job;
    kt_selection unfiltered;
    if (!kt_selection_init(job->recording, &(kt_scope){}, &unfiltered, job->error))
        return false;
    bool is_expanded = kt_selection_init_subset(&unfiltered, is_frame_required, job->selection,
                                                &cut->expanded, job->error);
    kt_selection_free(&unfiltered);
    cut->retained = &cut->expanded;
    return is_expanded;
}

bool kt_cut_init(kt_cut *cut, const kt_export_job *job) {
    *cut = (kt_cut){.job = job,
                    .retained = job->selection,
                    .end_block_index = kt_recording_get_block_count(job->recording)};
    if (job->selection->is_unfiltered || job->selection->clip_interval)
        return true;
    if (kt_recording_get_frame_count(job->recording) && !expand_selection(cut))
        return false;
    if (find_open_spans(cut))
        return true;
    kt_cut_free(cut);
    return false;
}

/* Returns whether a placement at `time_ticks` can name one of the open fill spans. */
static bool follows_open_fill(const kt_cut *cut, uint64_t time_ticks) {
    const kt_u64_vector *times = &cut->fill_end_times;
    size_t index =
        kt_find_u64_lower_bound(times->items, times->count,
                                kt_subtract_saturating(time_ticks, get_placement_delay_ticks(cut)));
    return index < times->count && times->items[index] <= time_ticks;
}

/* Returns whether the retained frames depend on `record`, which is outside their selection. */
static bool is_dependency(const kt_cut *cut, const kt_record_filter *filter,
                          const kt_record *record) {
    const kt_selection *retained = cut->retained;
    uint64_t time_ticks = record->time_us;
    switch (record->kind) {
    case KT_SPAN:
        /* A frame's phases may include a span that an earlier frame of zero duration owns. */
        if (kt_intervals_contain(&retained->point_intervals, time_ticks))
            return true;
        return time_ticks >= retained->extent.from_us && time_ticks <= cut->open_spans_end_ticks &&
               record->span.parent &&
               kt_hash_map_get(&cut->open_parent_ids, record->span.parent) != KT_NONE;
    case KT_PLACEMENT:
    case KT_NOTE:
        /* A frame also lists those at exactly its end. */
        return (time_ticks && kt_intervals_contain(&retained->point_intervals, time_ticks - 1)) ||
               (record->kind == KT_PLACEMENT && follows_open_fill(cut, time_ticks));
    case KT_FRAME_END:
    case KT_PRESENT:
    case KT_COUNTER:
        /* The rest of a frame that began before the recording may start the first gap. */
        return !filter->started_frame_count && kt_selection_has_frame(retained, 0);
    default:
        return false;
    }
}

static uint64_t get_distance_ticks(const kt_cut *cut, const kt_record *record) {
    return kt_max(kt_subtract_saturating(cut->retained->extent.from_us, record->time_us),
                  kt_subtract_saturating(record->time_us, cut->retained->extent.to_us));
}

static void update_loop_record(kt_cut *cut, const kt_record *record, bool is_retained) {
    if (is_retained)
        cut->is_loop_record_missing = false;
    if (!cut->nearest_loop_record.kind ||
        get_distance_ticks(cut, record) < get_distance_ticks(cut, &cut->nearest_loop_record))
        cut->nearest_loop_record = *record;
}

/* Must be called for every record, in file order. Clips a span if the selection requires it. */
static bool filter_record(kt_cut *cut, kt_record_filter *filter, kt_record *record) {
    const kt_export_job *job = cut->job;
    bool is_retained =
        kt_record_filter_matches(filter, record) || is_dependency(cut, filter, record);
    if (record->kind == KT_LOOP)
        update_loop_record(cut, record, is_retained);
    if (record->kind != KT_SPAN)
        return is_retained;
    if (job->selection->clip_interval)
        kt_clip_span_record(record, *job->selection->clip_interval);
    return is_retained && record->span.duration_us >= job->min_ticks &&
           kt_recording_is_track_selected(job->recording, record->span.track);
}

typedef struct record_scan {
    kt_record_filter filter;
    kt_cut_visitor visitor;
    void *context;
} record_scan;

static bool scan_block(kt_cut *cut, record_scan *scan, size_t block_index) {
    const kt_export_job *job = cut->job;
    kt_record_iterator iterator;
    kt_record_iterator_init(&iterator, job->recording, block_index, block_index + 1);
    kt_record record;
    kt_read status;
    while ((status = kt_record_iterator_read_next(&iterator, &record, job->error)) ==
           KT_READ_RECORD) {
        if (!filter_record(cut, &scan->filter, &record))
            continue;
        cut->end_block_index = block_index + 1;
        if (!kt_check_allocation(scan->visitor(scan->context, &record), job->error))
            break;
    }
    kt_record_iterator_free(&iterator);
    return status == KT_READ_END;
}

static bool scan_blocks(kt_cut *cut, record_scan *scan, size_t first_index, size_t end_index) {
    const kt_export_job *job = cut->job;
    uint64_t end_ticks =
        kt_add_saturating(kt_max(cut->retained->extent.to_us, cut->open_spans_end_ticks),
                          get_placement_delay_ticks(cut) + 1);
    for (size_t block_index = first_index; block_index < end_index; block_index++) {
        if (!cut->is_loop_record_missing &&
            kt_record_filter_skip_block(&scan->filter, block_index, end_ticks))
            continue;
        if (!scan_block(cut, scan, block_index) || !kt_output_check(job->output, job->error))
            return false;
        kt_progress_report(&job->recording->progress, "cutting", block_index - first_index,
                           end_index - first_index);
    }
    return kt_check_allocation(!scan->filter.has_failed, job->error);
}

static bool scan_recording(kt_cut *cut, record_scan *scan) {
    size_t first_index = kt_record_filter_start(&scan->filter);
    cut->is_loop_record_missing = cut->job->recording->has_loop;
    if (!scan_blocks(cut, scan, first_index, cut->end_block_index))
        return false;
    if (cut->is_loop_record_missing && first_index) {
        /* These blocks have no record to retain, but may have the nearest loop record. */
        scan->filter.started_frame_count = 0;
        if (!scan_blocks(cut, scan, 0, first_index))
            return false;
    }
    if (!cut->is_loop_record_missing)
        return true;
    kt_record loop_record = cut->nearest_loop_record;
    return kt_check_allocation(scan->visitor(scan->context, &loop_record), cut->job->error);
}

bool kt_cut_visit_records(kt_cut *cut, kt_cut_visitor visitor, void *context) {
    record_scan scan = {.filter.selection = cut->retained, .visitor = visitor, .context = context};
    bool is_complete = scan_recording(cut, &scan);
    kt_record_filter_free(&scan.filter);
    return is_complete;
}

void kt_cut_free(kt_cut *cut) {
    kt_selection_free(&cut->expanded);
    kt_hash_map_free(&cut->open_parent_ids);
    KT_VECTOR_FREE(cut->fill_end_times);
}
