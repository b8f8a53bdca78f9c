#include "support/assertions.h"

#include "base/c_locale.h"
#include "io/file.h"
#include "synth/generator.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char temp_directory[PATH_MAX];

void abort_test(const char *condition, const char *file, int line) {
    _assert_true(0, condition, file, line);
    abort();
}

void assert_text(kt_text text, const char *expected) {
    char copy[4096];
    kt_snprintf(copy, sizeof copy, "%.*s", (int)text.size, text.size ? text.data : "");
    assert_string_equal(copy, expected);
    assert_int_equal(text.size, strlen(expected));
}

static void remove_temp_directory(void) {
    DIR *files = opendir(temp_directory);
    int directory_fd = files ? dirfd(files) : -1;
    for (struct dirent *entry; directory_fd >= 0 && (entry = readdir(files));)
        unlinkat(directory_fd, entry->d_name, 0);
    if (files)
        closedir(files);
    rmdir(temp_directory);
}

const char *get_temp_path(const char *name) {
    static char path[PATH_MAX];
    if (!temp_directory[0]) {
        const char *parent = getenv("TMPDIR");
        kt_snprintf(temp_directory, sizeof temp_directory, "%s/kui-trace-test-XXXXXX",
                    parent ? parent : "/tmp");
        require(mkdtemp(temp_directory) && !atexit(remove_temp_directory));
    }
    kt_snprintf(path, sizeof path, "%s/%s", temp_directory, name);
    return path;
}

static const char *write_with_flags(const char *name, kt_text content, int flags) {
    const char *path = get_temp_path(name);
    int fd = open(path, O_WRONLY | O_CREAT | flags, 0600);
    require(fd >= 0 && !kt_write_all(fd, content.data, content.size) && !close(fd));
    return path;
}

const char *write_temp_file(const char *name, kt_text content) {
    return write_with_flags(name, content, O_TRUNC);
}

void append_temp_file(const char *name, kt_text content) {
    write_with_flags(name, content, O_APPEND);
}

void read_file(const char *path, kt_output *output) {
    int fd = open(path, O_RDONLY);
    require(fd >= 0);
    char bytes[4096];
    for (ssize_t size; (size = read(fd, bytes, sizeof bytes)) > 0;)
        kt_output_write_bytes(output, bytes, (size_t)size);
    close(fd);
}

void generate_recording(uint64_t frame_count, uint64_t seed, kt_output *output) {
    kt_synth_generate(&(kt_synth_options){frame_count, 14, seed, 120}, output, nullptr);
    require(!output->has_failed);
}
