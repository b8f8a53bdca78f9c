/* The commands that this directory defines. command_table.c lists them. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "kui-trace/cli/command.h"

extern const cli_command baseline_command, burns_command, calls_command, check_command,
    compare_command, completions_command, components_command, convert_command, counters_command,
    diff_command, dump_command, flame_command, frame_command, frames_command, help_command,
    hitches_command, marks_command, report_command, span_command, spans_command, stats_command,
    summary_command, synth_command, tree_command, trend_command, view_command;

#endif
