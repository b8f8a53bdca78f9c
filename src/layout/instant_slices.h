/* Emits the points that do not belong to a frame: instants, gauges and the loop's sleeps. */
#ifndef KT_LAYOUT_INSTANT_SLICES_H
#define KT_LAYOUT_INSTANT_SLICES_H

#include "index/event.h"
#include "layout/builder.h"

/* Emits or queues `point`. One that is not `is_selected` can only end a sleep. */
void kt_layout_emit_point(kt_layout_builder *builder, const kt_point *point, bool is_selected);

/* Emits the queued marks of other tracks that precede `time_ticks`. */
void kt_layout_emit_other_marks(kt_layout_builder *builder, uint64_t time_ticks);

/* Emits everything that is queued. A sleep without an end lasts until `end_ticks`. */
void kt_layout_finish_points(kt_layout_builder *builder, uint64_t end_ticks);

#endif
