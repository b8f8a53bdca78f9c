#include "kui-trace/view/details_pane.h"

#include "base/text.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/details.h"
#include "kui-trace/view/styled_text.h"
#include "render/styled_output.h"

/* A wide screen has several text columns of at least this width. */
static constexpr int MIN_COLUMN_WIDTH = 96;
static constexpr int COLUMN_GAP = 2;
/* A lower pane omits blank lines. */
static constexpr int MIN_HEIGHT_FOR_BLANK_LINES = 13;

/* Text columns of equal size, side by side. */
typedef struct text_area {
    int y, height, column_width, column_count;
    int skipped_line_count;
} text_area;

/* Returns the leading space or word of the non-empty `text`, limited to `max_width` columns, and
 * sets `width` to its width. */
static kt_text read_word(kt_text text, int max_width, int *width) {
    size_t size = 0;
    *width = 0;
    do {
        int32_t code_point;
        size_t code_size =
            kt_text_decode_code_point(kt_text_remove_prefix(text, size), &code_point);
        int code_width = (int)kt_code_point_get_width(code_point);
        if (size && *width + code_width > max_width)
            break;
        size += code_size;
        *width += code_width;
    } while (size < text.size && *text.data != ' ' && text.data[size] != ' ' &&
             text.data[size] != '\n');
    return (kt_text){text.data, size};
}

static void draw_word(view_canvas *canvas, const text_area *area, int x, int line_index,
                      kt_text word, kt_text_style style) {
    line_index -= area->skipped_line_count;
    if (line_index < 0 || line_index >= area->height * area->column_count)
        return;
    int column_x = line_index / area->height * (area->column_width + COLUMN_GAP);
    view_canvas_write(canvas, column_x + x, column_x + area->column_width,
                      area->y + line_index % area->height, word, (view_style)style);
}

/* Wraps `styled_text`, draws the lines that fall in `area`, and returns the number of lines. */
static int draw_wrapped(view_canvas *canvas, const view_styled_text *styled_text,
                        const text_area *area) {
    kt_text text = kt_output_get_text(&styled_text->text);
    kt_text_style style = KT_TEXT_STYLE_PLAIN;
    int x = 0, line_index = 0;
    for (size_t offset = 0, change_index = 0; offset < text.size;) {
        size_t run_end = text.size;
        for (; change_index < styled_text->changes.count; change_index++) {
            view_style_change change = styled_text->changes.items[change_index];
            if (change.offset > offset) {
                run_end = kt_min(change.offset, text.size);
                break;
            }
            style = change.style;
        }
        if (text.data[offset] == '\n') {
            line_index += x || area->height >= MIN_HEIGHT_FOR_BLANK_LINES;
            x = 0;
            offset++;
            continue;
        }
        int width;
        kt_text word =
            read_word((kt_text){text.data + offset, run_end - offset}, area->column_width, &width);
        if (x && x + width > area->column_width && *word.data != ' ') {
            x = 0;
            line_index++;
        }
        draw_word(canvas, area, x, line_index, word, style);
        x += width;
        offset += word.size;
    }
    return line_index + (x > 0);
}

/* Draws the line above the pane, with the numbers of lines that are out of view. */
static void draw_separator(view_state *view, int y, int hidden_line_count) {
    view_canvas *canvas = &view->canvas;
    kt_output *label = &view->text_buffer;
    bool is_maximized = view_is_pane_maximized(view);
    view_canvas_fill(canvas, 0, canvas->width, y, u'─', VIEW_STYLE_DIM);
    size_t hidden_row_count = view->index.lines.count - (size_t)view->geometry.rows_height;
    if (!is_maximized && hidden_row_count) {
        kt_output_clear(label);
        kt_output_printf(label, " rows: %zu above, %zu below ", view->top_line_index,
                         hidden_row_count - view->top_line_index);
        view_canvas_write(canvas, 2, canvas->width, y, kt_output_get_text(label), VIEW_STYLE_DIM);
    }
    if (hidden_line_count > 0) {
        kt_output_clear(label);
        kt_output_printf(label, " %d more line%s: %s ", hidden_line_count,
                         kt_get_plural_suffix((uint64_t)hidden_line_count),
                         is_maximized ? "↓" : "d");
        int x = canvas->width - 2 - (int)kt_text_get_width(kt_output_get_text(label));
        view_canvas_write(canvas, x, canvas->width, y, kt_output_get_text(label), VIEW_STYLE_DIM);
    }
}

void view_draw_details_pane(view_state *view) {
    KT_SCOPED_SPAN(view->recorder, "draw details");
    view_canvas *canvas = &view->canvas;
    int y = view_is_pane_maximized(view) ? 2 : view->geometry.pane_y;
    int column_count = canvas->width < MIN_COLUMN_WIDTH ? 1 : canvas->width / MIN_COLUMN_WIDTH;
    /* With no columns, the first pass only counts lines. */
    text_area area = {.y = y,
                      .height = canvas->height - 1 - y,
                      .column_width = (canvas->width + COLUMN_GAP) / column_count - COLUMN_GAP};
    const view_styled_text *details = view_get_details(view);
    int max_offset = draw_wrapped(canvas, details, &area) - area.height * column_count;
    if (view->pane_scroll_offset > max_offset)
        view->pane_scroll_offset = max_offset;
    if (view->pane_scroll_offset < 0)
        view->pane_scroll_offset = 0;
    area.column_count = column_count;
    area.skipped_line_count = view->pane_scroll_offset;
    draw_wrapped(canvas, details, &area);
    draw_separator(view, y - 1, max_offset - view->pane_scroll_offset);
}
