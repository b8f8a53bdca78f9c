#include "io/file.h"

#include "base/c_locale.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* After a failed read or write on `fd`, returns whether to retry it. If the cause is a non-blocking
 * descriptor, first waits for the poll `event`. */
static bool prepare_retry(int fd, short event) {
    if (errno != EAGAIN)
        return errno == EINTR;
    return poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR;
}

int kt_write_all(int fd, const void *bytes, size_t size) {
    for (size_t total_size = 0; total_size < size;) {
        ssize_t written_size = write(fd, (const char *)bytes + total_size, size - total_size);
        if (written_size >= 0)
            total_size += (size_t)written_size;
        else if (!prepare_retry(fd, POLLOUT))
            return errno;
    }
    return 0;
}

ssize_t kt_read_available(int fd, void *bytes, size_t size) {
    for (;;) {
        ssize_t read_size = read(fd, bytes, size);
        if (read_size >= 0 || !prepare_retry(fd, POLLIN))
            return read_size;
    }
}

ssize_t kt_read_at(int fd, void *bytes, size_t size, uint64_t offset) {
    size_t total_size = 0;
    while (total_size < size) {
        ssize_t read_size =
            pread(fd, (char *)bytes + total_size, size - total_size, (off_t)(offset + total_size));
        if (!read_size)
            break;
        if (read_size > 0)
            total_size += (size_t)read_size;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)total_size;
}

int kt_write_at(int fd, const void *bytes, size_t size, uint64_t offset) {
    for (size_t total_size = 0; total_size < size;) {
        ssize_t written_size = pwrite(fd, (const char *)bytes + total_size, size - total_size,
                                      (off_t)(offset + total_size));
        if (written_size >= 0)
            total_size += (size_t)written_size;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int kt_create_temp_file(kt_error *error) {
    const char *directory = getenv("TMPDIR");
    char path[PATH_MAX];
    kt_snprintf(path, sizeof path, "%s/kui-trace-XXXXXX",
                directory && *directory ? directory : "/tmp");
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        kt_error_set_system(error, KT_TEMP_FILE_DISPLAY_NAME, errno);
        return -1;
    }
    unlink(path);
    return fd;
}

bool kt_path_has_suffix(const char *path, size_t length, const char *suffix) {
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length &&
           !strncasecmp(path + length - suffix_length, suffix, suffix_length);
}

bool kt_path_is_gzip(const char *path) {
    return kt_path_has_suffix(path, strlen(path), ".gz");
}

bool kt_path_is_stdio(const char *path) {
    return !strcmp(path, "-");
}

const char *kt_get_input_display_name(const char *path) {
    return kt_path_is_stdio(path) ? "standard input" : path;
}

const char *kt_get_output_display_name(const char *path) {
    return kt_path_is_stdio(path) ? "standard output" : path;
}
