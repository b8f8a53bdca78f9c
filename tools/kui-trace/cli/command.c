#include "kui-trace/cli/command.h"

const cli_option cli_general_options[] = {
    {.name = "help", .letter = 'h', .help = "Show how to use a command"},
    {.name = "version", .help = "Show the version"},
    {.name = "threads", .value_name = "N", .help = "Use at most N threads (one per available CPU)"},
    {}};

const cli_command *cli_get_command(const cli_command_group *table, size_t index) {
    for (const cli_command_group *group = table; group->title; group++)
        for (size_t i = 0; i < CLI_MAX_GROUP_COMMANDS && group->commands[i]; i++)
            if (!index--)
                return group->commands[i];
    return nullptr;
}

const cli_command *cli_find_command(const cli_command_group *table, const char *name) {
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(table, i)); i++)
        if (!strcmp(command->name, name))
            break;
    return command;
}

const cli_option *cli_command_get_option(const cli_command *command, size_t index) {
    for (size_t i = 0; i < CLI_MAX_OPTION_LISTS && command->options[i]; i++)
        for (const cli_option *option = command->options[i]; option->name; option++)
            if (!index--)
                return option;
    return nullptr;
}

const cli_option *cli_command_find_option(const cli_command *command, const char *name) {
    const cli_option *option;
    for (size_t i = 0; (option = cli_command_get_option(command, i)); i++)
        if (!strcmp(option->name, name))
            break;
    return option;
}
