/* The counters of the current frame. Readers expect one record per counter and frame. */
#ifndef KT_RECORDER_COUNTER_SUMS_H
#define KT_RECORDER_COUNTER_SUMS_H

#include "format/writer.h"

typedef struct kt_counter_sum {
    int64_t value;
    uint32_t name_id;
    bool is_pending; /* Added to since the last write. */
} kt_counter_sum;

/* Zero-initialize before use. */
typedef struct kt_counter_sums {
    KT_VECTOR(kt_counter_sum) sums;
    kt_hash_map index_by_name;
} kt_counter_sums;

/* Adds `value` to the counter `name_id`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_counter_sums_add(kt_counter_sums *counters, uint32_t name_id, int64_t value);

/* Writes each pending sum at `time_us` as a counter of frame `frame_number`, and resets it. If
 * `frame_number` is 0, writes gauges instead, since readers ignore a counter without a frame. */
void kt_counter_sums_write(kt_counter_sums *counters, kt_writer *writer, uint64_t frame_number,
                           uint64_t time_us);

void kt_counter_sums_free(kt_counter_sums *counters);

#endif
