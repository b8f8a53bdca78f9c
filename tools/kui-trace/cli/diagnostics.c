#include "kui-trace/cli/diagnostics.h"

#include "base/c_locale.h"
#include "io/escape.h"
#include "kui-trace/cli/progress.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

void cli_print_message(const char *format, ...) {
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    kt_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kt_output line;
    kt_output_init(&line);
    kt_output_write_string(&line, "kui-trace: ");
    kt_output_write_terminal_text(&line, kt_text_of(text));
    kt_output_write_char(&line, '\n');
    cli_write_stderr(kt_output_get_text(&line));
    kt_output_free(&line);
}

void cli_write_stderr(kt_text text) {
    cli_clear_progress();
    fwrite(text.data, 1, text.size, stderr);
}

bool cli_is_terminal(int fd) {
    const char *terminal_type = getenv("TERM");
    return isatty(fd) && !(terminal_type && !strcmp(terminal_type, "dumb"));
}
