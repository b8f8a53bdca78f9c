/* Draws the rows: their names, slices, instants and series. */
#ifndef VIEW_TRACK_ROWS_H
#define VIEW_TRACK_ROWS_H

#include "kui-trace/view/state.h"

void view_draw_rows(view_state *view);

#endif
