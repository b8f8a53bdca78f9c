/* A grid of character cells. All text reaches the terminal through it, escaped. */
#ifndef VIEW_CANVAS_H
#define VIEW_CANVAS_H

#include "base/vector.h"
#include "render/styled_output.h"

static constexpr int VIEW_HUE_COUNT = 18;

/* The meaning of a cell. screen.c maps it to colors and attributes. */
typedef enum view_style {
    VIEW_STYLE_PLAIN = KT_TEXT_STYLE_PLAIN,
    VIEW_STYLE_BOLD = KT_TEXT_STYLE_BOLD,
    VIEW_STYLE_DIM = KT_TEXT_STYLE_DIM,
    VIEW_STYLE_ERROR = KT_TEXT_STYLE_ERROR,
    VIEW_STYLE_WARNING = KT_TEXT_STYLE_WARNING,
    VIEW_STYLE_SUCCESS = KT_TEXT_STYLE_SUCCESS,
    VIEW_STYLE_ACCENT,
    VIEW_STYLE_SELECTED,
    /* The rest are for bars, and have a background color. */
    VIEW_STYLE_MUTED_BAR,
    VIEW_STYLE_FRAME_BAR,
    VIEW_STYLE_BURN_BAR,
    VIEW_STYLE_OVER_BUDGET_BAR,
    VIEW_STYLE_FIRST_HUE,
    VIEW_STYLE_COUNT = VIEW_STYLE_FIRST_HUE + VIEW_HUE_COUNT
} view_style;

typedef struct view_cell {
    int32_t code_point;     /* 0 in the right half of a wide character. */
    int32_t combining_mark; /* Or 0. */
    view_style style;
} view_cell;

/* Zero-initialized, it has no cells. */
typedef struct view_canvas {
    KT_VECTOR(view_cell) cells;
    int width, height;
} view_canvas;

/* Returns false if memory is exhausted. The content of the cells is unspecified afterwards. */
[[nodiscard]] bool view_canvas_resize(view_canvas *canvas, int width, int height);

void view_canvas_free(view_canvas *canvas);

static inline view_cell *view_canvas_get_cell(const view_canvas *canvas, int x, int y) {
    return &canvas->cells.items[(size_t)y * (size_t)canvas->width + (size_t)x];
}

/* Sets the cells [`x`, `end_x`) of line `y`. Cells outside the canvas are ignored. */
void view_canvas_fill(view_canvas *canvas, int x, int end_x, int y, int32_t code_point,
                      view_style style);

/* Sets one cell, if it is on the canvas. */
void view_canvas_set(view_canvas *canvas, int x, int y, int32_t code_point, view_style style);

/* Writes `text` from column `x` with its control characters escaped, truncated with an ellipsis
 * before `end_x`. Returns the column after it. */
int view_canvas_write(view_canvas *canvas, int x, int end_x, int y, kt_text text, view_style style);

/* Returns the block character that is `share` of a cell high: at least an eighth, at most all. */
int32_t view_get_bar_character(double share);

#endif
