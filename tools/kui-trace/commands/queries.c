/* The commands that run one query on one input. */
#include "base/number_parse.h"
#include "import/detect.h"
#include "index/recording.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/profile_commands.h"
#include "kui-trace/commands/profile_options.h"
#include "kui-trace/commands/query_options.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "query/dispatch.h"
#include "query/result.h"
#include "report/next_command.h"
#include "report/query/result_writer.h"

static bool parse_subject(cli_context *context, kt_query *query) {
    if (context->operands.count < 2)
        return true;
    const char *operand = context->operands.items[1];
    bool is_span = query->question == KT_ASK_SPAN;
    if (kt_parse_u64(kt_text_of(operand), &query->subject) &&
        (!is_span || query->subject <= UINT32_MAX))
        return true;
    return cli_fail_usage(context, "invalid %s '%s': expected an integer from 0 to 2^%d - 1",
                          is_span ? "span id" : "frame number", operand, is_span ? 32 : 64);
}

/* A suggested command has to read the input the same way, or its frames and ids would differ. */
static void write_input_options(kt_output *output, const cli_context *context) {
    for (size_t i = 0; i < context->options.count; i++) {
        const cli_parsed_option *parsed = &context->options.items[i];
        for (const cli_option *option = cli_input_options; option->name; option++) {
            if (!cli_option_has_name(parsed, option->name))
                continue;
            kt_output_printf(output, " --%s ", option->name);
            kt_write_shell_word(output, kt_text_of(parsed->value));
        }
    }
}

static bool query_recording(cli_context *context, const kt_recording *recording,
                            const cli_query *parsed) {
    kt_query_result *result = kt_query_execute(recording, &parsed->query, &context->error);
    if (!result)
        return false;
    if (cli_is_selection_empty(&result->base))
        cli_warn_of_empty_selection(recording);
    cli_warn_of_omitted_rows(parsed->format, result->base.matched, result->base.count);
    kt_output input_options;
    kt_output_init(&input_options);
    write_input_options(&input_options, context);
    cli_start_streaming();
    kt_write_result(context->output, parsed->format, result, kt_output_get_string(&input_options));
    kt_output_propagate_error(context->output.output, &input_options);
    kt_output_free(&input_options);
    kt_query_result_free(result);
    return true;
}

static bool query_input(cli_context *context, const cli_query *parsed) {
    kt_input input;
    if (!cli_open_input(context, context->operands.items[0], &input))
        return false;
    if (!strcmp(context->command->name, "spans") && kt_input_is_profile(&input)) {
        bool has_succeeded = cli_list_profile_functions(context, &input, parsed);
        kt_input_close(&input);
        return has_succeeded;
    }
    cli_warn_of_profile_options(context);
    kt_recording *recording = cli_open_recording_input(context, &input);
    if (!recording)
        return false;
    bool has_succeeded = query_recording(context, recording, parsed);
    kt_recording_free(recording);
    return has_succeeded;
}

/* Each command has the name of its kt_question. */
static bool run_query_command(cli_context *context) {
    kt_question question = KT_ASK_SUMMARY;
    while (strcmp(kt_question_name(question), context->command->name) != 0)
        question++;
    cli_query parsed;
    if (!cli_parse_query(context, question, "", &parsed))
        return false;
    bool has_succeeded = parse_subject(context, &parsed.query) && query_input(context, &parsed);
    cli_query_free(&parsed);
    return has_succeeded;
}

#define SORT_OPTION(keys)                                                                          \
    {.name = "sort",                                                                               \
     .value_name = "KEY",                                                                          \
     .help = "Sort by one of these, the first by default",                                         \
     .choices = (keys)}

#define SCOPE_OPTIONS cli_range_options, cli_frame_filter_options
#define LIST_OPTIONS cli_direction_options, cli_list_options, cli_input_options

const cli_command summary_command = {
    .name = "summary",
    .operands = "IN",
    .summary = "Frame times, hitches and the worst frames",
    .description =
        "Start here. Shows frames by verdict, the top causes of hitches, the distributions of "
        "work, pacing, input latency and phases, the five longest stalls, and the longest burns.\n"
        "For a trace without frames, shows the tracks and the spans with the most self time.",
    .options = {SCOPE_OPTIONS, cli_json_options, cli_input_options},
    .examples = {"summary app.kuitrace", "summary app.kuitrace --time 1s:3s --json"},
    .run = run_query_command};

static const cli_option hitches_options[] = {SORT_OPTION("lost frames worst name"), {}};

const cli_command hitches_command = {
    .name = "hitches",
    .operands = "IN",
    .summary = "List hitches by cause, most time lost first",
    .description =
        "A frame's stall is its work plus the time that the main thread was busy in its gap. "
        "Frames that were built for one present count together. A hitch is a stall over the frame "
        "budget, "
        "and the excess is time lost.\n"
        "Its cause is the span name with the most self time in the stall, or (untimed) or (render) "
        "if that is larger.",
    .options = {SCOPE_OPTIONS, hitches_options, LIST_OPTIONS},
    .examples = {"hitches app.kuitrace", "hitches app.kuitrace --frame-budget 4ms --sort frames"},
    .run = run_query_command};

static const cli_option frames_options[] = {SORT_OPTION("work stall frame start latency"), {}};

const cli_command frames_command = {
    .name = "frames",
    .operands = "IN",
    .summary = "List frames, each with its verdict",
    .description =
        "Lists frames with their work, their stall, their latency from input to present, "
        "and what took the time.",
    .options = {SCOPE_OPTIONS, frames_options, LIST_OPTIONS},
    .examples = {"frames app.kuitrace --verdict slow,late", "frames app.kuitrace --sort latency",
                 "frames app.kuitrace --all --sort frame --format csv"},
    .run = run_query_command};

const cli_command frame_command = {
    .name = "frame",
    .operands = "IN NUMBER",
    .summary = "Explain one frame",
    .description =
        "Gives a frame's verdict and cause in a sentence, the path from input to screen, "
        "its spans with their self times, its holders, and the components that were "
        "drawn fresh.",
    .options = {cli_json_options, cli_input_options},
    .examples = {"frame app.kuitrace 21"},
    .run = run_query_command};

static const cli_option spans_options[] = {{.name = "by",
                                            .value_name = "GROUP",
                                            .help = "One row for each",
                                            .choices = "name origin track"},
                                           SORT_OPTION("self total worst calls name"),
                                           {}};

const cli_command spans_command = {
    .name = "spans",
    .operands = "IN",
    .summary = "List self and total time by span name",
    .description = "Sums spans by name and origin. Self time is a span's duration minus its "
                   "children's. A fill span is listed under the component that it drew.\n"
                   "For a profile, lists each function's self and total weight over all its call "
                   "paths, counting recursion once.",
    .options = {SCOPE_OPTIONS, cli_span_filter_options, spans_options, LIST_OPTIONS,
                cli_profile_options},
    .examples = {"spans app.kuitrace --verdict slow", "spans app.kuitrace --by origin",
                 "spans app.kuitrace --name kit --sort calls", "spans cpu.pprof --sort total"},
    .run = run_query_command};

const cli_command span_command = {
    .name = "span",
    .operands = "IN ID",
    .summary = "Show one span, its callers and children",
    .description =
        "Shows one span's times, frame, ancestors and children. frame and spans list the "
        "ids.",
    .options = {cli_json_options, cli_input_options},
    .examples = {"span app.kuitrace 120"},
    .run = run_query_command};

static const cli_option burns_options[] = {SORT_OPTION("frames cost start"), {}};

const cli_command burns_command = {
    .name = "burns",
    .operands = "IN",
    .summary = "List runs of frames without input",
    .description =
        "A burn is 30 or more consecutive frames without input, each beginning within 100 ms of "
        "the previous one. Lists each with its cost, the input before it, and its causes and "
        "holders, "
        "counted in frames. A burn is listed completely if any of its frames is selected.",
    .options = {SCOPE_OPTIONS, burns_options, LIST_OPTIONS},
    .examples = {"burns app.kuitrace --sort cost"},
    .run = run_query_command};

static const cli_option components_options[] = {SORT_OPTION("fresh placed total name"), {}};

const cli_command components_command = {
    .name = "components",
    .operands = "IN",
    .summary = "List components: replayed, or drawn fresh and why",
    .description = "Counts how often each component was placed, replayed and drawn fresh, with the "
                   "reasons for drawing it fresh.",
    .options = {SCOPE_OPTIONS, components_options, LIST_OPTIONS},
    .examples = {"components app.kuitrace --verdict burn"},
    .run = run_query_command};

static const cli_option counters_options[] = {SORT_OPTION("name"), {}};

const cli_command counters_command = {
    .name = "counters",
    .operands = "IN",
    .summary = "List counters and gauges",
    .description = "Lists each counter's average per frame and maximum, and each gauge's last, "
                   "minimum and maximum value.",
    .options = {SCOPE_OPTIONS, counters_options, LIST_OPTIONS},
    .examples = {"counters app.kuitrace --frames 100:200"},
    .run = run_query_command};

static const cli_option marks_options[] = {SORT_OPTION("start name"), {}};

const cli_command marks_command = {.name = "marks",
                                   .operands = "IN",
                                   .summary = "List marks",
                                   .description = "Lists the instants that the program marked.",
                                   .options = {SCOPE_OPTIONS, marks_options, LIST_OPTIONS},
                                   .examples = {"marks app.kuitrace --all"},
                                   .run = run_query_command};
