#include "kui-trace/view/keys.h"

#include "base/text.h"
#include "io/escape.h"
#include "kui-trace/view/navigation.h"
#include "kui-trace/view/viewport.h"
#include "layout/slice.h"
#include "layout/slice_index.h"
#include "layout/slice_search.h"

/* Zooms about the middle of the selection's visible part, or else of the range. */
static void zoom_about_selection(view_state *view, double factor) {
    uint64_t from_ticks = view->from_ticks, to_ticks = view_get_end_ticks(view);
    if (view_is_in_range(view, &view->selected)) {
        from_ticks = kt_max(from_ticks, view->selected.slice.start_ticks);
        to_ticks = kt_min(to_ticks, view->selected.slice.end_ticks);
    }
    view_zoom(view, (double)(from_ticks - view->from_ticks) + (double)(to_ticks - from_ticks) / 2,
              factor);
}

/* Returns the parent of `ref`, or for a root, the frame that owns it. */
static kt_slice_ref find_slice_above(const kt_slice_index *index, const kt_slice_ref *ref) {
    kt_slice_ref parent = kt_slice_index_find_parent(index, ref);
    if (parent.is_valid || kt_slice_index_get_kind(index, ref) == KT_SLICE_FRAME)
        return parent;
    return kt_slice_index_find_frame(index, kt_slice_index_get_frame_index(index, ref));
}

static void move_selection(view_state *view, int32_t key) {
    const kt_slice_ref *selected = &view->selected;
    if (!selected->is_valid)
        view_go_to_row(view, true);
    else if (key == VIEW_KEY_UP)
        view_select(view, find_slice_above(&view->index, selected));
    else if (key == VIEW_KEY_DOWN)
        view_select(view, kt_slice_index_find_first_child(&view->index, selected));
    else
        view_select(view,
                    kt_slice_index_get_adjacent(&view->index, selected, key == VIEW_KEY_RIGHT));
}

static void handle_escape(view_state *view) {
    if (view->width_ticks == view->index.to_ticks - view->index.from_ticks)
        view->selected.is_valid = false;
    view->match_flags.count = 0;
    view_show_all(view);
}

static void set_mode(view_state *view, view_mode mode) {
    view->mode = mode;
    view->pane_scroll_offset = 0;
}

static void handle_timeline_key(view_state *view, int32_t key) {
    int page_height = view->geometry.rows_height;
    switch (key) {
    case VIEW_KEY_LEFT:
    case VIEW_KEY_RIGHT:
    case VIEW_KEY_UP:
    case VIEW_KEY_DOWN:
        move_selection(view, key);
        break;
    case '\t':
    case VIEW_KEY_BACK_TAB:
        view_go_to_row(view, key == '\t');
        break;
    case VIEW_KEY_SHIFT_LEFT:
    case VIEW_KEY_SHIFT_RIGHT:
        view_pan(view, key == VIEW_KEY_SHIFT_LEFT ? -0.25 : 0.25);
        break;
    case VIEW_KEY_PAGE_UP:
    case VIEW_KEY_PAGE_DOWN:
        view_scroll_rows(view, view->top_line_index,
                         key == VIEW_KEY_PAGE_UP ? -page_height : page_height);
        break;
    case '+':
    case '=':
    case '-':
        zoom_about_selection(view, key == '-' ? 2 : 0.5);
        break;
    case '\n':
    case ' ':
        view_zoom_to_slice(view, view->selected);
        break;
    case VIEW_KEY_HOME:
    case 'f':
    case 'F':
        view_show_all(view);
        break;
    case VIEW_KEY_ESCAPE:
        handle_escape(view);
        break;
    case '[':
    case ']':
        view_go_to_hitch(view, key == ']');
        break;
    case '{':
    case '}':
        view_go_to_burn(view, key == '}');
        break;
    case 'w':
        view_go_to_worst(view);
        break;
    case 'c':
        view_go_to_cause(view);
        break;
    case 'n':
    case 'N':
        view_go_to_match(view, key == 'n');
        break;
    case '/':
        kt_output_clear(&view->search_text);
        view->match_flags.count = 0;
        set_mode(view, VIEW_MODE_SEARCH);
        break;
    case 'd':
    case '?':
        set_mode(view, key == 'd' ? VIEW_MODE_DETAILS : VIEW_MODE_HELP);
        break;
    default:
        view->should_quit = key == 'q';
    }
}

static void remove_last_code_point(kt_output *text) {
    while (text->cursor > text->start && (*--text->cursor & 0xC0) == 0x80)
        continue;
}

static bool handle_search_key(view_state *view, int32_t key, kt_error *error) {
    if (key == '\n') {
        view->mode = VIEW_MODE_TIMELINE;
        view_go_to_match(view, true);
        return true;
    }
    if (key == VIEW_KEY_ESCAPE)
        view->mode = VIEW_MODE_TIMELINE;
    if (key == VIEW_KEY_ESCAPE || key == VIEW_KEY_CONTROL_U)
        kt_output_clear(&view->search_text);
    else if (key == VIEW_KEY_BACKSPACE)
        remove_last_code_point(&view->search_text);
    else if (key < VIEW_KEY_LEFT && !kt_code_point_is_control(key))
        kt_output_write_code_point(&view->search_text, key);
    return kt_output_check(&view->search_text, error) && view_update_matches(view, error);
}

static void handle_pane_key(view_state *view, int32_t key) {
    int line_count = key == VIEW_KEY_UP || key == VIEW_KEY_DOWN ? 1 : view->canvas.height - 3;
    if (key == VIEW_KEY_UP || key == VIEW_KEY_PAGE_UP)
        view->pane_scroll_offset -= line_count;
    else if (key == VIEW_KEY_DOWN || key == VIEW_KEY_PAGE_DOWN || key == ' ')
        view->pane_scroll_offset += line_count;
    else
        set_mode(view, VIEW_MODE_TIMELINE);
}

bool view_handle_key(view_state *view, int32_t key, kt_error *error) {
    view->status[0] = '\0';
    if (key == 'd' && view->mode == VIEW_MODE_TIMELINE && view->hovered.is_valid)
        view->selected = view->hovered;
    /* The key may move another slice under the pointer. */
    view->hovered.is_valid = false;
    if (view->mode == VIEW_MODE_SEARCH)
        return handle_search_key(view, key, error);
    if (view->mode == VIEW_MODE_TIMELINE)
        handle_timeline_key(view, key);
    else
        handle_pane_key(view, key);
    return true;
}
