#include "kui-trace/view/viewport.h"

#include "base/memory.h"
#include "base/text.h"
#include "index/recording.h"
#include "kui-trace/view/canvas.h"
#include "layout/slice_index.h"
#include "layout/slice_line.h"

#include <math.h>

static constexpr double MIN_WIDTH_TICKS = 10;
static constexpr size_t MIN_NAME_WIDTH = 9;
/* From this screen height, the frame chart has four lines instead of two. */
static constexpr int LARGE_CHART_SCREEN_HEIGHT = 36;

static int compute_axis_x(const kt_slice_index *index, int screen_width) {
    size_t name_width = MIN_NAME_WIDTH;
    for (size_t i = 0; i < index->lines.count; i++) {
        kt_text name = kt_slice_index_get_label(index, index->lines.items[i].name_label);
        name_width = kt_max(name_width, kt_text_get_width(name));
    }
    return (int)kt_min(name_width + 1, (size_t)screen_width / 6);
}

/* The details pane gets a fifth of the screen, and the lines that the rows do not need. */
static view_geometry compute_geometry(const view_state *view, int width, int height) {
    view_geometry geometry = {.axis_x = compute_axis_x(&view->index, width), .chart_y = 1};
    geometry.axis_width = width - geometry.axis_x;
    if (kt_recording_get_frame_count(view->recording))
        geometry.chart_height = height < LARGE_CHART_SCREEN_HEIGHT ? 2 : 4;
    geometry.ruler_y = geometry.chart_y + geometry.chart_height + (geometry.chart_height > 0);
    geometry.rows_y = geometry.ruler_y + 1;
    int max_rows_height = height - geometry.rows_y - 2 - height / 5;
    geometry.rows_height =
        (int)kt_min(view->index.lines.count, max_rows_height < 1 ? 1 : (size_t)max_rows_height);
    geometry.pane_y = geometry.rows_y + geometry.rows_height + 1;
    return geometry;
}

static void scroll_to_line(view_state *view, size_t line_index) {
    size_t rows_height = (size_t)view->geometry.rows_height;
    if (!rows_height)
        return;
    size_t min_top_index = kt_subtract_saturating(line_index + 1, rows_height);
    view->top_line_index = kt_min(kt_max(view->top_line_index, min_top_index), line_index);
}

/* Distributes the frames evenly over the columns of the time axis. */
static bool compute_chart_columns(view_state *view) {
    const uint64_t *stalls = view->stall_ticks.items;
    size_t frame_count = view->stall_ticks.count, column_count = (size_t)view->geometry.axis_width;
    if (!frame_count || view->chart_columns.count == column_count)
        return true;
    view->chart_columns.count = 0;
    for (size_t column = 0; column < column_count; column++) {
        size_t first_index = column * frame_count / column_count, worst_index = first_index;
        size_t end_index = kt_max((column + 1) * frame_count / column_count, first_index + 1);
        uint64_t total_ticks = 0;
        for (size_t i = first_index; i < end_index; i++) {
            worst_index = stalls[i] > stalls[worst_index] ? i : worst_index;
            total_ticks = kt_add_saturating(total_ticks, stalls[i]);
        }
        view_chart_column summary = {(uint32_t)worst_index,
                                     total_ticks / (end_index - first_index)};
        if (!KT_VECTOR_PUSH(view->chart_columns, summary))
            return false;
    }
    return true;
}

bool view_resize(view_state *view, int width, int height, kt_error *error) {
    if (!view_canvas_resize(&view->canvas, width, height))
        return kt_fail_memory(error);
    view->geometry = compute_geometry(view, width, height);
    view->hovered.is_valid = false;
    view_scroll_rows(view, view->top_line_index, 0);
    if (view->selected.is_valid)
        scroll_to_line(view, view->selected.line_index);
    return kt_check_allocation(compute_chart_columns(view), error);
}

static uint64_t clamp_width(const view_state *view, double width_ticks) {
    uint64_t max_width_ticks = view->index.to_ticks - view->index.from_ticks;
    width_ticks = round(fmax(width_ticks, MIN_WIDTH_TICKS));
    return width_ticks < (double)max_width_ticks ? (uint64_t)width_ticks : max_width_ticks;
}

void view_set_range(view_state *view, uint64_t origin_ticks, double offset_ticks,
                    double width_ticks) {
    const kt_slice_index *index = &view->index;
    view->width_ticks = clamp_width(view, width_ticks);
    offset_ticks = round(offset_ticks + (width_ticks - (double)view->width_ticks) / 2);
    uint64_t distance_ticks = (uint64_t)fmin(fabs(offset_ticks), 0x1p63);
    uint64_t from_ticks = offset_ticks < 0 ? kt_subtract_saturating(origin_ticks, distance_ticks)
                                           : kt_add_saturating(origin_ticks, distance_ticks);
    view->from_ticks =
        kt_min(kt_max(from_ticks, index->from_ticks), index->to_ticks - view->width_ticks);
}

void view_show_interval(view_state *view, uint64_t from_ticks, uint64_t to_ticks) {
    double width_ticks = (double)kt_subtract_saturating(to_ticks, from_ticks);
    view_set_range(view, from_ticks, -width_ticks / 20, width_ticks * 1.1);
}

void view_show_all(view_state *view) {
    view->from_ticks = view->index.from_ticks;
    view->width_ticks = view->index.to_ticks - view->from_ticks;
}

void view_pan(view_state *view, double share) {
    double width_ticks = (double)view->width_ticks;
    view_set_range(view, view->from_ticks, share * width_ticks, width_ticks);
}

void view_zoom(view_state *view, double offset_ticks, double factor) {
    double width_ticks = (double)clamp_width(view, (double)view->width_ticks * factor);
    view_set_range(view, view->from_ticks,
                   offset_ticks * (1 - width_ticks / (double)view->width_ticks), width_ticks);
}

void view_scroll_rows(view_state *view, size_t line_index, int line_offset) {
    line_index = line_offset < 0 ? kt_subtract_saturating(line_index, (size_t)-line_offset)
                                 : line_index + (size_t)line_offset;
    view->top_line_index =
        kt_min(line_index, view->index.lines.count - (size_t)view->geometry.rows_height);
}

bool view_is_in_range(const view_state *view, const kt_slice_ref *ref) {
    return ref->is_valid && ref->slice.end_ticks >= view->from_ticks &&
           ref->slice.start_ticks <= view_get_end_ticks(view);
}

/* A slice that is wider than the range only has to overlap it. */
static void pan_to_slice(view_state *view, const kt_indexed_slice *slice) {
    uint64_t end_ticks = view_get_end_ticks(view);
    double width_ticks = (double)view->width_ticks;
    double unused_ticks = width_ticks - (double)(slice->end_ticks - slice->start_ticks);
    double margin_ticks = fmin(fabs(unused_ticks) / 2, width_ticks / 10);
    bool is_outside = slice->end_ticks <= view->from_ticks || slice->start_ticks >= end_ticks;
    if (unused_ticks < 0 ? is_outside : slice->start_ticks < view->from_ticks)
        view_set_range(view, slice->start_ticks, -margin_ticks, width_ticks);
    else if (unused_ticks >= 0 && (slice->end_ticks > end_ticks || slice->start_ticks == end_ticks))
        view_set_range(view, slice->end_ticks, margin_ticks - width_ticks, width_ticks);
}

void view_select(view_state *view, kt_slice_ref ref) {
    if (!ref.is_valid)
        return;
    view->selected = ref;
    view->pane_scroll_offset = 0;
    scroll_to_line(view, ref.line_index);
    pan_to_slice(view, &ref.slice);
}
