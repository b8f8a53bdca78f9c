/* The ruler of the time axis. */
#ifndef VIEW_RULER_H
#define VIEW_RULER_H

#include "kui-trace/view/state.h"

void view_draw_ruler(view_state *view);

#endif
