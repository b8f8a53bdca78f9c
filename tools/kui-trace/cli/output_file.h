/* The files that commands write. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "kui-trace/cli/command.h"

typedef enum cli_content { CLI_TEXT, CLI_BINARY, CLI_ALWAYS_GZIPPED } cli_content;

/* --force. Every command that calls cli_open_output must list it. */
extern const cli_option cli_output_options[];

/* Opens `output` on standard output. Returns false and sets `context->error` on failure. */
[[nodiscard]] bool cli_open_stdout(cli_context *context, kt_output *output);

/* Opens `output` on `path`, gzipped if it ends in ".gz". The incomplete file is removed if a signal
 * terminates the program. Returns false and sets `context->error` if `path` cannot be opened, is
 * another operand's file, or holds a recording, trace, profile or baseline of a format other than
 * `format_name`, without --force; or if binary data would be written to a terminal. `output` must
 * be passed to cli_close_output in either case. */
[[nodiscard]] bool cli_open_output(cli_context *context, const char *path, const char *format_name,
                                   cli_content content, kt_output *output);

/* Commits the file if `is_complete`, and frees `output`. Returns whether it was committed. */
[[nodiscard]] bool cli_close_output(cli_context *context, bool is_complete, kt_output *output);

#endif
