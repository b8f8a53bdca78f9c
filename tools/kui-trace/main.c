#include "io/file_sink.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/help.h"
#include "kui-trace/cli/option_parser.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/output_file.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/cli/signals.h"
#include "kui-trace/command_table.h"
#include "kui-trace/commands/recording_input.h"
#include "render/styled_output.h"

#include <unistd.h>

static bool is_color_enabled(void) {
    const char *no_color = getenv("NO_COLOR");
    return cli_is_terminal(STDOUT_FILENO) && !(no_color && *no_color);
}

static void print_usage(void) {
    kt_output text;
    kt_output_init(&text);
    cli_write_overview((kt_styled_output){.output = &text}, cli_command_table);
    cli_write_stderr(kt_output_get_text(&text));
    kt_output_free(&text);
}

static bool run_command_line(cli_context *context, int argc, char **argv) {
    if (!cli_parse_arguments(context, argc, argv))
        return false;
    bool is_help = cli_count_option(context, "help");
    if (cli_count_option(context, "version")) {
        kt_output_printf(context->output.output, "kui-trace %s\n", kt_version());
    } else if (is_help && context->command) {
        cli_write_command_help(context->output, context->command);
    } else if (is_help) {
        cli_write_overview(context->output, cli_command_table);
    } else if (!context->command) {
        print_usage();
        context->exit_status = EXIT_USAGE;
    } else {
        if (!cli_validate_arguments(context) || !cli_parse_open_options(context))
            return false;
        kt_file_sink_set_thread_pool(context->output.output->sink,
                                     context->open_options.thread_pool);
        return context->command->run(context);
    }
    return true;
}

/* Prints `context->error`, and returns the exit status for it. */
static int report_failure(const cli_context *context) {
    if (context->error.status == KT_ERR_CLOSED)
        return context->exit_status;
    const cli_command *command = context->command;
    if (context->error.status == KT_ERR_ARGUMENT) {
        cli_print_message("%s (see kui-trace %s%s--help)", context->error.message,
                          command ? command->name : "", command ? " " : "");
        return EXIT_USAGE;
    }
    cli_print_message("%s", context->error.message);
    return command && command->failure_status ? command->failure_status : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    kt_output output;
    cli_context context = {.command_table = cli_command_table,
                           .output = {.output = &output, .has_color = is_color_enabled()}};
    cli_install_signal_handlers();
    if (cli_is_terminal(STDERR_FILENO))
        cli_start_progress();
    bool has_succeeded =
        cli_open_stdout(&context, &output) && run_command_line(&context, argc, argv);
    cli_clear_progress();
    int exit_status = cli_close_output(&context, has_succeeded, &output) ? context.exit_status
                                                                         : report_failure(&context);
    cli_free_open_options(&context);
    KT_VECTOR_FREE(context.operands);
    KT_VECTOR_FREE(context.options);
    return exit_status;
}
