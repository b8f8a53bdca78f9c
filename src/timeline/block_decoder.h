/* Decodes one block of a recording into spans and points. Blocks are independent of each other, so
 * several threads may decode different blocks at once. */
#ifndef KT_TIMELINE_BLOCK_DECODER_H
#define KT_TIMELINE_BLOCK_DECODER_H

#include "index/event.h"
#include "index/recording.h"

/* The bit of the kt_kind `kind` in a set of point kinds. */
#define KT_POINT_KIND_BIT(kind) (UINT32_C(1) << (kind))

/* What the caller does not need. All zero decodes everything. */
typedef struct kt_block_filter {
    uint64_t from_ticks;          /* Omits events before this time. */
    uint32_t omitted_point_kinds; /* A union of KT_POINT_KIND_BIT values. */
    bool is_node_omitted;         /* Leaves `node` and `is_cut` of every span zero. */
} kt_block_filter;

/* Adds the events of block `block_index` that pass `filter` to the three vectors of `events`,
 * except for those in the recording's `out_of_order_events`. `buffer` is scratch space for the
 * block's bytes. Sorted vectors normally stay sorted; if that would take too long, the events are
 * appended and `is_sorted` is set to false. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_block_decode(const kt_recording *recording, size_t block_index,
                                   const kt_block_filter *filter, kt_byte_vector *buffer,
                                   kt_event_set *events, bool *is_sorted, kt_error *error);

#endif
