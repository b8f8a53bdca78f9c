/* Encodes TrackEvent packets directly, because protobuf-c's generic packing would take most of the
 * export's time. The messages are declared in format/perfetto_export.proto. */
#ifndef KT_EXPORT_PERFETTO_EVENT_WRITER_H
#define KT_EXPORT_PERFETTO_EVENT_WRITER_H

#include "io/output.h"
#include "layout/slice.h"

typedef enum kt_annotation_type {
    KT_ANNOTATION_UNSIGNED,
    KT_ANNOTATION_BOOLEAN,
    KT_ANNOTATION_INTERNED_STRING, /* The value is an iid. */
    KT_ANNOTATION_THOUSANDTHS,     /* Written as the double value / 1000. */
    KT_ANNOTATION_DECIMAL_STRING,
    KT_ANNOTATION_HEX_STRING
} kt_annotation_type;

typedef struct kt_perfetto_annotation {
    uint32_t name_iid;
    kt_annotation_type type;
    uint64_t value;
} kt_perfetto_annotation;

/* The start of a slice, or an instant. */
typedef struct kt_perfetto_event {
    uint32_t sequence_id;
    uint64_t delta_ticks; /* Since the previous event of the sequence. */
    bool is_instant;
    bool has_cpu_time; /* Sample the thread's CPU clock, which does not advance at a start. */
    uint32_t category_iid;
    uint32_t name_iid; /* If 0, the name is "frame <frame_number>". */
    uint64_t frame_number;
    uint32_t flow_id;       /* If not 0, an instant starts this flow and a slice terminates it. */
    uint32_t text_name_iid; /* If not 0, the name of a last annotation with the value `text`. */
    kt_text text;
    size_t annotation_count;
    kt_perfetto_annotation annotations[KT_MAX_SLICE_ARGUMENTS];
} kt_perfetto_event;

void kt_perfetto_write_event(kt_output *output, const kt_perfetto_event *event);

/* Ends the sequence's innermost slice. `cpu_delta_ticks` is written only if `has_cpu_time`. */
void kt_perfetto_write_end(kt_output *output, uint32_t sequence_id, uint64_t delta_ticks,
                           bool has_cpu_time, int64_t cpu_delta_ticks);

/* Writes the value of `sample` at `time_ns` on the counter track of its series. */
void kt_perfetto_write_sample(kt_output *output, const kt_series_sample *sample, uint64_t time_ns);

#endif
