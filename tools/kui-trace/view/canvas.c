#include "kui-trace/view/canvas.h"

#include "base/text.h"
#include "io/escape.h"

#include <math.h>
#include <utf8proc.h>

bool view_canvas_resize(view_canvas *canvas, int width, int height) {
    if (!KT_VECTOR_EXTEND(canvas->cells, (size_t)width * (size_t)height))
        return false;
    canvas->width = width;
    canvas->height = height;
    return true;
}

void view_canvas_free(view_canvas *canvas) {
    KT_VECTOR_FREE(canvas->cells);
}

void view_canvas_fill(view_canvas *canvas, int x, int end_x, int y, int32_t code_point,
                      view_style style) {
    x = x < 0 ? 0 : x;
    end_x = end_x > canvas->width ? canvas->width : end_x;
    if (x >= end_x || y < 0 || y >= canvas->height)
        return;
    /* Erase the other half of a wide character that is partly overwritten. */
    view_cell *cells = view_canvas_get_cell(canvas, 0, y);
    if (x && !cells[x].code_point)
        cells[x - 1].code_point = ' ';
    if (end_x < canvas->width && !cells[end_x].code_point)
        cells[end_x].code_point = ' ';
    while (x < end_x)
        cells[x++] = (view_cell){code_point, 0, style};
}

void view_canvas_set(view_canvas *canvas, int x, int y, int32_t code_point, view_style style) {
    view_canvas_fill(canvas, x, x + 1, y, code_point, style);
}

typedef struct text_cursor {
    view_canvas *canvas;
    int x, end_x, y;
    int previous_x; /* The column of the last character written, or -1. */
    view_style style;
} text_cursor;

/* Returns false if the character does not fit. Zero-width characters other than combining marks
 * are dropped. */
static bool write_character(text_cursor *cursor, int32_t code_point) {
    int width = (int)kt_code_point_get_width(code_point);
    if (!width) {
        if (cursor->previous_x >= 0 && utf8proc_category(code_point) == UTF8PROC_CATEGORY_MN)
            view_canvas_get_cell(cursor->canvas, cursor->previous_x, cursor->y)->combining_mark =
                code_point;
        return true;
    }
    if (cursor->x + width > cursor->end_x)
        return false;
    view_canvas_fill(cursor->canvas, cursor->x, cursor->x + width, cursor->y, 0, cursor->style);
    view_canvas_get_cell(cursor->canvas, cursor->x, cursor->y)->code_point = code_point;
    cursor->previous_x = cursor->x;
    cursor->x += width;
    return true;
}

static bool write_escape_sequence(text_cursor *cursor, int32_t code_point) {
    kt_output sequence;
    kt_output_init(&sequence);
    kt_escape_for_terminal(&sequence, code_point);
    kt_text text = kt_output_get_text(&sequence);
    size_t written_count = 0;
    while (written_count < text.size && write_character(cursor, text.data[written_count]))
        written_count++;
    kt_output_free(&sequence);
    return written_count == text.size;
}

int view_canvas_write(view_canvas *canvas, int x, int end_x, int y, kt_text text,
                      view_style style) {
    text_cursor cursor = {canvas, x, end_x > canvas->width ? canvas->width : end_x, y, -1, style};
    if (x < 0 || x >= cursor.end_x || y < 0 || y >= canvas->height)
        return x;
    while (text.size) {
        int32_t code_point = kt_text_read_code_point(&text);
        if (kt_code_point_is_control(code_point) ? write_escape_sequence(&cursor, code_point)
                                                 : write_character(&cursor, code_point))
            continue;
        if (cursor.x == cursor.end_x)
            cursor.x = cursor.previous_x;
        write_character(&cursor, u'…');
        break;
    }
    return cursor.x;
}

int32_t view_get_bar_character(double share) {
    return u'▁' + (int32_t)fmin(fmax(ceil(share * 8), 1), 8) - 1;
}
