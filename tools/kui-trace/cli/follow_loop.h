/* The polling loop of `dump --follow` and `stats --follow`. */
#ifndef CLI_FOLLOW_LOOP_H
#define CLI_FOLLOW_LOOP_H

#include "kui-trace/cli/command.h"

/* Makes SIGINT and SIGTERM end the loop instead of the program. Returns false and sets a usage
 * error if the first operand is standard input, or if a range or input option is present. */
[[nodiscard]] bool cli_start_following(cli_context *context);

/* Returns whether SIGINT or SIGTERM was received since cli_start_following. */
bool cli_is_interrupted(void);

/* Sleeps for the polling period. Returns false if interrupted, or if standard output is closed. */
bool cli_wait_for_next_poll(void);

#endif
