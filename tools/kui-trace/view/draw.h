/* Draws the complete screen. */
#ifndef VIEW_DRAW_H
#define VIEW_DRAW_H

#include "kui-trace/view/state.h"

/* Fills `view->canvas`. Returns false and sets `error` if memory is exhausted. */
[[nodiscard]] bool view_draw(view_state *view, kt_error *error);

#endif
