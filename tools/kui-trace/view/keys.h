/* Keyboard input. */
#ifndef VIEW_KEYS_H
#define VIEW_KEYS_H

#include "kui-trace/view/state.h"

/* A key is a code point, or one of these. */
typedef enum view_special_key {
    VIEW_KEY_CONTROL_U = 0x15,
    VIEW_KEY_ESCAPE = 0x1B,
    VIEW_KEY_BACKSPACE = 0x7F,
    VIEW_KEY_LEFT = 0x110000, /* The first value that is not a code point. */
    VIEW_KEY_RIGHT,
    VIEW_KEY_UP,
    VIEW_KEY_DOWN,
    VIEW_KEY_SHIFT_LEFT,
    VIEW_KEY_SHIFT_RIGHT,
    VIEW_KEY_PAGE_UP,
    VIEW_KEY_PAGE_DOWN,
    VIEW_KEY_HOME,
    VIEW_KEY_BACK_TAB
} view_special_key;

/* Applies `key` to `view`. Returns false and sets `error` if memory is exhausted. */
[[nodiscard]] bool view_handle_key(view_state *view, int32_t key, kt_error *error);

#endif
