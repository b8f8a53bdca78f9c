#include "recorder/live_file.h"

#include "base/error.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the descriptor, or -1. A pipe is rejected because a write to it can block the program or
 * raise SIGPIPE; O_NONBLOCK keeps the open itself from waiting for a reader. */
static int create_regular_file(const char *path, kt_error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (fd < 0) {
        kt_error_set_system(error, path, errno);
        return -1;
    }
    struct stat status;
    if (!fstat(fd, &status) && S_ISREG(status.st_mode))
        return fd;
    kt_error_set(error, KT_ERR_ARGUMENT, "%s: a recorder requires a regular file", path);
    close(fd);
    return -1;
}

bool kt_live_file_open(kt_live_file *file, const char *path, kt_error *error) {
    *file = (kt_live_file){.path = strdup(path)};
    if (!file->path)
        return kt_fail_memory(error);
    file->fd = create_regular_file(path, error);
    if (file->fd < 0) {
        free(file->path);
        return false;
    }
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    file->max_size = limit.rlim_cur;
    kt_output_init(&file->pending);
    kt_writer_init(&file->writer, &file->pending);
    return true;
}

static bool append_bytes(kt_live_file *file, kt_text bytes, kt_error *error) {
    if (bytes.size > file->max_size - file->size)
        return kt_fail_system(error, file->path, EFBIG);
    int error_number = kt_write_all(file->fd, bytes.data, bytes.size);
    if (!error_number) {
        file->size += bytes.size;
        return true;
    }
    /* Removes a partial last record. */
    if (ftruncate(file->fd, (off_t)file->size))
        error_number = errno;
    return kt_fail_system(error, file->path, error_number);
}

void kt_live_file_flush(kt_live_file *file) {
    if (file->error.status == KT_OK && kt_output_check(&file->pending, &file->error))
        append_bytes(file, kt_output_get_text(&file->pending), &file->error);
    kt_output_clear(&file->pending);
}

bool kt_live_file_close(kt_live_file *file, kt_error *error) {
    kt_live_file_flush(file);
    if (close(file->fd) && file->error.status == KT_OK)
        kt_error_set_system(&file->error, file->path, errno);
    kt_writer_destroy(&file->writer);
    kt_output_free(&file->pending);
    free(file->path);
    *error = file->error;
    return error->status == KT_OK;
}
