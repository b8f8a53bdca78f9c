#include "kui-trace/command_table.h"

#include "kui-trace/commands/commands.h"

const cli_command_group cli_command_table[] = {
    {"Find the cause",
     {&summary_command, &hitches_command, &frame_command, &spans_command, &tree_command}},
    {"View and share", {&view_command, &flame_command, &convert_command, &report_command}},
    {"Compare and gate",
     {&diff_command, &check_command, &baseline_command, &trend_command, &compare_command}},
    {"List details",
     {&stats_command, &frames_command, &span_command, &burns_command, &components_command,
      &counters_command, &marks_command, &calls_command, &dump_command}},
    {"Other", {&synth_command, &completions_command, &help_command}},
    {}};
