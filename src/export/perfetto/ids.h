/* The identifiers that connect the packets of a Perfetto export. */
#ifndef KT_EXPORT_PERFETTO_IDS_H
#define KT_EXPORT_PERFETTO_IDS_H

#include <stdint.h>

/* TracePacket.sequence_flags. */
static constexpr uint32_t KT_PERFETTO_STATE_CLEARED = 1;
static constexpr uint32_t KT_PERFETTO_NEEDS_STATE = 2;

/* The sequence of the process descriptor, the session and all series. */
static constexpr uint32_t KT_PERFETTO_PROCESS_SEQUENCE = 1;

/* Each row has a separate sequence: timestamps are unsigned deltas, and only the events of one row
 * are in time order. */
static inline uint32_t kt_perfetto_get_row_sequence(uint32_t row_index) {
    return KT_PERFETTO_PROCESS_SEQUENCE + 1 + row_index;
}

typedef enum kt_perfetto_track_kind {
    KT_PERFETTO_PROCESS_TRACK = 1,
    KT_PERFETTO_THREAD_TRACK,
    KT_PERFETTO_CPU_TIME_TRACK,
    KT_PERFETTO_SERIES_TRACK
} kt_perfetto_track_kind;

/* Returns the nonzero uuid of a track. `index` is that of its row or series. */
static inline uint64_t kt_perfetto_get_track_uuid(kt_perfetto_track_kind kind, uint32_t index) {
    return (uint64_t)index * KT_PERFETTO_SERIES_TRACK + kind;
}

#endif
