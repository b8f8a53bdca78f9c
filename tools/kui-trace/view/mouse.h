/* Mouse input. */
#ifndef VIEW_MOUSE_H
#define VIEW_MOUSE_H

#include "kui-trace/view/state.h"

typedef enum view_mouse_action {
    VIEW_MOUSE_PRESS,
    VIEW_MOUSE_RELEASE,
    VIEW_MOUSE_DRAG,
    VIEW_MOUSE_HOVER,
    VIEW_MOUSE_WHEEL_UP,
    VIEW_MOUSE_WHEEL_DOWN,
    VIEW_MOUSE_WHEEL_LEFT,
    VIEW_MOUSE_WHEEL_RIGHT
} view_mouse_action;

/* Applies `action` at the cell (`x`, `y`). `time_ms` is nonzero, from any monotonic clock. */
void view_handle_mouse(view_state *view, view_mouse_action action, int x, int y, uint64_t time_ms);

#endif
