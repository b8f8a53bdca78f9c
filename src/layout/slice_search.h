/* Finds slices in a kt_slice_index by id, time, relationship or class. Each function that
 * returns a kt_slice_ref returns an invalid one if there is no such slice. */
#ifndef KT_LAYOUT_SLICE_SEARCH_H
#define KT_LAYOUT_SLICE_SEARCH_H

#include "layout/slice.h"
#include "layout/slice_index.h"
#include "layout/slice_line.h"

/* A decoded slice and its location. Zero-initialized, it is invalid. */
typedef struct kt_slice_ref {
    bool is_valid;
    size_t line_index, position;
    kt_indexed_slice slice;
} kt_slice_ref;

/* Returns whether both are valid and refer to the same slice. */
static inline bool kt_slice_ref_equals(const kt_slice_ref *left, const kt_slice_ref *right) {
    return left->is_valid && right->is_valid && left->line_index == right->line_index &&
           left->position == right->position;
}

/* Returns the kind of the valid `ref`. */
static inline kt_slice_kind kt_slice_index_get_kind(const kt_slice_index *index,
                                                    const kt_slice_ref *ref) {
    return kt_slice_index_get_class(index, &ref->slice)->kind;
}

/* Returns the slice at `position`, which may be out of range, of the line `line_index`. */
kt_slice_ref kt_slice_index_get_ref(const kt_slice_index *index, size_t line_index,
                                    size_t position);

/* Returns the slice of `kind` and `id` whose closed interval contains `time_ticks`. */
kt_slice_ref kt_slice_index_find(const kt_slice_index *index, kt_slice_kind kind, uint32_t id,
                                 uint64_t time_ticks);

/* `frame_index` may be out of range. */
kt_slice_ref kt_slice_index_find_frame(const kt_slice_index *index, size_t frame_index);

/* Returns the slice of the line `line_index` that is closest to `time_ticks`. */
kt_slice_ref kt_slice_index_find_nearest(const kt_slice_index *index, size_t line_index,
                                         uint64_t time_ticks);

/* Returns the main track's last outermost span that starts before `time_ticks`. */
kt_slice_ref kt_slice_index_find_root_before(const kt_slice_index *index, uint64_t time_ticks);

/* The next four functions require a valid `ref`. */

/* Returns the next or the previous slice in the line of `ref`. */
kt_slice_ref kt_slice_index_get_adjacent(const kt_slice_index *index, const kt_slice_ref *ref,
                                         bool is_forward);

/* Returns the recorded parent of a span. */
kt_slice_ref kt_slice_index_find_parent(const kt_slice_index *index, const kt_slice_ref *ref);

/* Returns a span's first child, or the main track's first span in a frame. */
kt_slice_ref kt_slice_index_find_first_child(const kt_slice_index *index, const kt_slice_ref *ref);

/* Returns the index of the frame that is, presents or owns the slice, or KT_NONE. */
uint32_t kt_slice_index_get_frame_index(const kt_slice_index *index, const kt_slice_ref *ref);

/* Returns the next or previous slice whose entry in `class_flags` is nonzero, in order of start
 * time and then of line. The search starts at `origin` exclusive, or at `time_ticks` if that is
 * invalid. */
kt_slice_ref kt_slice_index_find_match(const kt_slice_index *index, const uint8_t *class_flags,
                                       const kt_slice_ref *origin, uint64_t time_ticks,
                                       bool is_forward);

#endif
