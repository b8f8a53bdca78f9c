/* The temporary state of kt_track_layout_build, shared by the files of this directory.
 *
 * The builder stores its first error. After one, its functions remain safe to call and emit no more
 * slices, so the error is checked once per event batch. */
#ifndef KT_LAYOUT_BUILDER_H
#define KT_LAYOUT_BUILDER_H

#include "base/error.h"
#include "base/heap.h"
#include "index/event.h"
#include "index/recording.h"
#include "io/output.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "timeline/selection.h"

typedef struct kt_open_slice {
    uint64_t end_ticks;
    uint64_t token;   /* The result of the open_slice callback. */
    uint32_t span_id; /* 0 if the slice is not a span. */
} kt_open_slice;

typedef KT_VECTOR(kt_open_slice) kt_slice_stack;

/* A track's primary row and its overflow rows. */
typedef struct kt_row_group {
    uint32_t primary_row_index;
    uint32_t last_overflow_row_index; /* The one most recently allocated, or KT_NONE. */
    uint32_t row_count;
    kt_heap busy_rows;                  /* Overflow rows, keyed by the end of their root slice. */
    kt_heap free_rows;                  /* Overflow rows, keyed by subrow_index. */
    kt_hash_map row_index_by_parent_id; /* For spans on overflow rows that have children. */
    uint64_t parents_end_ticks;         /* The latest end among those spans. */
} kt_row_group;

typedef struct kt_series_state {
    kt_series_sample sample;
    uint64_t reset_ticks; /* When a counter returns to 0, or KT_ABSENT. */
    bool is_accumulating; /* The current frame has a record of this counter. */
} kt_series_state;

/* One of the spans that share a start time. The links form trees of zero-duration descendants. */
typedef struct kt_tied_span {
    const kt_span *span;
    uint32_t parent_index, first_child_index, next_sibling_index; /* Each may be KT_NONE. */
} kt_tied_span;

typedef struct kt_layout_builder {
    kt_track_layout *layout;
    const kt_recording *recording;
    const kt_selection *selection;
    kt_layout_callbacks callbacks;
    void *context;
    uint64_t min_ticks;

    /* labels.c */
    kt_u32_vector label_by_text_index, label_by_cause_list; /* 0 until first used. */
    kt_hash_map label_by_pair;
    uint64_t max_label_bytes;
    kt_output text_buffer; /* Composite labels, and kt_slice.text. */

    /* row_allocator.c */
    KT_VECTOR(kt_slice_stack) stacks; /* By row index. */
    KT_VECTOR(kt_row_group) groups;
    kt_hash_map group_index_by_key;
    kt_output row_name;
    uint32_t next_thread_id;

    /* span_slices.c */
    KT_VECTOR(kt_tied_span) tied_spans;
    kt_u64_vector tied_span_keys;

    /* frame_slices.c */
    kt_slice presents[2]; /* The last frame's render and wait, held until their start times. */
    size_t present_count, emitted_present_count;
    size_t gap_frame_index; /* The first frame whose gap can contain a later input. */
    uint32_t last_flow_id;

    /* instant_slices.c */
    kt_byte_vector note_bytes;
    kt_point_vector sleep_points; /* A sleep whose end is unknown, then the loop points since. */
    kt_point_vector other_marks;  /* Held until the spans of other tracks reach their times. */
    size_t emitted_mark_count;

    /* counter_samples.c */
    KT_VECTOR(kt_series_state) series;
    kt_hash_map series_index_by_key;

    kt_error error; /* Its status is KT_OK until the first failure. */
} kt_layout_builder;

static inline bool kt_layout_has_failed(const kt_layout_builder *builder) {
    return KT_UNLIKELY(builder->error.status != KT_OK);
}

/* Returns `is_allocated`. If it is false, records an allocation failure. */
static inline bool kt_layout_check_allocation(kt_layout_builder *builder, bool is_allocated) {
    if (KT_UNLIKELY(!is_allocated) && !kt_layout_has_failed(builder))
        return kt_fail_memory(&builder->error);
    return is_allocated;
}

static inline uint64_t kt_layout_clamp_time(const kt_layout_builder *builder, uint64_t time_ticks) {
    return kt_min(time_ticks, builder->layout->max_ticks);
}

/* Initializes `slice` without arguments. The row allocator sets its row and depth. Fields are
 * assigned one by one, because zeroing the argument array is measurably slower. */
KT_INLINE void kt_layout_init_slice(const kt_layout_builder *builder, kt_slice *slice,
                                    kt_slice_kind kind, uint32_t name_label,
                                    uint32_t category_label, uint64_t start_ticks,
                                    uint64_t end_ticks) {
    slice->kind = kind;
    slice->name_label = name_label;
    slice->category_label = category_label;
    slice->start_ticks = kt_layout_clamp_time(builder, start_ticks);
    slice->duration_ticks =
        kt_subtract_saturating(kt_layout_clamp_time(builder, end_ticks), slice->start_ticks);
    slice->span = nullptr;
    slice->frame_index = KT_NONE;
    slice->flow_id = 0;
    slice->text = (kt_text){};
    slice->argument_count = 0;
}

#endif
