/* `kui-trace convert`: exports and cuts. */
#include "export/export.h"
#include "import/counters.h"
#include "import/detect.h"
#include "index/recording.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/output_file.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/profile_commands.h"
#include "kui-trace/commands/profile_options.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "render/styled_output.h"

#include <inttypes.h>

/* Browsers limit a string to about twice this, and need several times a file's size to parse it. */
static constexpr uint64_t MAX_LOADABLE_JSON_MB = 256;
static constexpr uint64_t BYTES_PER_MB = 1'000'000;

/* File types that convert does not write, and what to do instead. */
static const struct {
    const char *extensions[8];
    const char *advice;
} foreign_types[] = {
    {{".svg"}, "for a flame graph, use `kui-trace flame IN -o OUT`"},
    {{".html", ".htm"}, "for a page, use `kui-trace report IN -o OUT`"},
    {{".csv", ".tsv", ".xlsx"},
     "for a table, use `kui-trace calls IN`, `kui-trace spans IN --format csv` or "
     "`kui-trace frames IN --format csv`"},
    {{".md", ".markdown"}, "for Markdown, use `kui-trace diff BEFORE AFTER --format markdown`"},
    {{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"},
     "for an image, use `kui-trace flame IN -o OUT.svg`"},
    {{".txt", ".log", ".jsonl", ".ndjson"},
     "for the records as text, use `kui-trace dump IN`, with --json for JSON Lines"},
    {{".zip", ".zst", ".xz", ".bz2", ".tar", ".tgz", ".7z"}, "to compress OUT, end it in .gz"},
    {{".cpuprofile", ".heapprofile", ".prof", ".pb", ".xml", ".yaml", ".yml"},
     "`kui-trace help convert` lists the extensions"}};

static bool reject_foreign_extension(cli_context *context, const char *path) {
    for (size_t i = 0; i < KT_ARRAY_LENGTH(foreign_types); i++)
        for (const char *const *extension = foreign_types[i].extensions; *extension; extension++)
            if (kt_path_has_extension(path, *extension))
                return cli_fail_usage(context,
                                      "%s: convert does not write %s files; %s. To keep this "
                                      "name, give the format with --to",
                                      path, *extension, foreign_types[i].advice);
    return true;
}

static bool parse_format(cli_context *context, kt_format *format) {
    const char *name = cli_get_option(context, "to"), *path = context->operands.items[1];
    if (!name) {
        *format = kt_format_of_path(path);
        return *format != KT_FORMAT_KUITRACE || reject_foreign_extension(context, path);
    }
    /* kt_format_named also accepts aliases. The option parser words the error. */
    size_t choice_index;
    return kt_format_named(name, format) || cli_parse_choice_option(context, "to", &choice_index);
}

static bool write_file(cli_context *context, kt_export_plan *plan, const char *path) {
    static const cli_content contents[] = {[KT_ENCODING_TEXT] = CLI_TEXT,
                                           [KT_ENCODING_JSON] = CLI_TEXT,
                                           [KT_ENCODING_BINARY] = CLI_BINARY,
                                           [KT_ENCODING_GZIP] = CLI_ALWAYS_GZIPPED};
    const char *format_name = kt_format_name((kt_format)(plan->exporter - kt_exporters));
    kt_output output = {};
    bool is_written =
        cli_open_output(context, path, format_name, contents[plan->exporter->encoding], &output) &&
        kt_export_plan_write(plan, &output, &context->error);
    return cli_close_output(context, is_written, &output);
}

/* Lists what the output lacks of an imported trace, so that nobody deletes the original. */
static void print_import_losses(const kt_export_plan *plan) {
    const kt_recording *recording = plan->selection.recording;
    for (kt_skip_cause cause = 0; cause < KT_SKIP_CAUSE_COUNT; cause++) {
        char message[KT_SKIP_MESSAGE_BUFFER_SIZE];
        if (!kt_skip_cause_is_damage(cause) &&
            kt_import_counters_format(&recording->import_counters, cause, message))
            cli_print_message("%s: the output is not a complete copy: %s", recording->file.name,
                              message);
    }
    if (recording->ticks_per_us > 1 && plan->exporter == &kt_exporters[KT_FORMAT_KUITRACE])
        cli_print_message("times are rounded to whole microseconds, the unit of a kuitrace file");
}

static void print_result(const kt_export_plan *plan, const char *path) {
    const kt_export_result *result = &plan->result;
    const kt_extent *extent = &result->extent;
    print_import_losses(plan);
    if (!plan->selection.is_unfiltered && extent->frame_count)
        cli_print_message("selected %zu frame%s, from %" PRIu64 " to %" PRIu64, extent->frame_count,
                          kt_get_plural_suffix(extent->frame_count), extent->first_frame,
                          extent->last_frame);
    if (result->lead_in_frame != KT_ABSENT)
        cli_print_message(
            "kept frame %" PRIu64 " as a lead-in%s, so that the gap after it measures the same",
            result->lead_in_frame,
            extent->interval_count > 1 ? " (and one before each later run of frames)" : "");
    if (plan->exporter->encoding == KT_ENCODING_JSON &&
        result->bytes > MAX_LOADABLE_JSON_MB * BYTES_PER_MB)
        cli_print_message("warning: viewers may not load %" PRIu64
                          " MB of JSON; convert a part with --time or --frames, omit short "
                          "spans with --min-us, or use --to perfetto",
                          result->bytes / BYTES_PER_MB);
    cli_print_message("wrote %s (%s)", path, plan->exporter->name);
}

static bool convert_recording(cli_context *context, const kt_recording *recording,
                              const kt_export_request *request) {
    const char *path = context->operands.items[1];
    kt_export_plan plan;
    if (!kt_export_plan_init(&plan, recording, request, path, &context->error))
        return false;
    bool is_written = plan.is_no_op || write_file(context, &plan, path);
    if (is_written)
        print_result(&plan, path);
    kt_export_plan_free(&plan);
    return is_written;
}

/* Closes `input`. */
static bool convert_timeline(cli_context *context, kt_input *input,
                             const kt_export_request *request) {
    cli_warn_of_profile_options(context);
    kt_recording *recording = cli_open_recording_input(context, input);
    if (!recording)
        return false;
    bool is_converted = convert_recording(context, recording, request);
    kt_recording_free(recording);
    return is_converted;
}

static bool run_convert(cli_context *context) {
    kt_export_request request = {};
    cli_scope scope;
    if (!parse_format(context, &request.format) || !cli_parse_scope(context, "", &scope) ||
        !cli_parse_u64_option(context, "min-us", &request.min_us))
        return false;
    request.scope = scope.scope;
    kt_input input;
    if (!cli_open_input(context, context->operands.items[0], &input))
        return false;
    if (!kt_input_is_profile(&input))
        return convert_timeline(context, &input, &request);
    bool is_converted =
        cli_convert_profile(context, &input, request.format, context->operands.items[1]);
    kt_input_close(&input);
    return is_converted;
}

static const cli_option options[] = {
    {.name = "to",
     .value_name = "FORMAT",
     .help = "The format to write, whatever OUT's extension",
     .choices = "kuitrace chrome perfetto speedscope firefox folded pprof"},
    {}};

const cli_command convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .summary = "Export a recording for a viewer, or cut a part out of it",
    .description =
        "Writes IN, or the selected part of it, in the format that OUT's extension names: "
        ".pftrace or .perfetto-trace (perfetto), .speedscope.json, .firefox.json, .json "
        "(chrome), .folded or .collapsed, .pprof or .pb.gz, and kuitrace for an unknown one. A "
        "further .gz compresses the file, and - is standard output.\n"
        "Every span keeps its start and duration; one that cannot nest goes to an extra row. "
        "A kuitrace cut is a small recording whose frames measure as they do in the whole. "
        "A sampled profile converts to folded, pprof or speedscope.",
    .options = {options, cli_min_duration_options, cli_range_options, cli_frame_filter_options,
                cli_input_options, cli_output_options, cli_profile_options,
                cli_annotate_all_options},
    .examples = {"convert app.kuitrace app.pftrace", "convert app.kuitrace app.firefox.json.gz",
                 "convert app.kuitrace --verdict slow --min-us 50 slow.speedscope.json",
                 "convert app.kuitrace --time 41s:43s bug.kuitrace"},
    .run = run_convert};
