/* A progress line on standard error. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "kuitrace/base.h"

/* The callback to pass to the library. It is thread-safe. */
extern const kt_progress cli_progress;

/* Enables the line, which first appears one second later. */
void cli_start_progress(void);

/* Erases the line if it is visible. */
void cli_clear_progress(void);

/* Erases the line, and disables it if standard output is a terminal. Call it before writing output
 * while work continues, so that the two are not interleaved. */
void cli_start_streaming(void);

#endif
