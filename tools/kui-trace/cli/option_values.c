#include "kui-trace/cli/option_values.h"

#include "base/number_parse.h"
#include "base/text.h"

typedef bool (*value_parser)(cli_context *context, const char *name, kt_text text, void *value);

size_t cli_count_option(const cli_context *context, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < context->options.count; i++)
        count += cli_option_has_name(&context->options.items[i], name);
    return count;
}

const char *cli_get_option(const cli_context *context, const char *name) {
    for (size_t i = context->options.count; i--;)
        if (cli_option_has_name(&context->options.items[i], name))
            return context->options.items[i].value;
    return nullptr;
}

/* Parses every occurrence, so that an invalid value is rejected even if a later one overrides it.
 */
static bool parse_occurrences(cli_context *context, const char *name, void *value,
                              value_parser parse_value) {
    for (size_t i = 0; i < context->options.count; i++) {
        const cli_parsed_option *option = &context->options.items[i];
        if (cli_option_has_name(option, name) &&
            !parse_value(context, name, kt_text_of(option->value), value))
            return false;
    }
    return true;
}

static bool parse_u64_value(cli_context *context, const char *name, kt_text text, void *value) {
    if (!kt_parse_u64(text, value))
        return cli_fail_usage(context, "--%s takes a whole number, not '%s'", name, text.data);
    return true;
}

static bool parse_double_value(cli_context *context, const char *name, kt_text text, void *value) {
    if (!kt_parse_double(text, value))
        return cli_fail_usage(context, "--%s takes a number, not '%s'", name, text.data);
    return true;
}

static bool parse_choice_value(cli_context *context, const char *name, kt_text text, void *index) {
    return cli_parse_choice(context, name, text, index);
}

bool cli_parse_u64_option(cli_context *context, const char *name, uint64_t *value) {
    return parse_occurrences(context, name, value, parse_u64_value);
}

bool cli_parse_double_option(cli_context *context, const char *name, double *value) {
    return parse_occurrences(context, name, value, parse_double_value);
}

bool cli_parse_choice_option(cli_context *context, const char *name, size_t *index) {
    return parse_occurrences(context, name, index, parse_choice_value);
}

bool cli_parse_format_option(cli_context *context, size_t *index) {
    constexpr size_t JSON_INDEX = 1;
    if (!cli_parse_choice_option(context, "format", index))
        return false;
    if (!cli_count_option(context, "json"))
        return true;
    if (cli_count_option(context, "format") && *index != JSON_INDEX)
        return cli_fail_usage(context, "--json contradicts --format %s",
                              cli_get_option(context, "format"));
    *index = JSON_INDEX;
    return true;
}

bool cli_parse_choice(cli_context *context, const char *name, kt_text value, size_t *index) {
    const char *choices = cli_command_find_option(context->command, name)->choices;
    const char *cursor = choices;
    for (*index = 0; *cursor; ++*index) {
        kt_text choice = {cursor, strcspn(cursor, " ")};
        if (kt_text_equals(choice, value))
            return true;
        cursor += choice.size + (cursor[choice.size] == ' ');
    }
    return cli_fail_usage(context, "unknown --%s '%.*s'; choose from: %s", name, (int)value.size,
                          value.data, choices);
}
