/* Implements kt_aggregate_compute. The selection is split by time into partitions, and each job
 * decodes and sums its own blocks, so the events never move between the caches of two cores. The
 * split depends only on the file, so results are the same for any thread count. */
#include "analysis/aggregate.h"
#include "analysis/aggregate_partition.h"
#include "analysis/distribution.h"
#include "analysis/span_filter.h"
#include "base/memory.h"
#include "base/thread_pool.h"
#include "index/recording.h"
#include "timeline/event_iterator.h"
#include "timeline/selection.h"

typedef struct aggregation {
    kt_aggregate_request request;
    kt_aggregate_partition *partitions;
    size_t partition_count;
    kt_sample_set sample_sets[KT_FRAME_SAMPLE_COUNT];
} aggregation;

/* Each partition reads a block or two beyond its interval, so the count grows as the square root of
 * `block_count`. It is a power of two, which most thread counts divide. */
static size_t choose_partition_count(size_t block_count) {
    size_t count = 1;
    while (16 * count * count <= block_count)
        count *= 2;
    return count;
}

static uint64_t clamp(uint64_t value, uint64_t min_value, uint64_t max_value) {
    return kt_max(min_value, kt_min(value, max_value));
}

/* Splits the selection into partitions with about equally many blocks. */
static bool create_partitions(aggregation *state, kt_error *error) {
    const kt_selection *selection = state->request.selection;
    const kt_recording *recording = selection->recording;
    kt_event_iterator_options range = kt_selection_get_iterator_options(selection);
    size_t first_block_index = kt_recording_count_blocks_before(recording, range.from_ticks);
    size_t block_count = kt_subtract_saturating(
        kt_recording_count_blocks_before(recording, range.to_ticks), first_block_index);
    size_t count = choose_partition_count(block_count);
    kt_aggregate_partition *partitions = kt_allocate(count, sizeof *partitions, error);
    if (!partitions)
        return false;
    state->partitions = partitions;
    state->partition_count = count;
    state->request.expected_batch_count = block_count;
    partitions[0] = (kt_aggregate_partition){
        .request = &state->request,
        .first_frame_index = selection->first_frame_index,
        .end_frame_index = selection->end_frame_index,
        .interval = {.from_ticks = range.from_ticks, .to_ticks = range.to_ticks}};
    for (size_t i = 1; i < count; i++) {
        kt_split_position start =
            kt_get_split_position(recording, first_block_index + block_count * i / count);
        kt_aggregate_partition *previous = &partitions[i - 1];
        partitions[i] = *previous;
        previous->end_frame_index = partitions[i].first_frame_index =
            clamp(start.frame_index, previous->first_frame_index, previous->end_frame_index);
        previous->interval.to_ticks = partitions[i].interval.from_ticks =
            clamp(start.time_ticks, previous->interval.from_ticks, previous->interval.to_ticks);
    }
    return true;
}

static bool run_partition(void *context, size_t index, kt_error *error) {
    return kt_aggregate_partition_run(&((aggregation *)context)->partitions[index], error);
}

/* Appends the results of the next partition in time order. Returns false if memory is exhausted. */
static bool append_partition(aggregation *state, kt_aggregate *aggregate,
                             kt_aggregate_partition *partition) {
    kt_aggregate *source = &partition->aggregate;
    if (!aggregate->sums.overflowed_count)
        aggregate->first_overflowed_frame = source->first_overflowed_frame;
    for (size_t kind = 0; kind < KT_VERDICT_COUNT; kind++)
        aggregate->verdict_counts[kind] += source->verdict_counts[kind];
    for (size_t i = 0; i < KT_FRAME_SAMPLE_COUNT; i++)
        if (!kt_sample_set_add(&state->sample_sets[i], &partition->samples[i]))
            return false;
    return KT_VECTOR_APPEND(aggregate->open_span_ids, source->open_span_ids) &&
           KT_VECTOR_APPEND(aggregate->marks, source->marks) &&
           KT_VECTOR_APPEND(aggregate->placement_counts, source->placement_counts) &&
           KT_VECTOR_APPEND(aggregate->work_ticks, source->work_ticks) &&
           KT_VECTOR_APPEND(aggregate->stall_ticks, source->stall_ticks) &&
           KT_VECTOR_APPEND(aggregate->hitches, source->hitches) &&
           kt_aggregate_merge(aggregate, source);
}

/* Merges and frees each partition while the later ones run. */
static bool run_partitions(aggregation *state, kt_aggregate *aggregate, kt_error *error) {
    const kt_selection *selection = state->request.selection;
    if (!kt_aggregate_reserve_frames(aggregate, state->request.flags,
                                     selection->end_frame_index - selection->first_frame_index))
        return kt_fail_memory(error);
    kt_job_queue *queue = kt_job_queue_create(selection->recording->thread_pool, 0,
                                              state->partition_count, run_partition, state, error);
    bool is_successful = queue != nullptr;
    for (size_t i = 0; is_successful && i < state->partition_count; i++) {
        is_successful =
            kt_job_queue_wait_next(queue, error) &&
            kt_check_allocation(append_partition(state, aggregate, &state->partitions[i]), error);
        kt_aggregate_partition_free(&state->partitions[i]);
    }
    kt_job_queue_free(queue);
    return is_successful;
}

static void set_distributions(const aggregation *state, kt_aggregate *aggregate) {
    const kt_sample_set *sets = state->sample_sets;
    for (size_t phase = 0; phase < KT_PHASE_COUNT; phase++)
        aggregate->phase_distributions[phase] = kt_sample_set_get_distribution(&sets[phase]);
    aggregate->unphased_distribution =
        kt_sample_set_get_distribution(&sets[KT_FRAME_SAMPLE_UNPHASED]);
    aggregate->latency_distribution =
        kt_sample_set_get_distribution(&sets[KT_FRAME_SAMPLE_LATENCY]);
}

static void free_aggregation(aggregation *state) {
    for (size_t i = 0; i < state->partition_count; i++)
        kt_aggregate_partition_free(&state->partitions[i]);
    free(state->partitions);
    for (size_t i = 0; i < KT_FRAME_SAMPLE_COUNT; i++)
        kt_sample_set_free(&state->sample_sets[i]);
    kt_compiled_span_filter_free(&state->request.filter);
}

bool kt_aggregate_compute(kt_aggregate *aggregate, const kt_selection *selection, unsigned flags,
                          const kt_span_filter *filter, kt_error *error) {
    aggregation state = {.request = {.selection = selection, .flags = flags}};
    *aggregate = (kt_aggregate){};
    if (!kt_compiled_span_filter_init(&state.request.filter, selection->recording, filter, error))
        return false;
    bool is_successful =
        create_partitions(&state, error) && run_partitions(&state, aggregate, error);
    if (is_successful)
        set_distributions(&state, aggregate);
    else
        kt_aggregate_free(aggregate);
    free_aggregation(&state);
    return is_successful;
}
