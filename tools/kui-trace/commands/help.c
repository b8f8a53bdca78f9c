#include "kui-trace/cli/help.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/man_page.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/commands/commands.h"

static bool run_help(cli_context *context) {
    const char *name = context->operands.count ? context->operands.items[0] : nullptr;
    const cli_command *command = name ? cli_find_command(context->command_table, name) : nullptr;
    if (name && !command)
        return cli_fail_usage(context, "unknown command %s", name);
    if (cli_count_option(context, "man"))
        cli_write_man_page(context->output.output, context->command_table);
    else if (command)
        cli_write_command_help(context->output, command);
    else
        cli_write_overview(context->output, context->command_table);
    return true;
}

static const cli_option help_options[] = {
    {.name = "man", .help = "Write the whole manual page, in roff"}, {}};

const cli_command help_command = {.name = "help",
                                  .operands = "[COMMAND]",
                                  .summary = "Show how to use a command",
                                  .description = "Lists the commands, or shows how to use one.",
                                  .options = {help_options},
                                  .examples = {"help frames", "help --man > kui-trace.1"},
                                  .run = run_help};
