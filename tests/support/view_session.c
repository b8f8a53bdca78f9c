#include "support/view_session.h"

#include "base/text.h"
#include "index/recording.h"
#include "kui-trace/view/draw.h"
#include "kui-trace/view/keys.h"
#include "kui-trace/view/mouse.h"
#include "kui-trace/view/state.h"
#include "kui-trace/view/viewport.h"
#include "support/operations.h"

static bool draw_and_validate(view_state *view, kt_error *error) {
    if (!view_draw(view, error))
        return false;
    for (int i = 0; i < view->canvas.width * view->canvas.height; i++) {
        int32_t code_point = view->canvas.cells.items[i].code_point;
        assert_or_abort(!code_point || !kt_code_point_is_control(code_point),
                        "a cell holds a control character");
    }
    return true;
}

static bool run_script(view_state *view, size_t variant, kt_error *error) {
    /* clang-format off */
    static const int32_t keys[] = {
        VIEW_KEY_RIGHT, '\t', VIEW_KEY_DOWN, '\n', VIEW_KEY_UP, VIEW_KEY_BACK_TAB, 'w', 'c', 'd',
        'q', ']', '}', '+', '/', 'e', '\n', 'N', 'f', '?'};
    /* clang-format on */
    if (!view_resize(view, 20 + (int)(variant % 41), 24, error))
        return false;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(keys); i++) {
        if (!view_handle_key(view, keys[i], error))
            return false;
        if (i % 3 == 2)
            view_handle_mouse(view, VIEW_MOUSE_HOVER, 15, (int)i, 1);
        if (!draw_and_validate(view, error))
            return false;
    }
    return true;
}

bool run_view_session(const char *path, size_t variant, kt_error *error) {
    kt_recording *recording = kt_recording_open(path, nullptr, error);
    view_state view;
    bool is_complete = recording && view_init(&view, recording, nullptr, error);
    if (is_complete) {
        is_complete = run_script(&view, variant, error);
        view_free(&view);
    }
    kt_recording_free(recording);
    return is_complete;
}
