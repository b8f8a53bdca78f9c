/* The interface that each input format implements. */
#ifndef KT_IMPORT_IMPORTER_H
#define KT_IMPORT_IMPORTER_H

#include "io/input_file.h"

typedef struct kt_trace_builder kt_trace_builder;
typedef struct kt_profile_builder kt_profile_builder;

/* A timeline format has `import_events`, a profile format has `import_samples`, and .kuitrace and
 * baselines, which higher layers read, have neither. */
typedef struct kt_importer {
    const char *name;              /* The value of --from. */
    const char *description;       /* For messages, for example "Chrome trace JSON". */
    const char *const *extensions; /* Null-terminated; each with its dot and without ".gz". */

    /* Returns whether an uncompressed input that starts with `prefix` has this format. `prefix` is
     * the first KT_INPUT_PREFIX_SIZE bytes, or the whole input if that is shorter. */
    bool (*detect_format)(kt_text prefix);
    /* Optional. Returns whether the input may have this format although `prefix` does not show it.
     * It is called only if no importer detects its format. */
    bool (*accept_unidentified)(kt_text prefix);

    /* Each reads all of `file` into `builder`. Returns false and sets `error` on failure. */
    bool (*import_events)(const kt_input_file *file, kt_trace_builder *builder, kt_error *error);
    bool (*import_samples)(const kt_input_file *file, kt_profile_builder *builder, kt_error *error);
} kt_importer;

#endif
