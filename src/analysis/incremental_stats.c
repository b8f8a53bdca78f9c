#include "analysis/incremental_stats.h"

#include "analysis/distribution.h"
#include "analysis/span_groups.h"
#include "base/memory.h"
#include "format/file_header.h"
#include "index/block_reader.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording_open.h"
#include "io/input_file.h"
#include "timeline/selection.h"

#include <errno.h>
#include <unistd.h>

static void discard_committed(kt_incremental_stats *state) {
    kt_aggregate_free(&state->committed);
    kt_order_statistics_free(&state->work_values);
    kt_hash_map_free(&state->open_span_ids);
    state->committed_frame_count = 0;
    state->committed_ticks = 0;
    state->work_sum_ticks = 0;
}

static void close_recording(kt_incremental_stats *state) {
    discard_committed(state);
    kt_recording_free(state->recording);
    *state = (kt_incremental_stats){.watcher = state->watcher, .open_options = state->open_options};
}

void kt_incremental_stats_free(kt_incremental_stats *state) {
    close_recording(state);
    kt_file_watcher_close(&state->watcher);
}

/* ---- Polling. ---- */

/* Succeeds without a recording while the file holds only the beginning of a header. */
static bool open_recording(kt_incremental_stats *state, kt_error *error) {
    const kt_file_watcher *watcher = &state->watcher;
    if (watcher->size < KT_FILE_HEADER_SIZE)
        return kt_check_file_header((kt_text){watcher->head, watcher->size}, true, watcher->path,
                                    error);
    int fd = dup(watcher->fd);
    if (fd < 0)
        return kt_fail_system(error, watcher->path, errno);
    kt_input_file file = {};
    if (kt_input_file_open_fd(&file, watcher->path, fd, error)) {
        file.size = watcher->size;
        state->recording = kt_recording_open_growing_file(&file, state->open_options, error);
    }
    kt_input_file_close(&file);
    return state->recording != nullptr;
}

bool kt_incremental_stats_poll(kt_incremental_stats *state, bool *has_changed, kt_error *error) {
    kt_file_change change = kt_file_watcher_poll(&state->watcher, error);
    *has_changed = change != KT_FILE_CHANGE_NONE;
    if (change == KT_FILE_CHANGE_REPLACED)
        close_recording(state);
    if (change != KT_FILE_CHANGE_APPENDED)
        return change != KT_FILE_CHANGE_ERROR;
    if (!state->recording)
        return open_recording(state, error);
    return kt_recording_extend_to(state->recording, state->watcher.size, error);
}

/* ---- Checking new records against the committed part. ---- */

/* True for any frame if frame numbers repeat. */
static bool is_frame_committed(const kt_incremental_stats *state, uint64_t frame_number) {
    const kt_frame_table *frames = &state->recording->frames;
    return frames->index_by_number.count ||
           kt_frame_table_find_frame(frames, frame_number) < state->committed_frame_count;
}

/* For any `record` but a span. */
static bool affects_committed(const kt_incremental_stats *state, const kt_record *record) {
    switch (record->kind) {
    case KT_NAME:
        return kt_recording_get_name_role(state->recording, record->name.id) == KT_ROLE_HANDLER;
    case KT_FRAME_END:
        return is_frame_committed(state, record->end.frame);
    case KT_PRESENT:
        return is_frame_committed(state, record->present.frame);
    case KT_COUNTER:
        return is_frame_committed(state, record->counter.frame);
    case KT_FRAME_BEGIN:
    case KT_LOOP:
        return record->time_us < state->committed_ticks;
    default:
        return false;
    }
}

/* Returns false if memory is exhausted. */
static bool check_span(kt_incremental_stats *state, const kt_record *record) {
    kt_span span;
    kt_span_init(&span, &record->span, record->time_us, record->offset);
    bool starts_in_committed = span.start_ticks < state->committed_ticks;
    /* It has no parent and no child so far, and counts toward no frame. */
    bool is_independent_job =
        span.track && !span.parent && span.id > state->max_parent_id &&
        kt_recording_get_name_role(state->recording, span.name) != KT_ROLE_HANDLER;
    state->max_parent_id = (uint32_t)kt_max(state->max_parent_id, span.parent);
    if ((starts_in_committed && !is_independent_job) ||
        (span.parent && kt_hash_map_get(&state->open_span_ids, span.parent) != KT_NONE)) {
        discard_committed(state);
        return true;
    }
    if (!starts_in_committed || !kt_recording_is_track_selected(state->recording, span.track))
        return true;
    return kt_span_groups_add(&state->committed.groups, kt_span_group_from_span(&span)) &&
           kt_hash_map_put(&state->open_span_ids, span.id, 0);
}

static bool check_records(kt_incremental_stats *state, kt_record_iterator *iterator,
                          kt_error *error) {
    kt_record record;
    kt_read status;
    while ((status = kt_record_iterator_read_next(iterator, &record, error)) == KT_READ_RECORD) {
        if (record.kind == KT_SPAN && !check_span(state, &record))
            return kt_fail_memory(error);
        if (state->committed_frame_count && affects_committed(state, &record))
            discard_committed(state);
    }
    return status == KT_READ_END;
}

static bool check_new_blocks(kt_incremental_stats *state, kt_error *error) {
    const kt_recording *recording = state->recording;
    if (state->redefinition_count != recording->metadata.redefinition_count)
        discard_committed(state);
    state->redefinition_count = recording->metadata.redefinition_count;
    kt_record_iterator iterator;
    size_t block_count = kt_recording_get_block_count(recording);
    kt_record_iterator_init(&iterator, recording, state->checked_block_count, block_count);
    state->checked_block_count = block_count;
    bool is_successful = check_records(state, &iterator, error);
    kt_record_iterator_free(&iterator);
    return is_successful;
}

/* ---- Committing and computing. ---- */

/* Returns the index of the last finished frame that follows a non-empty one in time. All frames
 * before it can be committed. */
static size_t count_committable_frames(const kt_incremental_stats *state) {
    for (size_t index = kt_recording_get_frame_count(state->recording);
         index-- > state->committed_frame_count + 1;) {
        const kt_frame *frame = kt_recording_get_frame(state->recording, index);
        const kt_frame *previous = frame - 1;
        if (frame->is_finished && frame->begin_ticks >= previous->end_ticks &&
            previous->end_ticks > kt_max(previous->begin_ticks, state->committed_ticks))
            return index;
    }
    return state->committed_frame_count;
}

/* Aggregates from the end of the committed part to `end_frame_index` and `to_ticks`. */
static bool aggregate_uncommitted(const kt_incremental_stats *state, size_t end_frame_index,
                                  uint64_t to_ticks, kt_aggregate *aggregate, kt_error *error) {
    kt_interval interval = {.from_ticks = state->committed_ticks, .to_ticks = to_ticks};
    kt_selection selection;
    if (!kt_selection_init_by_interval(state->recording, state->committed_frame_count,
                                       end_frame_index, interval, &selection, error))
        return false;
    unsigned flags = kt_stats_get_aggregate_flags(state->recording) | KT_AGGREGATE_OPEN_SPANS;
    bool is_successful = kt_aggregate_compute(aggregate, &selection, flags, nullptr, error);
    kt_selection_free(&selection);
    return is_successful;
}

/* Inserts the work of each frame of `aggregate` if `count_delta` is 1, or removes it if it is -1.
 * Returns false if memory is exhausted. */
static bool update_work_values(kt_incremental_stats *state, const kt_aggregate *aggregate,
                               int count_delta) {
    for (size_t i = 0; i < aggregate->work_ticks.count; i++) {
        uint64_t work_ticks = aggregate->work_ticks.items[i];
        state->work_sum_ticks += count_delta * (double)work_ticks;
        if (!kt_order_statistics_update(&state->work_values, work_ticks, count_delta))
            return false;
    }
    return true;
}

/* Returns false if memory is exhausted. */
static bool add_to_committed(kt_incremental_stats *state, const kt_aggregate *aggregate) {
    for (size_t i = 0; i < aggregate->open_span_ids.count; i++)
        if (!kt_hash_map_put(&state->open_span_ids, aggregate->open_span_ids.items[i], 0))
            return false;
    return kt_aggregate_merge(&state->committed, aggregate) &&
           update_work_values(state, aggregate, 1);
}

static bool commit_frames(kt_incremental_stats *state, kt_error *error) {
    size_t frame_count = count_committable_frames(state);
    if (frame_count == state->committed_frame_count)
        return true;
    uint64_t to_ticks = kt_recording_get_frame(state->recording, frame_count - 1)->end_ticks;
    kt_aggregate aggregate;
    if (!aggregate_uncommitted(state, frame_count, to_ticks, &aggregate, error))
        return false;
    bool is_allocated = add_to_committed(state, &aggregate);
    kt_aggregate_free(&aggregate);
    state->committed_frame_count = frame_count;
    state->committed_ticks = to_ticks;
    return kt_check_allocation(is_allocated, error);
}

static kt_distribution get_work_distribution(const kt_incremental_stats *state, size_t count) {
    const kt_order_statistics *values = &state->work_values;
    return (kt_distribution){
        .samples = count,
        .avg_us = state->work_sum_ticks / (double)count,
        .p50_us = kt_order_statistics_select(values, kt_get_percentile_rank(count, 0.5)),
        .p95_us = kt_order_statistics_select(values, kt_get_percentile_rank(count, 0.95)),
        .p99_us = kt_order_statistics_select(values, kt_get_percentile_rank(count, 0.99)),
        .max_us = kt_order_statistics_select(values, count - 1)};
}

/* Combines the committed part with `tail`, the rest. Returns false if memory is exhausted. */
static bool combine_stats(kt_incremental_stats *state, kt_aggregate *tail, uint64_t row_limit,
                          kt_stats *stats) {
    const kt_selection selection = {.recording = state->recording, .is_unfiltered = true};
    size_t frame_count = kt_recording_get_frame_count(state->recording);
    if (!update_work_values(state, tail, 1))
        return false;
    kt_distribution work =
        frame_count ? get_work_distribution(state, frame_count) : (kt_distribution){};
    if (!update_work_values(state, tail, -1) || !kt_aggregate_merge(tail, &state->committed) ||
        !kt_stats_init_from_aggregate(stats, &selection, tail, row_limit))
        return false;
    stats->work = work;
    return true;
}

bool kt_incremental_stats_compute(kt_incremental_stats *state, uint64_t row_limit, kt_stats *stats,
                                  kt_error *error) {
    *stats = (kt_stats){};
    if (!check_new_blocks(state, error) || !commit_frames(state, error))
        return false;
    kt_aggregate tail;
    if (!aggregate_uncommitted(state, kt_recording_get_frame_count(state->recording), UINT64_MAX,
                               &tail, error))
        return false;
    bool is_allocated = combine_stats(state, &tail, row_limit, stats);
    kt_aggregate_free(&tail);
    return kt_check_allocation(is_allocated, error);
}
