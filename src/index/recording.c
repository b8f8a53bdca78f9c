#include "index/recording.h"

#include "base/c_locale.h"

#include <inttypes.h>

kt_recording_info kt_recording_get_info(const kt_recording *recording) {
    const kt_metadata *metadata = &recording->metadata;
    return (kt_recording_info){.path = recording->file.path,
                               .session = metadata->has_session ? &metadata->session : nullptr,
                               .budget_us = recording->budget_ticks,
                               .first_us = recording->first_ticks,
                               .last_us = recording->last_ticks,
                               .frame_count = kt_recording_get_frame_count(recording),
                               .damage = recording->damage};
}

kt_recording_info kt_recording_describe(const kt_recording *recording) {
    if (!recording)
        return (kt_recording_info){.budget_us = KT_ABSENT};
    kt_recording_info info = kt_recording_get_info(recording);
    info.budget_us = kt_round_ticks_to_us(info.budget_us, recording->ticks_per_us);
    info.first_us = kt_round_ticks_to_us(info.first_us, recording->ticks_per_us);
    info.last_us = kt_round_ticks_to_us(info.last_us, recording->ticks_per_us);
    return info;
}

const char *kt_recording_format_contents(const kt_recording *recording,
                                         char buffer[static KT_CONTENTS_BUFFER_SIZE]) {
    size_t frame_count = kt_recording_get_frame_count(recording);
    double ticks_per_second = 1e6 * recording->ticks_per_us;
    double first_seconds = (double)recording->first_ticks / ticks_per_second;
    double last_seconds = (double)recording->last_ticks / ticks_per_second;
    if (frame_count)
        kt_snprintf(buffer, KT_CONTENTS_BUFFER_SIZE,
                    "it has frames %" PRIu64 " to %" PRIu64 ", from %.3fs to %.3fs",
                    kt_recording_get_frame(recording, 0)->number,
                    kt_recording_get_frame(recording, frame_count - 1)->number, first_seconds,
                    last_seconds);
    else if (recording->has_time)
        kt_snprintf(buffer, KT_CONTENTS_BUFFER_SIZE,
                    "it has no frames, and times from %.3fs to %.3fs", first_seconds, last_seconds);
    else
        return "it has no frames";
    return buffer;
}

static bool is_last_frame(const kt_recording *recording, size_t frame_index) {
    return frame_index + 1 == kt_recording_get_frame_count(recording);
}

uint64_t kt_recording_get_accounted_end(const kt_recording *recording, size_t frame_index) {
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    uint64_t end_ticks =
        kt_max(kt_max(frame->end_ticks, frame->present_ticks), frame->begin_ticks + 1);
    if (frame->is_finished)
        return end_ticks;
    uint64_t next_ticks =
        is_last_frame(recording, frame_index) ? recording->last_ticks : frame[1].begin_ticks;
    return kt_max(end_ticks, kt_add_saturating(next_ticks, 1));
}

uint64_t kt_recording_get_owned_end(const kt_recording *recording, size_t frame_index) {
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    if (frame->is_finished)
        return kt_max(frame->end_ticks, frame->begin_ticks + 1);
    return is_last_frame(recording, frame_index) ? kt_add_saturating(recording->last_ticks, 1)
                                                 : frame->begin_ticks;
}

uint64_t kt_recording_get_owned_start(const kt_recording *recording, size_t frame_index) {
    return kt_max(kt_recording_get_gap_start(recording, frame_index),
                  frame_index ? kt_recording_get_owned_end(recording, frame_index - 1) : 0);
}

uint32_t kt_recording_find_owner_frame(const kt_recording *recording, uint64_t time_ticks) {
    size_t frame_count = kt_recording_get_frame_count(recording);
    size_t low = 0, high = frame_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (kt_recording_get_owned_end(recording, middle) <= time_ticks)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == frame_count || kt_recording_get_gap_start(recording, low) > time_ticks)
        return KT_NONE;
    return (uint32_t)low;
}
