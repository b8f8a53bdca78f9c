/* `spans` and `convert` for an input that is a sampled profile. Each function parses its options
 * from `context`, and on failure returns false and sets `context->error`. */
#ifndef CLI_COMMANDS_PROFILE_COMMANDS_H
#define CLI_COMMANDS_PROFILE_COMMANDS_H

#include "import/detect.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/commands/query_options.h"
#include "kuitrace/export.h"

/* Writes the self and total weight of each function that `parsed` selects to standard output. */
[[nodiscard]] bool cli_list_profile_functions(cli_context *context, const kt_input *input,
                                              const cli_query *parsed);

/* Writes `input` to `output_path` in `format`, and prints the result on standard error. A format
 * that requires a timeline is KT_ERR_FORMAT. */
[[nodiscard]] bool cli_convert_profile(cli_context *context, const kt_input *input,
                                       kt_format format, const char *output_path);

#endif
