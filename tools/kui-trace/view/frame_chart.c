#include "kui-trace/view/frame_chart.h"

#include "index/frame_table.h"
#include "index/recording.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/viewport.h"
#include "render/units.h"
#include "timeline/stall.h"

#include <math.h>

/* From this many frames per column, nearly every column has a slow one and bars of the worst would
 * all be high. The bar then shows the mean, and a line above it the worst. */
static constexpr size_t MIN_FRAMES_FOR_MEAN = 32;

static uint64_t get_worst_stall_ticks(const view_state *view) {
    return view->stall_ticks.items[view->worst_frame_index];
}

/* Returns the height of a bar in eighths of a cell, at least 1. */
static int get_bar_height(const view_state *view, uint64_t stall_ticks) {
    double stall = (double)stall_ticks, worst = (double)get_worst_stall_ticks(view);
    double budget = fmax((double)view->recording->budget_ticks, 1), share;
    if (view->recording->budget_ticks == KT_ABSENT)
        share = stall / fmax(worst, 1);
    else if (stall <= budget)
        share = stall / budget / 2;
    else
        share = 0.5 + (stall - budget) / (worst - budget) / 2;
    return (int)fmax(ceil(share * view->geometry.chart_height * 8), 1);
}

static view_style get_frame_style(const view_state *view, size_t frame_index) {
    if (view_is_over_budget(view, frame_index))
        return VIEW_STYLE_ERROR;
    return kt_frame_table_find_burn(&view->recording->frames, frame_index) ? VIEW_STYLE_WARNING
                                                                           : VIEW_STYLE_SUCCESS;
}

static void draw_column(view_state *view, int column) {
    view_chart_column frames = view->chart_columns.items[column];
    int x = view->geometry.axis_x + column;
    int y = view->geometry.chart_y + view->geometry.chart_height - 1;
    view_style style = get_frame_style(view, frames.worst_frame_index);
    int eighths = get_bar_height(view, view->stall_ticks.items[frames.worst_frame_index]);
    if (view->stall_ticks.count / view->chart_columns.count >= MIN_FRAMES_FOR_MEAN) {
        static const int32_t line_characters[] = {u'▁', u'━', u'▔'};
        view_canvas_set(&view->canvas, x, y - (eighths - 1) / 8,
                        line_characters[(eighths - 1) % 8 / 3], style);
        eighths = get_bar_height(view, frames.mean_stall_ticks);
        style = kt_stall_is_hitch(view->recording, frames.mean_stall_ticks) ? VIEW_STYLE_ERROR
                                                                            : VIEW_STYLE_SUCCESS;
    }
    for (; eighths > 0; y--, eighths -= 8)
        view_canvas_set(&view->canvas, x, y, view_get_bar_character(eighths / 8.0), style);
}

static void draw_range_indicator(view_state *view) {
    const view_geometry *geometry = &view->geometry;
    size_t frame_count = view->stall_ticks.count, column_count = view->chart_columns.count;
    size_t first_index = view_count_frames_before(view, view->from_ticks);
    size_t end_index = view_count_frames_before(view, view_get_end_ticks(view) + 1);
    if (first_index &&
        (first_index == end_index ||
         kt_recording_get_frame(view->recording, first_index - 1)->end_ticks > view->from_ticks))
        first_index--;
    /* The inverse of the distribution of frames over columns. */
    size_t first_column = frame_count < column_count
                              ? (first_index * column_count + frame_count - 1) / frame_count
                              : ((first_index + 1) * column_count - 1) / frame_count;
    size_t end_column =
        kt_max((end_index * column_count + frame_count - 1) / frame_count, first_column + 1);
    int y = geometry->ruler_y - 1;
    view_canvas_fill(&view->canvas, geometry->axis_x, view->canvas.width, y, u'─', VIEW_STYLE_DIM);
    view_canvas_fill(&view->canvas, geometry->axis_x + (int)first_column,
                     geometry->axis_x + (int)end_column, y, u'▀', VIEW_STYLE_ACCENT);
}

static void draw_scale_label(view_state *view, int y, uint64_t ticks) {
    double ms = kt_convert_to_ms((double)ticks, view->recording->ticks_per_us);
    kt_output_clear(&view->text_buffer);
    kt_output_write_fixed(&view->text_buffer, ms, ms < 100 ? 1 : 0, " ms");
    view_canvas_write(&view->canvas, 0, view->geometry.axis_x - 1, y,
                      kt_output_get_text(&view->text_buffer), VIEW_STYLE_DIM);
}

void view_draw_frame_chart(view_state *view) {
    KT_SCOPED_SPAN(view->recorder, "draw frame chart");
    const view_geometry *geometry = &view->geometry;
    if (!view->chart_columns.count)
        return;
    draw_range_indicator(view);
    uint64_t budget_ticks = view->recording->budget_ticks,
             worst_ticks = get_worst_stall_ticks(view);
    int budget_y = geometry->chart_y + geometry->chart_height / 2 - 1;
    if (budget_ticks == KT_ABSENT || (worst_ticks > budget_ticks && budget_y > geometry->chart_y))
        draw_scale_label(view, geometry->chart_y, worst_ticks);
    if (budget_ticks != KT_ABSENT) {
        draw_scale_label(view, budget_y, budget_ticks);
        view_canvas_fill(&view->canvas, geometry->axis_x, view->canvas.width, budget_y, '_',
                         VIEW_STYLE_DIM);
    }
    for (int column = 0; column < geometry->axis_width; column++)
        draw_column(view, column);
}
