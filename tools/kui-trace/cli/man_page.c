#include "kui-trace/cli/man_page.h"

#include "io/escape.h"
#include "kui-trace/cli/help.h"

static bool escape_roff(kt_output *output, int32_t code_point) {
    if (code_point == '-' || code_point == '\\' || code_point == '\'' || code_point == '\n')
        kt_output_write_string(output, code_point == '-'    ? "\\-"
                                       : code_point == '\\' ? "\\e"
                                       : code_point == '\'' ? "\\(aq"
                                                            : "\n.PP\n");
    return code_point == '-' || code_point == '\\' || code_point == '\'' || code_point == '\n';
}

static void write_roff_text(kt_output *output, const char *prefix, const char *text,
                            const char *suffix) {
    kt_output_write_string(output, prefix);
    kt_output_write_escaped(output, kt_text_of(text), escape_roff);
    kt_output_write_string(output, suffix);
}

static void write_option(kt_output *output, const cli_option *option) {
    kt_output_write_string(output, ".TP\n");
    if (option->letter)
        kt_output_printf(output, "\\fB\\-%c\\fR, ", option->letter);
    write_roff_text(output, "\\fB\\-\\-", option->name, "\\fR");
    if (option->value_name)
        write_roff_text(output, " \\fI", option->value_name, "\\fR");
    write_roff_text(output, "\n", option->help, "");
    if (option->choices)
        write_roff_text(output, ": ", option->choices, "");
    kt_output_write_string(output, ".\n");
}

static void write_command(kt_output *output, const cli_command *command) {
    const cli_option *option;
    kt_output_printf(output, ".SS \"%s %s\"\n", command->name, command->operands);
    write_roff_text(output, "", command->description, "\n");
    for (size_t i = 0; (option = cli_command_get_option(command, i)); i++)
        write_option(output, option);
    kt_output_write_string(output, ".PP\n.EX\n");
    for (size_t i = 0; i < CLI_MAX_EXAMPLES && command->examples[i]; i++)
        write_roff_text(output, "kui\\-trace ", command->examples[i], "\n");
    kt_output_write_string(output, ".EE\n");
}

void cli_write_man_page(kt_output *output, const cli_command_group *table) {
    kt_output_write_string(
        output, ".TH KUI\\-TRACE 1 2027-01-08 \"kui\\-trace " KT_VERSION "\"\n"
                ".SH NAME\nkui\\-trace \\- " CLI_TAGLINE "\n"
                ".SH SYNOPSIS\n.B kui\\-trace\n.I command\n.RI [ operands ]\n.RI [ options ]\n"
                ".SH DESCRIPTION\n"
                "Reads kui recordings, Chrome and Perfetto traces, and the profiles of perf, pprof "
                "and other profilers.\n"
                "An app built on the kui UI framework writes a recording when it is started "
                "with\n.BR KUI_PERF_TRACE= path.\n"
                "An input may be gzipped, and \\- is standard input or output.\n"
                "Options may stand anywhere.\n.SH OPTIONS\n");
    for (const cli_option *option = cli_general_options; option->name; option++)
        write_option(output, option);
    kt_output_write_string(output, ".SH COMMANDS\n");
    const cli_command *command;
    for (size_t index = 0; (command = cli_get_command(table, index)); index++)
        write_command(output, command);
    kt_output_write_string(
        output, ".SH ENVIRONMENT\n"
                ".TP\n.B NO_COLOR\nTurns colour off.\n"
                ".TP\n.B TMPDIR\nWhere a pipe or gzip input, and a large export, are spooled.\n"
                ".SH EXIT STATUS\n"
                ".TP\n0\nSuccess.\n"
                ".TP\n1\nA file could not be read or written; for diff, check and trend, a "
                "regression or an exceeded limit.\n"
                ".TP\n2\nA usage error.\n"
                ".TP\n3\ndiff, check or trend could not evaluate its input.\n");
}
