#include "io/file.h"
#include "kui-trace/cli/command.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"
#include "kui-trace/cli/output_file.h"
#include "kui-trace/commands/commands.h"
#include "kui-trace/commands/diff_options.h"
#include "metrics/recording_metrics.h"
#include "regression/baseline_writer.h"
#include "regression/build.h"
#include "render/styled_output.h"

#include <sys/stat.h>

static bool check_not_an_input(cli_context *context, const kt_build *build, const char *path) {
    struct stat output_status, input_status;
    if (build->is_baseline || kt_path_is_stdio(path) || stat(path, &output_status))
        return true;
    for (size_t i = 0; i < build->runs.count; i++)
        if (!stat(build->runs.items[i].path.data, &input_status) &&
            input_status.st_dev == output_status.st_dev &&
            input_status.st_ino == output_status.st_ino)
            return cli_fail_usage(context, "%s: the baseline would replace one of its own runs",
                                  path);
    return true;
}

static bool write_baseline(cli_context *context, const kt_build *build, const char *path) {
    kt_output output;
    if (!check_not_an_input(context, build, path) ||
        !cli_open_output(context, path, "baseline", CLI_TEXT, &output))
        return false;
    kt_baseline_write(&output, build);
    if (!cli_close_output(context, true, &output))
        return false;
    if (!kt_path_is_stdio(path))
        cli_print_message("wrote %s (%zu run%s)", path, build->run_count,
                          kt_get_plural_suffix(build->run_count));
    return true;
}

static bool run_baseline(cli_context *context) {
    const char *path = cli_get_option(context, "output");
    kt_build build;
    if (!cli_load_usable_build(context, KT_MEASURE_ALL, &build))
        return false;
    bool is_written = write_baseline(context, &build, path ? path : "-");
    kt_build_free(&build);
    return is_written;
}

static const cli_option baseline_options[] = {
    {.name = "output",
     .value_name = "FILE",
     .help = "Write to this file instead of standard output",
     .letter = 'o'},
    {}};

const cli_command baseline_command = {
    .name = "baseline",
    .operands = "RUNS",
    .summary = "Store the metrics of runs in a small file",
    .description =
        "RUNS is a recording, a trace, a profile or a directory of runs. diff, check and trend "
        "accept the baseline instead of RUNS, with identical results. Options such as --warmup "
        "apply when it is created, and runs that are compared with it need the same ones.\n"
        "Exits 3 if a run is unusable.",
    .options = {baseline_options, cli_output_options, CLI_BUILD_OPTION_LISTS},
    .examples = {"baseline runs -o baseline.json",
                 "baseline runs --warmup 30 -o history/0042.json"},
    .run = run_baseline,
    .failure_status = EXIT_CANNOT_COMPARE};
