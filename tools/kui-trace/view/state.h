/* The state of the terminal timeline. It does not depend on a terminal. */
#ifndef VIEW_STATE_H
#define VIEW_STATE_H

#include "base/c_locale.h"
#include "index/recording.h"
#include "kui-trace/view/canvas.h"
#include "kui-trace/view/styled_text.h"
#include "kuitrace/recorder.h"
#include "layout/slice_index.h"
#include "layout/slice_search.h"
#include "timeline/stall.h"

/* From the top: title, frame chart, range indicator, ruler, rows, details pane and status line. */
typedef struct view_geometry {
    int axis_x, axis_width; /* The columns of the time axis. The rows' names are left of it. */
    int chart_y, chart_height;
    int ruler_y;
    int rows_y, rows_height;
    int pane_y;
} view_geometry;

typedef enum view_mode {
    VIEW_MODE_TIMELINE,
    VIEW_MODE_SEARCH,
    VIEW_MODE_DETAILS,
    VIEW_MODE_HELP
} view_mode;

/* The most recent press of the mouse button. */
typedef struct view_pointer {
    int x, y;
    bool is_pressed, has_moved;
    uint64_t from_ticks; /* These two are the viewport at the time of the press. */
    size_t top_line_index;
    uint64_t click_ms; /* The time of a click that can become a double click; else 0. */
} view_pointer;

/* The frames in one column of the frame chart. */
typedef struct view_chart_column {
    uint32_t worst_frame_index;
    uint64_t mean_stall_ticks;
} view_chart_column;

/* The cached text of `kui-trace frame` for one frame. */
typedef struct view_frame_report {
    uint32_t frame_index; /* KT_NONE if the cache is empty. */
    bool has_spans;       /* The text includes the table of spans. */
    view_styled_text text;
    kt_slice_ref cause; /* The span that the table marks. */
} view_frame_report;

/* Must not be moved. */
typedef struct view_state {
    const kt_recording *recording;
    kt_slice_index index;
    kt_u64_vector stall_ticks;         /* By frame index. */
    kt_u64_vector hitch_frame_indexes; /* Ascending: the frames whose stall exceeds the budget. */
    uint32_t worst_frame_index;        /* Has the longest stall. KT_NONE without frames. */
    kt_recorder *recorder;             /* Records the viewer itself. May be null. */

    view_canvas canvas;
    view_geometry geometry;
    KT_VECTOR(view_chart_column) chart_columns;
    bool has_color; /* Without color, bars are outlined. */

    uint64_t from_ticks, width_ticks; /* The visible time range. */
    size_t top_line_index;
    int pane_scroll_offset;
    kt_slice_ref selected, hovered;
    view_pointer pointer;
    view_mode mode;
    bool should_quit;
    char status[128]; /* Shown until the next key press. */

    kt_output search_text;
    kt_byte_vector match_flags; /* By class index. Empty unless a search is active. */

    kt_output text_buffer;        /* Scratch space for one label. */
    view_styled_text details;     /* The pane's text for anything but a frame. */
    view_frame_report reports[2]; /* Of the last selected frame, and of the last hovered one. */
} view_state;

/* Indexes `recording`, which must outlive `view`, and shows all of it. Call view_resize before
 * drawing or handling input. On failure, which includes an empty recording, returns false and sets
 * `error`; `view` then owns nothing. `recorder` may be null. */
[[nodiscard]] bool view_init(view_state *view, const kt_recording *recording, kt_recorder *recorder,
                             kt_error *error);

void view_free(view_state *view);

/* Sets the status line. The arguments must not contain recorded text. */
#define view_set_status(view, ...) kt_snprintf((view)->status, sizeof(view)->status, __VA_ARGS__)

/* Returns whether the details pane fills the screen. */
static inline bool view_is_pane_maximized(const view_state *view) {
    return view->mode == VIEW_MODE_DETAILS || view->mode == VIEW_MODE_HELP;
}

static inline bool view_is_over_budget(const view_state *view, size_t frame_index) {
    return kt_stall_is_hitch(view->recording, view->stall_ticks.items[frame_index]);
}

/* Returns the number of frames that begin before `time_ticks`. */
size_t view_count_frames_before(const view_state *view, uint64_t time_ticks);

/* Returns the position in `view->hitch_frame_indexes` of the first index from `frame_index` on. */
size_t view_count_hitches_before(const view_state *view, size_t frame_index);

#endif
