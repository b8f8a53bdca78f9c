/* Maps the slices of a line to columns of the time axis.
 *
 * A sweep takes a constant number of lookups per column, however many slices the line has: of the
 * slices that start in one column, only the last can be wider than a column. */
#ifndef VIEW_LINE_SWEEP_H
#define VIEW_LINE_SWEEP_H

#include "kui-trace/view/state.h"
#include "layout/slice_line.h"
#include "layout/slice_search.h"

/* The columns [`first`, `end`) of the time axis in which a slice is drawn. */
typedef struct view_column_range {
    int first, end;
    bool is_narrow; /* The slice is narrower than its one column. */
} view_column_range;

typedef void (*view_slice_visitor)(void *context, const kt_slice_ref *ref,
                                   view_column_range columns);

/* The range is empty if `slice` is not visible. */
view_column_range view_get_slice_columns(const view_state *view, const kt_indexed_slice *slice);

/* Returns the first time in `column`, or for the end of the axis, the time after the last. */
uint64_t view_get_column_start(const view_state *view, int column);

/* Calls `visitor` from left to right for each slice that is drawn in the line `line_index`. Of the
 * narrow slices in one column, that is only the first. */
void view_sweep_line(const view_state *view, size_t line_index, view_slice_visitor visitor,
                     void *context);

/* Returns the slice that is drawn at the screen position (`x`, `y`), if there is one. */
kt_slice_ref view_find_slice_at(const view_state *view, int x, int y);

#endif
