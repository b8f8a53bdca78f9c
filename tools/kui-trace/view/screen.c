#include "kui-trace/view/screen.h"

#include "base/memory.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/draw.h"
#include "kui-trace/view/viewport.h"

#include <curses.h>
#include <wchar.h>

/* Bars set both colors and text uses only medium ones, so all are legible on any background. */
typedef struct cell_colors {
    short foreground, background;
    attr_t attributes;
} cell_colors;

struct view_screen {
    SCREEN *terminal;
    attr_t attributes[VIEW_STYLE_COUNT];
    bool has_color;
};

static constexpr short DEFAULT_COLOR = -1;
static constexpr short NEAR_BLACK = 16;

static cell_colors get_basic_colors(view_style style) {
    static const cell_colors colors[VIEW_STYLE_FIRST_HUE] = {
        [VIEW_STYLE_PLAIN] = {DEFAULT_COLOR, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_BOLD] = {DEFAULT_COLOR, DEFAULT_COLOR, A_BOLD},
        [VIEW_STYLE_DIM] = {DEFAULT_COLOR, DEFAULT_COLOR, A_DIM},
        [VIEW_STYLE_ERROR] = {COLOR_RED, DEFAULT_COLOR, A_BOLD},
        [VIEW_STYLE_WARNING] = {COLOR_YELLOW, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_SUCCESS] = {COLOR_GREEN, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_ACCENT] = {COLOR_MAGENTA, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_SELECTED] = {DEFAULT_COLOR, DEFAULT_COLOR, A_REVERSE | A_BOLD},
        [VIEW_STYLE_MUTED_BAR] = {DEFAULT_COLOR, DEFAULT_COLOR, A_DIM | A_UNDERLINE},
        [VIEW_STYLE_FRAME_BAR] = {COLOR_BLACK, COLOR_GREEN, A_NORMAL},
        [VIEW_STYLE_BURN_BAR] = {COLOR_BLACK, COLOR_YELLOW, A_NORMAL},
        [VIEW_STYLE_OVER_BUDGET_BAR] = {COLOR_WHITE, COLOR_RED, A_BOLD}};
    static const cell_colors hues[] = {{COLOR_BLACK, COLOR_CYAN, A_NORMAL},
                                       {COLOR_BLACK, COLOR_YELLOW, A_NORMAL},
                                       {COLOR_BLACK, COLOR_GREEN, A_NORMAL},
                                       {COLOR_WHITE, COLOR_MAGENTA, A_BOLD},
                                       {COLOR_WHITE, COLOR_BLUE, A_BOLD}};
    if (style >= VIEW_STYLE_FIRST_HUE)
        return hues[(style - VIEW_STYLE_FIRST_HUE) % KT_ARRAY_LENGTH(hues)];
    return colors[style];
}

/* For terminals with 256 colors. */
static cell_colors get_extended_colors(view_style style) {
    static const cell_colors overrides[VIEW_STYLE_FIRST_HUE] = {
        [VIEW_STYLE_DIM] = {244, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_ERROR] = {203, DEFAULT_COLOR, A_BOLD},
        [VIEW_STYLE_WARNING] = {172, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_SUCCESS] = {71, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_ACCENT] = {33, DEFAULT_COLOR, A_NORMAL},
        [VIEW_STYLE_MUTED_BAR] = {NEAR_BLACK, 246, A_NORMAL},
        [VIEW_STYLE_FRAME_BAR] = {NEAR_BLACK, 114, A_NORMAL},
        [VIEW_STYLE_BURN_BAR] = {NEAR_BLACK, 214, A_NORMAL},
        [VIEW_STYLE_OVER_BUDGET_BAR] = {231, 160, A_BOLD}};
    static const short hues[VIEW_HUE_COUNT] = {110, 174, 150, 180, 140, 116, 216, 147, 186,
                                               175, 73,  179, 111, 151, 182, 143, 117, 173};
    if (style >= VIEW_STYLE_FIRST_HUE)
        return (cell_colors){NEAR_BLACK, hues[style - VIEW_STYLE_FIRST_HUE], A_NORMAL};
    return overrides[style].foreground ? overrides[style] : get_basic_colors(style);
}

static short get_pair_number(const view_screen *screen, view_style style) {
    return (short)(screen->has_color ? style + 1 : 0);
}

static void init_styles(view_screen *screen) {
    for (view_style style = 0; style < VIEW_STYLE_COUNT; style++) {
        cell_colors colors = screen->has_color && COLORS >= 256 ? get_extended_colors(style)
                                                                : get_basic_colors(style);
        if (screen->has_color)
            init_pair(get_pair_number(screen, style), colors.foreground, colors.background);
        else if (style >= VIEW_STYLE_FIRST_HUE)
            colors.attributes = A_NORMAL;
        else
            colors.attributes &= ~A_UNDERLINE;
        screen->attributes[style] = colors.attributes;
    }
}

view_screen *view_screen_open(const char *terminal_type, FILE *output, FILE *input, bool use_color,
                              kt_error *error) {
    view_screen *screen = kt_allocate(1, sizeof *screen, error);
    if (!screen)
        return nullptr;
    screen->terminal = newterm(terminal_type, output, input);
    if (!screen->terminal) {
        free(screen);
        kt_error_set(error, KT_ERR_IO,
                     "TERM names no terminal in the terminfo database; try TERM=xterm-256color");
        return nullptr;
    }
    screen->has_color =
        use_color && has_colors() && start_color() == OK && use_default_colors() == OK;
    init_styles(screen);
    curs_set(0);
    return screen;
}

void view_screen_close(view_screen *screen) {
    if (!screen)
        return;
    endwin();
    delscreen(screen->terminal);
    free(screen);
}

static void copy_line(const view_screen *screen, const view_canvas *canvas, int y) {
    const view_cell *cells = view_canvas_get_cell(canvas, 0, y);
    for (int x = 0, width; x < canvas->width; x += width) {
        view_cell cell = cells[x];
        width = x + 1 < canvas->width && !cells[x + 1].code_point ? 2 : 1;
        wchar_t text[] = {cell.code_point, wcwidth(cell.combining_mark) ? 0 : cell.combining_mark,
                          0};
        /* A character that the C library gives another width would shift the rest of the line. */
        const wchar_t *replacement = width == 2 ? L"\uFFFD " : L"\uFFFD";
        attr_set(screen->attributes[cell.style], get_pair_number(screen, cell.style), nullptr);
        mvaddwstr(y, x, wcwidth(text[0]) == width ? text : replacement);
    }
}

bool view_screen_update(const view_screen *screen, view_state *view, kt_error *error) {
    view->has_color = screen->has_color;
    bool is_resized = view->canvas.width != COLS || view->canvas.height != LINES;
    if ((is_resized && !view_resize(view, COLS, LINES, error)) || !view_draw(view, error))
        return false;
    KT_SCOPED_SPAN(view->recorder, "emit");
    for (int y = 0; y < view->canvas.height; y++)
        copy_line(screen, &view->canvas, y);
    KT_SCOPED_SPAN(view->recorder, "write to terminal");
    refresh();
    return true;
}
