#include "kui-trace/view/line_sweep.h"

#include "kui-trace/view/viewport.h"

#include <math.h>

view_column_range view_get_slice_columns(const view_state *view, const kt_indexed_slice *slice) {
    double start = view_get_column(view, slice->start_ticks);
    double end = view_get_column(view, slice->end_ticks), axis_width = view->geometry.axis_width;
    if (end - start >= 1)
        return (view_column_range){(int)round(fmin(fmax(start, 0), axis_width)),
                                   (int)round(fmin(fmax(end, 0), axis_width)), false};
    if (end < 0 || start > axis_width)
        return (view_column_range){0, 0, true};
    int column = (int)fmin(fmax(start, 0), axis_width - 1);
    return (view_column_range){column, column + 1, true};
}

uint64_t view_get_column_start(const view_state *view, int column) {
    if (column == view->geometry.axis_width)
        return view_get_end_ticks(view) + 1;
    return view->from_ticks + (uint64_t)ceil(view_get_column_offset(view, column));
}

void view_sweep_line(const view_state *view, size_t line_index, view_slice_visitor visitor,
                     void *context) {
    const kt_slice_line *line = &view->index.lines.items[line_index];
    int next_free_column = 0;
    for (size_t position = kt_slice_line_get_prefix(line, view->from_ticks).ended_count;
         position < line->count; position++) {
        kt_slice_ref ref = kt_slice_index_get_ref(&view->index, line_index, position);
        if (ref.slice.start_ticks > view_get_end_ticks(view))
            return;
        view_column_range columns = view_get_slice_columns(view, &ref.slice);
        if (columns.first < columns.end &&
            (!columns.is_narrow || columns.first >= next_free_column)) {
            visitor(context, &ref, columns);
            next_free_column = columns.end;
        }
        if (columns.is_narrow) {
            /* Continue with the last slice that starts in this column. */
            kt_line_prefix prefix =
                kt_slice_line_get_prefix(line, view_get_column_start(view, columns.end));
            position = kt_max(position, kt_subtract_saturating(prefix.started_count, 2));
        }
    }
}

typedef struct hit_test {
    int column;
    kt_slice_ref result;
} hit_test;

static void test_slice(void *context, const kt_slice_ref *ref, view_column_range columns) {
    hit_test *test = context;
    if (columns.first <= test->column && test->column < columns.end)
        test->result = *ref;
}

kt_slice_ref view_find_slice_at(const view_state *view, int x, int y) {
    int line_offset = y - view->geometry.rows_y;
    hit_test test = {.column = x - view->geometry.axis_x};
    if (line_offset >= 0 && line_offset < view->geometry.rows_height)
        view_sweep_line(view, view->top_line_index + (size_t)line_offset, test_slice, &test);
    return test.result;
}
