/* A scripted session of the terminal timeline, for the fuzzer and allocation-failure injection. */
#ifndef TESTS_VIEW_SESSION_H
#define TESTS_VIEW_SESSION_H

#include "kuitrace/base.h"

/* Opens `path`, then applies keys and mouse actions and draws after each. `variant` selects the
 * screen size. Aborts if a cell holds a control character. Returns false and sets `error` if the
 * input is rejected or an operation fails. */
bool run_view_session(const char *path, size_t variant, kt_error *error);

#endif
