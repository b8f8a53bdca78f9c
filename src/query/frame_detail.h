/* Everything that the queries report about one frame, built from its metrics and events. */
#ifndef KT_QUERY_FRAME_DETAIL_H
#define KT_QUERY_FRAME_DETAIL_H

#include "base/arena.h"
#include "format/metadata.h"
#include "index/event.h"
#include "index/recording.h"
#include "io/output.h"
#include "kuitrace/query.h"
#include "timeline/frame_metrics.h"
#include "timeline/frame_visitor.h"
#include "timeline/stall.h"

/* The largest part of a frame's stall. */
typedef struct kt_cause {
    /* A span's display name, "(untimed)" or "(render)". Null data if there is none. */
    kt_text name;
    uint64_t ticks;
    kt_stall_cause_kind kind;
    uint32_t span_id; /* Among the spans of that name, the one with the most self time. */
    uint64_t span_count;
    bool is_span;
} kt_cause;

/* A public frame row in ticks, with the fields that its released layout cannot hold. */
typedef struct kt_frame_detail {
    kt_frame_row row;
    uint64_t stall_ticks;    /* KT_ABSENT if the frame counts toward a later frame's stall. */
    uint64_t lost_ticks;     /* The stall's excess over the budget; nonzero only for a hitch. */
    uint64_t gap_busy_ticks; /* The part of the stall that precedes the frame's begin. */
    uint64_t unphased_ticks; /* The work that lies in no phase. */
    uint32_t build_count;    /* The frames that were built for this frame's present. */
    kt_cause cause;
} kt_frame_detail;

/* The variable-length members of a kt_frame_row. An empty array may be null. */
typedef struct kt_frame_arrays {
    kt_text *causes, *notes;
    kt_holder_row *holders;
    kt_placement_row *placements;
    kt_count_row *counters;
    size_t cause_count, note_count, holder_count, placement_count, counter_count;
} kt_frame_arrays;

/* Builds the arrays of frames that are visited in file order. Must not be moved. */
typedef struct kt_frame_array_builder {
    const kt_recording *recording;
    kt_arena *arena;
    KT_VECTOR(kt_text *) causes_by_list_index; /* Frames with equal causes share one array. */
    kt_hash_map counter_index_by_name; /* A counter's position in the last frame that had it. */
    kt_frame_arrays previous_arrays;
    uint64_t previous_begin_ticks, previous_annotation_offset;
    size_t previous_annotation_count;
    kt_byte_vector note_bytes;
    kt_output valid_note;
} kt_frame_array_builder;

/* Starts a builder whose arrays are allocated from `arena`. */
void kt_frame_array_builder_init(kt_frame_array_builder *builder, const kt_recording *recording,
                                 kt_arena *arena);

/* Fills in `arrays` for the frame of `events`. Returns false and sets `error` if an allocation or
 * the read of a note fails. */
[[nodiscard]] bool kt_frame_array_builder_build(kt_frame_array_builder *builder,
                                                const kt_frame_events *events,
                                                kt_frame_arrays *arrays, kt_error *error);

/* Frees the builder's caches. The arrays stay valid. */
void kt_frame_array_builder_free(kt_frame_array_builder *builder);

/* Returns the detail of the frame of `metrics`, without `row.spans`. It borrows `arrays`' items. */
kt_frame_detail kt_make_frame_detail(const kt_recording *recording, const kt_frame_metrics *metrics,
                                     const kt_frame_arrays *arrays);

/* Returns the row of `point`, which must be a placement. */
kt_placement_row kt_make_placement_row(const kt_metadata *metadata, const kt_point *point);

#endif
