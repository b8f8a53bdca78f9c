/* The destination of an import: writes records, and assigns the ids of names and tracks. Failures
 * are stored in the writer's output. */
#ifndef KT_IMPORT_TRACE_RECORD_OUTPUT_H
#define KT_IMPORT_TRACE_RECORD_OUTPUT_H

#include "format/writer.h"
#include "import/importer.h"
#include "import/trace/builder.h"
#include "import/trace/event.h"

typedef struct kt_record_output {
    const kt_trace_builder *builder;
    kt_writer writer;
    uint64_t origin_time_ns; /* The encoded time that becomes time 0. */
    uint32_t main_track;     /* The source track that becomes track 0, or KT_NONE. */
    kt_u32_vector name_ids;  /* By name index; 0 until the name is written. */
    kt_hash_map labeled_name_ids;
    kt_u32_vector track_ids;      /* By source track; KT_NONE until the track is declared. */
    kt_u32_vector reserved_ids;   /* By source track: the id that a thread will get. */
    kt_hash_map async_track_ids;  /* By process and name index. */
    uint32_t next_async_track_id; /* The ids of async tracks follow those of threads. */
    kt_output text;
} kt_record_output;

/* Writes the file header to `file`. `main_track` may be KT_NONE. `builder` must not change any
 * more. On failure, sets `error` and frees `output`. */
[[nodiscard]] bool kt_record_output_init(kt_record_output *output, const kt_trace_builder *builder,
                                         uint32_t main_track, kt_output *file, kt_error *error);

void kt_record_output_free(kt_record_output *output);

/* Stores the failure that the input has more than `limit` of `unit`. */
void kt_record_output_fail_limit(kt_record_output *output, uint64_t limit, const char *unit);

/* Returns the time of `event` in the output. */
static inline uint64_t kt_record_output_get_time(const kt_record_output *output,
                                                 const kt_trace_event *event) {
    return kt_subtract_saturating(event->time_ns, output->origin_time_ns);
}

/* The following functions write the name or track record on the first use of an id. */

uint32_t kt_record_output_define_name(kt_record_output *output, uint32_t name, uint32_t label);

/* Returns the id of the name index `name`, followed by `label` unless that is 0. */
KT_INLINE uint32_t kt_record_output_get_name_id(kt_record_output *output, uint32_t name,
                                                uint32_t label) {
    uint32_t id = output->name_ids.items[name];
    return KT_LIKELY(id && !label) ? id : kt_record_output_define_name(output, name, label);
}

/* Returns the id of the async track `name` of the process that `track` belongs to. */
uint32_t kt_record_output_get_async_track_id(kt_record_output *output, uint32_t track,
                                             uint32_t name);

uint32_t kt_record_output_define_track(kt_record_output *output, uint32_t track,
                                       uint32_t default_name);

/* Returns the id of the source track `track`. `default_name` names an unnamed async track. */
KT_INLINE uint32_t kt_record_output_get_track_id(kt_record_output *output, uint32_t track,
                                                 uint32_t default_name) {
    uint32_t id = output->track_ids.items[track];
    return KT_LIKELY(id != KT_NONE) ? id
                                    : kt_record_output_define_track(output, track, default_name);
}

/* Writes the complete event `event` as a span. `span` has its track, id, parent and node. */
void kt_record_output_write_span(kt_record_output *output, const kt_trace_event *event,
                                 kt_span_record *span);

#endif
