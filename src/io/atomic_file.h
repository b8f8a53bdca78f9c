/* An output file that appears complete or not at all. It is written under a temporary name in the
 * destination's directory, and then renamed. */
#ifndef KT_IO_ATOMIC_FILE_H
#define KT_IO_ATOMIC_FILE_H

#include "kuitrace/base.h"

#include <limits.h>

typedef struct kt_atomic_file {
    int fd;                       /* -1 once closed. */
    bool is_replacement;          /* The rename will replace an existing file. */
    char name[PATH_MAX];          /* For messages. */
    char temp_path[PATH_MAX];     /* Empty if `fd` is the destination itself. */
    char resolved_path[PATH_MAX]; /* The destination, with symbolic links followed. */
} kt_atomic_file;

/* Opens `file` for `path`. Standard output ("-"), a device and a pipe are written directly. A
 * symbolic link is followed, even if its target does not exist. A replacement gets the mode of the
 * existing file and, as far as the process is permitted, its owner and group. Returns false and
 * sets `error` on failure; `file` is then closed. */
[[nodiscard]] bool kt_atomic_file_open(kt_atomic_file *file, const char *path, kt_error *error);

/* Closes `file` and renames it to its destination. A replacement is first synchronized to disk, so
 * that a system crash cannot lose both versions. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_atomic_file_commit(kt_atomic_file *file, kt_error *error);

/* Closes `file`, and removes its temporary file unless it was committed. */
void kt_atomic_file_discard(kt_atomic_file *file);

#endif
