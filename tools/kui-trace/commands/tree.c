#include "calltree/traversal.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/progress.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/tree_options.h"
#include "report/tree/finding_format.h"
#include "report/tree/writers.h"

#include <sys/ioctl.h>
#include <unistd.h>

[[nodiscard]] static bool parse_filter(cli_context *context, kt_tree_filter *filter) {
    if (!cli_parse_u64_option(context, "depth", &filter->max_depth))
        return false;
    if (cli_count_option(context, "depth") && !filter->max_depth)
        return cli_fail_usage(context, "invalid --depth 0: expected at least 1");
    double min_percent = 0;
    bool has_percent_sign;
    if (!cli_parse_amount_option(context, "min-share", &min_percent, &has_percent_sign))
        return false;
    filter->min_share = min_percent / 100;
    return true;
}

/* Returns 0 if standard output is not a terminal. */
static size_t get_terminal_width(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

[[nodiscard]] static bool write_tree(cli_context *context, const kt_tree_report *report,
                                     const kt_tree_filter *filter) {
    kt_tree_list list;
    if (!kt_tree_list_nodes(report->tree, filter, &list, &context->error))
        return false;
    cli_clear_progress();
    if (cli_count_option(context, "json"))
        kt_tree_report_write_json(context->output.output, report, &list);
    else
        kt_tree_report_write_text(context->output, report, filter, &list, get_terminal_width());
    kt_tree_list_free(&list);
    return true;
}

static bool run_tree(cli_context *context) {
    kt_tree_filter filter = {};
    if (!parse_filter(context, &filter))
        return false;
    cli_tree loaded = {};
    bool has_succeeded =
        cli_tree_load(context, "-", &loaded) && write_tree(context, &loaded.view, &filter);
    cli_tree_free(&loaded);
    return has_succeeded;
}

static const cli_option tree_options[] = {
    {.name = "depth", .value_name = "N", .help = "Show only the first N levels"},
    {.name = "min-share",
     .value_name = "P%",
     .help = "Show only calls with at least P% of the total"},
    {.name = "json", .help = "Write JSON"},
    {}};

const cli_command tree_command = {
    .name = "tree",
    .operands = "IN [AFTER]",
    .summary = "Print the call tree and name the hotspot",
    .description =
        "Prints the call tree of a recording, a trace or a profile, heaviest first. It names the "
        "function with the most self weight, and the heaviest stack.\n"
        "With two inputs it shows before, after and the change (per frame, if both have frames), "
        "and names the largest regression and improvement.",
    .options = {tree_options, CLI_TREE_OPTION_LISTS},
    .examples = {"tree app.kuitrace --min-share 1%", "tree app.kuitrace --verdict slow",
                 "tree app.kuitrace --focus layout --reverse",
                 "tree before.kuitrace after.kuitrace",
                 "tree allocations.folded --countname bytes"},
    .run = run_tree};
