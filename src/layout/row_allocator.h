/* Assigns each slice to a row on which it nests, so that no slice is truncated. A track has a
 * group of rows: its primary row, and overflow rows for the slices that do not nest there.
 *
 * The slices and instants of a group must be added in time order. */
#ifndef KT_LAYOUT_ROW_ALLOCATOR_H
#define KT_LAYOUT_ROW_ALLOCATOR_H

#include "layout/builder.h"
#include "layout/slice.h"

/* Creates the groups of KT_ROW_FRAMES and KT_ROW_MAIN, whose indexes equal those of the rows. */
void kt_layout_init_rows(kt_layout_builder *builder);

/* Returns the index of the group of `track_id`, and creates the group on first use. */
uint32_t kt_layout_get_track_group(kt_layout_builder *builder, uint32_t track_id);

/* Sets the row and depth of `slice` and opens it. With `force_overflow`, it never goes to the
 * primary row. */
void kt_layout_add_slice(kt_layout_builder *builder, uint32_t group_index, bool force_overflow,
                         kt_slice *slice);

/* Sets the row and depth of the instant `slice` and emits it on the group's primary row. */
void kt_layout_add_instant(kt_layout_builder *builder, uint32_t group_index, kt_slice *slice);

/* Closes all open slices and computes kt_track_layout.row_order. */
void kt_layout_finish_rows(kt_layout_builder *builder);

#endif
