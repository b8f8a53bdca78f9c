/* The rows of a track layout, and the callbacks that receive its content. */
#ifndef KT_LAYOUT_LAYOUT_TYPES_H
#define KT_LAYOUT_LAYOUT_TYPES_H

#include "base/string_table.h"
#include "layout/slice.h"

/* Later times are clamped. A double holds this exactly, and an int64_t holds it in nanoseconds. */
static constexpr uint64_t KT_LAYOUT_MAX_US = 1ULL << 52;

/* The indexes of the rows that every layout has, even if they are empty. */
static constexpr uint32_t KT_ROW_FRAMES = 0;
static constexpr uint32_t KT_ROW_MAIN = 1;

typedef struct kt_row {
    uint32_t name_label;
    uint32_t thread_id;    /* Unique among the rows. */
    uint32_t subrow_index; /* 0 for a track's primary row; from 1 for its overflow rows. */
    uint64_t group_key;    /* 0 for the frames, else the track's id + 1. */
    bool is_used;          /* The row has received a slice or an instant. */
} kt_row;

/* Callbacks may read `labels` and `rows`, which grow between calls. */
typedef struct kt_track_layout {
    kt_string_table labels; /* Distinct strings of valid UTF-8. */
    KT_VECTOR(kt_row) rows;
    kt_u32_vector row_order; /* After the build: row indexes by group_key, then subrow_index. */
    uint64_t start_ticks;    /* A lower bound of all times. */
    uint64_t max_ticks;      /* KT_LAYOUT_MAX_US in ticks; an upper bound of all times. */
    uint32_t ticks_per_us;
} kt_track_layout;

/* Only `open_slice` is required. On each row the calls are in time order and depth first, and
 * every slice is closed. The samples of each series are in time order. Calls for different rows or
 * series are not ordered. */
typedef struct kt_layout_callbacks {
    /* Precedes all other calls for the row. Row indexes count up from 0. */
    void (*add_row)(void *context, uint32_t row_index);
    /* Returns the `token` that close_slice receives for this slice. */
    uint64_t (*open_slice)(void *context, const kt_slice *slice);
    void (*close_slice)(void *context, uint32_t row_index, uint64_t end_ticks, uint64_t token);
    void (*add_instant)(void *context, const kt_slice *slice);
    void (*add_sample)(void *context, const kt_series_sample *sample);
    /* Called between event batches and at the end. Returning false with `error` set stops the
     * build. */
    bool (*check_status)(void *context, kt_error *error);
    uint32_t max_depth;     /* If not 0, slices that would nest deeper move to overflow rows. */
    bool skip_arguments;    /* Omit the arguments of spans and frames. */
    bool use_display_names; /* Name each fill span after its component, as the queries do. */
} kt_layout_callbacks;

/* Returns the text of `label`, which is valid until `layout->labels` grows. */
static inline kt_text kt_track_layout_get_label(const kt_track_layout *layout, uint32_t label) {
    return kt_string_table_get(&layout->labels, label);
}

#endif
