#include "kui-trace/cli/follow_loop.h"

#include "io/file.h"
#include "kui-trace/cli/diagnostics.h"
#include "kui-trace/cli/option_values.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

static constexpr int POLL_PERIOD_MS = 200;

static volatile sig_atomic_t is_interrupted;

static void handle_interrupt(int) {
    is_interrupted = true;
}

bool cli_start_following(cli_context *context) {
    const char *path = context->operands.items[0];
    if (kt_path_is_stdio(path))
        return cli_fail_usage(context, "--follow needs a file, not standard input");
    static const char *const incompatible_options[] = {
        "frames", "time", "from", "track", "label", "frame-span", "frame-mark", "frame-budget"};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(incompatible_options); i++)
        if (cli_count_option(context, incompatible_options[i]))
            return cli_fail_usage(context,
                                  "--follow reads a whole .kuitrace file, so it takes no --%s",
                                  incompatible_options[i]);
    /* With SA_RESETHAND, a second Ctrl-C terminates the program even if it is blocked in a write.
     */
    struct sigaction action = {.sa_handler = handle_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (access(path, F_OK))
        cli_print_message("%s: waiting for the file to appear", path);
    return true;
}

bool cli_is_interrupted(void) {
    return is_interrupted;
}

bool cli_wait_for_next_poll(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (!is_interrupted)
        poll(nullptr, 0, POLL_PERIOD_MS);
    poll(&output, 1, 0);
    return !is_interrupted && !(output.revents & (POLLERR | POLLHUP));
}
