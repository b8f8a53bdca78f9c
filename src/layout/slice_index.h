/* The complete layout of a recording in memory, as lines that can be searched by time. */
#ifndef KT_LAYOUT_SLICE_INDEX_H
#define KT_LAYOUT_SLICE_INDEX_H

#include "index/recording.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/slice_line.h"
#include "timeline/selection.h"

/* The properties that many slices share. */
typedef struct kt_slice_class {
    uint32_t name_label, category_label;
    uint32_t name_hash;
    kt_slice_kind kind; /* KT_SLICE_INSTANT for the values of a series. */
    bool is_cut;
    bool is_root;     /* A span without a parent. */
    bool is_detached; /* A span whose parent is not the slice directly above it. */
    bool is_gauge;
} kt_slice_class;

typedef struct kt_detached_span {
    uint64_t start_ticks;
    uint32_t id, parent_id;
} kt_detached_span;

typedef KT_VECTOR(kt_slice_line) kt_slice_lines;

typedef struct kt_slice_index {
    const kt_recording *recording;
    kt_track_layout layout;
    kt_slice_lines lines; /* The rows from top to bottom, then the series. None is empty. */
    KT_VECTOR(kt_slice_class) classes;
    KT_VECTOR(kt_detached_span) detached_spans;
    kt_string_table annotations;   /* A note's text, a request's location, a placement's reason. */
    uint64_t from_ticks, to_ticks; /* A non-empty interval that contains every slice. */
    size_t span_count;
    uint32_t heaviest_span_id; /* The span with the most self time, and its start. */
    uint64_t heaviest_span_start_ticks;
} kt_slice_index;

/* Indexes `selection`, whose recording must outlive `index`. Fill spans get their display names. On
 * failure, returns false and sets `error`; `index` then owns nothing. */
[[nodiscard]] bool kt_slice_index_build(kt_slice_index *index, const kt_selection *selection,
                                        kt_error *error);

void kt_slice_index_free(kt_slice_index *index);

static inline const kt_slice_class *kt_slice_index_get_class(const kt_slice_index *index,
                                                             const kt_indexed_slice *slice) {
    return &index->classes.items[slice->class_index];
}

static inline kt_text kt_slice_index_get_label(const kt_slice_index *index, uint32_t label) {
    return kt_track_layout_get_label(&index->layout, label);
}

#endif
