#include "io/input_file.h"

#include "base/config.h"
#include "base/memory.h"
#include "base/progress.h"
#include "io/file.h"
#include "io/input_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Small enough to stay in the L2 cache between reading and writing. */
static constexpr size_t COPY_BUFFER_SIZE = 4 * KT_INPUT_PREFIX_SIZE;

typedef struct open_state {
    kt_input_file *file;
    kt_input_prefix_check check_prefix;
    const kt_progress *progress;
    char *buffer; /* Of COPY_BUFFER_SIZE bytes. */
} open_state;

static bool validate_prefix(const open_state *state, size_t size, kt_error *error) {
    return !state->check_prefix ||
           state->check_prefix((kt_text){state->buffer, size}, state->file->name, error);
}

/* Copies all of `stream` to the state's file. */
static bool copy_stream(const open_state *state, kt_input_stream *stream, kt_error *error) {
    for (bool is_first = true;; is_first = false) {
        size_t requested_size = is_first ? KT_INPUT_PREFIX_SIZE : COPY_BUFFER_SIZE;
        ssize_t size = kt_input_stream_read(stream, state->buffer, requested_size, error);
        if (size < 0 || (is_first && !validate_prefix(state, (size_t)size, error)))
            return false;
        int error_number = kt_write_all(state->file->fd, state->buffer, (size_t)size);
        if (error_number)
            return kt_fail_system(error, KT_TEMP_FILE_DISPLAY_NAME, error_number);
        if ((size_t)size < requested_size)
            return true;
        kt_progress_report(state->progress, "receiving", stream->size, 0);
    }
}

/* Replaces the file's descriptor with that of a decompressed temporary copy. */
static bool spool_input(const open_state *state, kt_error *error) {
    kt_input_file *file = state->file;
#ifdef F_SETPIPE_SZ
    /* A larger pipe needs fewer context switches. This fails harmlessly for other files. */
    fcntl(file->fd, F_SETPIPE_SZ, 1 << 20);
#endif
    int input_fd = file->fd;
    file->fd = -1;
    kt_input_stream stream;
    if (!kt_input_stream_open(&stream, input_fd, file->name, error))
        return false;
    file->fd = kt_create_temp_file(error);
    bool is_copied = file->fd >= 0 && copy_stream(state, &stream, error);
    file->size = stream.size;
    file->is_truncated = stream.is_truncated;
    file->trailing_data_offset = stream.trailing_data_offset;
    kt_input_stream_close(&stream);
    return is_copied;
}

static bool prepare_random_access(const open_state *state, kt_error *error) {
    const kt_input_file *file = state->file;
    if (!S_ISREG(file->original_stat.st_mode) || lseek(file->fd, 0, SEEK_CUR))
        return spool_input(state, error);
    ssize_t size = kt_read_at(file->fd, state->buffer, KT_INPUT_PREFIX_SIZE, 0);
    if (size < 0)
        return kt_fail_system(error, file->name, errno);
    if (kt_has_gzip_magic((kt_text){state->buffer, (size_t)size}))
        return spool_input(state, error);
    return validate_prefix(state, (size_t)size, error) &&
           kt_check_input_size(file->size, file->name, error);
}

bool kt_input_file_open(kt_input_file *file, const char *path, kt_input_prefix_check check_prefix,
                        const kt_progress *progress, kt_error *error) {
    *file = (kt_input_file){};
    int fd = kt_open_input_fd(path, error);
    if (fd < 0 || !kt_input_file_open_fd(file, path, fd, error))
        return false;
    open_state state = {file, check_prefix, progress, malloc(COPY_BUFFER_SIZE)};
    bool is_open = kt_check_allocation(state.buffer, error) && prepare_random_access(&state, error);
    free(state.buffer);
    if (!is_open)
        kt_input_file_close(file);
    return is_open;
}

bool kt_input_file_open_fd(kt_input_file *file, const char *path, int fd, kt_error *error) {
    *file = (kt_input_file){.path = strdup(path), .fd = fd};
    if (!file->path) {
        close(fd);
        return kt_fail_memory(error);
    }
    file->name = kt_get_input_display_name(file->path);
    if (fstat(fd, &file->original_stat)) {
        kt_error_set_system(error, file->name, errno);
        kt_input_file_close(file);
        return false;
    }
    file->size = (uint64_t)file->original_stat.st_size;
    return true;
}

void kt_input_file_replace_contents(kt_input_file *file, int fd, uint64_t size) {
    close(file->fd);
    file->fd = fd;
    file->size = size;
}

bool kt_fail_input_changed(kt_error *error, const kt_input_file *file, uint64_t offset) {
    kt_error_set(error, KT_ERR_IO,
                 "%s: the file was truncated or rewritten while being read (at byte %" PRIu64 ")",
                 file->name, offset);
    kt_error_set_offset(error, offset);
    return false;
}

bool kt_input_file_read(const kt_input_file *file, uint64_t offset, size_t size,
                        kt_byte_vector *bytes, kt_error *error) {
    bytes->count = 0;
    if (!KT_VECTOR_RESERVE(*bytes, size + KT_PADDING))
        return kt_fail_memory(error);
    ssize_t read_size = kt_read_at(file->fd, bytes->items, size, offset);
    if (read_size < 0)
        return kt_fail_system(error, file->name, errno);
    if ((size_t)read_size < size)
        return kt_fail_input_changed(error, file, offset + (size_t)read_size);
    memset(bytes->items + size, 0, KT_PADDING);
    bytes->count = size;
    return true;
}

bool kt_input_file_is_same_file(const kt_input_file *file, const char *output_path) {
    struct stat status;
    if (kt_path_is_stdio(output_path) ? fstat(STDOUT_FILENO, &status) : stat(output_path, &status))
        return false;
    return S_ISREG(status.st_mode) && kt_is_same_file(&status, &file->original_stat);
}

void kt_input_file_close(kt_input_file *file) {
    if (file->path && file->fd >= 0)
        close(file->fd);
    free(file->path);
    *file = (kt_input_file){};
}
