/* A recording and its index: the result of the first pass. With it, any later pass can start at any
 * block and deliver events in time order. recording_open.h creates and frees a recording. */
#ifndef KT_INDEX_RECORDING_H
#define KT_INDEX_RECORDING_H

#include "format/metadata.h"
#include "import/counters.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "io/input_file.h"

/* Consecutive complete records that can be decoded independently of all others. */
typedef struct kt_block {
    uint64_t offset;
    uint64_t checksum;          /* kt_compute_block_checksum of its bytes. */
    uint64_t start_clock_ticks; /* The running time before its first record. */
    uint64_t min_time_ticks;    /* The earliest time in this block. */
    uint64_t max_time_ticks;    /* The latest time in this block and all earlier ones. */
    uint64_t max_end_ticks;     /* The latest end of a span or an input in this block, or 0. */
    /* Its events before this time are in kt_recording.out_of_order_events. Non-decreasing. */
    uint64_t reorder_threshold_ticks;
    /* The earliest time of any other event in this block and all later ones. */
    uint64_t watermark_ticks;
    uint32_t size;
    uint32_t preceding_frame_count; /* The frames that begin in earlier blocks. */
    uint32_t oldest_frame_index;    /* The first frame that its records refer to, or KT_NONE. */
} kt_block;

typedef struct kt_input_event {
    uint64_t time_ticks;
    uint32_t kind; /* A name id. */
} kt_input_event;

/* Track ids from this value up are too large to derive a viewer's thread id from. */
static constexpr uint32_t KT_MAX_DENSE_TRACK_ID = 500000;

typedef struct kt_indexer kt_indexer;

struct kt_recording {
    kt_input_file file;
    kt_progress progress;
    kt_thread_pool *thread_pool;
    bool is_thread_pool_owned;

    uint32_t ticks_per_us;     /* 1 for a .kuitrace file, and 1000 for an imported trace. */
    bool is_imported;          /* `file` holds records converted from another format. */
    bool is_from_kui_recorder; /* kui's span quota, phase spans and frame causes apply. */
    kt_import_counters import_counters; /* All zero unless `is_imported`. */
    kt_damage damage;                   /* Its offsets refer to the original input. */

    kt_indexer *indexer; /* The state for extending the index. */
    KT_VECTOR(kt_block) blocks;
    uint64_t indexed_size; /* The end offset of the last complete record. */
    kt_metadata metadata;
    kt_byte_vector roles; /* A kt_name_role for each name id. */
    kt_frame_table frames;
    KT_VECTOR(kt_input_event) inputs; /* In time order. */

    /* Events that are too far behind their neighbors in the file to be reordered in a stream, such
     * as a long job, which is written when it ends. Sorted; later passes merge them in. */
    kt_event_set out_of_order_events;

    bool has_time, has_loop;           /* Whether there is any timed record, and any loop record. */
    uint64_t first_ticks, last_ticks;  /* 0 unless `has_time`. */
    uint64_t budget_ticks;             /* The frame budget, or KT_ABSENT. */
    uint64_t frame_budget_override_ns; /* 0 if the session's budget applies. */
    uint32_t max_track_id;             /* Among the used ids below KT_MAX_DENSE_TRACK_ID. */

    bool has_track_filter;
    kt_string_table track_patterns;
    kt_hash_map used_track_ids;  /* With `has_track_filter`, the keys are the ids in use. */
    kt_hash_map selected_tracks; /* With `has_track_filter`, the keys are the selected ids. */
};

/* Like kt_recording_describe, but the `_us` members hold ticks. */
kt_recording_info kt_recording_get_info(const kt_recording *recording);

static constexpr size_t KT_CONTENTS_BUFFER_SIZE = 160;

/* Returns a description of the frames and times in `recording`, for a message about a selection
 * that is empty: "it has frames 1 to 240, from 0.000s to 8.205s". May use `buffer`. */
const char *kt_recording_format_contents(const kt_recording *recording,
                                         char buffer[static KT_CONTENTS_BUFFER_SIZE]);

/* Returns whether spans and marks on the track `track_id` pass kt_open_options.track_patterns. */
static inline bool kt_recording_is_track_selected(const kt_recording *recording,
                                                  uint32_t track_id) {
    return !recording->has_track_filter ||
           kt_hash_map_get(&recording->selected_tracks, track_id) != KT_NONE;
}

static inline kt_name_role kt_recording_get_name_role(const kt_recording *recording,
                                                      uint32_t name_id) {
    return name_id < recording->roles.count ? (kt_name_role)recording->roles.items[name_id]
                                            : KT_ROLE_NONE;
}

static inline size_t kt_recording_get_frame_count(const kt_recording *recording) {
    return recording->frames.list.count;
}

static inline const kt_frame *kt_recording_get_frame(const kt_recording *recording,
                                                     size_t frame_index) {
    return &recording->frames.list.items[frame_index];
}

/* Returns false if there are timed records and all their times and durations are 0, as when the
 * recorder ran without a clock. */
static inline bool kt_recording_has_clock(const kt_recording *recording) {
    return !recording->has_time || recording->last_ticks;
}

static inline size_t kt_recording_get_block_count(const kt_recording *recording) {
    return recording->blocks.count;
}

/* Returns the number of leading blocks whose times are all before `time_ticks`. */
static inline size_t kt_recording_count_blocks_before(const kt_recording *recording,
                                                      uint64_t time_ticks) {
    return KT_FIND_LOWER_BOUND(recording->blocks.items, recording->blocks.count, max_time_ticks,
                               time_ticks);
}

/* Returns the number of inputs before `time_ticks`. */
static inline size_t kt_recording_count_inputs_before(const kt_recording *recording,
                                                      uint64_t time_ticks) {
    return KT_FIND_LOWER_BOUND(recording->inputs.items, recording->inputs.count, time_ticks,
                               time_ticks);
}

/* Returns the start of the gap before the frame `frame_index`. */
static inline uint64_t kt_recording_get_gap_start(const kt_recording *recording,
                                                  size_t frame_index) {
    return frame_index ? kt_recording_get_frame(recording, frame_index - 1)->end_ticks
                       : recording->first_ticks;
}

/* Returns the end of the accounting interval of the frame `frame_index`, which includes its
 * present. */
uint64_t kt_recording_get_accounted_end(const kt_recording *recording, size_t frame_index);

/* The frame `frame_index` owns the spans that start in [owned start, owned end). */
uint64_t kt_recording_get_owned_start(const kt_recording *recording, size_t frame_index);
uint64_t kt_recording_get_owned_end(const kt_recording *recording, size_t frame_index);

/* Returns the index of the frame that owns `time_ticks`, or KT_NONE. */
uint32_t kt_recording_find_owner_frame(const kt_recording *recording, uint64_t time_ticks);

#endif
