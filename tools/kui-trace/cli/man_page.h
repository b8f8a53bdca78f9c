/* The man page, generated from the command definitions. */
#ifndef CLI_MAN_PAGE_H
#define CLI_MAN_PAGE_H

#include "kui-trace/cli/command.h"

/* Writes the man page for the commands of `table`, in roff. */
void cli_write_man_page(kt_output *output, const cli_command_group *table);

#endif
