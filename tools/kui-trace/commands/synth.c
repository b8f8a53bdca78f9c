#include "kui-trace/cli/diagnostics.h"
#include "synth/generator.h"

#include <inttypes.h>

static bool run(cli_context *call) {
    const char *path = call->operands.items[0];
    kt_synth_options request = {
        .frame_count = 600, .spans_per_frame = 14, .seed = 1, .refresh_hz = 120};
    if (!cli_parse_u64_option(call, "frames", &request.frame_count) ||
        !cli_parse_u64_option(call, "spans-per-frame", &request.spans_per_frame) ||
        !cli_parse_u64_option(call, "seed", &request.seed) ||
        !cli_parse_double_option(call, "hz", &request.refresh_hz) ||
        !kt_synth_validate_options(&request, &call->error))
        return false;
    kt_output out;
    bool ok = cli_open_output(call, path, CLI_BINARY, &out);
    if (ok)
        kt_synth_generate(&request, &out, &cli_progress);
    if (!cli_close_output(call, ok, &out))
        return false;
    cli_print_message("wrote %s (%" PRIu64 " frames, about %" PRIu64 " spans each)", path,
                      request.frame_count, request.spans_per_frame);
    return true;
}

static const cli_option options[] = {
    {.name = "frames", .value_name = "N", .help = "How many frames (600)"},
    {.name = "spans-per-frame", .value_name = "K", .help = "About how many spans in each (14)"},
    {.name = "seed",
     .value_name = "S",
     .help = "The same seed gives the same bytes everywhere (1)"},
    {.name = "hz", .value_name = "H", .help = "The display's refresh rate (120)"},
    {}};

const cli_command synth_command = {
    .name = "synth",
    .operands = "OUT",
    .summary = "Generate a recording to try things on",
    .description =
        "Generates a recording of an imagined text editor, in the order that kui's recorder "
        "writes. It has every kind of record, slow, late and wasted frames, burns and "
        "overlapping jobs.",
    .options = {options},
    .examples = {"synth demo.kuitrace", "synth --frames 6000 --seed 7 big.kuitrace.gz"},
    .run = run};
