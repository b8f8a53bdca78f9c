/* Emits counters and gauges as samples of series. Requires the add_sample callback. */
#ifndef KT_LAYOUT_COUNTER_SAMPLES_H
#define KT_LAYOUT_COUNTER_SAMPLES_H

#include "index/event.h"
#include "layout/builder.h"

/* Emits the sum of each counter among `points`, which belong to one frame. The counter returns to 0
 * at `end_ticks`. */
void kt_layout_emit_counters(kt_layout_builder *builder, const kt_point *points, size_t count,
                             uint64_t end_ticks);

/* Emits the value of `gauge` unless it is infinite or NaN. */
void kt_layout_emit_gauge(kt_layout_builder *builder, const kt_point *gauge);

/* Emits the final 0 of each counter. */
void kt_layout_finish_series(kt_layout_builder *builder);

#endif
