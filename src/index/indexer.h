/* The first pass: builds the block index, the metadata, the frame table and the set of out-of-order
 * events. Blocks are summarized in parallel (block_summary.h), and the summaries are merged in file
 * order (block_merger.h). The index does not depend on the number of threads. */
#ifndef KT_INDEX_INDEXER_H
#define KT_INDEX_INDEXER_H

#include "index/recording.h"

/* Returns a new value for kt_recording.indexer, to be released with free, or null with `error` set.
 */
[[nodiscard]] kt_indexer *kt_indexer_create(kt_error *error);

/* Indexes the records from `recording->indexed_size` to `recording->file.size`, in time
 * proportional to that range. Returns false and sets `error` if a read or an allocation fails or a
 * limit is exceeded; the recording can then only be freed. */
[[nodiscard]] bool kt_recording_update_index(kt_recording *recording, kt_error *error);

#endif
