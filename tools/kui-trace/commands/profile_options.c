#include "kui-trace/commands/profile_options.h"

#include "base/number_parse.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"

const cli_option cli_profile_options[] = {
    {.name = "sample-type",
     .value_name = "TYPE",
     .help = "The value to read from a profile that has several, such as alloc_objects"},
    {.name = "event-filter",
     .value_name = "EVENT",
     .help = "The event to read from perf script output (the first)"},
    {.name = "countname",
     .value_name = "TEXT",
     .help = "The unit of a profile's weights (samples); bytes are shown as KiB and MiB"},
    {.name = "duration",
     .value_name = "TIME",
     .help = "The time that a profile covers, for rates per second; A,B for two inputs"},
    {.name = "frame-count",
     .value_name = "N",
     .help = "The frames that a profile covers, for rates per frame; A,B for two inputs"},
    {.name = "weights",
     .value_name = "N",
     .help = "The number of weights on each line of folded stacks (detected)",
     .choices = "1 2"},
    {.name = "pid", .help = "Append the process id to each root of perf script output"},
    {.name = "tid", .help = "Append the process and thread ids"},
    {.name = "kernel", .help = "Mark perf's kernel functions with _[k]"},
    {.name = "jit", .help = "Mark perf's JIT-compiled functions with _[j]"},
    {.name = "addrs", .help = "Include the address in the names of perf's unknown symbols"},
    {}};

const cli_option cli_annotate_all_options[] = {{.name = "all", .help = "Short for --kernel --jit"},
                                               {}};

static void print_message(void *, const char *message) {
    cli_print_message("%s", message);
}

static bool parse_duration_ns(kt_text text, uint64_t *duration_ns) {
    return kt_parse_duration(text, 1, duration_ns);
}

/* Parses the option `name`, whose value is "VALUE" or "BEFORE,AFTER", for `side`. */
static bool parse_side_value(cli_context *context, const char *name, kt_tree_side side,
                             bool (*parse_value)(kt_text, uint64_t *), const char *example,
                             uint64_t *value) {
    const char *argument = cli_get_option(context, name);
    if (!argument)
        return true;
    const char *comma = strchr(argument, ',');
    if (comma && context->operands.count < 2)
        return cli_fail_usage(context, "invalid --%s '%s': two values require two inputs", name,
                              argument);
    kt_text texts[] = {[KT_TREE_BEFORE] = {argument, strcspn(argument, ",")},
                       [KT_TREE_AFTER] = kt_text_of(comma ? comma + 1 : argument)};
    if (!parse_value(texts[side], value) || !*value)
        return cli_fail_usage(context, "invalid --%s '%s': expected a positive value such as %s",
                              name, argument, example);
    return true;
}

bool cli_parse_profile_request(cli_context *context, kt_tree_side side,
                               kt_profile_request *request) {
    bool should_annotate_all =
        cli_count_option(context, "all") &&
        cli_command_find_option(context->command, "all") == cli_annotate_all_options;
    *request = (kt_profile_request){
        .options = {.struct_size = sizeof(kt_profile_options),
                    .message_handler = {.report = print_message},
                    .sample_type = cli_get_option(context, "sample-type"),
                    .event_filter = cli_get_option(context, "event-filter"),
                    .unit_name = cli_get_option(context, "countname"),
                    .should_include_pid = cli_count_option(context, "pid"),
                    .should_include_tid = cli_count_option(context, "tid"),
                    .should_annotate_kernel =
                        should_annotate_all || cli_count_option(context, "kernel"),
                    .should_annotate_jit = should_annotate_all || cli_count_option(context, "jit"),
                    .should_include_addresses = cli_count_option(context, "addrs")},
        .progress = context->open_options.progress,
        .thread_pool = context->open_options.thread_pool};
    size_t choice_index = 0;
    if (!cli_parse_choice_option(context, "weights", &choice_index))
        return false;
    if (cli_count_option(context, "weights"))
        request->options.weight_count = (uint32_t)choice_index + 1;
    return parse_side_value(context, "duration", side, parse_duration_ns, "30s",
                            &request->options.duration_ns) &&
           parse_side_value(context, "frame-count", side, kt_parse_u64, "600",
                            &request->options.frame_count);
}

void cli_warn_of_profile_options(const cli_context *context) {
    for (const cli_option *option = cli_profile_options; option->name; option++)
        if (cli_count_option(context, option->name))
            cli_print_message("warning: --%s is for folded stacks and other profiles, and has no "
                              "effect on a recording",
                              option->name);
}

bool cli_reject_timeline_options(cli_context *context, const char *input_name) {
    const cli_option *const lists[] = {cli_range_options, cli_frame_filter_options,
                                       cli_comparison_range_options, cli_input_options};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(lists); i++)
        for (const cli_option *option = lists[i]; option->name; option++)
            if (cli_count_option(context, option->name) && strcmp(option->name, "from") != 0)
                return cli_fail_usage(context,
                                      "%s: --%s requires a recording or a trace; a profile has no "
                                      "frames, tracks or times",
                                      input_name, option->name);
    return true;
}
