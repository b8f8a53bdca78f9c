/* Moves the viewport and the selection to a frame, a span, a row or a search match. */
#ifndef VIEW_NAVIGATION_H
#define VIEW_NAVIGATION_H

#include "kui-trace/view/state.h"
#include "layout/slice_search.h"

/* These three select the initial range. If the recording has no such frame, span or range, they
 * return false and set `error` to a message that says what it has. */
[[nodiscard]] bool view_go_to_frame_number(view_state *view, uint64_t frame_number,
                                           kt_error *error);
[[nodiscard]] bool view_go_to_span_id(view_state *view, uint64_t span_id, kt_error *error);
[[nodiscard]] bool view_go_to_range(view_state *view, const kt_scope *scope, kt_error *error);

/* Selects `ref` and fits the range to it. Does nothing if it is invalid. */
void view_zoom_to_slice(view_state *view, kt_slice_ref ref);

/* Each of these sets the status line if it has no destination. */

/* Goes to the frame with the longest stall, or without frames, the span with the most self time. */
void view_go_to_worst(view_state *view);
/* Selects the span that caused the stall of the selection's frame. */
void view_go_to_cause(view_state *view);
void view_go_to_hitch(view_state *view, bool is_forward);
void view_go_to_burn(view_state *view, bool is_forward);
void view_go_to_match(view_state *view, bool is_forward);

/* Selects a slice in the adjacent line of instants, outermost slices or values of a series. */
void view_go_to_row(view_state *view, bool is_forward);

/* Recomputes `view->match_flags` from `view->search_text`. Returns false and sets `error` if memory
 * is exhausted. */
[[nodiscard]] bool view_update_matches(view_state *view, kt_error *error);

#endif
