/* Writes the Perfetto packets other than events through protobuf-c: tracks, clocks, the session
 * and interned strings. */
#ifndef KT_EXPORT_PERFETTO_DESCRIPTORS_H
#define KT_EXPORT_PERFETTO_DESCRIPTORS_H

#include "format/metadata.h"
#include "io/output.h"
#include "layout/layout_types.h"
#include "layout/slice.h"

/* The tables of interned strings that each sequence has. */
typedef enum kt_intern_table {
    KT_INTERN_CATEGORIES,
    KT_INTERN_EVENT_NAMES,
    KT_INTERN_ANNOTATION_NAMES,
    KT_INTERN_ANNOTATION_VALUES,
    KT_INTERN_TABLE_COUNT
} kt_intern_table;

static inline uint32_t kt_perfetto_get_ns_per_tick(const kt_track_layout *layout) {
    return 1000 / layout->ticks_per_us;
}

/* Writes the process and the session of `metadata`. Must precede all other packets. */
void kt_perfetto_write_process(kt_output *output, const kt_track_layout *layout,
                               const kt_metadata *metadata);

/* Starts the sequence of the row `row_index` at `layout->start_ticks`, and declares its thread. */
void kt_perfetto_write_thread(kt_output *output, const kt_track_layout *layout, uint32_t row_index);

/* Declares the row's CPU clock. Must precede its first event that has a CPU time. */
void kt_perfetto_write_cpu_track(kt_output *output, const kt_track_layout *layout,
                                 uint32_t row_index);

/* Declares the counter track of the series of `sample`. */
void kt_perfetto_write_series_track(kt_output *output, const kt_track_layout *layout,
                                    const kt_series_sample *sample);

/* Defines `iid` as `text` in `table` of the row's sequence. */
void kt_perfetto_write_interned_string(kt_output *output, uint32_t row_index, kt_intern_table table,
                                       uint32_t iid, kt_text text);

#endif
