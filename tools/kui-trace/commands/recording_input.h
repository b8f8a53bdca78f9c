/* Opening a command's inputs, and the warnings about them. */
#ifndef CLI_COMMANDS_RECORDING_INPUT_H
#define CLI_COMMANDS_RECORDING_INPUT_H

#include "import/counters.h"
#include "import/detect.h"
#include "kui-trace/cli/command.h"

/* --from, --label, --frame-span, --frame-mark, --frame-budget and --track. */
extern const cli_option cli_input_options[];

/* Sets `context->open_options` from those options and --threads, and creates its thread pool.
 * Returns false and sets `context->error` if a value is invalid. */
[[nodiscard]] bool cli_parse_open_options(cli_context *context);

/* Frees what cli_parse_open_options allocated, whether or not it succeeded. */
void cli_free_open_options(cli_context *context);

/* Opens `path` and detects its format, for a command that accepts profiles as well as recordings.
 * Close `input` with kt_input_close. Returns false and sets `context->error` on failure. */
[[nodiscard]] bool cli_open_input(cli_context *context, const char *path, kt_input *input);

/* Prints one warning for each kind of damage in `counters`, for the input at `path`. */
void cli_warn_of_import_damage(const char *path, const kt_import_counters *counters);

/* Opens the recording or trace at `path`, and warns of any damage. Returns null and sets
 * `context->error` on failure. */
[[nodiscard]] kt_recording *cli_open_recording(cli_context *context, const char *path);

/* Like cli_open_recording, for an open `input`, which it closes even on failure. */
[[nodiscard]] kt_recording *cli_open_recording_input(cli_context *context, kt_input *input);

/* Prints a warning if `offset`, the trailing_data_offset of the input at `path`, is not 0. */
void cli_warn_of_trailing_data(const char *path, uint64_t offset);

/* Prints the warnings of cli_open_recording, for a `recording` that was opened without it. */
void cli_warn_of_recording_damage(const kt_recording *recording);

/* Prints one warning if `damage` has malformed records or a truncated end. */
void cli_warn_of_damage(const char *path, kt_damage damage);

/* Prints that a scope selects no frame, with the frames and times that `recording` has. */
void cli_warn_of_empty_selection(const kt_recording *recording);

/* Returns false and sets a usage error if more than one operand is standard input. */
[[nodiscard]] bool cli_validate_stdin_operands(cli_context *context);

#endif
