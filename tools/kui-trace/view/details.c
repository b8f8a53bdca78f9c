#include "kui-trace/view/details.h"

#include "index/recording.h"
#include "io/escape.h"
#include "kui-trace/view/frame_report.h"
#include "kui-trace/view/labels.h"
#include "layout/slice.h"
#include "layout/slice_index.h"
#include "layout/slice_line.h"
#include "layout/slice_search.h"
#include "render/styled_output.h"
#include "render/text_table.h"

#include <inttypes.h>

static void write_key_bindings(kt_styled_output styled) {
    static const struct {
        const char *keys, *action;
    } bindings[] = {{"← →", "The previous or next span in the row"},
                    {"↑ ↓", "The parent, and above a root its frame; the first child"},
                    {"Tab, Shift+Tab", "The next or previous row"},
                    {"Enter, Space", "Zoom to the selection"},
                    {"+ -", "Zoom in or out, about the selection"},
                    {"Shift+← Shift+→", "Pan"},
                    {"PgUp PgDn", "Scroll the rows"},
                    {"Home, f, F", "Fit everything"},
                    {"Esc", "End a search and fit everything; again, clear the selection"},
                    {"w c", "The worst frame; the cause of the selected frame's stall"},
                    {"[ ]", "The previous or next frame over budget"},
                    {"{ }", "The previous or next burn"},
                    {"/ n N", "Search by name; the next or previous match"},
                    {"d", "The details, on the whole screen"},
                    {"? q", "These keys; quit"},
                    {"Wheel", "Zoom about the pointer; over text, scroll"},
                    {"Shift+wheel", "Pan; so does scrolling sideways"},
                    {"Drag", "Pan, and scroll the rows"},
                    {"Click", "Select; in the frame chart, go to that frame"},
                    {"Double click", "Zoom to the span; on empty space, fit everything"}};
    kt_text_table table;
    kt_text_table_init(&table, "ll");
    for (size_t i = 0; i < KT_ARRAY_LENGTH(bindings); i++) {
        kt_output_write_string(kt_text_table_begin_cell(&table, KT_TEXT_STYLE_BOLD),
                               bindings[i].keys);
        kt_text_table_printf(&table, "%s", bindings[i].action);
    }
    kt_text_table_finish(&table, styled, " ");
}

static void write_label(const view_state *view, kt_output *output, uint32_t label) {
    kt_output_write_terminal_text(output, kt_slice_index_get_label(&view->index, label));
}

static void write_heading(const view_state *view, kt_styled_output styled,
                          const kt_slice_ref *ref) {
    const kt_slice_class *properties = kt_slice_index_get_class(&view->index, &ref->slice);
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_BOLD);
    write_label(view, styled.output, properties->name_label);
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_DIM);
    kt_output_write_string(styled.output, "  ");
    if (view->index.lines.items[ref->line_index].is_series)
        kt_output_write_string(styled.output, properties->is_gauge ? "gauge" : "counter");
    else
        write_label(view, styled.output, properties->category_label);
    if (properties->kind == KT_SLICE_SPAN)
        kt_output_printf(styled.output, " · span %" PRIu32 "%s", ref->slice.id,
                         properties->is_cut ? " · cut" : "");
    kt_styled_output_set_style(styled, KT_TEXT_STYLE_PLAIN);
    kt_output_write_char(styled.output, '\n');
}

static void write_durations(const view_state *view, kt_output *output, const kt_slice_ref *ref) {
    const kt_indexed_slice *slice = &ref->slice;
    uint64_t duration_ticks = slice->end_ticks - slice->start_ticks;
    view_write_duration(view, output, duration_ticks);
    if (kt_slice_index_get_kind(&view->index, ref) == KT_SLICE_SPAN) {
        kt_output_write_string(output, " · self ");
        view_write_duration(view, output, slice->self_ticks);
    }
    if (slice->cpu_ticks != KT_ABSENT) {
        kt_output_write_string(output, " · CPU ");
        view_write_duration(view, output, slice->cpu_ticks);
    }
    kt_slice_ref parent = kt_slice_index_find_parent(&view->index, ref);
    uint64_t reference_ticks =
        parent.is_valid ? parent.slice.end_ticks - parent.slice.start_ticks : view->width_ticks;
    if (reference_ticks) {
        kt_output_printf(output, " · %.1f%% of ",
                         100 * (double)duration_ticks / (double)reference_ticks);
        if (parent.is_valid)
            write_label(view, output,
                        kt_slice_index_get_class(&view->index, &parent.slice)->name_label);
        else
            kt_output_write_string(output, "the view");
    }
    kt_output_write_char(output, '\n');
}

static void write_series_value(kt_output *output, const kt_slice_line *line, double value) {
    view_write_value(output, value);
    kt_output_write_string(output, " · the row ranges from ");
    view_write_value(output, line->min_value);
    kt_output_write_string(output, " to ");
    view_write_value(output, line->max_value);
    kt_output_write_char(output, '\n');
}

static void write_location(const view_state *view, kt_output *output, const kt_slice_ref *ref) {
    const kt_slice_line *line = &view->index.lines.items[ref->line_index];
    bool is_integral_us = ref->slice.start_ticks % view->recording->ticks_per_us == 0;
    kt_output_write_string(output, "at ");
    view_write_seconds(view, output, ref->slice.start_ticks, is_integral_us ? 6 : 9);
    if (!line->is_series) {
        kt_output_write_string(output, " on ");
        write_label(view, output, line->name_label);
    }
    uint32_t frame_index = kt_slice_index_get_frame_index(&view->index, ref);
    if (frame_index != KT_NONE)
        kt_output_printf(output, " · frame %" PRIu64,
                         kt_recording_get_frame(view->recording, frame_index)->number);
}

static void write_slice(const view_state *view, kt_styled_output styled, const kt_slice_ref *ref) {
    const kt_slice_line *line = &view->index.lines.items[ref->line_index];
    write_heading(view, styled, ref);
    if (line->is_series) {
        write_series_value(styled.output, line, ref->slice.value);
    } else if (line->level) {
        write_durations(view, styled.output, ref);
    } else if (ref->slice.id != KT_NONE) {
        kt_output_write_terminal_text(styled.output,
                                      kt_string_table_get(&view->index.annotations, ref->slice.id));
        kt_output_write_char(styled.output, '\n');
    }
    write_location(view, styled.output, ref);
}

const view_styled_text *view_get_details(view_state *view) {
    const kt_slice_ref *ref = view->hovered.is_valid ? &view->hovered : &view->selected;
    kt_styled_output styled = view_styled_text_begin(&view->details);
    if (view->mode == VIEW_MODE_HELP)
        write_key_bindings(styled);
    else if (!ref->is_valid)
        kt_styled_output_printf(
            styled, KT_TEXT_STYLE_DIM,
            "Nothing is selected. Press w for the %s, or an arrow key, or click.",
            view->stall_ticks.count ? "worst frame" : "heaviest span");
    else if (kt_slice_index_get_kind(&view->index, ref) == KT_SLICE_FRAME)
        return &view_get_frame_report(view, ref->slice.id, view->mode == VIEW_MODE_DETAILS)->text;
    else
        write_slice(view, styled, ref);
    return &view->details;
}
