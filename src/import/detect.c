#include "import/detect.h"

#include "base/arithmetic.h"
#include "base/c_locale.h"
#include "base/error.h"
#include "base/text.h"
#include "format/file_header.h"
#include "import/chrome/importer.h"
#include "import/perfetto/importer.h"
#include "import/profile/formats.h"
#include "io/file.h"
#include "io/input_stream.h"
#include "io/json_tokenizer.h"

static bool detect_recording(kt_text prefix) {
    return kt_text_starts_with(prefix, (kt_text){KT_FILE_HEADER, KT_FILE_MAGIC_SIZE});
}

static bool detect_baseline(kt_text prefix) {
    return kt_json_prefix_has_key(prefix, "kui_trace_baseline");
}

static const kt_importer recording_importer = {.name = "kuitrace",
                                               .description = "kui recording",
                                               .extensions =
                                                   (const char *const[]){".kuitrace", nullptr},
                                               .detect_format = detect_recording};

static const kt_importer baseline_importer = {.name = "baseline",
                                              .description = "kui-trace baseline",
                                              .extensions = (const char *const[]){nullptr},
                                              .detect_format = detect_baseline};

/* In detection order. Folded stacks are last, because lines of other formats, such as bpftrace's
 * "]: 3", are valid folded stacks. */
static const kt_importer *const importers[] = {
    &recording_importer,     &kt_perfetto_importer,    &baseline_importer,
    &kt_pprof_importer,      &kt_speedscope_importer,  &kt_heapprofile_importer,
    &kt_cpuprofile_importer, &kt_perf_script_importer, &kt_pprof_raw_importer,
    &kt_jstack_importer,     &kt_bpftrace_importer,    &kt_systemtap_importer,
    &kt_dtrace_importer,     &kt_chrome_importer,      &kt_folded_importer};
static constexpr size_t IMPORTER_COUNT = KT_ARRAY_LENGTH(importers);

static const kt_importer *identify_prefix(kt_text prefix) {
    for (size_t i = 0; i < IMPORTER_COUNT; i++)
        if (importers[i]->detect_format(prefix))
            return importers[i];
    return nullptr;
}

const kt_importer *kt_detect_format(kt_text prefix) {
    const kt_importer *importer = identify_prefix(prefix);
    for (size_t i = 0; !importer && i < IMPORTER_COUNT; i++)
        if (importers[i]->accept_unidentified && importers[i]->accept_unidentified(prefix))
            importer = importers[i];
    return importer;
}

const kt_importer *kt_identify_file(const char *path) {
    int fd = kt_open_input_fd(path, nullptr);
    kt_input_stream stream;
    if (fd < 0 || !kt_input_stream_open(&stream, fd, path, nullptr))
        return nullptr;
    /* After a read error, the bytes before it still identify a damaged gzip file. */
    char bytes[KT_INPUT_PREFIX_SIZE] = {};
    ssize_t size = kt_input_stream_read(&stream, bytes, sizeof bytes, nullptr);
    kt_input_stream_close(&stream);
    return identify_prefix((kt_text){bytes, size < 0 ? sizeof bytes : (size_t)size});
}

bool kt_path_has_input_extension(const char *path) {
    size_t length = strlen(path) - (kt_path_is_gzip(path) ? strlen(".gz") : 0);
    for (size_t i = 0; i < IMPORTER_COUNT; i++)
        for (const char *const *extension = importers[i]->extensions; *extension; extension++)
            if (kt_path_has_suffix(path, length, *extension))
                return true;
    return false;
}

static constexpr size_t FORMAT_LIST_BUFFER_SIZE = 512;

static const char *list_formats(char buffer[FORMAT_LIST_BUFFER_SIZE]) {
    size_t length = 0;
    for (size_t i = 0; length < FORMAT_LIST_BUFFER_SIZE && i < IMPORTER_COUNT; i++)
        length += kt_snprintf(buffer + length, FORMAT_LIST_BUFFER_SIZE - length, "%s%s",
                              i ? ", " : "", importers[i]->name);
    return buffer;
}

/* Returns advice for a known format that cannot be read directly, or null. */
static const char *get_conversion_advice(kt_text prefix) {
    static const struct {
        const char *magic, *advice;
    } formats[] = {
        {"\xFF\xFE", "UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"},
        {"\xFE\xFF", "UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"},
        {"PK\x03\x04", "a zip archive; extract the trace with `unzip`"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd; decompress it with `zstd -d`"},
        {"\xFD\x37zXZ", "compressed with xz; decompress it with `xz -d`"},
        {"\x1F\x8B", "compressed with gzip twice; decompress it once with `gzip -d`"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"}};
    for (size_t i = 0; i < KT_ARRAY_LENGTH(formats); i++)
        if (kt_text_starts_with(prefix, kt_text_of(formats[i].magic)))
            return formats[i].advice;
    return nullptr;
}

/* Returns the importer for `prefix`, or null after setting `error`. */
static const kt_importer *require_format(kt_text prefix, const char *input_name, kt_error *error) {
    if (kt_text_starts_with(prefix, KT_TEXT("PERFILE2"))) {
        kt_error_set(error, KT_ERR_FORMAT,
                     "%s: a perf.data file; convert it with `perf script -i %s > perf.txt`",
                     input_name, input_name);
        return nullptr;
    }
    const char *advice = get_conversion_advice(prefix);
    const kt_importer *importer = advice ? nullptr : kt_detect_format(prefix);
    char formats[FORMAT_LIST_BUFFER_SIZE];
    if (advice)
        kt_error_set(error, KT_ERR_FORMAT, "%s: %s", input_name, advice);
    else if (!importer)
        kt_error_set(error, KT_ERR_FORMAT,
                     "%s: not a kui recording (no KUITRACE header), and %s. The formats are %s",
                     input_name, prefix.size ? "of no other known format" : "empty",
                     list_formats(formats));
    return importer;
}

static bool check_prefix(kt_text prefix, const char *input_name, kt_error *error) {
    return require_format(prefix, input_name, error) != nullptr;
}

static const kt_importer *find_importer(const char *format_name, kt_error *error) {
    for (size_t i = 0; i < IMPORTER_COUNT; i++)
        if (!strcmp(importers[i]->name, format_name))
            return importers[i];
    char formats[FORMAT_LIST_BUFFER_SIZE];
    kt_error_set(error, KT_ERR_ARGUMENT, "unknown input format '%s': expected one of %s",
                 format_name, list_formats(formats));
    return nullptr;
}

/* Sets `prefix` to the start of `file`, which it stores in `buffer`. */
static bool read_prefix(const kt_input_file *file, kt_byte_vector *buffer, kt_text *prefix,
                        kt_error *error) {
    bool is_read =
        kt_input_file_read(file, 0, kt_min(file->size, KT_INPUT_PREFIX_SIZE), buffer, error);
    *prefix = (kt_text){(const char *)buffer->items, buffer->count};
    return is_read;
}

static const kt_importer *detect_file_format(const kt_input_file *file, kt_error *error) {
    kt_byte_vector buffer = {};
    kt_text prefix;
    const kt_importer *importer = read_prefix(file, &buffer, &prefix, error)
                                      ? require_format(prefix, file->name, error)
                                      : nullptr;
    KT_VECTOR_FREE(buffer);
    return importer;
}

bool kt_input_open(kt_input *input, const char *path, const char *format_name,
                   const kt_progress *progress, kt_error *error) {
    *input = (kt_input){};
    if (format_name && !(input->importer = find_importer(format_name, error)))
        return false;
    /* The check rejects a pipe of an unknown format before all of it is copied. */
    if (kt_input_file_open(&input->file, path, format_name ? nullptr : check_prefix, progress,
                           error) &&
        (format_name || (input->importer = detect_file_format(&input->file, error))))
        return true;
    kt_input_close(input);
    return false;
}

void kt_input_close(kt_input *input) {
    kt_input_file_close(&input->file);
    *input = (kt_input){};
}

bool kt_input_is_baseline(const kt_input *input) {
    return input->importer == &baseline_importer;
}

bool kt_input_detect_baseline(kt_input *input, kt_error *error) {
    kt_byte_vector buffer = {};
    kt_text prefix;
    bool is_read = read_prefix(&input->file, &buffer, &prefix, error);
    if (is_read && detect_baseline(prefix))
        input->importer = &baseline_importer;
    KT_VECTOR_FREE(buffer);
    return is_read;
}
