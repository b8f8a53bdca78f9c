/* The stall after a recording's last frame, as when a program hangs and is closed. */
#ifndef KT_TIMELINE_TRAILING_STALL_H
#define KT_TIMELINE_TRAILING_STALL_H

#include "index/recording.h"
#include "timeline/stall.h"

/* Sets `stall` to that of an empty frame at the end of `recording`, which must have a frame. It has
 * a cause only if it exceeds the budget. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_compute_trailing_stall(const kt_recording *recording, kt_stall *stall,
                                             kt_error *error);

#endif
