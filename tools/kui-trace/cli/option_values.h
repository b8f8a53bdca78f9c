/* Typed access to the parsed options. `name` is always an option's name without its dashes. */
#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

#include "kui-trace/cli/command.h"

static inline bool cli_option_has_name(const cli_parsed_option *option, const char *name) {
    return !strcmp(option->name, name);
}

/* Returns the number of occurrences of the option. */
size_t cli_count_option(const cli_context *context, const char *name);

/* Returns the value of the option's last occurrence, or null if there is none. */
const char *cli_get_option(const cli_context *context, const char *name);

/* Each cli_parse_*_option function stores the value of the option's last occurrence, and leaves its
 * last parameter unchanged if there is none. It returns false and sets a usage error if the value
 * of any occurrence is invalid. */
[[nodiscard]] bool cli_parse_u64_option(cli_context *context, const char *name, uint64_t *value);
[[nodiscard]] bool cli_parse_double_option(cli_context *context, const char *name, double *value);

/* Stores the value's index in the option's `choices`. */
[[nodiscard]] bool cli_parse_choice_option(cli_context *context, const char *name, size_t *index);

/* Parses --format, whose second choice must be "json", together with its shorthand --json. */
[[nodiscard]] bool cli_parse_format_option(cli_context *context, size_t *index);

/* Stores the index of `value` in the `choices` of the option. Returns false and sets a usage error
 * if it is not one of them. */
[[nodiscard]] bool cli_parse_choice(cli_context *context, const char *name, kt_text value,
                                    size_t *index);

#endif
