#include "kui-trace/view/mouse.h"

#include "kui-trace/view/line_sweep.h"
#include "kui-trace/view/navigation.h"
#include "kui-trace/view/viewport.h"
#include "layout/slice_search.h"

static constexpr uint64_t DOUBLE_CLICK_MS = 400;
static constexpr int LINES_PER_WHEEL_STEP = 3;
static constexpr double ZOOM_PER_WHEEL_STEP = 1.5;

static bool is_on_chart(const view_state *view, int y) {
    return view->chart_columns.count && y >= view->geometry.chart_y && y < view->geometry.ruler_y;
}

/* Returns the slice at a cell, or in the frame chart, the worst frame of its column. */
static kt_slice_ref find_target(const view_state *view, int x, int y) {
    size_t column = (size_t)(x - view->geometry.axis_x);
    if (is_on_chart(view, y) && column < view->chart_columns.count)
        return kt_slice_index_find_frame(&view->index,
                                         view->chart_columns.items[column].worst_frame_index);
    return view_find_slice_at(view, x, y);
}

static void handle_press(view_state *view, int x, int y) {
    view_pointer *pointer = &view->pointer;
    bool is_same_cell = x == pointer->x && y == pointer->y && !pointer->has_moved;
    *pointer = (view_pointer){.x = x,
                              .y = y,
                              .is_pressed = true,
                              .from_ticks = view->from_ticks,
                              .top_line_index = view->top_line_index,
                              .click_ms = is_same_cell ? pointer->click_ms : 0};
    view->status[0] = '\0';
}

static void handle_click(view_state *view, uint64_t time_ms) {
    view_pointer *pointer = &view->pointer;
    bool is_double = pointer->click_ms && time_ms - pointer->click_ms <= DOUBLE_CLICK_MS;
    pointer->click_ms = is_double ? 0 : time_ms;
    if (pointer->y >= view->geometry.pane_y - 1)
        return;
    view->selected = find_target(view, pointer->x, pointer->y);
    view->pane_scroll_offset = 0;
    if (is_double && !view->selected.is_valid)
        view_show_all(view);
    else if (is_double || is_on_chart(view, pointer->y))
        view_zoom_to_slice(view, view->selected);
}

static void handle_drag(view_state *view, int x, int y) {
    view_pointer *pointer = &view->pointer;
    pointer->has_moved |= x != pointer->x || y != pointer->y;
    double width_ticks = (double)view->width_ticks;
    if (is_on_chart(view, pointer->y)) {
        kt_slice_ref frame = find_target(view, x, pointer->y);
        if (frame.is_valid)
            view_set_range(view, frame.slice.start_ticks, -width_ticks / 2, width_ticks);
        return;
    }
    view_set_range(view, pointer->from_ticks, view_get_column_offset(view, pointer->x - x),
                   width_ticks);
    view_scroll_rows(view, pointer->top_line_index, pointer->y - y);
}

/* Scrolls the pane or the rows if the pointer is over text, and zooms otherwise. */
static void handle_wheel(view_state *view, bool is_up, int x, int y) {
    int line_offset = is_up ? -LINES_PER_WHEEL_STEP : LINES_PER_WHEEL_STEP;
    if (view_is_pane_maximized(view) || y >= view->geometry.pane_y)
        view->pane_scroll_offset += line_offset;
    else if (x < view->geometry.axis_x)
        view_scroll_rows(view, view->top_line_index, line_offset);
    else
        view_zoom(view, view_get_column_offset(view, x - view->geometry.axis_x + 0.5),
                  is_up ? 1 / ZOOM_PER_WHEEL_STEP : ZOOM_PER_WHEEL_STEP);
}

void view_handle_mouse(view_state *view, view_mouse_action action, int x, int y, uint64_t time_ms) {
    view_pointer *pointer = &view->pointer;
    view->hovered.is_valid = false;
    if (action == VIEW_MOUSE_WHEEL_UP || action == VIEW_MOUSE_WHEEL_DOWN)
        handle_wheel(view, action == VIEW_MOUSE_WHEEL_UP, x, y);
    if (view_is_pane_maximized(view))
        return;
    if (action == VIEW_MOUSE_WHEEL_LEFT || action == VIEW_MOUSE_WHEEL_RIGHT) {
        view_pan(view, action == VIEW_MOUSE_WHEEL_LEFT ? -0.1 : 0.1);
    } else if (action == VIEW_MOUSE_HOVER) {
        view->hovered = find_target(view, x, y);
    } else if (action == VIEW_MOUSE_PRESS) {
        handle_press(view, x, y);
    } else if (action == VIEW_MOUSE_DRAG && pointer->is_pressed) {
        handle_drag(view, x, y);
    } else if (action == VIEW_MOUSE_RELEASE && pointer->is_pressed) {
        pointer->is_pressed = false;
        if (!pointer->has_moved)
            handle_click(view, time_ms);
    }
}
