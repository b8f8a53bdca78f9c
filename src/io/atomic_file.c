#include "io/atomic_file.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The static functions return false with errno set on failure. */

static constexpr int MAX_SYMLINK_COUNT = 40;

/* Returns the length of the directory part of `path`, including its last slash. */
static size_t get_directory_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Replaces the bytes of `path` from `offset` with `suffix`. */
static bool replace_path_suffix(char path[static PATH_MAX], size_t offset, const char *suffix) {
    if (kt_snprintf(path + offset, PATH_MAX - offset, "%s", suffix) < PATH_MAX - offset)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Follows the symbolic links in the last component of `path`. Unlike realpath, accepts a target
 * that does not exist. */
static bool resolve_symlinks(char resolved_path[static PATH_MAX], const char *path) {
    if (!replace_path_suffix(resolved_path, 0, path))
        return false;
    for (int i = 0; i < MAX_SYMLINK_COUNT; i++) {
        char target[PATH_MAX];
        ssize_t length = readlink(resolved_path, target, sizeof target - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        target[length] = '\0';
        size_t offset = target[0] == '/' ? 0 : get_directory_length(resolved_path);
        if (!replace_path_suffix(resolved_path, offset, target))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Not mkstemp: that ignores the umask, which cannot be read without changing it. */
static bool create_temp_file(kt_atomic_file *file, mode_t mode) {
    char path[PATH_MAX];
    memcpy(path, file->resolved_path, sizeof path);
    size_t directory_length = get_directory_length(path);
    for (unsigned attempt = 0; file->fd < 0; attempt++) {
        char name[64];
        kt_snprintf(name, sizeof name, ".kui-trace-%ld-%u.part", (long)getpid(), attempt);
        if (!replace_path_suffix(path, directory_length, name))
            return false;
        file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (file->fd < 0 && errno != EEXIST)
            return false;
    }
    memcpy(file->temp_path, path, sizeof path);
    return true;
}

static bool copy_ownership_and_mode(int fd, const struct stat *existing) {
    /* Only root may change the owner, and other users may set only a group that they belong to. */
    mode_t mode = existing->st_mode & 0777;
    if (fchown(fd, existing->st_uid, existing->st_gid) && fchown(fd, (uid_t)-1, existing->st_gid))
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3; /* Grant the new group nothing extra. */
    return !fchmod(fd, mode);
}

static bool is_standard_output(const struct stat *status) {
    struct stat output_status;
    return !fstat(STDOUT_FILENO, &output_status) && kt_is_same_file(&output_status, status);
}

static bool open_destination(kt_atomic_file *file, const char *path) {
    struct stat existing;
    bool is_existing = !stat(path, &existing);
    /* /dev/stdout may lead to a regular file, which the shell holds open. */
    if (kt_path_is_stdio(path) || (is_existing && is_standard_output(&existing))) {
        file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        return file->fd >= 0;
    }
    if (is_existing && !S_ISREG(existing.st_mode)) {
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
        return file->fd >= 0;
    }
    if (!resolve_symlinks(file->resolved_path, path))
        return false;
    if (!is_existing)
        return create_temp_file(file, 0666);
    file->is_replacement = true;
    return !access(path, W_OK) && create_temp_file(file, 0600) &&
           copy_ownership_and_mode(file->fd, &existing);
}

bool kt_atomic_file_open(kt_atomic_file *file, const char *path, kt_error *error) {
    *file = (kt_atomic_file){.fd = -1};
    kt_snprintf(file->name, sizeof file->name, "%s", kt_get_output_display_name(path));
    if (open_destination(file, path))
        return true;
    kt_error_set_system(error, file->name, errno);
    kt_atomic_file_discard(file);
    return false;
}

bool kt_atomic_file_commit(kt_atomic_file *file, kt_error *error) {
    /* EINVAL means that the file system cannot synchronize. */
    if (file->is_replacement && fsync(file->fd) && errno != EINVAL)
        return kt_fail_system(error, file->name, errno);
    int fd = file->fd;
    file->fd = -1;
    if (close(fd) || (file->temp_path[0] && rename(file->temp_path, file->resolved_path)))
        return kt_fail_system(error, file->name, errno);
    file->temp_path[0] = '\0';
    return true;
}

void kt_atomic_file_discard(kt_atomic_file *file) {
    if (file->fd >= 0)
        close(file->fd);
    if (file->temp_path[0])
        unlink(file->temp_path);
    file->fd = -1;
    file->temp_path[0] = '\0';
}
