/* The screen geometry, the visible time range and lines, and the selection.
 *
 * A time may exceed 2^53 ticks, so floating-point values are always offsets from an exact time. */
#ifndef VIEW_VIEWPORT_H
#define VIEW_VIEWPORT_H

#include "kui-trace/view/state.h"
#include "layout/slice_search.h"

/* Sets the screen size. Returns false and sets `error` if memory is exhausted. */
[[nodiscard]] bool view_resize(view_state *view, int width, int height, kt_error *error);

/* Returns `time_ticks` - `origin_ticks`, which may be negative. */
static inline double view_subtract_times(uint64_t time_ticks, uint64_t origin_ticks) {
    return (double)(int64_t)(time_ticks - origin_ticks);
}

/* Returns the position of `time_ticks` in columns of the time axis. It may be off the screen. */
static inline double view_get_column(const view_state *view, uint64_t time_ticks) {
    return view_subtract_times(time_ticks, view->from_ticks) * view->geometry.axis_width /
           (double)view->width_ticks;
}

/* Returns the time at `column` of the time axis, in ticks after `view->from_ticks`. */
static inline double view_get_column_offset(const view_state *view, double column) {
    return column * (double)view->width_ticks / view->geometry.axis_width;
}

static inline uint64_t view_get_end_ticks(const view_state *view) {
    return view->from_ticks + view->width_ticks;
}

/* The next five functions keep the range within the recording. */

/* Shows `width_ticks` from `origin_ticks` + `offset_ticks`. */
void view_set_range(view_state *view, uint64_t origin_ticks, double offset_ticks,
                    double width_ticks);

/* Shows [`from_ticks`, `to_ticks`] with a margin on both sides. */
void view_show_interval(view_state *view, uint64_t from_ticks, uint64_t to_ticks);

void view_show_all(view_state *view);

/* Moves the range later by `share` of its width. */
void view_pan(view_state *view, double share);

/* Multiplies the width by `factor`. The time `offset_ticks` into the range keeps its column. */
void view_zoom(view_state *view, double offset_ticks, double factor);

/* Makes the line `line_index` + `line_offset` the top one, as far as possible. */
void view_scroll_rows(view_state *view, size_t line_index, int line_offset);

/* Returns whether `ref` is valid and touches the visible time range. */
bool view_is_in_range(const view_state *view, const kt_slice_ref *ref);

/* Selects `ref` and scrolls and pans to it. Does nothing if it is invalid. */
void view_select(view_state *view, kt_slice_ref ref);

#endif
