/* Detects which frames follow an input, and the burns among the others. */
#ifndef KT_INDEX_BURN_DETECTOR_H
#define KT_INDEX_BURN_DETECTOR_H

#include "index/recording.h"

/* Updates `has_input`, `frames_since_input` and the burns, for the stale frames and for those that
 * an input at or after `first_new_input_ticks` affects. The inputs must be sorted and the roles
 * current. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_recording_update_burns(kt_recording *recording,
                                             uint64_t first_new_input_ticks);

#endif
