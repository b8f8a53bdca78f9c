#include "index/indexer.h"

#include "base/memory.h"
#include "base/progress.h"
#include "base/thread_pool.h"
#include "format/metadata.h"
#include "format/record_decoder.h"
#include "import/trace_import.h"
#include "index/block_merger.h"
#include "index/block_summary.h"
#include "index/burn_detector.h"
#include "index/event.h"
#include "index/event_sort.h"
#include "index/frame_table.h"
#include "index/name_roles.h"
#include "index/track_filter.h"
#include "io/input_file.h"

#include <math.h>

/* With fewer blocks, starting a thread costs more than it saves. */
static constexpr size_t MIN_PARALLEL_BLOCK_COUNT = 16;

struct kt_indexer {
    uint64_t clock_ticks; /* The running time at kt_recording.indexed_size. */
    /* See update_reorder_threshold. */
    uint64_t reorder_threshold_ticks, sampled_time_ticks, sampled_offset;

    /* The state at the end of the previous update. */
    size_t sorted_main_count, sorted_other_count, sorted_point_count, sorted_input_count;
    size_t redefinition_count;
};

/* The state of one kt_recording_update_index. */
typedef struct index_update {
    kt_recording *recording;
    uint64_t start_offset; /* Job N covers the Nth range of KT_BLOCK_BYTES from here. */
    size_t slot_count;
    kt_block_summary summaries[KT_MAX_JOB_SLOTS];
} index_update;

/* The threshold trails the running time by one block. It is the lesser of two samples, so that one
 * record far in the future does not put all later ones out of order. Results are the same for any
 * threshold; a good one minimizes memory use. */
static void update_reorder_threshold(kt_indexer *indexer, uint64_t offset) {
    if (offset - indexer->sampled_offset < KT_BLOCK_BYTES / 2)
        return;
    indexer->reorder_threshold_ticks =
        kt_max(indexer->reorder_threshold_ticks,
               kt_min(indexer->sampled_time_ticks, indexer->clock_ticks));
    indexer->sampled_time_ticks = indexer->clock_ticks;
    indexer->sampled_offset = offset;
}

static uint64_t get_range_offset(const index_update *update, size_t range_index) {
    return kt_min(update->start_offset + (uint64_t)range_index * KT_BLOCK_BYTES,
                  update->recording->file.size);
}

/* A kt_job_function. */
static bool speculate_range(void *context, size_t range_index, kt_error *error) {
    index_update *update = context;
    return kt_block_summary_speculate(
        &update->summaries[range_index % update->slot_count], &update->recording->file,
        get_range_offset(update, range_index), get_range_offset(update, range_index + 1), error);
}

/* Indexes the records that start in the range `range_index`. Afterward, indexed_size is before the
 * range's end only if the file ends inside a record. */
static bool index_range(index_update *update, size_t range_index, bool is_speculated,
                        kt_error *error) {
    kt_recording *recording = update->recording;
    const kt_input_file *file = &recording->file;
    uint64_t end_offset = get_range_offset(update, range_index + 1);
    if (recording->indexed_size >= end_offset)
        return true;
    kt_indexer *indexer = recording->indexer;
    update_reorder_threshold(indexer, recording->indexed_size);
    kt_block_start start = {recording->indexed_size, indexer->clock_ticks,
                            indexer->reorder_threshold_ticks};
    kt_block_summary *summary =
        &update->summaries[is_speculated ? range_index % update->slot_count : 0];
    bool is_exact = is_speculated && kt_block_summary_rebase(summary, &start);
    if (!is_exact && !kt_block_summary_compute(summary, file, &start, end_offset, error))
        return false;
    if (summary->size && !kt_recording_merge_summary(recording, summary, &start, error))
        return false;
    indexer->clock_ticks = summary->end_clock_ticks;
    if (summary->incomplete_record_size > KT_MAX_RECORD_BYTES &&
        summary->incomplete_record_size <= file->size - recording->indexed_size)
        return kt_fail_record_size(error, file->name, recording->indexed_size);
    kt_progress_report(&recording->progress, "reading", recording->indexed_size, file->size);
    return true;
}

/* `queue` delivers the speculative summaries of the ranges, or is null. */
static bool index_ranges(index_update *update, size_t range_count, kt_job_queue *queue,
                         kt_error *error) {
    for (size_t i = 0; i < range_count; i++) {
        if (queue && !kt_job_queue_wait_next(queue, error))
            return false;
        if (!index_range(update, i, queue != nullptr, error))
            return false;
        if (update->recording->indexed_size < get_range_offset(update, i + 1))
            break;
    }
    return true;
}

static bool index_new_records(kt_recording *recording, kt_error *error) {
    uint64_t new_size = recording->file.size - recording->indexed_size;
    size_t range_count = (new_size + KT_BLOCK_BYTES - 1) / KT_BLOCK_BYTES;
    kt_thread_pool *pool =
        range_count >= MIN_PARALLEL_BLOCK_COUNT ? recording->thread_pool : nullptr;
    index_update update = {.recording = recording,
                           .start_offset = recording->indexed_size,
                           .slot_count = kt_thread_pool_get_slot_count(pool)};
    for (size_t i = 0; i < update.slot_count; i++)
        update.summaries[i].has_track_ids = recording->has_track_filter;
    kt_job_queue *queue = nullptr;
    if (update.slot_count > 1) {
        queue = kt_job_queue_create(pool, 0, range_count, speculate_range, &update, error);
        if (!queue)
            return false;
    }
    bool is_indexed = index_ranges(&update, range_count, queue, error);
    kt_job_queue_free(queue);
    for (size_t i = 0; i < update.slot_count; i++)
        kt_block_summary_free(&update.summaries[i]);
    return is_indexed;
}

static void sort_out_of_order_events(kt_event_set *events, kt_indexer *indexer) {
    kt_sort_spans(events->main_spans.items, events->main_spans.count, indexer->sorted_main_count);
    kt_sort_spans(events->other_spans.items, events->other_spans.count,
                  indexer->sorted_other_count);
    kt_sort_points(events->points.items, events->points.count, indexer->sorted_point_count);
    indexer->sorted_main_count = events->main_spans.count;
    indexer->sorted_other_count = events->other_spans.count;
    indexer->sorted_point_count = events->points.count;
}

static int compare_inputs(const void *left, const void *right) {
    const kt_input_event *left_input = left, *right_input = right;
    if (left_input->time_ticks != right_input->time_ticks)
        return KT_COMPARE(left_input->time_ticks, right_input->time_ticks);
    return KT_COMPARE(left_input->kind, right_input->kind);
}

/* Sorts the inputs, and returns the earliest time among the new ones, or UINT64_MAX. */
static uint64_t sort_inputs(kt_recording *recording) {
    const kt_input_event *inputs = recording->inputs.items;
    bool is_sorted = true;
    uint64_t earliest_ticks = UINT64_MAX;
    for (size_t i = recording->indexer->sorted_input_count; i < recording->inputs.count; i++) {
        is_sorted &= !i || inputs[i - 1].time_ticks <= inputs[i].time_ticks;
        earliest_ticks = kt_min(earliest_ticks, inputs[i].time_ticks);
    }
    if (!is_sorted)
        KT_VECTOR_SORT(recording->inputs, compare_inputs);
    recording->indexer->sorted_input_count = recording->inputs.count;
    return earliest_ticks;
}

static uint64_t compute_budget_ticks(const kt_recording *recording) {
    constexpr uint64_t MAX_BUDGET_TICKS = 1ULL << 62;
    if (recording->frame_budget_override_ns) {
        uint64_t ticks = recording->frame_budget_override_ns / (1000 / recording->ticks_per_us);
        return kt_min(kt_max(ticks, 1), MAX_BUDGET_TICKS);
    }
    double us = (double)recording->metadata.session.budget_ms * 1000;
    if (!recording->metadata.has_session || !isfinite(us) || us < 1)
        return KT_ABSENT;
    double ticks = us * recording->ticks_per_us;
    return ticks < (double)MAX_BUDGET_TICKS ? (uint64_t)ticks : MAX_BUDGET_TICKS;
}

/* For a .kuitrace file, which may have been converted from a trace or written by kt_recorder. */
static void detect_recorder(kt_recording *recording) {
    const kt_metadata *metadata = &recording->metadata;
    bool is_from_kui_recorder =
        !metadata->has_session || !kt_session_is_imported(&metadata->session);
    if (is_from_kui_recorder != recording->is_from_kui_recorder)
        recording->frames.first_stale_index = 0;
    recording->is_from_kui_recorder = is_from_kui_recorder;
}

/* Updates everything that depends on all names and inputs. Returns false if memory is exhausted. */
static bool update_derived_data(kt_recording *recording) {
    kt_indexer *indexer = recording->indexer;
    sort_out_of_order_events(&recording->out_of_order_events, indexer);
    recording->budget_ticks = compute_budget_ticks(recording);
    if (recording->frame_budget_override_ns && recording->metadata.has_session)
        recording->metadata.session.budget_ms =
            (float)((double)recording->frame_budget_override_ns / 1e6);
    if (!recording->is_imported)
        detect_recorder(recording);
    if (recording->has_track_filter && !kt_recording_select_tracks(recording))
        return false;
    bool is_redefined = indexer->redefinition_count != recording->metadata.redefinition_count;
    indexer->redefinition_count = recording->metadata.redefinition_count;
    return kt_recording_update_roles(recording, is_redefined) &&
           kt_recording_update_burns(recording, sort_inputs(recording));
}

bool kt_recording_update_index(kt_recording *recording, kt_error *error) {
    if (!index_new_records(recording, error))
        return false;
    kt_damage *damage = &recording->damage;
    damage->pending_offset = recording->indexed_size;
    damage->pending_bytes = recording->file.size - recording->indexed_size;
    damage->cut_off = damage->pending_bytes || recording->file.is_truncated;
    return kt_check_allocation(update_derived_data(recording), error);
}

kt_indexer *kt_indexer_create(kt_error *error) {
    return kt_allocate(1, sizeof(kt_indexer), error);
}
