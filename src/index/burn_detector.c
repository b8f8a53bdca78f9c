#include "index/burn_detector.h"

#include "index/event.h"
#include "index/frame_table.h"

/* A burn is at least this many consecutive frames without input, each of which begins at most this
 * long after the previous one. */
static constexpr uint32_t MIN_BURN_FRAME_COUNT = 30;
static constexpr uint64_t MAX_BURN_INTERVAL_US = 100'000;

static bool has_input_cause(const kt_recording *recording, const kt_frame *frame) {
    const kt_frame_table *table = &recording->frames;
    size_t cause_count = kt_frame_table_get_cause_count(table, frame);
    for (size_t i = 0; i < cause_count; i++)
        if (kt_recording_get_name_role(recording, kt_frame_table_get_cause(table, frame, i)) ==
            KT_ROLE_INPUT_CAUSE)
            return true;
    return false;
}

/* Sets `frames_since_input` of the frame `frame_index`, and starts or extends a burn. */
static bool add_frame_to_run(kt_recording *recording, size_t frame_index) {
    kt_frame_table *table = &recording->frames;
    kt_frame *frame = &table->list.items[frame_index];
    /* Only kui's recorder records every input and cause, so only there is their absence evidence.
     */
    if (!recording->is_from_kui_recorder || frame->has_input || has_input_cause(recording, frame)) {
        frame->frames_since_input = 0;
        return true;
    }
    bool is_continuation =
        frame_index && kt_subtract_saturating(frame->begin_ticks, frame[-1].begin_ticks) <=
                           MAX_BURN_INTERVAL_US * recording->ticks_per_us;
    frame->frames_since_input = is_continuation ? frame[-1].frames_since_input + 1 : 1;
    if (frame->frames_since_input == MIN_BURN_FRAME_COUNT)
        return KT_VECTOR_PUSH(
            table->burns, (kt_burn){frame_index + 1 - MIN_BURN_FRAME_COUNT, MIN_BURN_FRAME_COUNT});
    if (frame->frames_since_input > MIN_BURN_FRAME_COUNT)
        KT_VECTOR_LAST(table->burns).frame_count = frame->frames_since_input;
    return true;
}

/* Restores the burns to their state after the first `frame_count` frames. */
static void truncate_burns(kt_frame_table *table, size_t frame_count) {
    while (table->burns.count &&
           KT_VECTOR_LAST(table->burns).first_frame_index + MIN_BURN_FRAME_COUNT > frame_count)
        table->burns.count--;
    uint32_t run_length = frame_count ? table->list.items[frame_count - 1].frames_since_input : 0;
    if (run_length >= MIN_BURN_FRAME_COUNT)
        KT_VECTOR_LAST(table->burns).frame_count = run_length;
}

bool kt_recording_update_burns(kt_recording *recording, uint64_t first_new_input_ticks) {
    kt_frame_table *table = &recording->frames;
    size_t first_index = table->first_stale_index;
    while (first_index && table->list.items[first_index - 1].begin_ticks >= first_new_input_ticks)
        first_index--;
    truncate_burns(table, first_index);
    const kt_input_event *inputs = recording->inputs.items;
    size_t input_count = recording->inputs.count;
    size_t input_index = kt_recording_count_inputs_before(
        recording, kt_recording_get_gap_start(recording, first_index));
    for (size_t i = first_index; i < table->list.count; i++) {
        kt_frame *frame = &table->list.items[i];
        uint64_t gap_start_ticks = kt_recording_get_gap_start(recording, i);
        uint64_t gap_end_ticks = kt_max(frame->begin_ticks, gap_start_ticks + 1);
        while (input_index < input_count && inputs[input_index].time_ticks < gap_start_ticks)
            input_index++;
        frame->has_input =
            input_index < input_count && inputs[input_index].time_ticks < gap_end_ticks;
        if (!add_frame_to_run(recording, i))
            return false;
    }
    table->first_stale_index = table->list.count;
    return true;
}
