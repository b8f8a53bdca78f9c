/* The options that control how sampled profiles are read. */
#ifndef CLI_COMMANDS_PROFILE_OPTIONS_H
#define CLI_COMMANDS_PROFILE_OPTIONS_H

#include "calltree/call_tree.h"
#include "import/profile/builder.h"
#include "kui-trace/cli/command.h"

/* --sample-type, --event-filter, --countname, --duration, --frame-count, --pid and others. */
extern const cli_option cli_profile_options[];

/* stackcollapse-perf.pl's --all, for the commands that have no other option of that name. */
extern const cli_option cli_annotate_all_options[];

/* Fills `request` from the options, to read one input into KT_TREE_AFTER with its messages on
 * standard error. --duration and --frame-count may have a value for each of two inputs, and `side`
 * selects one. Returns false and sets a usage error for an invalid value. */
[[nodiscard]] bool cli_parse_profile_request(cli_context *context, kt_tree_side side,
                                             kt_profile_request *request);

/* Prints a warning for each profile option on the command line, for an input that is a recording.
 */
void cli_warn_of_profile_options(const cli_context *context);

/* Returns false and sets a usage error if the command line has an option that selects frames or
 * tracks, which the profile `input_name` does not have. */
[[nodiscard]] bool cli_reject_timeline_options(cli_context *context, const char *input_name);

#endif
