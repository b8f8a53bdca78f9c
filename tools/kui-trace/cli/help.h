/* Help text, generated from the command definitions. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "kui-trace/cli/command.h"
#include "render/styled_output.h"

#define CLI_TAGLINE "analyze, compare and convert performance traces and profiles"

/* Writes the commands of `table`, by group. */
void cli_write_overview(kt_styled_output styled, const cli_command_group *table);

/* Writes the usage, description, options and examples of `command`. */
void cli_write_command_help(kt_styled_output styled, const cli_command *command);

#endif
