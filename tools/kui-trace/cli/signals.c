#include "kui-trace/cli/signals.h"

#include "base/c_locale.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

static char cleanup_path[PATH_MAX];
static volatile sig_atomic_t has_cleanup_path;

static void handle_termination(int signal_number) {
    if (has_cleanup_path)
        unlink(cleanup_path);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void install_handler(int signal_number) {
    struct sigaction action;
    if (!sigaction(signal_number, nullptr, &action) && action.sa_handler == SIG_DFL)
        signal(signal_number, handle_termination);
}

void cli_install_signal_handlers(void) {
    static const int termination_signals[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE,    SIGHUP, SIGILL,
                                              SIGINT,  SIGPROF, SIGQUIT, SIGSEGV,   SIGSYS, SIGTERM,
                                              SIGTRAP, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(termination_signals); i++)
        install_handler(termination_signals[i]);
#ifdef __linux__
    install_handler(SIGIO);
    install_handler(SIGPWR);
    install_handler(SIGSTKFLT);
    for (int signal_number = SIGRTMIN; signal_number <= SIGRTMAX; signal_number++)
        install_handler(signal_number);
#endif
    /* Both then cause a failed write, after which the incomplete file is removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void cli_set_cleanup_path(const char *path) {
    has_cleanup_path = false;
    has_cleanup_path = kt_snprintf(cleanup_path, sizeof cleanup_path, "%s", path) > 0;
}
