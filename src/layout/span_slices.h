/* Emits spans as slices, depth first. */
#ifndef KT_LAYOUT_SPAN_SLICES_H
#define KT_LAYOUT_SPAN_SLICES_H

#include "index/event.h"
#include "layout/builder.h"

/* Emits `spans`, which must be in span order and be all those with one start time. */
void kt_layout_emit_spans(kt_layout_builder *builder, const kt_span *spans, size_t count);

#endif
