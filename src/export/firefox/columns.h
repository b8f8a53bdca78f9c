/* The tables of a Firefox Profiler export. The format stores each table column by column, so the
 * columns are collected in a spill store and written at the end.
 *
 * The exception is the largest column, the marker data of the main row, which is half of a typical
 * export. It is written directly to the output, so that thread comes first in the file. */
#ifndef KT_EXPORT_FIREFOX_COLUMNS_H
#define KT_EXPORT_FIREFOX_COLUMNS_H

#include "export/json_labels.h"
#include "index/recording.h"
#include "io/spill_store.h"
#include "layout/layout_types.h"
#include "layout/slice.h"

/* Each row has one stream per column. KT_COLUMN_MARKER_DATA is JSON text with a comma before each
 * value; the others hold the codes of column_codec.h. */
typedef enum kt_firefox_column {
    KT_COLUMN_SAMPLE_STACK,
    KT_COLUMN_SAMPLE_TIME,
    KT_COLUMN_SAMPLE_WEIGHT,
    KT_COLUMN_MARKER_NAME,
    KT_COLUMN_MARKER_START,
    KT_COLUMN_MARKER_END,
    KT_COLUMN_MARKER_CATEGORY,
    KT_COLUMN_MARKER_DATA,
    KT_COLUMN_STACK_FRAME,
    KT_COLUMN_STACK_PREFIX,
    KT_COLUMN_FUNCTION_NAME, /* The frame table has one entry for each function. */
    KT_COLUMN_FUNCTION_CATEGORY,
    KT_FIREFOX_COLUMN_COUNT
} kt_firefox_column;

/* The marker types are the values of kt_slice_kind, followed by these. */
typedef enum kt_marker_type {
    KT_MARKER_COUNTER = KT_SLICE_INSTANT + 1,
    KT_MARKER_GAUGE,
    KT_MARKER_TYPE_COUNT
} kt_marker_type;

static constexpr size_t KT_MARKER_TYPE_BUFFER_SIZE = 8;

/* The name of each marker type, padded with NUL bytes. */
extern const char kt_marker_type_names[KT_MARKER_TYPE_COUNT][KT_MARKER_TYPE_BUFFER_SIZE];

typedef struct kt_firefox_thread {
    uint64_t sample_count, marker_count;
    uint32_t stack_count, function_count;
    uint32_t current_stack_index; /* KT_NONE while the thread is idle. */
    uint64_t stack_start_ticks;   /* When that stack became current; KT_ABSENT before the first. */
    uint64_t previous_sample_ticks, previous_start_ticks,
        previous_end_ticks; /* For delta encoding. */
    kt_hash_map stack_index_by_key, function_index_by_key;
} kt_firefox_thread;

typedef struct kt_firefox_profile {
    const kt_recording *recording;
    kt_output *output;
    kt_track_layout layout; /* Its labels are the profile's string table. */
    kt_json_labels labels;
    kt_spill_store columns;
    kt_output marker_data;                 /* One value of KT_COLUMN_MARKER_DATA. */
    KT_VECTOR(kt_firefox_thread) threads;  /* By row index. */
    kt_u32_vector category_labels;         /* By category index - 1. Category 0 is "Other". */
    kt_u32_vector category_index_by_label; /* 0 until first used. */
} kt_firefox_profile;

/* Returns the index of a column's stream in kt_firefox_profile.columns. */
static inline size_t kt_firefox_get_stream_index(uint32_t row_index, kt_firefox_column column) {
    return (size_t)row_index * KT_FIREFOX_COLUMN_COUNT + column;
}

/* Initializes an empty `profile`, which must not be moved afterwards. */
void kt_firefox_profile_init(kt_firefox_profile *profile, const kt_recording *recording,
                             kt_output *output);
void kt_firefox_profile_free(kt_firefox_profile *profile);

#endif
