/* Messages on standard error. */
#ifndef CLI_DIAGNOSTICS_H
#define CLI_DIAGNOSTICS_H

#include "base/compiler.h"
#include "kuitrace/base.h"

/* Writes "kui-trace: ", the formatted text with control characters escaped, and a newline. */
KT_PRINTF(1, 2) void cli_print_message(const char *format, ...);

/* Writes `text` as it is. A write error is ignored, since there is nowhere to report it. */
void cli_write_stderr(kt_text text);

/* Returns whether `fd` is a terminal that supports escape sequences. */
bool cli_is_terminal(int fd);

#endif
