#include "kui-trace/view/draw.h"

#include "base/text.h"
#include "base/text_scan.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/details_pane.h"
#include "kui-trace/view/frame_chart.h"
#include "kui-trace/view/labels.h"
#include "kui-trace/view/ruler.h"
#include "kui-trace/view/track_rows.h"
#include "render/styled_output.h"

static void draw_title(view_state *view) {
    view_canvas *canvas = &view->canvas;
    kt_output *text = &view->text_buffer;
    uint64_t width_us = view->width_ticks / view->recording->ticks_per_us;
    kt_output_clear(text);
    view_write_duration(view, text, view->width_ticks);
    kt_output_write_string(text, " from ");
    view_write_seconds(view, text, view->from_ticks, width_us >= 1000 ? 3 : width_us ? 6 : 9);
    int range_x = canvas->width - (int)kt_text_get_width(kt_output_get_text(text));
    view_canvas_write(canvas, range_x, canvas->width, 0, kt_output_get_text(text),
                      VIEW_STYLE_PLAIN);

    kt_text file_name = kt_text_get_basename(kt_text_of(view->recording->file.name));
    int x = view_canvas_write(canvas, 0, range_x - 2, 0, file_name, VIEW_STYLE_BOLD);
    size_t frame_count = view->stall_ticks.count, span_count = view->index.span_count;
    kt_output_clear(text);
    kt_output_write_string(text, "  ");
    if (frame_count)
        kt_output_printf(text, "%zu frame%s · ", frame_count, kt_get_plural_suffix(frame_count));
    kt_output_printf(text, "%zu span%s", span_count, kt_get_plural_suffix(span_count));
    view_canvas_write(canvas, x, range_x - 2, 0, kt_output_get_text(text), VIEW_STYLE_DIM);
}

static const char *get_key_hint(const view_state *view) {
    if (view_is_pane_maximized(view))
        return "↑ ↓ scroll  Esc back";
    if (view->mode == VIEW_MODE_SEARCH)
        return "Enter find  Esc cancel";
    if (view->match_flags.count)
        return "n next  N previous  Esc end";
    if (!view->stall_ticks.count)
        return "? keys  q quit  w heaviest span  Tab next row  Enter zoom  / search  f fit";
    return "? keys  q quit  w worst  c cause  [ ] over budget  { } burns  / search  f fit";
}

static void draw_status_line(view_state *view) {
    view_canvas *canvas = &view->canvas;
    int x = 0, y = canvas->height - 1;
    view_canvas_fill(canvas, 0, canvas->width, y, ' ', VIEW_STYLE_PLAIN);
    if (view->mode == VIEW_MODE_SEARCH ||
        (view->mode == VIEW_MODE_TIMELINE && view->match_flags.count)) {
        x = view_canvas_write(canvas, x, canvas->width, y, KT_TEXT("/"), VIEW_STYLE_BOLD);
        x = view_canvas_write(canvas, x, canvas->width, y, kt_output_get_text(&view->search_text),
                              VIEW_STYLE_BOLD);
        if (view->mode == VIEW_MODE_SEARCH)
            view_canvas_set(canvas, x, y, ' ', VIEW_STYLE_SELECTED);
        x += 3;
    }
    bool has_status = view->status[0] != '\0';
    view_canvas_write(canvas, x, canvas->width, y,
                      kt_text_of(has_status ? view->status : get_key_hint(view)),
                      has_status ? VIEW_STYLE_BOLD : VIEW_STYLE_DIM);
}

bool view_draw(view_state *view, kt_error *error) {
    KT_SCOPED_SPAN(view->recorder, "build");
    for (int y = 0; y < view->canvas.height; y++)
        view_canvas_fill(&view->canvas, 0, view->canvas.width, y, ' ', VIEW_STYLE_PLAIN);
    draw_title(view);
    if (!view_is_pane_maximized(view)) {
        view_draw_frame_chart(view);
        view_draw_ruler(view);
        view_draw_rows(view);
    }
    view_draw_details_pane(view);
    draw_status_line(view);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(view->reports); i++)
        if (!kt_output_check(&view->reports[i].text.text, error))
            return false;
    return kt_output_check(&view->text_buffer, error) &&
           kt_output_check(&view->details.text, error);
}
