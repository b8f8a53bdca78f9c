/* Wrappers of system calls that retry after interruptions, and predicates on paths. */
#ifndef KT_IO_FILE_H
#define KT_IO_FILE_H

#include "kuitrace/base.h"

#include <sys/stat.h>
#include <sys/types.h>

/* Writes all `size` `bytes` to `fd`, and waits if `fd` is non-blocking. Returns 0 or an errno
 * value. */
int kt_write_all(int fd, const void *bytes, size_t size);

/* Reads up to `size` `bytes` from `fd`, and waits if `fd` is non-blocking and has none. Returns
 * their number, 0 at the end of the input, or -1 with errno set. */
ssize_t kt_read_available(int fd, void *bytes, size_t size);

/* Reads `size` `bytes` at `offset` of `fd`. Returns their number, which is less than `size` only at
 * the end of the file, or -1 with errno set. */
ssize_t kt_read_at(int fd, void *bytes, size_t size, uint64_t offset);

/* Writes all `size` `bytes` at `offset` of `fd`. Returns 0 or an errno value. */
int kt_write_at(int fd, const void *bytes, size_t size, uint64_t offset);

/* Returns the descriptor of a new, unlinked file in $TMPDIR, or -1 with `error` set. */
[[nodiscard]] int kt_create_temp_file(kt_error *error);

/* The name of such a file in messages. */
#define KT_TEMP_FILE_DISPLAY_NAME "a temporary file (set TMPDIR to move it)"

/* Returns whether the first `length` bytes of `path` end in `suffix`, ignoring ASCII case. */
bool kt_path_has_suffix(const char *path, size_t length, const char *suffix);

/* Returns whether `left` and `right` describe the same file. */
static inline bool kt_is_same_file(const struct stat *left, const struct stat *right) {
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

/* Returns whether `path` ends in ".gz". */
bool kt_path_is_gzip(const char *path);

/* Returns whether `path` is "-", which means standard input or standard output. */
bool kt_path_is_stdio(const char *path);

/* Both return the name of the file `path` in messages. */
const char *kt_get_input_display_name(const char *path);
const char *kt_get_output_display_name(const char *path);

#endif
