#include "kui-trace/cli/help.h"

#include "base/text.h"

static constexpr size_t LINE_WIDTH = 80;
/* The column at which the description of an option or a command starts. */
static constexpr size_t DESCRIPTION_COLUMN = 24;

/* Appends `text` to a line that has reached `column`, indenting continuation lines by `indent`.
 * Returns the new column. */
static size_t write_wrapped(kt_output *output, const char *text, size_t column, size_t indent) {
    while (*text) {
        kt_text word = {text, strcspn(text, " \n")};
        if (column > indent && column + 1 + kt_text_get_width(word) > LINE_WIDTH) {
            kt_output_write_char(output, '\n');
            column = 0;
        }
        size_t space_count = column >= indent && column ? 1 : indent - column;
        kt_output_write_repeated(output, ' ', space_count);
        kt_output_write_text(output, word);
        column += space_count + kt_text_get_width(word);
        text += word.size;
        if (*text == '\n') {
            kt_output_write_string(output, "\n\n");
            column = 0;
        }
        text += *text != '\0';
    }
    return column;
}

static void write_option(kt_output *output, const cli_option *option) {
    uint64_t line_start = kt_output_get_size(output);
    kt_output_write_string(output, "  ");
    if (option->letter)
        kt_output_printf(output, "-%c, ", option->letter);
    kt_output_printf(output, "--%s", option->name);
    if (option->value_name)
        kt_output_printf(output, " %s", option->value_name);
    size_t column = write_wrapped(output, option->help, kt_output_get_size(output) - line_start,
                                  DESCRIPTION_COLUMN);
    if (option->choices) {
        kt_output_write_char(output, ':');
        write_wrapped(output, option->choices, column + 1, DESCRIPTION_COLUMN);
    }
    kt_output_write_char(output, '\n');
}

void cli_write_command_help(kt_styled_output styled, const cli_command *command) {
    kt_output *output = styled.output;
    const cli_option *option = cli_command_get_option(command, 0);
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "usage:");
    kt_output_printf(output, " kui-trace %s %s%s\n\n", command->name, command->operands,
                     option ? " [options]" : "");
    write_wrapped(output, command->description, 0, 0);
    kt_output_write_char(output, '\n');
    if (option)
        kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "\noptions:\n");
    for (size_t i = 0; (option = cli_command_get_option(command, i)); i++)
        write_option(output, option);
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "\nexamples:\n");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++)
        kt_output_printf(output, "  kui-trace %s\n", command->examples[i]);
}

static void write_command_summary(kt_output *output, const cli_command *command) {
    uint64_t line_start = kt_output_get_size(output);
    kt_output_printf(output, "  %s %s", command->name, command->operands);
    write_wrapped(output, command->summary, kt_output_get_size(output) - line_start,
                  DESCRIPTION_COLUMN);
    kt_output_write_char(output, '\n');
}

void cli_write_overview(kt_styled_output styled, const cli_command_group *table) {
    kt_output *output = styled.output;
    kt_output_write_string(output, "kui-trace: " CLI_TAGLINE "\n\n");
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "usage:");
    kt_output_write_string(output, " kui-trace COMMAND [options]\n");
    for (const cli_command_group *group = table; group->title; group++) {
        kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "\n%s:\n", group->title);
        for (size_t i = 0; i < CLI_MAX_GROUP_COMMANDS && group->commands[i]; i++)
            write_command_summary(output, group->commands[i]);
    }
    kt_styled_output_printf(styled, KT_TEXT_STYLE_BOLD, "\nOptions of every command:\n");
    for (const cli_option *option = cli_general_options; option->name; option++)
        write_option(output, option);
    kt_output_write_string(
        output, "\nThe format of an input is detected from its content, and it may be gzipped.\n"
                "The path - is standard input or output.\n");
}
