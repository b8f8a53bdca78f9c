/* The program's commands, grouped by task. */
#ifndef CLI_COMMAND_TABLE_H
#define CLI_COMMAND_TABLE_H

#include "kui-trace/cli/command.h"

extern const cli_command_group cli_command_table[];

#endif
