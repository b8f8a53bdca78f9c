/* Detects changes of a file that is still being written, by polling. */
#ifndef KT_IO_FILE_WATCHER_H
#define KT_IO_FILE_WATCHER_H

#include "kuitrace/base.h"

#include <sys/stat.h>

static constexpr size_t KT_FILE_WATCHER_SAMPLE_SIZE = 128;

/* Initialize with `path`, which must outlive the watcher, and all other members zero. */
typedef struct kt_file_watcher {
    const char *path;
    bool is_open; /* Whether `fd` and `opened_stat` are valid. */
    int fd;
    struct stat opened_stat;
    uint64_t size; /* At the last poll. */
    /* The start and the end of the first `size` bytes, padded with zeros. */
    char head[KT_FILE_WATCHER_SAMPLE_SIZE], tail[KT_FILE_WATCHER_SAMPLE_SIZE];
} kt_file_watcher;

typedef enum kt_file_change {
    KT_FILE_CHANGE_NONE,     /* Also if the file does not exist. */
    KT_FILE_CHANGE_APPENDED, /* `size` has increased. */
    KT_FILE_CHANGE_REPLACED, /* The previous contents no longer exist; `size` is 0. */
    KT_FILE_CHANGE_ERROR
} kt_file_change;

/* Returns the change since the last poll, without blocking. Sets `error` for KT_FILE_CHANGE_ERROR,
 * which includes a file that is not regular or is gzip. */
[[nodiscard]] kt_file_change kt_file_watcher_poll(kt_file_watcher *watcher, kt_error *error);

/* Closes the descriptor. A later poll starts again from an empty file. */
void kt_file_watcher_close(kt_file_watcher *watcher);

#endif
