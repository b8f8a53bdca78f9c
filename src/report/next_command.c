#include "report/next_command.h"

#include "base/c_locale.h"
#include "io/escape.h"

kt_next_command kt_make_next_command(const char *name, const char *format, ...) {
    kt_next_command command = {.name = name};
    va_list arguments;
    va_start(arguments, format);
    kt_vsnprintf(command.arguments, sizeof command.arguments, format, arguments);
    va_end(arguments);
    return command;
}

static bool escape_in_single_quotes(kt_output *output, int32_t code_point) {
    if (code_point != '\'')
        return kt_escape_for_terminal(output, code_point);
    kt_output_write_string(output, "'\\''");
    return true;
}

static bool needs_quotes(kt_text word) {
    static const char literal_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
    for (size_t i = 0; i < word.size; i++)
        if (!memchr(literal_characters, word.data[i], sizeof literal_characters - 1))
            return true;
    return !word.size;
}

void kt_write_shell_word(kt_output *output, kt_text word) {
    const char *quote = needs_quotes(word) ? "'" : "";
    kt_output_write_string(output, quote);
    kt_output_write_escaped(output, word, escape_in_single_quotes);
    kt_output_write_string(output, quote);
}

void kt_write_next_command(kt_styled_output styled, const char *command, const char *path,
                           const char *format, ...) {
    bool resembles_option = path[0] == '-' && path[1];
    kt_styled_output_printf(styled, KT_TEXT_STYLE_DIM, "\nnext:");
    kt_output_printf(styled.output, " kui-trace %s %s", command, resembles_option ? "./" : "");
    kt_write_shell_word(styled.output, kt_text_of(path));
    va_list arguments;
    va_start(arguments, format);
    kt_output_vprintf(styled.output, format, arguments);
    va_end(arguments);
}
