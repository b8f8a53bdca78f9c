/* The chart of every frame's stall. Frames are evenly spaced, so idle time takes no space. The
 * lower half of the chart extends to the budget, and the upper half from there to the worst frame.
 */
#ifndef VIEW_FRAME_CHART_H
#define VIEW_FRAME_CHART_H

#include "kui-trace/view/state.h"

/* Draws the chart and the indicator of the visible frames, if the recording has frames. */
void view_draw_frame_chart(view_state *view);

#endif
