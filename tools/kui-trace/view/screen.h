/* Displays the canvas through ncurses. */
#ifndef VIEW_SCREEN_H
#define VIEW_SCREEN_H

#include "kui-trace/view/state.h"

#include <stdio.h>

typedef struct view_screen view_screen;

/* Starts ncurses on `output` and `input`. `terminal_type` is null for $TERM. The locale's encoding
 * must be UTF-8. Returns null and sets `error` on failure. */
[[nodiscard]] view_screen *view_screen_open(const char *terminal_type, FILE *output, FILE *input,
                                            bool use_color, kt_error *error);

/* Restores the terminal and frees `screen`, which may be null. */
void view_screen_close(view_screen *screen);

/* Draws `view` at the terminal's size and displays it. Returns false and sets `error` if memory is
 * exhausted. */
[[nodiscard]] bool view_screen_update(const view_screen *screen, view_state *view, kt_error *error);

#endif
