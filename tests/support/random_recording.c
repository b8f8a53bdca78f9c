#include "support/random_recording.h"

#include "base/arithmetic.h"
#include "base/random.h"
#include "support/assertions.h"

kt_recording *finish_and_open_recording(kt_writer *writer) {
    kt_error error;
    assert_true(kt_writer_finish(writer, &error));
    kt_writer_free(writer);
    kt_recording *recording = kt_recording_open(get_temp_path("in"), nullptr, &error);
    require(recording);
    return recording;
}

kt_recording *open_random_recording(uint64_t seed, kt_record spans[static RANDOM_SPAN_COUNT]) {
    kt_random random = {seed};
    kt_error error;
    kt_writer *writer = kt_writer_open(get_temp_path("in"), &error);
    require(writer);
    for (uint32_t i = 0; i < RANDOM_SPAN_COUNT; i++) {
        uint64_t values[6];
        for (size_t k = 0; k < KT_ARRAY_LENGTH(values); k++)
            values[k] = kt_random_next_in_range(&random, 0, 1 + seed * 3);
        uint32_t track = (uint32_t)kt_subtract_saturating(values[0] % 6, 2);
        uint32_t parent = (uint32_t)kt_random_next_in_range(&random, 0, RANDOM_SPAN_COUNT);
        spans[i] = (kt_record){KT_SPAN, values[1],
                               .span = {.track = track,
                                        .id = i + 1,
                                        .parent = parent,
                                        .duration_us = values[2] % 3 ? values[3] : 0,
                                        .cpu_us = values[2],
                                        .node = i}};
        uint64_t time_us = values[4], frame = values[5];
        const kt_record others[] = {{KT_FRAME_BEGIN, time_us, .begin = {.frame = frame}},
                                    {KT_FRAME_END, time_us, .end = {.frame = frame}},
                                    {KT_PRESENT, time_us, .present = {frame, values[2], values[3]}},
                                    {KT_COUNTER, time_us, .counter = {frame, 0, 1}},
                                    {KT_LOOP, time_us, .loop = {.kind = (kt_loop_kind)(frame % 3)}},
                                    {KT_MARK, time_us, .mark = {track, 0}},
                                    {KT_INPUT, time_us, .input = {}},
                                    {KT_NOTE, time_us, .note = {{"", 0}}}};
        kt_writer_put(writer, &spans[i]);
        kt_writer_put(writer, &others[i % KT_ARRAY_LENGTH(others)]);
    }
    return finish_and_open_recording(writer);
}
