/* An input that can be read at any offset, by any number of threads. A pipe or a gzip file is first
 * copied, decompressed, to an unlinked temporary file. */
#ifndef KT_IO_INPUT_FILE_H
#define KT_IO_INPUT_FILE_H

#include "base/vector.h"

#include <sys/stat.h>

/* The number of leading bytes by which an input format is detected. */
static constexpr size_t KT_INPUT_PREFIX_SIZE = 64 << 10;

/* A zero-initialized file is closed. */
typedef struct kt_input_file {
    char *path;       /* As the caller passed it; null if the file is closed. */
    const char *name; /* For messages. */
    int fd;
    uint64_t size;
    bool is_truncated; /* The input ended inside a gzip member. */
    /* The offset, in the compressed input, of ignored bytes after the last gzip member; or 0. */
    uint64_t trailing_data_offset;
    struct stat original_stat; /* Of `path`, even if `fd` is a temporary file. */
} kt_input_file;

/* Checks the first KT_INPUT_PREFIX_SIZE bytes, or all if there are fewer, of the input `name`, so
 * that an unusable stream is not copied in full. Returns false and sets `error` to reject it. */
typedef bool (*kt_input_prefix_check)(kt_text prefix, const char *name, kt_error *error);

/* Opens `path`, or standard input for "-". `check_prefix` and `progress` may be null. On failure,
 * leaves `file` closed, sets `error` and returns false. */
[[nodiscard]] bool kt_input_file_open(kt_input_file *file, const char *path,
                                      kt_input_prefix_check check_prefix,
                                      const kt_progress *progress, kt_error *error);

/* Opens `file` on `fd`, an uncompressed regular file named `path`. `file` owns `fd`. On failure,
 * closes both, sets `error` and returns false. */
[[nodiscard]] bool kt_input_file_open_fd(kt_input_file *file, const char *path, int fd,
                                         kt_error *error);

/* Makes `file` read the `size` bytes of `fd`, which it then owns. Its name and identity remain. */
void kt_input_file_replace_contents(kt_input_file *file, int fd, uint64_t size);

/* Replaces `bytes` with the `size` bytes at `offset`, followed by KT_PADDING zero bytes that are
 * not counted. Returns false and sets `error` if they cannot all be read. */
[[nodiscard]] bool kt_input_file_read(const kt_input_file *file, uint64_t offset, size_t size,
                                      kt_byte_vector *bytes, kt_error *error);

/* Returns whether writing to `output_path` ("-" for standard output) would write to `file`. */
bool kt_input_file_is_same_file(const kt_input_file *file, const char *output_path);

/* Sets `error` for a `file` whose contents at `offset` changed after it was opened. Returns false.
 */
bool kt_fail_input_changed(kt_error *error, const kt_input_file *file, uint64_t offset);

void kt_input_file_close(kt_input_file *file);

#endif
