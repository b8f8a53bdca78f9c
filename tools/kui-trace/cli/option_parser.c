#include "kui-trace/cli/option_parser.h"

#include "base/memory.h"
#include "render/styled_output.h"

#include <assert.h>
#include <getopt.h>

static constexpr size_t MAX_OPTION_COUNT = 256;
/* getopt_long's result for an operand, when the option string starts with '-'. */
static constexpr int OPERAND_CODE = 1;
/* Options without a letter are numbered from here, above all character codes. */
static constexpr int FIRST_LONG_OPTION_CODE = 256;

/* getopt_long's arguments for the options of all commands, since options may precede the command.
 */
typedef struct option_table {
    struct option long_options[MAX_OPTION_COUNT + 1];
    char short_options[2 * MAX_OPTION_COUNT + 3];
    size_t count;
} option_table;

static void register_option(option_table *table, const cli_option *option) {
    int has_argument = option->value_name ? required_argument : no_argument;
    for (size_t i = 0; i < table->count; i++) {
        if (!strcmp(table->long_options[i].name, option->name)) {
            assert(table->long_options[i].has_arg == has_argument);
            return;
        }
    }
    assert(table->count < MAX_OPTION_COUNT);
    if (option->letter) {
        char *end = strchr(table->short_options, '\0');
        end[0] = option->letter;
        end[1] = option->value_name ? ':' : '\0';
    }
    int code = option->letter ? option->letter : FIRST_LONG_OPTION_CODE + (int)table->count;
    table->long_options[table->count++] =
        (struct option){option->name, has_argument, nullptr, code};
}

static void register_all_options(option_table *table, const cli_command_group *command_table) {
    const cli_option *option;
    for (option = cli_general_options; option->name; option++)
        register_option(table, option);
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(command_table, i)); i++)
        for (size_t j = 0; (option = cli_command_get_option(command, j)); j++)
            register_option(table, option);
}

static const struct option *find_option_by_code(const option_table *table, int code) {
    for (const struct option *option = table->long_options; option->name; option++)
        if (option->val == code)
            return option;
    return nullptr;
}

/* `argument` is the element of argv for which getopt_long returned `code`. */
static bool add_option(cli_context *context, const option_table *table, int code,
                       const char *argument) {
    bool is_error = code == '?' || code == ':';
    const struct option *option = find_option_by_code(table, is_error ? optopt : code);
    size_t length = strcspn(argument, "=");
    /* Abbreviations are rejected: they would break when a later version adds an option. */
    if (!option || (argument[1] == '-' && length - 2 != strlen(option->name)))
        return cli_fail_usage(context, "unknown option %.*s", (int)length, argument);
    if (is_error)
        return cli_fail_usage(context, "--%s %s value", option->name,
                              code == ':' ? "needs a" : "takes no");
    cli_parsed_option parsed = {option->name, option->has_arg ? optarg : nullptr};
    return kt_check_allocation(KT_VECTOR_PUSH(context->options, parsed), &context->error);
}

/* The first operand is the command name. */
static bool add_operand(cli_context *context, const char *argument) {
    if (context->command)
        return kt_check_allocation(KT_VECTOR_PUSH(context->operands, argument), &context->error);
    context->command = cli_find_command(context->command_table, argument);
    if (!context->command)
        return cli_fail_usage(context, "unknown command %s", argument);
    return true;
}

bool cli_parse_arguments(cli_context *context, int argc, char **argv) {
    option_table table = {.short_options = "-:"};
    register_all_options(&table, context->command_table);
    for (;;) {
        const char *argument = argv[optind];
        int code = getopt_long(argc, argv, table.short_options, table.long_options, nullptr);
        if (code == -1)
            break;
        if (!(code == OPERAND_CODE ? add_operand(context, optarg)
                                   : add_option(context, &table, code, argument)))
            return false;
    }
    /* The operands after "--". */
    for (; optind < argc; optind++)
        if (!add_operand(context, argv[optind]))
            return false;
    return true;
}

static bool is_general_option(const char *name) {
    for (const cli_option *option = cli_general_options; option->name; option++)
        if (!strcmp(option->name, name))
            return true;
    return false;
}

/* Sets a usage error that lists the commands that do accept the option `name`. Returns false. */
static bool reject_option(cli_context *context, const char *name) {
    kt_output command_names;
    kt_output_init(&command_names);
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(context->command_table, i)); i++)
        if (cli_command_find_option(command, name))
            kt_output_printf(&command_names, "%s%s", kt_output_get_size(&command_names) ? ", " : "",
                             command->name);
    kt_error_set(&context->error, KT_ERR_ARGUMENT, "%s does not take --%s, which is for %s",
                 context->command->name, name, kt_output_get_string(&command_names));
    kt_output_free(&command_names);
    return false;
}

static bool validate_operand_count(cli_context *context) {
    const cli_command *command = context->command;
    size_t listed_count = 0, optional_count = 0;
    for (const char *cursor = command->operands; *cursor; cursor++) {
        listed_count += cursor == command->operands || *cursor == ' ';
        optional_count += *cursor == '[';
    }
    size_t count = context->operands.count;
    bool is_variadic = strstr(command->operands, "...");
    if (count < listed_count - optional_count || (count > listed_count && !is_variadic))
        return cli_fail_usage(context, "%s takes %s, but got %zu operand%s", command->name,
                              command->operands, count, kt_get_plural_suffix(count));
    return true;
}

bool cli_validate_arguments(cli_context *context) {
    for (size_t i = 0; i < context->options.count; i++) {
        const char *name = context->options.items[i].name;
        if (!is_general_option(name) && !cli_command_find_option(context->command, name))
            return reject_option(context, name);
    }
    return validate_operand_count(context);
}
