/* Opens an input and detects its format by content. */
#ifndef KT_IMPORT_DETECT_H
#define KT_IMPORT_DETECT_H

#include "import/importer.h"
#include "io/input_file.h"

/* An open input, from which a recording or a call tree is built. */
typedef struct kt_input {
    kt_input_file file; /* Uncompressed and seekable; a pipe has been read to its end. */
    const kt_importer *importer;
} kt_input;

/* Opens `path`, or standard input for "-". `format_name` is the name of an importer, or null to
 * detect the format. `progress` may be null. On failure, sets `error` and leaves `input` closed:
 * KT_ERR_ARGUMENT for an unknown `format_name`, KT_ERR_FORMAT for content of no known format. */
[[nodiscard]] bool kt_input_open(kt_input *input, const char *path, const char *format_name,
                                 const kt_progress *progress, kt_error *error);

/* Accepts a zero-initialized or closed input. */
void kt_input_close(kt_input *input);

/* Whether `input` is a timeline that kt_import_trace must convert. */
static inline bool kt_input_is_imported_trace(const kt_input *input) {
    return input->importer->import_events != nullptr;
}

static inline bool kt_input_is_profile(const kt_input *input) {
    return input->importer->import_samples != nullptr;
}

/* Whether `input` is a file of metrics that `baseline` wrote. */
bool kt_input_is_baseline(const kt_input *input);

/* Makes `input`, which was opened with an explicit format, a baseline if its content is one.
 * Returns false and sets `error` if it cannot be read. */
[[nodiscard]] bool kt_input_detect_baseline(kt_input *input, kt_error *error);

/* Returns the importer for an uncompressed input that starts with `prefix`, or null. */
const kt_importer *kt_detect_format(kt_text prefix);

/* Returns the importer for the regular file at `path` if it holds a recording, a trace, a profile
 * or a baseline, and null for other content or if it cannot be read. Unlike kt_detect_format, it
 * does not accept arbitrary JSON or text. */
const kt_importer *kt_identify_file(const char *path);

/* Whether `path` ends in an extension of any importer, optionally followed by ".gz". */
bool kt_path_has_input_extension(const char *path);

#endif
