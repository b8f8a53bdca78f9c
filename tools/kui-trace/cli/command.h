/* Command and option definitions, which drive parsing, help, the man page and completions. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/error.h"
#include "base/vector.h"
#include "kuitrace/recording.h"
#include "render/styled_output.h"

enum cli_exit_status { EXIT_USAGE = 2, EXIT_CANNOT_COMPARE = 3 };

/* Options may precede the command name, so a given `name` must take a value either in every command
 * that defines it or in none. A null `name` terminates a list of options. */
typedef struct cli_option {
    const char *name;       /* Without the leading dashes. */
    const char *value_name; /* The placeholder shown in help; null for a flag. */
    const char *help;       /* One sentence, without a final period. */
    const char *choices;    /* The valid values, separated by spaces; null for any value. */
    char letter;            /* The short option, or 0. */
} cli_option;

typedef struct cli_context cli_context;

constexpr size_t CLI_MAX_OPTION_LISTS = 12;
constexpr size_t CLI_MAX_EXAMPLES = 6;

typedef struct cli_command {
    const char *name;
    /* The operands as shown in usage, separated by spaces. "[NAME]" is optional, and "NAME..." may
     * be repeated. */
    const char *operands;
    const char *summary;     /* One line, for the command list. */
    const char *description; /* Paragraphs separated by "\n"; help wraps them. */
    const cli_option *options[CLI_MAX_OPTION_LISTS];
    const char *examples[CLI_MAX_EXAMPLES]; /* The arguments after "kui-trace ". */
    bool (*run)(cli_context *context); /* Returns false and sets `context->error` on failure. */
    int failure_status; /* 0 means EXIT_FAILURE. KT_ERR_ARGUMENT always gives EXIT_USAGE. */
} cli_command;

constexpr size_t CLI_MAX_GROUP_COMMANDS = 12;

/* The commands for one task. A command table is an array of groups, terminated by a null `title`.
 */
typedef struct cli_command_group {
    const char *title;
    const cli_command *commands[CLI_MAX_GROUP_COMMANDS];
} cli_command_group;

typedef struct cli_parsed_option {
    const char *name;
    const char *value; /* Null for a flag. */
} cli_parsed_option;

/* The state of one invocation of the program. */
struct cli_context {
    const cli_command_group *command_table;
    const cli_command *command; /* Null if the command line names none. */
    KT_VECTOR(const char *) operands;
    KT_VECTOR(cli_parsed_option) options; /* In command-line order. */
    kt_styled_output output;              /* Standard output; flushed when `run` succeeds. */
    kt_open_options open_options;         /* For every input. Set before `run` is called. */
    kt_error error;
    int exit_status; /* Applies on success, and also if the reader of `output` closes its pipe. */
};

/* The options that every command accepts. */
extern const cli_option cli_general_options[];

/* Returns the command at `index` of `table`, counting through all groups, or null past the end. */
const cli_command *cli_get_command(const cli_command_group *table, size_t index);

/* Returns the command of `table` called `name`, or null. */
const cli_command *cli_find_command(const cli_command_group *table, const char *name);

/* Returns the option at `index` of `command`, counting through all lists, or null past the end. */
const cli_option *cli_command_get_option(const cli_command *command, size_t index);

/* Returns the option of `command` called `name`, or null. General options are not searched. */
const cli_option *cli_command_find_option(const cli_command *command, const char *name);

/* Sets a usage error from a printf format, and evaluates to false. */
#define cli_fail_usage(context, ...) kt_fail(&(context)->error, KT_ERR_ARGUMENT, __VA_ARGS__)

#endif
