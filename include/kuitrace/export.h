/* Exports a recording, or a part of it, in the format of another program. */
#ifndef KUITRACE_EXPORT_H
#define KUITRACE_EXPORT_H

#include "kuitrace/recording.h"

typedef enum kt_format {
    KT_FORMAT_KUITRACE,
    KT_FORMAT_CHROME,
    KT_FORMAT_PERFETTO,
    KT_FORMAT_SPEEDSCOPE,
    KT_FORMAT_FIREFOX,
    KT_FORMAT_FOLDED,
    KT_FORMAT_PPROF,
    KT_FORMAT_COUNT
} kt_format;

/* Returns the name of `format`, or NULL if it is out of range. */
KT_API const char *kt_format_name(kt_format format);

/* Sets `format` to the format with the name or alias `name`. Returns false if there is none. */
KT_API bool kt_format_named(const char *name, kt_format *format);

/* Returns the format for the extension of `path`, in any letter case and optionally followed by
 * ".gz". An unknown extension gives KT_FORMAT_KUITRACE. */
KT_API kt_format kt_format_of_path(const char *path);

typedef struct kt_export_request {
    kt_format format;
    kt_scope scope;
    uint64_t min_us; /* Shorter spans are omitted. */
} kt_export_request;

typedef struct kt_export_result {
    kt_extent extent;
    uint64_t bytes;         /* Before compression. */
    uint64_t lead_in_frame; /* The frame that a cut retains before the scope, or KT_ABSENT. */
} kt_export_result;

/* Writes the part of `recording` that `request` selects to `path`, or to standard output for "-".
 * The output is gzipped if `path` ends in ".gz". A regular file is replaced atomically. Fills in
 * `result`, which may be NULL. Returns false and sets `error` on failure: KT_ERR_NOT_FOUND if the
 * scope selects nothing, and KT_ERR_IO if `path` is the input and the export would change it. */
KT_API bool kt_export(const kt_recording *recording, const kt_export_request *request,
                      const char *path, kt_export_result *result, kt_error *error);

#endif
