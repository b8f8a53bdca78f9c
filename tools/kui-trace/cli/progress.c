#include "kui-trace/cli/progress.h"

#include "base/arithmetic.h"
#include "base/c_locale.h"
#include "base/clock.h"
#include "io/file.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

static constexpr uint64_t PROGRESS_DELAY_MS = 1000;
static constexpr uint64_t PROGRESS_PERIOD_MS = 100;

static struct {
    bool is_enabled, is_visible;
    uint64_t next_update_ms;
    pthread_mutex_t lock;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

void cli_start_progress(void) {
    progress.is_enabled = true;
    progress.next_update_ms = kt_read_clock_ms(CLOCK_MONOTONIC) + PROGRESS_DELAY_MS;
}

static void show_progress(void *, const char *stage, uint64_t done, uint64_t total) {
    if (!progress.is_enabled || pthread_mutex_trylock(&progress.lock))
        return;
    if (kt_read_clock_ms(CLOCK_MONOTONIC) >= progress.next_update_ms) {
        char line[96];
        size_t size = kt_snprintf(line, sizeof line, "\rkui-trace: %s %" PRIu64 "%s\x1b[K\r", stage,
                                  total ? done * 100 / total : done >> 20, total ? "%" : " MB");
        progress.is_visible = !kt_write_all(STDERR_FILENO, line, kt_min(size, sizeof line - 1));
        progress.next_update_ms = kt_read_clock_ms(CLOCK_MONOTONIC) + PROGRESS_PERIOD_MS;
    }
    pthread_mutex_unlock(&progress.lock);
}

const kt_progress cli_progress = {show_progress, nullptr};

void cli_clear_progress(void) {
    pthread_mutex_lock(&progress.lock);
    if (progress.is_visible)
        kt_write_all(STDERR_FILENO, "\x1b[K", 3);
    progress.is_visible = false;
    pthread_mutex_unlock(&progress.lock);
}

void cli_start_streaming(void) {
    cli_clear_progress();
    progress.is_enabled &= !isatty(STDOUT_FILENO);
}
