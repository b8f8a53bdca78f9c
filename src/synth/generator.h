/* Generates a recording of a simulated text editor, in the order in which kui's recorder writes. */
#ifndef KT_SYNTH_GENERATOR_H
#define KT_SYNTH_GENERATOR_H

#include "io/output.h"

typedef struct kt_synth_options {
    uint64_t frame_count, spans_per_frame, seed;
    double refresh_hz;
} kt_synth_options;

/* Returns false and sets `error` to KT_ERR_ARGUMENT if a value of `options` exceeds its limit. */
[[nodiscard]] bool kt_synth_validate_options(const kt_synth_options *options, kt_error *error);

/* Writes a recording to `output`, which stores any failure. `options` must be valid, and `progress`
 * may be null. */
void kt_synth_generate(const kt_synth_options *options, kt_output *output,
                       const kt_progress *progress);

/* Whether the regular file at `path` starts with the session of a generated recording. */
bool kt_synth_is_generated_file(const char *path);

#endif
