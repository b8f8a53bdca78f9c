/* The steps of kt_export, for a caller that opens the output itself. */
#ifndef KT_EXPORT_EXPORT_H
#define KT_EXPORT_EXPORT_H

#include "export/exporter.h"
#include "index/recording.h"
#include "io/input_file.h"
#include "timeline/selection.h"

typedef enum kt_export_encoding {
    KT_ENCODING_TEXT,
    KT_ENCODING_JSON,
    KT_ENCODING_BINARY,
    KT_ENCODING_GZIP
} kt_export_encoding;

typedef struct kt_exporter {
    const char *name;
    const char *alias;         /* May be null. */
    const char *extensions[2]; /* Unused entries are null. */
    kt_export_encoding encoding;
    bool (*write)(const kt_export_job *job);
} kt_exporter;

extern const kt_exporter kt_exporters[KT_FORMAT_COUNT];

/* Returns whether `path` ends in `extension` in any letter case, optionally followed by ".gz". */
bool kt_path_has_extension(const char *path, const char *extension);

/* A validated request. */
typedef struct kt_export_plan {
    const kt_exporter *exporter;
    kt_selection selection;
    uint64_t min_ticks;
    /* The path is the input and the export would be identical to it, so nothing may be written:
     * replacing the file would disconnect a recorder that is still appending to it. */
    bool is_no_op;
    kt_export_result result; /* Final after kt_export_plan_write, or at once if `is_no_op`. */
} kt_export_plan;

/* Resolves `request` against `recording`. Returns false and sets `error` if the request is invalid
 * or selects nothing, or if writing to `path` would destroy the input; `plan` then owns nothing. */
[[nodiscard]] bool kt_export_plan_init(kt_export_plan *plan, const kt_recording *recording,
                                       const kt_export_request *request, const char *path,
                                       kt_error *error);

/* Writes the export to `output`, which the caller then finishes. Returns false and sets `error` on
 * failure. */
[[nodiscard]] bool kt_export_plan_write(kt_export_plan *plan, kt_output *output, kt_error *error);

void kt_export_plan_free(kt_export_plan *plan);

/* Returns false and sets `error` if `path`, or standard output for "-", is the file `input`. */
[[nodiscard]] bool kt_check_distinct_output(const kt_input_file *input, const char *path,
                                            kt_error *error);

#endif
