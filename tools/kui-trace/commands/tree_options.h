/* The inputs and options that `tree` and `flame` share. */
#ifndef CLI_COMMANDS_TREE_OPTIONS_H
#define CLI_COMMANDS_TREE_OPTIONS_H

#include "calltree/findings.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/commands/profile_options.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "report/tree/finding_format.h"

extern const cli_option cli_tree_options[];

#define CLI_TREE_OPTION_LISTS                                                                      \
    cli_tree_options, cli_range_options, cli_frame_filter_options, cli_comparison_range_options,   \
        cli_input_options, cli_profile_options, cli_annotate_all_options

/* Must not be moved or copied: `view` points to the other members. */
typedef struct cli_tree {
    kt_call_tree *call_tree;
    kt_findings findings;
    kt_tree_report view;
} cli_tree;

/* Builds the finalized tree of the command's operands, or of standard input if there are none. Also
 * applies --flamechart and --factor, if the command has them. No input may be the file
 * `output_path`. On failure, returns false, sets `context->error` and leaves `result` zeroed. */
[[nodiscard]] bool cli_tree_load(cli_context *context, const char *output_path, cli_tree *result);

/* Frees the contents of `tree` and zeroes it. */
void cli_tree_free(cli_tree *tree);

/* Parses the option `name` as a non-negative number or a percentage of at most 100. Leaves `value`
 * and `is_percent` unchanged if it is absent. Returns false and sets a usage error if it is
 * invalid.
 */
[[nodiscard]] bool cli_parse_amount_option(cli_context *context, const char *name, double *value,
                                           bool *is_percent);

#endif
