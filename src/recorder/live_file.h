/* A .kuitrace file that is valid after every flush, so that it can be read while it grows and
 * survives a crash of the writing process. Not thread-safe. */
#ifndef KT_RECORDER_LIVE_FILE_H
#define KT_RECORDER_LIVE_FILE_H

#include "format/writer.h"

/* Must not be moved or copied. */
typedef struct kt_live_file {
    kt_writer writer; /* Encodes records into `pending`. */
    kt_output pending;
    char *path;
    int fd;
    uint64_t size;     /* Bytes written so far. */
    uint64_t max_size; /* RLIMIT_FSIZE: a write past it would raise SIGXFSZ. */
    kt_error error;    /* The first failure. Nothing is written after it. */
} kt_live_file;

/* Creates or truncates the regular file `path`. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_live_file_open(kt_live_file *file, const char *path, kt_error *error);

/* Writes the pending records. On failure, sets `file->error` and truncates the file to its size
 * before the call. */
void kt_live_file_flush(kt_live_file *file);

/* Flushes and closes the file. Returns false and sets `error` to the first failure, if any. */
[[nodiscard]] bool kt_live_file_close(kt_live_file *file, kt_error *error);

#endif
