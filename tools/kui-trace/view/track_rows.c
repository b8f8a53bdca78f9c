#include "kui-trace/view/track_rows.h"

#include "base/text.h"
#include "index/frame_table.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/labels.h"
#include "kui-trace/view/line_sweep.h"
#include "kui-trace/view/viewport.h"
#include "layout/layout_types.h"
#include "layout/slice.h"
#include "layout/slice_index.h"
#include "layout/slice_line.h"
#include "layout/slice_search.h"

#include <math.h>

static constexpr int MIN_BAR_LABEL_WIDTH = 3;
static constexpr int MIN_VALUE_LABEL_WIDTH = 8;
static constexpr int MIN_INSTANT_LABEL_WIDTH = 6;

/* Above these mean counts per column, a mark for each slice would fill the line, so it shows their
 * density instead. */
static constexpr double MAX_SPARSE_SLICES_PER_COLUMN = 2;
static constexpr double MAX_SPARSE_INSTANTS_PER_COLUMN = 0.5;

typedef struct line_context {
    view_state *view;
    const kt_slice_line *line;
    int y;
    double slices_per_column;  /* The mean over the visible range. */
    bool should_mark_hitches;  /* It is a line of frames, and most columns have no hitch. */
    kt_slice_ref last_instant; /* Its label is drawn once the next instant's column is known. */
    int label_x;
} line_context;

static bool is_selected(const view_state *view, const kt_slice_ref *ref) {
    return kt_slice_ref_equals(ref, &view->selected);
}

static view_style get_bar_style(const view_state *view, const kt_slice_ref *ref) {
    const kt_slice_class *properties = kt_slice_index_get_class(&view->index, &ref->slice);
    view_style hue = VIEW_STYLE_FIRST_HUE + properties->name_hash % VIEW_HUE_COUNT;
    if (is_selected(view, ref))
        return VIEW_STYLE_SELECTED;
    if (view->match_flags.count)
        return view->match_flags.items[ref->slice.class_index] ? hue : VIEW_STYLE_MUTED_BAR;
    if (properties->kind == KT_SLICE_FRAME) {
        if (view_is_over_budget(view, ref->slice.id))
            return VIEW_STYLE_OVER_BUDGET_BAR;
        return kt_frame_table_find_burn(&view->recording->frames, ref->slice.id)
                   ? VIEW_STYLE_BURN_BAR
                   : VIEW_STYLE_FRAME_BAR;
    }
    bool is_idle =
        properties->kind == KT_SLICE_ASLEEP ||
        (properties->kind == KT_SLICE_PRESENT && properties->name_label == KT_LABEL_VSYNC_WAIT);
    return is_idle ? VIEW_STYLE_MUTED_BAR : hue;
}

static void draw_bar(const line_context *context, const kt_slice_ref *ref, int x, int end_x) {
    view_state *view = context->view;
    view_canvas *canvas = &view->canvas;
    const kt_indexed_slice *slice = &ref->slice;
    view_style style = get_bar_style(view, ref);
    view_canvas_fill(canvas, x, end_x, context->y, view->has_color ? ' ' : u'─', style);
    if (slice->start_ticks >= view->from_ticks) {
        int32_t outline = end_x - x > 1 ? '[' : '|';
        view_canvas_set(canvas, x++, context->y, view->has_color ? u'▏' : outline, style);
    }
    if (!view->has_color && x < end_x && slice->end_ticks <= view_get_end_ticks(view))
        view_canvas_set(canvas, --end_x, context->y, ']', style);
    if (end_x - x < MIN_BAR_LABEL_WIDTH)
        return;
    x = view_canvas_write(canvas, x, end_x, context->y, view_get_slice_name(view, slice), style);
    kt_output *duration = &view->text_buffer;
    kt_output_clear(duration);
    kt_output_write_char(duration, ' ');
    view_write_duration(view, duration, slice->end_ticks - slice->start_ticks);
    if (x + (int)kt_output_get_size(duration) + 2 <= end_x)
        view_canvas_write(canvas, x, end_x, context->y, kt_output_get_text(duration), style);
}

/* Returns the bar for a `share` from 0 to 1. It is never a full cell, which would merge with the
 * line above. */
static int32_t get_level_character(double share) {
    return view_get_bar_character(share * 7 / 8);
}

static size_t count_hitches(const view_state *view, uint64_t from_ticks, uint64_t to_ticks) {
    return view_count_hitches_before(view, view_count_frames_before(view, to_ticks)) -
           view_count_hitches_before(view, view_count_frames_before(view, from_ticks));
}

/* In a dense line, the height of the cell is the share of its time that slices cover. */
static void draw_narrow_slices(const line_context *context, int column) {
    view_state *view = context->view;
    uint64_t from_ticks = view_get_column_start(view, column);
    uint64_t to_ticks = view_get_column_start(view, column + 1);
    int32_t character = u'░';
    if (context->slices_per_column > MAX_SPARSE_SLICES_PER_COLUMN) {
        uint64_t covered_ticks = kt_slice_line_get_prefix(context->line, to_ticks).covered_ticks -
                                 kt_slice_line_get_prefix(context->line, from_ticks).covered_ticks;
        character =
            get_level_character((double)covered_ticks / (double)kt_max(to_ticks - from_ticks, 1));
    }
    bool is_hitch = context->should_mark_hitches && count_hitches(view, from_ticks, to_ticks);
    view_canvas_set(&view->canvas, view->geometry.axis_x + column, context->y, character,
                    is_hitch ? VIEW_STYLE_ERROR : VIEW_STYLE_DIM);
}

static void draw_slice(void *opaque_context, const kt_slice_ref *ref, view_column_range columns) {
    const line_context *context = opaque_context;
    int axis_x = context->view->geometry.axis_x;
    if (columns.is_narrow)
        draw_narrow_slices(context, columns.first);
    else
        draw_bar(context, ref, axis_x + columns.first, axis_x + columns.end);
}

static void draw_last_instant_label(line_context *context, int end_x) {
    view_state *view = context->view;
    const kt_slice_ref *instant = &context->last_instant;
    if (instant->is_valid && end_x - context->label_x >= MIN_INSTANT_LABEL_WIDTH)
        view_canvas_write(&view->canvas, context->label_x, end_x, context->y,
                          view_get_slice_name(view, &instant->slice),
                          is_selected(view, instant) ? VIEW_STYLE_BOLD : VIEW_STYLE_DIM);
}

static size_t count_slices(const line_context *context, int first_column, int end_column) {
    uint64_t from_ticks = view_get_column_start(context->view, first_column);
    uint64_t to_ticks = view_get_column_start(context->view, end_column);
    return kt_slice_line_get_prefix(context->line, to_ticks).started_count -
           kt_slice_line_get_prefix(context->line, from_ticks).started_count;
}

/* In a dense line a column is a dot, or a colon if it has over twice the mean count. */
static void draw_instant(void *opaque_context, const kt_slice_ref *ref, view_column_range columns) {
    line_context *context = opaque_context;
    view_state *view = context->view;
    int x = view->geometry.axis_x + columns.first;
    if (context->slices_per_column > MAX_SPARSE_INSTANTS_PER_COLUMN) {
        size_t count = count_slices(context, columns.first, columns.end);
        bool is_burst = (double)count > 2 * fmax(context->slices_per_column, 1);
        view_canvas_set(&view->canvas, x, context->y, is_burst ? ':' : u'·', VIEW_STYLE_DIM);
        return;
    }
    draw_last_instant_label(context, x - 1);
    bool is_input =
        kt_slice_index_get_class(&view->index, &ref->slice)->category_label == KT_LABEL_INPUT;
    view_canvas_set(&view->canvas, x, context->y, u'◆',
                    is_input ? VIEW_STYLE_ACCENT : VIEW_STYLE_DIM);
    context->last_instant = *ref;
    context->label_x = x + 1;
}

/* A column shows a gauge's maximum, scaled between its extremes, or a counter's mean, scaled from
 * 0. The maximum of many frames would be the same in nearly every column. */
static void draw_series_value(void *opaque_context, const kt_slice_ref *ref,
                              view_column_range columns) {
    const line_context *context = opaque_context;
    view_state *view = context->view;
    const kt_slice_line *line = context->line;
    bool is_gauge = kt_slice_index_get_class(&view->index, &ref->slice)->is_gauge;
    double value = ref->slice.value;
    if (columns.is_narrow) {
        kt_line_prefix prefix =
            kt_slice_line_get_prefix(line, view_get_column_start(view, columns.end));
        size_t end = kt_max(prefix.started_count, ref->position + 1);
        kt_value_summary summary = kt_slice_line_summarize_values(line, ref->position, end);
        value = is_gauge ? summary.max : summary.sum / (double)(end - ref->position);
    }
    /* Halving avoids overflow in the differences. */
    double base = (is_gauge ? line->min_value : fmin(line->min_value, 0)) / 2;
    double range = line->max_value / 2 - base;
    int x = view->geometry.axis_x + columns.first, end_x = view->geometry.axis_x + columns.end;
    view_style style = is_selected(view, ref) ? VIEW_STYLE_BOLD : VIEW_STYLE_ACCENT;
    view_canvas_fill(&view->canvas, x, end_x, context->y,
                     get_level_character(range > 0 ? (value / 2 - base) / range : 0), style);
    if (end_x - x < MIN_VALUE_LABEL_WIDTH)
        return;
    kt_output *label = &view->text_buffer;
    kt_output_clear(label);
    view_write_value(label, value);
    if (x + (int)kt_output_get_size(label) + 2 <= end_x)
        view_canvas_write(&view->canvas, x + 1, end_x, context->y, kt_output_get_text(label),
                          style);
}

/* The sweep may skip a narrow selection, or draw it as part of a run. */
static void draw_narrow_selection(const line_context *context) {
    view_state *view = context->view;
    view_column_range columns = view_get_slice_columns(view, &view->selected.slice);
    bool is_instant = !context->line->level && !context->line->is_series;
    if (columns.is_narrow)
        view_canvas_fill(&view->canvas, view->geometry.axis_x + columns.first,
                         view->geometry.axis_x + columns.end, context->y, is_instant ? u'◆' : u'▏',
                         VIEW_STYLE_SELECTED);
}

static void draw_line(view_state *view, size_t line_index, int y) {
    const kt_slice_line *line = &view->index.lines.items[line_index];
    int axis_width = view->geometry.axis_width;
    line_context context = {.view = view, .line = line, .y = y};
    context.slices_per_column = (double)count_slices(&context, 0, axis_width) / axis_width;
    context.should_mark_hitches =
        line->row_index == KT_ROW_FRAMES &&
        count_hitches(view, view->from_ticks, view_get_end_ticks(view)) <= (size_t)axis_width / 2;
    if (line->is_series)
        view_sweep_line(view, line_index, draw_series_value, &context);
    else
        view_sweep_line(view, line_index, line->level ? draw_slice : draw_instant, &context);
    draw_last_instant_label(&context, view->canvas.width);
    if (view->selected.is_valid && view->selected.line_index == line_index)
        draw_narrow_selection(&context);
}

/* A name of the form "process: thread" that does not fit is split: the thread goes on the row's
 * first visible line, and the process on the second. */
static void draw_row_name(view_state *view, size_t line_index, int y, bool is_first_line) {
    kt_text name =
        kt_slice_index_get_label(&view->index, view->index.lines.items[line_index].name_label);
    int end_x = view->geometry.axis_x - 1;
    const char *separator = memmem(name.data, name.size, ": ", 2);
    bool is_split = separator && (int)kt_text_get_width(name) > end_x;
    size_t process_size = is_split ? (size_t)(separator - name.data) : 0;
    kt_text process = {name.data, process_size};
    kt_text thread = kt_text_remove_prefix(name, is_split ? process_size + 2 : 0);
    if (is_first_line)
        view_canvas_write(&view->canvas, 0, end_x, y, thread, VIEW_STYLE_BOLD);
    else if (!kt_text_equals(process, thread))
        view_canvas_write(&view->canvas, 0, end_x, y, process, VIEW_STYLE_DIM);
}

void view_draw_rows(view_state *view) {
    KT_SCOPED_SPAN(view->recorder, "draw rows");
    const kt_slice_line *lines = view->index.lines.items;
    int row_y = 0;
    for (int i = 0; i < view->geometry.rows_height; i++) {
        size_t line_index = view->top_line_index + (size_t)i;
        int y = view->geometry.rows_y + i;
        if (!i || lines[line_index - 1].row_index != lines[line_index].row_index)
            row_y = y;
        if (y - row_y < 2)
            draw_row_name(view, line_index, y, y == row_y);
        draw_line(view, line_index, y);
    }
}
