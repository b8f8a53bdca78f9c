#include "kui-trace/view/state.h"

#include "analysis/aggregate.h"
#include "base/error.h"
#include "index/frame_table.h"
#include "timeline/selection.h"

/* A frame that counts toward a later frame's stall is shown with its work. */
static bool load_stalls(view_state *view, const kt_selection *selection, kt_error *error) {
    KT_SCOPED_SPAN(view->recorder, "compute stalls");
    size_t frame_count = kt_recording_get_frame_count(view->recording);
    if (!frame_count)
        return true;
    kt_aggregate aggregate;
    if (!kt_aggregate_compute(&aggregate, selection, KT_AGGREGATE_FRAMES | KT_AGGREGATE_STALLS,
                              nullptr, error))
        return false;
    view->stall_ticks = aggregate.stall_ticks;
    aggregate.stall_ticks = (kt_u64_vector){};
    kt_aggregate_free(&aggregate);
    uint64_t *stalls = view->stall_ticks.items;
    view->worst_frame_index = 0;
    for (uint32_t i = 0; i < frame_count; i++) {
        if (stalls[i] == KT_ABSENT)
            stalls[i] = kt_frame_get_partial_work_ticks(kt_recording_get_frame(view->recording, i));
        if (stalls[i] > stalls[view->worst_frame_index])
            view->worst_frame_index = i;
        if (view_is_over_budget(view, i) && !KT_VECTOR_PUSH(view->hitch_frame_indexes, i))
            return kt_fail_memory(error);
    }
    return true;
}

static bool load_index(view_state *view, const kt_selection *selection, kt_error *error) {
    KT_SCOPED_SPAN(view->recorder, "build index");
    if (!kt_slice_index_build(&view->index, selection, error))
        return false;
    if (!view->index.lines.count)
        return kt_fail(error, KT_ERR_NOT_FOUND,
                       "%s: the recording is empty, so there is nothing to show",
                       view->recording->file.name);
    return true;
}

static bool load_recording(view_state *view, kt_error *error) {
    kt_selection selection;
    if (!kt_selection_init(view->recording, &(kt_scope){}, &selection, error))
        return false;
    bool is_loaded = load_stalls(view, &selection, error) && load_index(view, &selection, error);
    kt_selection_free(&selection);
    return is_loaded;
}

bool view_init(view_state *view, const kt_recording *recording, kt_recorder *recorder,
               kt_error *error) {
    *view =
        (view_state){.recording = recording, .recorder = recorder, .worst_frame_index = KT_NONE};
    kt_output_init(&view->search_text);
    kt_output_init(&view->text_buffer);
    view_styled_text_init(&view->details);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(view->reports); i++) {
        view->reports[i].frame_index = KT_NONE;
        view_styled_text_init(&view->reports[i].text);
    }
    if (!load_recording(view, error)) {
        view_free(view);
        return false;
    }
    view->from_ticks = view->index.from_ticks;
    view->width_ticks = view->index.to_ticks - view->from_ticks;
    if (recording->damage.cut_off || recording->damage.malformed)
        view_set_status(view, "The recording is damaged: only its complete records are shown");
    return true;
}

void view_free(view_state *view) {
    kt_slice_index_free(&view->index);
    view_canvas_free(&view->canvas);
    KT_VECTOR_FREE(view->stall_ticks);
    KT_VECTOR_FREE(view->hitch_frame_indexes);
    KT_VECTOR_FREE(view->chart_columns);
    KT_VECTOR_FREE(view->match_flags);
    kt_output_free(&view->search_text);
    kt_output_free(&view->text_buffer);
    view_styled_text_free(&view->details);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(view->reports); i++)
        view_styled_text_free(&view->reports[i].text);
}

size_t view_count_frames_before(const view_state *view, uint64_t time_ticks) {
    const kt_frame_table *frames = &view->recording->frames;
    return KT_FIND_LOWER_BOUND(frames->list.items, frames->list.count, begin_ticks, time_ticks);
}

size_t view_count_hitches_before(const view_state *view, size_t frame_index) {
    return kt_find_u64_lower_bound(view->hitch_frame_indexes.items, view->hitch_frame_indexes.count,
                                   frame_index);
}
