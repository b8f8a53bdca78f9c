/* Decides which records a selection includes, for a pass that reads them in file order. */
#ifndef KT_TIMELINE_RECORD_FILTER_H
#define KT_TIMELINE_RECORD_FILTER_H

#include "timeline/selection.h"

/* Initialize with only `selection` set. */
typedef struct kt_record_filter {
    const kt_selection *selection;
    size_t started_frame_count; /* The frames that begin before the next record. */
    /* The latest frame with each number. Used only if the frame numbers do not increase. */
    kt_hash_map frame_index_by_number;
    bool has_failed; /* Memory was exhausted, and later results are unreliable. */
} kt_record_filter;

/* Returns the index of the first block that can hold a selected record. From that block on, pass
 * every record to kt_record_filter_matches. */
size_t kt_record_filter_start(kt_record_filter *filter);

/* Returns whether block `block_index` follows the selected frames and has no record before
 * `to_ticks`. It then need not be read, and `filter` is ready for the next block. */
bool kt_record_filter_skip_block(kt_record_filter *filter, size_t block_index, uint64_t to_ticks);

/* Returns whether `record` is selected and passes the recording's track filter. Session, name and
 * track records never are. */
bool kt_record_filter_matches(kt_record_filter *filter, const kt_record *record);

void kt_record_filter_free(kt_record_filter *filter);

#endif
