/* Wraps and draws the text of the details pane. */
#ifndef VIEW_DETAILS_PANE_H
#define VIEW_DETAILS_PANE_H

#include "kui-trace/view/state.h"

/* Also clamps `view->pane_scroll_offset`. */
void view_draw_details_pane(view_state *view);

#endif
