/* The last line of a text report: the command that the reader should run next. */
#ifndef KT_REPORT_NEXT_COMMAND_H
#define KT_REPORT_NEXT_COMMAND_H

#include "render/styled_output.h"

/* A suggested command on the same input. */
typedef struct kt_next_command {
    const char *name;
    char arguments[64]; /* What follows the path; each word has a leading space. */
} kt_next_command;

/* Returns the command `name` with printf-formatted arguments. */
KT_PRINTF(2, 3) kt_next_command kt_make_next_command(const char *name, const char *format, ...);

/* Writes `word` for a POSIX shell, in single quotes if it contains a metacharacter. */
void kt_write_shell_word(kt_output *output, kt_text word);

/* Writes an empty line and "next: kui-trace COMMAND PATH", then `format`, which ends the line. */
KT_PRINTF(4, 5)
void kt_write_next_command(kt_styled_output styled, const char *command, const char *path,
                           const char *format, ...);

#endif
