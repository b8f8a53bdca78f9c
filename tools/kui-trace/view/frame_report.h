/* The text of `kui-trace frame` for the selected and the hovered frame, cached. */
#ifndef VIEW_FRAME_REPORT_H
#define VIEW_FRAME_REPORT_H

#include "kui-trace/view/state.h"

/* Returns the report of the frame `frame_index`, which is valid until the next call. Unless
 * `require_spans`, a frame with very many spans has no table of them. If the query fails, for
 * example because the file has changed, the text is the error message. */
const view_frame_report *view_get_frame_report(view_state *view, uint32_t frame_index,
                                               bool require_spans);

#endif
