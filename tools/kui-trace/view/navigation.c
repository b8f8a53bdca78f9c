#include "kui-trace/view/navigation.h"

#include "analysis/span_filter.h"
#include "base/memory.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "kui-trace/view/frame_report.h"
#include "kui-trace/view/viewport.h"
#include "layout/slice.h"
#include "layout/slice_index.h"
#include "layout/slice_line.h"
#include "query/dispatch.h"
#include "query/result.h"
#include "timeline/selection.h"

#include <inttypes.h>

/* Returns the start of the work before a frame that lasts until `to_ticks`: the handler that
 * directly precedes it, or for a hitch the part of its stall that lies in its gap. */
static uint64_t find_lead_start(view_state *view, const kt_slice_ref *frame, uint64_t to_ticks) {
    const kt_indexed_slice *slice = &frame->slice;
    uint64_t start_ticks = slice->start_ticks;
    kt_slice_ref root = kt_slice_index_find_root_before(&view->index, start_ticks);
    if (root.is_valid && kt_slice_index_get_frame_index(&view->index, &root) == slice->id &&
        kt_subtract_saturating(start_ticks, root.slice.end_ticks) <=
            kt_subtract_saturating(to_ticks, start_ticks) / 10)
        start_ticks = root.slice.start_ticks;
    if (!view_is_over_budget(view, slice->id))
        return start_ticks;
    uint64_t work_ticks =
        kt_frame_get_partial_work_ticks(kt_recording_get_frame(view->recording, slice->id));
    uint64_t gap_ticks = kt_subtract_saturating(view->stall_ticks.items[slice->id], work_ticks);
    start_ticks = kt_min(start_ticks, kt_subtract_saturating(slice->start_ticks, gap_ticks));
    kt_slice_ref cause = view_get_frame_report(view, slice->id, false)->cause;
    return cause.is_valid ? kt_min(start_ticks, cause.slice.start_ticks) : start_ticks;
}

/* Selects the first frame, and shows the frames up to the last one's present. */
static void zoom_to_frames(view_state *view, size_t first_index, size_t last_index) {
    kt_slice_ref first = kt_slice_index_find_frame(&view->index, first_index);
    kt_slice_ref last = kt_slice_index_find_frame(&view->index, last_index);
    if (!first.is_valid || !last.is_valid)
        return;
    uint64_t present_ticks = kt_recording_get_frame(view->recording, last_index)->present_ticks;
    uint64_t to_ticks =
        kt_max(last.slice.end_ticks, kt_min(present_ticks, view->index.layout.max_ticks));
    view_select(view, first);
    view_show_interval(view, find_lead_start(view, &first, to_ticks), to_ticks);
}

void view_zoom_to_slice(view_state *view, kt_slice_ref ref) {
    if (!ref.is_valid)
        return;
    const kt_indexed_slice *slice = &ref.slice;
    kt_slice_kind kind = kt_slice_index_get_kind(&view->index, &ref);
    uint64_t margin_ticks = view->width_ticks / 8;
    view_select(view, ref);
    if (kind == KT_SLICE_FRAME)
        zoom_to_frames(view, slice->id, slice->id);
    else if (kind == KT_SLICE_INSTANT && slice->start_ticks == slice->end_ticks)
        view_show_interval(view, kt_subtract_saturating(slice->start_ticks, margin_ticks),
                           slice->start_ticks + margin_ticks);
    else
        view_show_interval(view, slice->start_ticks, slice->end_ticks);
}

static kt_query_result *query_subject(const view_state *view, kt_question question,
                                      uint64_t subject, kt_error *error) {
    kt_query query = kt_query_of(question);
    query.subject = subject;
    return kt_query_execute(view->recording, &query, error);
}

bool view_go_to_frame_number(view_state *view, uint64_t frame_number, kt_error *error) {
    kt_query_result *result = query_subject(view, KT_ASK_FRAME, frame_number, error);
    if (!result)
        return false;
    zoom_to_frames(view, result->frames->row.index, result->frames->row.index);
    kt_query_result_free(result);
    return true;
}

bool view_go_to_span_id(view_state *view, uint64_t span_id, kt_error *error) {
    kt_query_result *result = query_subject(view, KT_ASK_SPAN, span_id, error);
    if (!result)
        return false;
    const kt_span_row *span = &result->base.span->span;
    kt_slice_ref ref = kt_slice_index_find(&view->index, KT_SLICE_SPAN, span->id, span->start_us);
    kt_query_result_free(result);
    if (!ref.is_valid && view->recording->has_track_filter)
        return kt_fail(error, KT_ERR_NOT_FOUND, "%s: span %" PRIu64 " is not on a selected track",
                       view->recording->file.name, span_id);
    view_zoom_to_slice(view, ref);
    return true;
}

static bool fail_empty_range(const view_state *view, kt_error *error) {
    char contents[KT_CONTENTS_BUFFER_SIZE];
    return kt_fail(error, KT_ERR_NOT_FOUND, "%s: the range selects nothing; %s",
                   view->recording->file.name,
                   kt_recording_format_contents(view->recording, contents));
}

bool view_go_to_range(view_state *view, const kt_scope *scope, kt_error *error) {
    if (scope->range == KT_RANGE_TIME) {
        uint32_t ticks_per_us = view->recording->ticks_per_us;
        uint64_t from_ticks = kt_convert_us_to_ticks(scope->from, ticks_per_us);
        uint64_t to_ticks = kt_convert_us_to_ticks(scope->to, ticks_per_us);
        if (from_ticks >= view->index.to_ticks || to_ticks <= view->index.from_ticks)
            return fail_empty_range(view, error);
        from_ticks = kt_max(from_ticks, view->index.from_ticks);
        to_ticks = kt_min(to_ticks, view->index.to_ticks);
        view_set_range(view, from_ticks, 0, (double)kt_subtract_saturating(to_ticks, from_ticks));
        return true;
    }
    kt_selection selection;
    if (!kt_selection_init(view->recording, scope, &selection, error))
        return false;
    bool has_frames = selection.extent.frame_count > 0;
    if (has_frames)
        zoom_to_frames(view, selection.first_frame_index, selection.end_frame_index - 1);
    kt_selection_free(&selection);
    return has_frames ? true : fail_empty_range(view, error);
}

/* Returns the selection if it is in the visible range, else an invalid reference. */
static kt_slice_ref get_visible_selection(const view_state *view) {
    return view_is_in_range(view, &view->selected) ? view->selected : (kt_slice_ref){};
}

/* Returns the index of the first frame after the current position. A forward search starts there,
 * and a backward search just before it. */
static size_t get_search_boundary(const view_state *view, bool is_forward) {
    kt_slice_ref selected = get_visible_selection(view);
    if (!selected.is_valid)
        return view_count_frames_before(view,
                                        is_forward ? view->from_ticks : view_get_end_ticks(view));
    if (kt_slice_index_get_kind(&view->index, &selected) == KT_SLICE_FRAME)
        return (size_t)selected.slice.id + is_forward;
    return view_count_frames_before(view, selected.slice.start_ticks + 1);
}

void view_go_to_worst(view_state *view) {
    const kt_slice_index *index = &view->index;
    if (view->worst_frame_index != KT_NONE)
        zoom_to_frames(view, view->worst_frame_index, view->worst_frame_index);
    else if (index->span_count)
        view_zoom_to_slice(view, kt_slice_index_find(index, KT_SLICE_SPAN, index->heaviest_span_id,
                                                     index->heaviest_span_start_ticks));
    else
        view_set_status(view, "The recording has no frames and no spans");
}

void view_go_to_cause(view_state *view) {
    uint32_t frame_index = view->selected.is_valid
                               ? kt_slice_index_get_frame_index(&view->index, &view->selected)
                               : KT_NONE;
    if (frame_index == KT_NONE) {
        view_set_status(view, "Select a frame first");
        return;
    }
    kt_slice_ref cause = view_get_frame_report(view, frame_index, true)->cause;
    view_select(view, cause);
    if (!cause.is_valid)
        view_set_status(view, "No span explains this frame");
}

void view_go_to_hitch(view_state *view, bool is_forward) {
    const kt_u64_vector *hitches = &view->hitch_frame_indexes;
    size_t position =
        view_count_hitches_before(view, get_search_boundary(view, is_forward)) - !is_forward;
    if (position < hitches->count)
        zoom_to_frames(view, hitches->items[position], hitches->items[position]);
    else if (view->worst_frame_index == KT_NONE)
        view_set_status(view, "The recording has no frames");
    else if (view->recording->budget_ticks == KT_ABSENT)
        view_set_status(view, "The recording has no budget; w goes to the longest stall");
    else
        view_set_status(view, "No %s frame is over budget", is_forward ? "later" : "earlier");
}

void view_go_to_burn(view_state *view, bool is_forward) {
    const kt_frame_table *frames = &view->recording->frames;
    size_t position =
        KT_FIND_LOWER_BOUND(frames->burns.items, frames->burns.count, first_frame_index,
                            get_search_boundary(view, is_forward)) -
        !is_forward;
    if (position >= frames->burns.count) {
        view_set_status(view, "No %s burn", is_forward ? "later" : "earlier");
        return;
    }
    const kt_burn *burn = &frames->burns.items[position];
    zoom_to_frames(view, burn->first_frame_index, burn->first_frame_index + burn->frame_count - 1);
    view_set_status(view, "Burn %zu of %zu: %" PRIu64 " consecutive frames without input",
                    position + 1, frames->burns.count, burn->frame_count);
}

void view_go_to_row(view_state *view, bool is_forward) {
    const kt_slice_lines *lines = &view->index.lines;
    kt_slice_ref selected = get_visible_selection(view);
    size_t line_index = view->top_line_index;
    uint64_t time_ticks = view->from_ticks + view->width_ticks / 2;
    if (selected.is_valid) {
        line_index = selected.line_index;
        time_ticks = kt_max(selected.slice.start_ticks, view->from_ticks);
        do
            line_index = (line_index + (is_forward ? 1 : lines->count - 1)) % lines->count;
        while (lines->items[line_index].level > 1);
    }
    view_select(view, kt_slice_index_find_nearest(&view->index, line_index, time_ticks));
}

bool view_update_matches(view_state *view, kt_error *error) {
    const kt_slice_index *index = &view->index;
    view->match_flags.count = 0;
    if (!kt_output_get_size(&view->search_text))
        return true;
    if (!KT_VECTOR_EXTEND(view->match_flags, index->classes.count))
        return kt_fail_memory(error);
    uint8_t *label_flags = kt_allocate(index->layout.labels.count, 1, error);
    if (!label_flags)
        return false;
    bool is_complete = kt_match_substring(
        &index->layout.labels, kt_output_get_text(&view->search_text), label_flags, error);
    for (size_t i = 0; i < index->classes.count; i++)
        view->match_flags.items[i] = label_flags[index->classes.items[i].name_label];
    free(label_flags);
    return is_complete;
}

void view_go_to_match(view_state *view, bool is_forward) {
    if (!view->match_flags.count) {
        view_set_status(view, "No search is active: / searches by name");
        return;
    }
    const uint8_t *flags = view->match_flags.items;
    kt_slice_ref origin = get_visible_selection(view);
    kt_slice_ref match = kt_slice_index_find_match(
        &view->index, flags, &origin, is_forward ? view->from_ticks : view_get_end_ticks(view),
        is_forward);
    if (!match.is_valid) {
        match = kt_slice_index_find_match(&view->index, flags, &(kt_slice_ref){},
                                          is_forward ? 0 : UINT64_MAX, is_forward);
        view_set_status(view, "The search continued from the %s", is_forward ? "start" : "end");
    }
    if (!match.is_valid) {
        view_set_status(view, "No name matches the search");
        view->match_flags.count = 0;
        return;
    }
    view_select(view, match);
    /* Unless the match is legible already, give it a quarter of the width. */
    double duration_ticks = (double)(match.slice.end_ticks - match.slice.start_ticks);
    double width_ticks = (double)view->width_ticks;
    if (duration_ticks > 0 && (duration_ticks * 16 < width_ticks || duration_ticks > width_ticks))
        view_set_range(view, match.slice.start_ticks, -1.5 * duration_ticks, 4 * duration_ticks);
}
