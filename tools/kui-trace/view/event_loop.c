#include "kui-trace/view/event_loop.h"

#include "base/clock.h"
#include "base/error.h"
#include "io/file.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/view/keys.h"
#include "kui-trace/view/mouse.h"
#include "kui-trace/view/screen.h"

#include <curses.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#ifdef __APPLE__
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

static constexpr int ESCAPE_TIMEOUT_MS = 25;
static constexpr int POLL_TIMEOUT_MS = 250;
static constexpr int MAX_EVENTS_PER_DRAW = 64;

/* The bits of the button number in an SGR mouse report. */
typedef enum sgr_button {
    SGR_LEFT = 0,
    SGR_NO_BUTTON = 3,
    SGR_SHIFT = 4,
    SGR_ALT_OR_CONTROL = 8 | 16,
    SGR_MOTION = 32,
    SGR_WHEEL = 64,
    SGR_WHEEL_HORIZONTAL = 2
} sgr_button;

static const int handled_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
static volatile sig_atomic_t pending_signal;

bool view_prepare_terminal(kt_error *error) {
    if (!cli_is_terminal(STDOUT_FILENO))
        return kt_fail(
            error, KT_ERR_IO,
            "view requires a terminal; for a file or a pipe, use summary, frame or convert");
    /* Like every other command it writes UTF-8, even if no locale is set. */
    if (!setlocale(LC_CTYPE, UTF8_LOCALE))
        return kt_fail(error, KT_ERR_IO,
                       "view requires the locale " UTF8_LOCALE ", which is missing");
    return true;
}

static void store_signal(int signal_number) {
    pending_signal = signal_number;
}

/* A signal that the parent process ignores stays ignored. */
static void set_signal_handler(int signal_number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler}, previous;
    if (!sigaction(signal_number, nullptr, &previous) && previous.sa_handler != SIG_IGN)
        sigaction(signal_number, &action, nullptr);
}

/* Requests SGR reports of all motion. ncurses would use that form only where terminfo lists it,
 * which excludes tmux and screen, and it has no buttons for horizontal scrolling. */
static void set_mouse_reporting(bool is_enabled) {
    const char *sequences =
        is_enabled ? "\x1b[?1002h\x1b[?1003h\x1b[?1006h" : "\x1b[?1006l\x1b[?1003l\x1b[?1002l";
    (void)kt_write_all(STDOUT_FILENO, sequences, strlen(sequences));
}

static void start_input(void) {
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_TIMEOUT_MS);
    define_key(nullptr, KEY_MOUSE);
    define_key("\x1b[<", KEY_MOUSE);
    /* The terminfo entry of screen lacks these. */
    define_key("\x1b[1;2D", KEY_SLEFT);
    define_key("\x1b[1;2C", KEY_SRIGHT);
    set_mouse_reporting(true);
}

/* Returns false for a button that has no action. */
static bool decode_button(int code, bool is_release, view_mouse_action *action) {
    static const view_mouse_action wheel_actions[] = {
        VIEW_MOUSE_WHEEL_UP, VIEW_MOUSE_WHEEL_DOWN, VIEW_MOUSE_WHEEL_LEFT, VIEW_MOUSE_WHEEL_RIGHT};
    int button = code & ~(SGR_SHIFT | SGR_ALT_OR_CONTROL);
    if ((button & ~SGR_NO_BUTTON) == SGR_WHEEL) {
        int direction = (button - SGR_WHEEL) | (code & SGR_SHIFT ? SGR_WHEEL_HORIZONTAL : 0);
        *action = wheel_actions[direction];
    } else if (button == (SGR_MOTION | SGR_LEFT)) {
        *action = VIEW_MOUSE_DRAG;
    } else if (button == (SGR_MOTION | SGR_NO_BUTTON)) {
        *action = VIEW_MOUSE_HOVER;
    } else if (button == SGR_LEFT) {
        *action = is_release ? VIEW_MOUSE_RELEASE : VIEW_MOUSE_PRESS;
    } else {
        return false;
    }
    return true;
}

/* Reads the rest of "ESC [ < button ; x ; y M", which ends in "m" for a release. */
static void read_mouse_report(view_state *view) {
    int fields[3] = {}, character;
    size_t field_index = 0;
    timeout(POLL_TIMEOUT_MS);
    while (((character = getch()) >= '0' && character <= '9') ||
           (character == ';' && ++field_index < KT_ARRAY_LENGTH(fields)))
        if (character != ';' && fields[field_index] < SHRT_MAX)
            fields[field_index] = fields[field_index] * 10 + character - '0';
    view_mouse_action action;
    if (field_index == 2 && (character == 'M' || character == 'm') &&
        decode_button(fields[0], character == 'm', &action))
        view_handle_mouse(view, action, fields[1] - 1, fields[2] - 1,
                          kt_read_clock_ms(CLOCK_MONOTONIC));
}

static bool handle_event(view_state *view, bool is_function_key, wint_t code, kt_error *error) {
    static const struct {
        wint_t code;
        int32_t key;
    } function_keys[] = {{KEY_LEFT, VIEW_KEY_LEFT},
                         {KEY_RIGHT, VIEW_KEY_RIGHT},
                         {KEY_UP, VIEW_KEY_UP},
                         {KEY_DOWN, VIEW_KEY_DOWN},
                         {KEY_SLEFT, VIEW_KEY_SHIFT_LEFT},
                         {KEY_SRIGHT, VIEW_KEY_SHIFT_RIGHT},
                         {KEY_PPAGE, VIEW_KEY_PAGE_UP},
                         {KEY_NPAGE, VIEW_KEY_PAGE_DOWN},
                         {KEY_HOME, VIEW_KEY_HOME},
                         {KEY_BTAB, VIEW_KEY_BACK_TAB},
                         {KEY_BACKSPACE, VIEW_KEY_BACKSPACE},
                         {KEY_ENTER, '\n'}};
    bool is_mouse = is_function_key && code == KEY_MOUSE;
    bool is_resize = is_function_key && code == KEY_RESIZE;
    kt_recorder_add_input(view->recorder, is_mouse ? "pointer" : is_resize ? "resize" : "key");
    KT_SCOPED_SPAN(view->recorder, "handler");
    if (!is_function_key)
        return view_handle_key(view, code == '\b' ? VIEW_KEY_BACKSPACE : (int32_t)code, error);
    if (is_mouse)
        read_mouse_report(view);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(function_keys); i++)
        if (function_keys[i].code == code)
            return view_handle_key(view, function_keys[i].key, error);
    return true;
}

/* Waits for input, then handles all that is queued, so that drawing does not fall behind on a slow
 * connection. Sets `event_count`, to 0 after a timeout. */
static bool handle_events(view_state *view, int *event_count, kt_error *error) {
    for (*event_count = 0; !view->should_quit && *event_count < MAX_EVENTS_PER_DRAW;
         ++*event_count) {
        wint_t code;
        timeout(*event_count ? 0 : POLL_TIMEOUT_MS);
        int status = get_wch(&code);
        if (status == ERR)
            break;
        if (!handle_event(view, status == KEY_CODE_YES, code, error))
            return false;
    }
    return true;
}

static void suspend_process(void) {
    pending_signal = 0;
    set_mouse_reporting(false);
    endwin();
    set_signal_handler(SIGTSTP, SIG_DFL);
    /* The whole process group received the signal, so only this process is left to stop. */
    raise(SIGTSTP);
    set_signal_handler(SIGTSTP, store_signal);
    refresh();
    set_mouse_reporting(true);
}

static bool draw_frame(const view_screen *screen, view_state *view, int event_count,
                       kt_error *error) {
    kt_recorder_begin_frame(view->recorder);
    kt_recorder_add_counter(view->recorder, "events", event_count);
    bool is_drawn = view_screen_update(screen, view, error);
    kt_recorder_end_frame(view->recorder);
    return is_drawn;
}

static bool run_until_quit(const view_screen *screen, view_state *view, FILE *input,
                           kt_error *error) {
    if (!draw_frame(screen, view, 0, error))
        return false;
    while (!view->should_quit && (!pending_signal || pending_signal == SIGTSTP)) {
        if (pending_signal)
            suspend_process();
        int event_count;
        if (!handle_events(view, &event_count, error))
            return false;
        if (!event_count && !isatty(fileno(input)))
            return kt_fail(error, KT_ERR_IO, "the terminal was closed");
        if (event_count && !view->should_quit && !draw_frame(screen, view, event_count, error))
            return false;
    }
    return true;
}

static bool run_on_terminal(view_state *view, FILE *input, bool use_color, kt_error *error) {
    view_screen *screen = view_screen_open(nullptr, stdout, input, use_color, error);
    if (!screen)
        return false;
    start_input();
    bool has_quit = run_until_quit(screen, view, input, error);
    set_mouse_reporting(false);
    flushinp();
    view_screen_close(screen);
    return has_quit;
}

bool view_run_event_loop(view_state *view, bool use_color, kt_error *error) {
    FILE *input = fopen("/dev/tty", "r");
    if (!input)
        return kt_fail_system(error, "/dev/tty", errno);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(handled_signals); i++)
        set_signal_handler(handled_signals[i], store_signal);
    bool has_quit = run_on_terminal(view, input, use_color, error);
    fclose(input);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(handled_signals); i++)
        set_signal_handler(handled_signals[i], SIG_DFL);
    if (pending_signal)
        raise(pending_signal);
    return has_quit;
}
