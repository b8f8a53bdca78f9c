/* Runs the timeline on the controlling terminal: keys, the mouse and signals. */
#ifndef VIEW_EVENT_LOOP_H
#define VIEW_EVENT_LOOP_H

#include "kui-trace/view/state.h"

/* Selects a UTF-8 locale. Returns false and sets `error` if there is none, or if standard output is
 * not a terminal. */
[[nodiscard]] bool view_prepare_terminal(kt_error *error);

/* Draws `view` and handles input until the user quits. A terminating signal is raised again after
 * the terminal is restored. Returns false and sets `error` on failure. */
[[nodiscard]] bool view_run_event_loop(view_state *view, bool use_color, kt_error *error);

#endif
