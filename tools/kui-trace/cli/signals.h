/* Signal handlers that remove an incomplete output file. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* Installs a handler for every catchable signal that would terminate the program. A signal that is
 * ignored or already has a handler is left unchanged. */
void cli_install_signal_handlers(void);

/* Sets the file to remove if a signal terminates the program; "" for none. `path` is copied. */
void cli_set_cleanup_path(const char *path);

#endif
