#include "kui-trace/commands/scope_options.h"

#include "base/number_parse.h"
#include "base/text.h"
#include "kui-trace/cli/option_values.h"

const cli_option cli_range_options[] = {
    {.name = "frames",
     .value_name = "A:B",
     .help = "Only the frames numbered A to B, both included"},
    {.name = "time",
     .value_name = "A:B",
     .help = "Only the frames that overlap an interval, such as 41s:43.5s; without frames, the "
             "interval itself"},
    {}};

const cli_option cli_comparison_range_options[] = {
    {.name = "before-frames",
     .value_name = "A:B",
     .help = "Of BEFORE, only the frames numbered A to B"},
    {.name = "before-time",
     .value_name = "A:B",
     .help = "Of BEFORE, only the frames that overlap an interval"},
    {.name = "after-frames",
     .value_name = "A:B",
     .help = "Of AFTER, only the frames numbered A to B"},
    {.name = "after-time",
     .value_name = "A:B",
     .help = "Of AFTER, only the frames that overlap an interval"},
    {}};

const cli_option cli_min_duration_options[] = {
    {.name = "min-us", .value_name = "N", .help = "Omit spans shorter than N microseconds"}, {}};

const cli_option cli_frame_filter_options[] = {
    {.name = "verdict",
     .value_name = "LIST",
     .help = "Only frames with one of these verdicts, separated by commas",
     .choices = "late blocked slow waited wasted burn fine"},
    {.name = "hide-unchanged", .help = "Omit frames that drew nothing new"},
    {}};

bool cli_read_list_item(const char **list, kt_text *item) {
    if (!*list)
        return false;
    *item = (kt_text){*list, strcspn(*list, ",")};
    *list = item->data[item->size] ? item->data + item->size + 1 : nullptr;
    return true;
}

static bool parse_time_us(kt_text text, uint64_t *time_us) {
    return kt_parse_duration(text, 1000, time_us);
}

static bool parse_range(cli_context *context, const cli_parsed_option *option, kt_range range,
                        kt_scope *scope) {
    if (scope->range != KT_RANGE_WHOLE)
        return cli_fail_usage(context, "--%s: an input takes one range, of frames or of time",
                              option->name);
    scope->range = range;
    bool is_frame_range = range == KT_RANGE_FRAMES;
    bool (*parse_endpoint)(kt_text, uint64_t *) = is_frame_range ? kt_parse_u64 : parse_time_us;
    const char *value = option->value, *colon = strchr(value, ':');
    if (!colon || !parse_endpoint((kt_text){value, (size_t)(colon - value)}, &scope->from) ||
        !parse_endpoint(kt_text_of(colon + 1), &scope->to))
        return cli_fail_usage(context, "--%s takes %s, not '%s'", option->name,
                              is_frame_range ? "two frame numbers, as in 100:250"
                                             : "two times in us, ms or s, as in 500ms:2.5s",
                              value);
    if (is_frame_range ? scope->from > scope->to : scope->from >= scope->to)
        return cli_fail_usage(context, "--%s %s: the end must %s the start", option->name, value,
                              is_frame_range ? "not be below" : "come after");
    return true;
}

/* Returns the verdict called `name`, or KT_VERDICT_NONE. */
static kt_verdict_kind find_verdict(kt_text name) {
    for (kt_verdict_kind kind = KT_VERDICT_LATE; kind < KT_VERDICT_COUNT; kind++)
        if (kt_text_equals(name, kt_text_of(kt_verdict_name(kind))))
            return kind;
    return KT_VERDICT_NONE;
}

static bool parse_verdicts(cli_context *context, const char *list, cli_scope *result) {
    for (kt_text item; cli_read_list_item(&list, &item);) {
        if (result->scope.verdict_count == CLI_MAX_VERDICTS)
            return cli_fail_usage(context, "--verdict exceeds the limit of %zu items",
                                  CLI_MAX_VERDICTS);
        if (kt_text_equals(item, KT_TEXT("hitch")))
            return cli_fail_usage(context, "invalid --verdict 'hitch': a hitch is not a verdict; "
                                           "list hitches with `hitches` or `frames --sort stall`");
        size_t choice_index;
        if (!cli_parse_choice(context, "verdict", item, &choice_index))
            return false;
        result->verdicts[result->scope.verdict_count++] = find_verdict(item);
    }
    return true;
}

static bool parse_scope_option(cli_context *context, const cli_parsed_option *option,
                               const char *prefix, cli_scope *result) {
    if (cli_option_has_name(option, "verdict"))
        return parse_verdicts(context, option->value, result);
    if (strncmp(option->name, prefix, strlen(prefix)) != 0)
        return true;
    const char *name = option->name + strlen(prefix);
    if (!strcmp(name, "frames"))
        return parse_range(context, option, KT_RANGE_FRAMES, &result->scope);
    if (!strcmp(name, "time"))
        return parse_range(context, option, KT_RANGE_TIME, &result->scope);
    return true;
}

bool cli_parse_scope(cli_context *context, const char *prefix, cli_scope *result) {
    result->scope = (kt_scope){.verdicts = result->verdicts,
                               .hide_unchanged = cli_count_option(context, "hide-unchanged")};
    for (size_t i = 0; i < context->options.count; i++)
        if (!parse_scope_option(context, &context->options.items[i], prefix, result))
            return false;
    return true;
}
