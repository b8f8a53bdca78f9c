#include "kui-trace/commands/query_options.h"

#include "base/text.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "timeline/selection.h"

const cli_option cli_json_options[] = {{.name = "json", .help = "Write JSON"}, {}};

#define FORMAT_CHOICES "text json csv"
static constexpr kt_report_format FORMAT_BY_CHOICE[] = {
    KT_REPORT_FORMAT_TEXT, KT_REPORT_FORMAT_JSON, KT_REPORT_FORMAT_CSV};

const cli_option cli_list_options[] = {
    {.name = "limit", .value_name = "N", .help = "Show at most N rows (20)"},
    {.name = "all", .help = "Show every row"},
    {.name = "format",
     .value_name = "FORMAT",
     .help = "The output format",
     .choices = FORMAT_CHOICES},
    {.name = "json", .help = "Short for --format json"},
    {}};

const cli_option cli_direction_options[] = {
    {.name = "asc", .help = "Sort ascending"}, {.name = "desc", .help = "Sort descending"}, {}};

const cli_option cli_span_filter_options[] = {
    {.name = "name",
     .value_name = "TEXT",
     .help = "Only spans whose name contains TEXT, ignoring case"},
    {.name = "origin",
     .value_name = "LIST",
     .help = "Only spans from kui, host, or these extensions or categories"},
    {.name = "hide-name", .value_name = "NAME", .help = "Exclude the spans of exactly this name"},
    {.name = "min-us", .value_name = "N", .help = "Exclude spans shorter than N microseconds"},
    {.name = "include-devtools", .help = "Include the spans named devtools, which are hidden"},
    {}};

static void remove_hidden_name(cli_query *result, kt_text name) {
    size_t retained_count = 0;
    for (size_t i = 0; i < result->hidden_names.count; i++)
        if (!kt_text_equals(result->hidden_names.items[i], name))
            result->hidden_names.items[retained_count++] = result->hidden_names.items[i];
    result->hidden_names.count = retained_count;
}

/* Returns false if an allocation fails. */
static bool apply_filter_option(cli_query *result, const cli_parsed_option *option) {
    if (cli_option_has_name(option, "hide-name"))
        return KT_VECTOR_PUSH(result->hidden_names, kt_text_of(option->value));
    if (cli_option_has_name(option, "name"))
        result->query.filter.name = kt_text_of(option->value);
    if (cli_option_has_name(option, "include-devtools"))
        remove_hidden_name(result, KT_TEXT("devtools"));
    const char *origins = cli_option_has_name(option, "origin") ? option->value : nullptr;
    for (kt_text origin; cli_read_list_item(&origins, &origin);)
        if (!KT_VECTOR_PUSH(result->origins, origin))
            return false;
    return true;
}

static bool parse_span_filter(cli_context *context, cli_query *result) {
    kt_span_filter *filter = &result->query.filter;
    if (!KT_VECTOR_APPEND_ARRAY(result->hidden_names, filter->hidden, filter->hidden_count))
        return kt_fail_memory(&context->error);
    for (size_t i = 0; i < context->options.count; i++)
        if (!apply_filter_option(result, &context->options.items[i]))
            return kt_fail_memory(&context->error);
    filter->origins = result->origins.items;
    filter->origin_count = result->origins.count;
    filter->hidden = result->hidden_names.items;
    filter->hidden_count = result->hidden_names.count;
    return cli_parse_u64_option(context, "min-us", &filter->min_us);
}

static bool parse_sort_order(cli_context *context, kt_query *query) {
    size_t choice_index;
    if (!cli_parse_choice_option(context, "sort", &choice_index))
        return false;
    const char *key_name = cli_get_option(context, "sort");
    for (kt_sort_key key = 0; key_name && key < KT_SORT_KEY_COUNT; key++)
        if (!strcmp(kt_sort_key_name(key), key_name))
            kt_query_sort(query, key);
    for (size_t i = 0; i < context->options.count; i++) {
        const cli_parsed_option *option = &context->options.items[i];
        if (cli_option_has_name(option, "asc") || cli_option_has_name(option, "desc"))
            query->descending = cli_option_has_name(option, "desc");
    }
    return true;
}

static bool parse_limit(cli_context *context, kt_query *query) {
    size_t limit_count = cli_count_option(context, "limit");
    size_t all_count = cli_count_option(context, "all");
    if (limit_count + all_count > 1)
        return cli_fail_usage(context, "expected at most one --limit or --all");
    if (!cli_parse_u64_option(context, "limit", &query->limit))
        return false;
    if (limit_count)
        query->limit = kt_min(query->limit, INT64_MAX);
    if (all_count)
        query->limit = KT_ABSENT;
    return true;
}

static bool parse_grouping(cli_context *context, kt_query *query) {
    size_t choice_index;
    if (!cli_parse_choice_option(context, "by", &choice_index))
        return false;
    const char *grouping = cli_get_option(context, "by");
    query->by_origin = grouping && !strcmp(grouping, "origin");
    if (grouping && !strcmp(grouping, "track"))
        query->question = KT_ASK_TRACKS;
    return true;
}

bool cli_parse_query(cli_context *context, kt_question question, const char *range_prefix,
                     cli_query *result) {
    *result = (cli_query){.query = kt_query_of(question)};
    size_t format_index = 0;
    if (!cli_parse_scope(context, range_prefix, &result->scope) ||
        !parse_sort_order(context, &result->query) || !parse_limit(context, &result->query) ||
        !parse_grouping(context, &result->query) ||
        !cli_parse_format_option(context, &format_index))
        return false;
    result->query.scope = result->scope.scope;
    result->format = FORMAT_BY_CHOICE[format_index];
    if (parse_span_filter(context, result))
        return true;
    cli_query_free(result);
    return false;
}

void cli_query_free(cli_query *query) {
    KT_VECTOR_FREE(query->origins);
    KT_VECTOR_FREE(query->hidden_names);
}

bool cli_is_selection_empty(const kt_result *result) {
    return !kt_scope_is_unfiltered(&result->query.scope) && !result->extent.frame_count &&
           !result->extent.interval_count;
}

void cli_warn_of_omitted_rows(kt_report_format format, size_t matched_count, size_t row_count) {
    if (format == KT_REPORT_FORMAT_CSV && matched_count > row_count)
        cli_print_message("wrote %zu of %zu rows; --all writes all rows", row_count, matched_count);
}
