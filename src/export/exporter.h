/* The exporter of each format. */
#ifndef KT_EXPORT_EXPORTER_H
#define KT_EXPORT_EXPORTER_H

#include "index/recording.h"
#include "io/output.h"
#include "kuitrace/export.h"
#include "timeline/selection.h"

typedef struct kt_export_job {
    const kt_recording *recording;
    const kt_selection *selection;
    uint64_t min_ticks; /* Shorter spans are omitted. */
    kt_output *output;  /* The caller finishes it, which reports any remaining write error. */
    kt_export_result *result;
    kt_error *error;
} kt_export_job;

/* The deepest nesting that Perfetto accepts in either of its formats, less one for an instant. */
static constexpr uint32_t KT_PERFETTO_MAX_DEPTH = 254;

/* Returns whether the records of `recording` are valid .kuitrace data and are all reported. */
static inline bool kt_can_copy_records(const kt_recording *recording) {
    return !recording->is_imported && !recording->has_track_filter;
}

/* Each writes `job->selection` to `job->output`. On failure it returns false and sets
 * `job->error`. */
[[nodiscard]] bool kt_export_kuitrace(const kt_export_job *job);
[[nodiscard]] bool kt_export_chrome(const kt_export_job *job);
[[nodiscard]] bool kt_export_perfetto(const kt_export_job *job);
[[nodiscard]] bool kt_export_speedscope(const kt_export_job *job);
[[nodiscard]] bool kt_export_firefox(const kt_export_job *job);
[[nodiscard]] bool kt_export_folded(const kt_export_job *job);

/* Writes the uncompressed message. The format's gzip layer comes from the output. */
[[nodiscard]] bool kt_export_pprof(const kt_export_job *job);

#endif
