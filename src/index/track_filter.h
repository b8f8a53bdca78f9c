/* Resolves kt_open_options.track_patterns against the names of a recording's tracks. */
#ifndef KT_INDEX_TRACK_FILTER_H
#define KT_INDEX_TRACK_FILTER_H

#include "index/recording.h"

/* Rebuilds `recording->selected_tracks`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_recording_select_tracks(kt_recording *recording);

#endif
