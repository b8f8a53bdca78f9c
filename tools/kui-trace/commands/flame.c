#include "calltree/call_tree.h"
#include "calltree/weights.h"
#include "io/file.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/output_file.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/tree_options.h"
#include "report/flame/caption.h"
#include "report/flame/layout.h"
#include "report/flame/options.h"
#include "report/flame/palette.h"
#include "report/flame/svg_writer.h"
#include "report/tree/finding_format.h"

#include <unistd.h>

typedef KT_VECTOR(const char *) prefix_vector;

/* Parses the option `name` into `value`, if it is present, and requires [`min`, `max`]. */
[[nodiscard]] static bool parse_bounded_option(cli_context *context, const char *name, double min,
                                               double max, double *value) {
    if (!cli_parse_double_option(context, name, value))
        return false;
    if (cli_count_option(context, name) && !(*value >= min && *value <= max))
        return cli_fail_usage(context, "invalid --%s %s: expected %g to %g", name,
                              cli_get_option(context, name), min, max);
    return true;
}

[[nodiscard]] static bool parse_geometry(cli_context *context, kt_flame_options *options) {
    const struct {
        const char *name;
        double min, max, *value;
    } numbers[] = {
        {"width", KT_FLAME_MIN_WIDTH, KT_FLAME_MAX_WIDTH, &options->width},
        {"height", KT_FLAME_MIN_ROW_HEIGHT, KT_FLAME_MAX_ROW_HEIGHT, &options->row_height},
        {"fontsize", 1, 500, &options->font_size},
        {"fontwidth", 0.1, 2, &options->glyph_width},
        {"total", 0, 1e300, &options->min_full_weight}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(numbers); i++)
        if (!parse_bounded_option(context, numbers[i].name, numbers[i].min, numbers[i].max,
                                  numbers[i].value))
            return false;
    options->is_width_fixed = cli_count_option(context, "width");
    if (!cli_count_option(context, "height"))
        options->row_height = fmax(options->row_height, ceil(1.4 * options->font_size));
    return cli_parse_amount_option(context, "minwidth", &options->min_width,
                                   &options->is_min_width_percent);
}

[[nodiscard]] static bool parse_background(cli_context *context, const char **background) {
    static const char *const named_colors[][2] = {{"yellow", "#f6f5d9"},
                                                  {"blue", "#e7e9fa"},
                                                  {"green", "#e8f6e8"},
                                                  {"grey", "#efefef"},
                                                  {"gray", "#efefef"}};
    const char *value = *background = cli_get_option(context, "bgcolors");
    if (!value)
        return true;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(named_colors); i++) {
        if (!strcmp(value, named_colors[i][0])) {
            *background = named_colors[i][1];
            return true;
        }
    }
    if (value[0] != '#' || strspn(value + 1, "0123456789abcdefABCDEF") != 6 || value[7])
        return cli_fail_usage(
            context, "invalid --bgcolors '%s': expected yellow, blue, green, grey or #rrggbb",
            value);
    return true;
}

/* `options` borrows `system_prefixes`. */
[[nodiscard]] static bool parse_flame_options(cli_context *context, kt_flame_options *options,
                                              prefix_vector *system_prefixes) {
    *options = kt_flame_get_default_options();
    options->title = cli_get_option(context, "title");
    options->subtitle = cli_get_option(context, "subtitle");
    options->description = cli_get_option(context, "notes");
    options->name_type = cli_get_option(context, "nametype");
    options->font_family = cli_get_option(context, "fonttype");
    options->has_random_shades = cli_count_option(context, "random");
    options->is_icicle = cli_count_option(context, "icicle");
    options->is_inverted = options->is_icicle || cli_count_option(context, "inverted");
    options->is_negated = cli_count_option(context, "negate");
    options->thread_pool = context->open_options.thread_pool;
    for (size_t i = 0; i < context->options.count; i++) {
        const cli_parsed_option *option = &context->options.items[i];
        if (cli_option_has_name(option, "system") &&
            !KT_VECTOR_PUSH(*system_prefixes, option->value))
            return kt_fail_memory(&context->error);
    }
    options->system_prefixes = system_prefixes->items;
    options->system_prefix_count = system_prefixes->count;
    if (system_prefixes->count && !options->is_icicle)
        return cli_fail_usage(context, "--system requires --icicle");
    size_t palette = options->is_icicle ? KT_PALETTE_BRANCH : KT_PALETTE_HOT;
    if (!cli_parse_choice_option(context, "color", &palette) ||
        !cli_parse_choice_option(context, "colors", &palette))
        return false;
    options->palette = (kt_palette)palette;
    return parse_geometry(context, options) && parse_background(context, &options->background);
}

static void print_warnings(const kt_tree_report *report, const kt_flame_options *options) {
    const kt_tree *tree = report->tree;
    if (kt_tree_report_get_finding(report, KT_FINDING_VANISHED)) {
        kt_output text;
        kt_output_init(&text);
        kt_flame_format_finding(&text, report, KT_FINDING_VANISHED);
        cli_print_message("%s", kt_output_get_string(&text));
        kt_output_free(&text);
    }
    double total = kt_tree_get_total(tree, KT_TREE_AFTER, KT_TREE_ROOT);
    if (total == 0)
        cli_print_message("%s: warning: nothing to draw", tree->inputs[KT_TREE_AFTER].name);
    if (options->min_full_weight > 0 && options->min_full_weight < total)
        cli_print_message("warning: --total is less than the input's total, so it is ignored");
}

[[nodiscard]] static bool write_graph(cli_context *context, const char *path,
                                      const kt_tree_report *report, kt_flame_options *options) {
    if (!options->is_icicle && !cli_count_option(context, "colors") &&
        !cli_count_option(context, "color"))
        options->palette = kt_flame_get_default_palette(report->tree);
    if (report->tree->has_call_stats)
        options->min_full_weight *= 1e6 / report->tree->unit.ns_per_weight;
    cli_clear_progress();
    kt_output output;
    bool is_complete = cli_open_output(context, path, "svg", CLI_TEXT, &output) &&
                       kt_flame_write_svg(&output, report, options, &context->error);
    if (!cli_close_output(context, is_complete, &output))
        return false;
    print_warnings(report, options);
    if (!kt_path_is_stdio(path))
        cli_print_message("wrote %s", path);
    return true;
}

[[nodiscard]] static bool load_and_write_graph(cli_context *context, kt_flame_options *options) {
    const char *path =
        cli_count_option(context, "output") ? cli_get_option(context, "output") : "-";
    cli_tree loaded = {};
    bool has_succeeded =
        cli_tree_load(context, path, &loaded) && write_graph(context, path, &loaded.view, options);
    cli_tree_free(&loaded);
    return has_succeeded;
}

static bool run_flame(cli_context *context) {
    if (!context->operands.count && isatty(STDIN_FILENO))
        return cli_fail_usage(context, "flame requires IN, or a profile on standard input");
    kt_flame_options options;
    prefix_vector system_prefixes = {};
    bool has_succeeded = parse_flame_options(context, &options, &system_prefixes) &&
                         load_and_write_graph(context, &options);
    KT_VECTOR_FREE(system_prefixes);
    return has_succeeded;
}

static const cli_option flame_options[] = {
    {.name = "output",
     .letter = 'o',
     .value_name = "OUT",
     .help = "Write to OUT, not standard output"},
    {.name = "icicle", .help = "Roots on top, a hue per branch, and darker for more self weight"},
    {.name = "system",
     .value_name = "PREFIX",
     .help = "In an icicle, desaturate the names that start with PREFIX; may be repeated"},
    {.name = "inverted", .help = "Put the roots at the top"},
    {.name = "flamechart", .help = "Keep a profile's samples in input order instead of merging"},
    {.name = "title", .value_name = "TEXT", .help = "The heading"},
    {.name = "subtitle", .value_name = "TEXT", .help = "Replaces the line about the input"},
    {.name = "notes", .value_name = "TEXT", .help = "A description stored in the SVG, not shown"},
    {.name = "nametype", .value_name = "TEXT", .help = "Precedes the name of the hovered frame"},
    {.name = "width",
     .value_name = "PX",
     .help = "A fixed width (the window's width, or 1200 without scripts)"},
    {.name = "height", .value_name = "PX", .help = "The height of one frame (18)"},
    {.name = "minwidth",
     .value_name = "N",
     .help = "Omit frames narrower than N pixels, or than N% of the width (0.1)"},
    {.name = "fonttype", .value_name = "FONT", .help = "The font family (monospace)"},
    {.name = "fontsize", .value_name = "PX", .help = "The font size of the labels (12)"},
    {.name = "fontwidth",
     .value_name = "N",
     .help = "The average character width, as a fraction of the font size (0.6)"},
    {.name = "factor", .value_name = "N", .help = "Multiply all weights by N"},
    {.name = "total",
     .value_name = "N",
     .help = "The weight that spans the full width; in ms for a recording"},
    {.name = "colors",
     .value_name = "PALETTE",
     .help = "The palette (origin for a kui recording, else hot)",
     .choices = KT_PALETTE_NAMES},
    {.name = "color",
     .value_name = "PALETTE",
     .help = "The same as --colors",
     .choices = KT_PALETTE_NAMES},
    {.name = "bgcolors",
     .value_name = "COLOR",
     .help = "The background: yellow, blue, green, grey or #rrggbb (white)"},
    {.name = "random", .help = "Vary the shade between calls of one function"},
    {.name = "negate", .help = "With two inputs, swap red and blue"},
    {.name = "hash", .help = "No effect: a name's color comes from its hash by default"},
    {.name = "cp", .help = "No effect, as --hash"},
    {}};

const cli_command flame_command = {
    .name = "flame",
    .operands = "[IN] [AFTER]",
    .summary = "Draw a flame graph, as an interactive SVG",
    .description =
        "Draws a recording, a trace or a profile as one self-contained SVG. Without IN it reads "
        "standard input, and it accepts the options of flamegraph.pl.\n"
        "Two inputs give a differential graph: the widths are AFTER's, red grew and blue "
        "shrank. Inputs with frames are compared per frame.",
    .options = {flame_options, cli_output_options, CLI_TREE_OPTION_LISTS},
    .examples = {"flame app.kuitrace -o app.svg", "flame app.kuitrace --verdict slow -o slow.svg",
                 "flame before.kuitrace after.kuitrace -o change.svg",
                 "flame perf.folded --icicle --system std:: -o perf.svg"},
    .run = run_flame};
