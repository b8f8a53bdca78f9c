/* Converts a TrackEvent message to events of the trace builder. */
#ifndef KT_IMPORT_PERFETTO_TRACK_EVENT_H
#define KT_IMPORT_PERFETTO_TRACK_EVENT_H

#include "format/cursor.h"
#include "import/perfetto/state.h"

/* Reads `message`, which belongs to the packet at the input offset `offset`. `time_ns` is that
 * packet's time, or KT_ABSENT. Returns false if the message is malformed. Other failures are stored
 * in the builder. */
[[nodiscard]] bool kt_perfetto_read_track_event(kt_perfetto_state *state,
                                                kt_perfetto_sequence *sequence, kt_cursor message,
                                                uint64_t time_ns, uint64_t offset);

#endif
