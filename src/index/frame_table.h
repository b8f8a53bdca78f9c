/* The frames of a recording in file order, and its burns: long runs of frames without input. */
#ifndef KT_INDEX_FRAME_TABLE_H
#define KT_INDEX_FRAME_TABLE_H

#include "base/string_table.h"
#include "kuitrace/recording.h"

typedef struct kt_frame {
    uint64_t begin_ticks;
    uint64_t end_ticks; /* Equals `begin_ticks` unless `is_finished`. */
    uint64_t number;
    uint64_t present_ticks, render_ticks, wait_ticks; /* 0 unless `is_presented`. */
    uint32_t node_count;
    uint32_t cause_list_index; /* Into kt_frame_table.cause_lists. */
    /* Its position, from 1, in a run of closely spaced frames that no input caused; else 0. */
    uint32_t frames_since_input;
    bool is_finished, is_presented;
    bool has_input; /* There is an input in its gap. */
    uint8_t change; /* A kt_change. */
} kt_frame;

typedef struct kt_burn {
    uint64_t first_frame_index, frame_count;
} kt_burn;

/* A zero-initialized table is empty. */
typedef struct kt_frame_table {
    KT_VECTOR(kt_frame) list;
    kt_string_table cause_lists; /* Each distinct array of name ids once. */
    /* 1 + the index in `cause_lists`, or 0: of the empty list, then of each list of one name id. */
    uint32_t short_list_cache[256];
    KT_VECTOR(kt_burn) burns;
    kt_hash_map index_by_number; /* Empty while the frame numbers are strictly increasing. */
    size_t first_stale_index;    /* The first frame that changed since burns were last detected. */
} kt_frame_table;

/* Appends the frame that the frame begin `record` starts. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_frame_table_add_frame(kt_frame_table *table, const kt_record *record);

uint32_t kt_frame_table_find_frame_slow_path(const kt_frame_table *table, uint64_t number);

/* Returns the index of the last frame that has `number`, or KT_NONE. */
static inline uint32_t kt_frame_table_find_frame(const kt_frame_table *table, uint64_t number) {
    if (table->list.count && KT_VECTOR_LAST(table->list).number == number)
        return (uint32_t)table->list.count - 1;
    return kt_frame_table_find_frame_slow_path(table, number);
}

/* Returns the burn that contains the frame `frame_index`, or null. */
const kt_burn *kt_frame_table_find_burn(const kt_frame_table *table, size_t frame_index);

static inline size_t kt_frame_table_get_cause_count(const kt_frame_table *table,
                                                    const kt_frame *frame) {
    return kt_string_table_get(&table->cause_lists, frame->cause_list_index).size /
           sizeof(uint32_t);
}

/* Returns the name id of the cause `cause_index` of `frame`. */
static inline uint32_t kt_frame_table_get_cause(const kt_frame_table *table, const kt_frame *frame,
                                                size_t cause_index) {
    kt_text causes = kt_string_table_get(&table->cause_lists, frame->cause_list_index);
    uint32_t name_id;
    memcpy(&name_id, causes.data + cause_index * sizeof name_id, sizeof name_id);
    return name_id;
}

void kt_frame_table_free(kt_frame_table *table);

/* Returns end - begin + render time, even if `frame` lacks an end or a present. */
static inline uint64_t kt_frame_get_partial_work_ticks(const kt_frame *frame) {
    return kt_add_saturating(kt_subtract_saturating(frame->end_ticks, frame->begin_ticks),
                             frame->render_ticks);
}

/* Returns end - begin + render time, or KT_ABSENT if `frame` lacks an end or a present. */
static inline uint64_t kt_frame_get_work_ticks(const kt_frame *frame) {
    if (!frame->is_finished || !frame->is_presented)
        return KT_ABSENT;
    return kt_min(kt_frame_get_partial_work_ticks(frame), KT_ABSENT - 1);
}

/* Returns the time from `input_ticks` to the present of `frame`, or to its end if it has no
 * present. Returns KT_ABSENT if `input_ticks` is. */
static inline uint64_t kt_frame_get_latency_ticks(const kt_frame *frame, uint64_t input_ticks) {
    if (input_ticks == KT_ABSENT)
        return KT_ABSENT;
    return kt_subtract_saturating(frame->is_presented ? frame->present_ticks : frame->end_ticks,
                                  input_ticks);
}

/* Returns the number of leading kt_phase values that `frame` completed. */
static inline size_t kt_frame_get_phase_count(const kt_frame *frame) {
    if (!frame->is_finished)
        return 0;
    return frame->is_presented ? KT_PHASE_COUNT : KT_PHASE_RENDER;
}

#endif
