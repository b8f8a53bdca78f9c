#include "io/file_watcher.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "io/file.h"
#include "io/input_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void kt_file_watcher_close(kt_file_watcher *watcher) {
    if (watcher->is_open)
        close(watcher->fd);
    watcher->is_open = false;
    watcher->size = 0;
}

/* Samples the first `watcher->size` bytes. Returns false if the file no longer has them. */
static bool read_samples(const kt_file_watcher *watcher, char *head, char *tail) {
    size_t size = kt_min(watcher->size, KT_FILE_WATCHER_SAMPLE_SIZE);
    memset(head, 0, KT_FILE_WATCHER_SAMPLE_SIZE);
    memset(tail, 0, KT_FILE_WATCHER_SAMPLE_SIZE);
    return kt_read_at(watcher->fd, head, size, 0) == (ssize_t)size &&
           kt_read_at(watcher->fd, tail, size, watcher->size - size) == (ssize_t)size;
}

/* The size is not sufficient: a recorder truncates its file in place, and may have written past the
 * old size by the next poll. */
static bool has_same_contents(const kt_file_watcher *watcher, const struct stat *status) {
    char head[KT_FILE_WATCHER_SAMPLE_SIZE], tail[KT_FILE_WATCHER_SAMPLE_SIZE];
    return kt_is_same_file(status, &watcher->opened_stat) && read_samples(watcher, head, tail) &&
           !memcmp(head, watcher->head, sizeof head) && !memcmp(tail, watcher->tail, sizeof tail);
}

/* Returns the result of a poll whose system call set errno. */
static kt_file_change handle_system_error(const kt_file_watcher *watcher, kt_error *error) {
    if (errno == ENOENT)
        return KT_FILE_CHANGE_NONE;
    kt_error_set_system(error, watcher->path, errno);
    return KT_FILE_CHANGE_ERROR;
}

kt_file_change kt_file_watcher_poll(kt_file_watcher *watcher, kt_error *error) {
    struct stat status;
    if (stat(watcher->path, &status))
        return handle_system_error(watcher, error);
    if (!S_ISREG(status.st_mode)) {
        kt_error_set(error, KT_ERR_IO, "%s: only a regular file can be followed", watcher->path);
        return KT_FILE_CHANGE_ERROR;
    }
    if (watcher->is_open && !has_same_contents(watcher, &status)) {
        bool was_empty = !watcher->size;
        kt_file_watcher_close(watcher);
        if (!was_empty)
            return KT_FILE_CHANGE_REPLACED;
    }
    if (!watcher->is_open) {
        watcher->fd = open(watcher->path, O_RDONLY | O_CLOEXEC);
        if (watcher->fd < 0)
            return handle_system_error(watcher, error);
        watcher->is_open = true;
        watcher->opened_stat = status;
    }
    if ((uint64_t)status.st_size <= watcher->size)
        return KT_FILE_CHANGE_NONE;
    watcher->size = (uint64_t)status.st_size;
    if (!read_samples(watcher, watcher->head, watcher->tail)) {
        kt_file_watcher_close(watcher);
        return KT_FILE_CHANGE_REPLACED;
    }
    if (kt_has_gzip_magic((kt_text){watcher->head, KT_FILE_WATCHER_SAMPLE_SIZE})) {
        kt_error_set(error, KT_ERR_FORMAT, "%s: a gzip file cannot be followed", watcher->path);
        return KT_FILE_CHANGE_ERROR;
    }
    return KT_FILE_CHANGE_APPENDED;
}
