/* The options that `diff`, `check`, `baseline`, `trend` and `report` share. */
#ifndef CLI_COMMANDS_DIFF_OPTIONS_H
#define CLI_COMMANDS_DIFF_OPTIONS_H

#include "kui-trace/cli/command.h"
#include "kui-trace/commands/profile_options.h"
#include "kui-trace/commands/recording_input.h"
#include "kui-trace/commands/scope_options.h"
#include "regression/build.h"
#include "regression/build_loader.h"
#include "regression/diff_result.h"

extern const cli_option cli_warmup_options[]; /* --warmup */
extern const cli_option cli_gate_options[];   /* --fail-over, --count, --ignore */
extern const cli_option cli_rule_options[];   /* --strict, --exact */

/* The options that determine how a build is measured. */
#define CLI_BUILD_OPTION_LISTS                                                                     \
    cli_warmup_options, cli_range_options, cli_input_options, cli_profile_options

/* Each function below returns false or null, and sets `context->error`, on failure. */

/* Sets `options` from CLI_BUILD_OPTION_LISTS. Its `measure_flags` become 0. */
[[nodiscard]] bool cli_parse_build_options(cli_context *context, kt_build_options *options);

/* Loads the first operand into `build`, checks that it is usable, and warns of its damage. On
 * failure `build` is empty. */
[[nodiscard]] bool cli_load_usable_build(cli_context *context, unsigned measure_flags,
                                         kt_build *build);

typedef struct cli_gate {
    double threshold; /* A fraction. */
    bool is_enforced; /* A regression sets the exit status. */
    KT_VECTOR(kt_row_override) overrides;
} cli_gate;

/* Sets `gate` from cli_gate_options. After success, the caller frees `gate->overrides`. */
[[nodiscard]] bool cli_parse_gate(cli_context *context, cli_gate *gate);

/* Compares the two operands, with the options of all lists above that the command has, and prints
 * the warnings. `is_values_only` is as in kt_diff_options. Free the result with kt_diff_free. */
[[nodiscard]] kt_diff *cli_create_diff(cli_context *context, bool is_values_only);

/* Prints the warnings about the damage in each run of `build`. */
void cli_warn_of_build_damage(const kt_build *build);

/* Prints a warning for each override of `gate` that is not set in `is_matched`. */
void cli_warn_of_unmatched_overrides(const cli_gate *gate, const bool *is_matched);

#endif
