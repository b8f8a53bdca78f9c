/* The frames row: each frame, followed by its render and its vsync wait. */
#ifndef KT_LAYOUT_FRAME_SLICES_H
#define KT_LAYOUT_FRAME_SLICES_H

#include "index/event.h"
#include "layout/builder.h"

/* Emits a frame and its counters if it is selected. `points` are its begin, holders and counters.
 */
void kt_layout_emit_frame(kt_layout_builder *builder, const kt_point *points, size_t count);

/* Emits the pending render and wait slices that start at or before `time_ticks`. */
void kt_layout_emit_presents(kt_layout_builder *builder, uint64_t time_ticks);

/* Returns a new flow id if the input at `time_ticks` is the first in a selected frame's gap, else
 * 0. Must be called in time order. */
uint32_t kt_layout_begin_input_flow(kt_layout_builder *builder, uint64_t time_ticks);

#endif
