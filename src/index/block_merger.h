/* The serial part of the first pass: applies a block's summary to the recording's tables. */
#ifndef KT_INDEX_BLOCK_MERGER_H
#define KT_INDEX_BLOCK_MERGER_H

#include "index/block_summary.h"
#include "index/recording.h"

/* Appends the block of the exact, non-empty `summary`, which begins at `start`. Returns false and
 * sets `error` if an allocation fails or a limit is exceeded. */
[[nodiscard]] bool kt_recording_merge_summary(kt_recording *recording,
                                              const kt_block_summary *summary,
                                              const kt_block_start *start, kt_error *error);

#endif
