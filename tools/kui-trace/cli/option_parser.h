/* Splits the command line into a command, operands and options. */
#ifndef CLI_OPTION_PARSER_H
#define CLI_OPTION_PARSER_H

#include "kui-trace/cli/command.h"

/* Sets the command, operands and options of `context` from `argv`, using `context->command_table`.
 * The command stays null if `argv` names none. Returns false and sets `context->error` for an
 * unknown command or option, or a missing or unexpected option value. */
[[nodiscard]] bool cli_parse_arguments(cli_context *context, int argc, char **argv);

/* Returns false and sets `context->error` unless `context->command` accepts every parsed option and
 * the number of operands. */
[[nodiscard]] bool cli_validate_arguments(cli_context *context);

#endif
