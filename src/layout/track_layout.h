/* Arranges a recording as rows of nested slices and instants, and series of samples. Every
 * timeline output (the exports, `view` and the HTML report) receives it as a stream of callbacks.
 */
#ifndef KT_LAYOUT_TRACK_LAYOUT_H
#define KT_LAYOUT_TRACK_LAYOUT_H

#include "layout/layout_types.h"
#include "timeline/selection.h"

/* Initializes `layout`, and passes the content of `selection` to `callbacks` with `context`. Spans
 * shorter than `min_ticks` are omitted. On failure, returns false, sets `error` and leaves
 * `layout` empty. */
[[nodiscard]] bool kt_track_layout_build(kt_track_layout *layout, const kt_selection *selection,
                                         uint64_t min_ticks, const kt_layout_callbacks *callbacks,
                                         void *context, kt_error *error);

/* Frees the content of `layout` and leaves it empty. */
void kt_track_layout_free(kt_track_layout *layout);

#endif
