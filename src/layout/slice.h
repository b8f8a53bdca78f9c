/* The elements of a track layout: slices, instants, their arguments, and samples of series. */
#ifndef KT_LAYOUT_SLICE_H
#define KT_LAYOUT_SLICE_H

#include "index/event.h"

/* A label is an index into kt_track_layout.labels. Every layout starts with these. */
typedef enum kt_fixed_label {
    KT_LABEL_EMPTY,
    KT_LABEL_FRAME,
    KT_LABEL_PRESENT,
    KT_LABEL_LOOP,
    KT_LABEL_INPUT,
    KT_LABEL_EVENT,
    KT_LABEL_WAKE,
    KT_LABEL_REQUEST,
    KT_LABEL_MARK,
    KT_LABEL_PLACEMENT,
    KT_LABEL_NOTE,
    KT_LABEL_RENDER,
    KT_LABEL_VSYNC_WAIT,
    KT_LABEL_ASLEEP,
    KT_LABEL_WOKE,
    KT_LABEL_OS,
    KT_LABEL_UNNAMED,
    KT_LABEL_EXTENSION,
    KT_FIXED_LABEL_COUNT
} kt_fixed_label;

typedef enum kt_slice_kind {
    KT_SLICE_FRAME,
    KT_SLICE_PRESENT, /* "render" or "vsync wait". */
    KT_SLICE_SPAN,
    KT_SLICE_ASLEEP,
    KT_SLICE_INSTANT
} kt_slice_kind;

typedef enum kt_argument_key {
    KT_KEY_ORIGIN,
    KT_KEY_NODE,
    KT_KEY_CPU,
    KT_KEY_SELF,
    KT_KEY_ID,
    KT_KEY_PARENT,
    KT_KEY_CUT,
    KT_KEY_FRAME,
    KT_KEY_CAUSES,
    KT_KEY_HOLDERS,
    KT_KEY_UNCHANGED,
    KT_KEY_NODES,
    KT_KEY_RENDER,
    KT_KEY_WAIT,
    KT_KEY_UNFINISHED,
    KT_KEY_UNTIL,
    KT_KEY_WOKE_BY,
    KT_KEY_KIND,
    KT_KEY_INPUT_COUNT,
    KT_KEY_OS,
    KT_KEY_AT,
    KT_KEY_WHY,
    KT_KEY_TEXT,
    KT_ARGUMENT_KEY_COUNT
} kt_argument_key;

/* The interpretation of kt_argument.value. */
typedef enum kt_argument_type {
    KT_ARGUMENT_INTEGER,
    KT_ARGUMENT_TICKS, /* Exported in microseconds. */
    KT_ARGUMENT_BOOLEAN,
    KT_ARGUMENT_HEX,
    KT_ARGUMENT_LABEL,
    KT_ARGUMENT_TEXT /* The value is unused; the text is kt_slice.text. At most one per slice. */
} kt_argument_type;

typedef struct kt_argument_info {
    const char *name;
    kt_argument_type type;
} kt_argument_info;

/* The exported name and the type of each key. */
extern const kt_argument_info kt_argument_table[KT_ARGUMENT_KEY_COUNT];

typedef struct kt_argument {
    kt_argument_key key;
    uint64_t value;
} kt_argument;

static constexpr size_t KT_MAX_SLICE_ARGUMENTS = 8;

/* An interval or an instant on a row. Valid only during the callback that receives it. */
typedef struct kt_slice {
    kt_slice_kind kind;
    uint32_t row_index, depth;
    uint32_t name_label; /* For a frame it is "frame", without the number. */
    uint32_t category_label;
    uint64_t start_ticks, duration_ticks;
    const kt_span *span;  /* Null unless `kind` is KT_SLICE_SPAN. */
    uint32_t frame_index; /* KT_NONE unless `kind` is KT_SLICE_FRAME or KT_SLICE_PRESENT. */
    uint32_t flow_id;     /* Shared by a gap's first input and the following frame; else 0. */
    kt_text text;         /* The value of the KT_ARGUMENT_TEXT argument; else empty. */
    size_t argument_count;
    kt_argument arguments[KT_MAX_SLICE_ARGUMENTS];
} kt_slice;

/* One value of a counter or a gauge. */
typedef struct kt_series_sample {
    uint32_t series_index; /* Series are numbered from 0 in order of their first sample. */
    uint32_t name_label;
    bool is_gauge;
    uint64_t time_ticks;
    int64_t counter_value;
    double gauge_value; /* Always finite. */
    uint64_t end_ticks; /* For a counter, the end of the frame that the value belongs to. */
} kt_series_sample;

/* Appends an argument to `slice` if `condition` is true, without branching. */
KT_INLINE void kt_slice_add_argument_if(kt_slice *slice, bool condition, kt_argument_key key,
                                        uint64_t value) {
    slice->arguments[slice->argument_count] = (kt_argument){key, value};
    slice->argument_count += condition;
}

KT_INLINE void kt_slice_add_argument(kt_slice *slice, kt_argument_key key, uint64_t value) {
    kt_slice_add_argument_if(slice, true, key, value);
}

/* Appends an argument unless `value` is 0, false or KT_LABEL_EMPTY. */
KT_INLINE void kt_slice_add_nonzero_argument(kt_slice *slice, kt_argument_key key, uint64_t value) {
    kt_slice_add_argument_if(slice, value != 0, key, value);
}

#endif
