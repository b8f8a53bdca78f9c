/* The options that select a part of a recording. */
#ifndef CLI_COMMANDS_SCOPE_OPTIONS_H
#define CLI_COMMANDS_SCOPE_OPTIONS_H

#include "kui-trace/cli/command.h"

extern const cli_option cli_range_options[];            /* --frames, --time */
extern const cli_option cli_comparison_range_options[]; /* --before-frames, --after-time, ... */
extern const cli_option cli_frame_filter_options[];     /* --verdict, --hide-unchanged */
extern const cli_option cli_min_duration_options[];     /* --min-us */

constexpr size_t CLI_MAX_VERDICTS = 64;

/* Must not be moved or copied: `scope.verdicts` points to `verdicts`. */
typedef struct cli_scope {
    kt_scope scope;
    kt_verdict_kind verdicts[CLI_MAX_VERDICTS];
} cli_scope;

/* Sets `result` from the frame filters, and from the range options whose names start with `prefix`:
 * "", "before-" or "after-". Returns false and sets a usage error if a value is invalid. */
[[nodiscard]] bool cli_parse_scope(cli_context *context, const char *prefix, cli_scope *result);

/* Sets `item` to the first element of the comma-separated `*list`, and advances `*list` past it.
 * Returns false if `*list` is null, as it is after the last element. */
bool cli_read_list_item(const char **list, kt_text *item);

#endif
