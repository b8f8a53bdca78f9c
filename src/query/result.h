/* The internal form of a query's result. Every time is in the recording's ticks, including the
 * `_us` fields of the public rows; kt_query_result_publish converts them to microseconds. */
#ifndef KT_QUERY_RESULT_H
#define KT_QUERY_RESULT_H

#include "index/recording.h"
#include "query/frame_detail.h"
#include "query/frame_list.h"
#include "timeline/stall.h"

constexpr size_t KT_SUMMARY_MAX_HITCH_CAUSES = 3;
constexpr size_t KT_SUMMARY_MAX_GROUPS = 10;

typedef struct kt_group_list {
    kt_group_row *rows;
    size_t count;
    size_t matched_count; /* Before the limit. */
} kt_group_list;

/* The parts of a summary that the released layout of kt_summary cannot hold. */
typedef struct kt_summary_extension {
    kt_hitch_row *hitches; /* The causes with the most time lost. */
    size_t hitch_row_count;
    size_t hitch_cause_count; /* Before the limit. */

    kt_distribution unphased_work; /* The work that lies in no phase. */

    /* Begin to end of the finished frames. Empty unless no selected frame has a present. */
    kt_distribution unpresented_work;
    kt_histogram_bar unpresented_histogram[KT_HISTOGRAM_BARS];

    kt_group_list tracks, spans; /* By self time. Empty unless the recording has no frames. */
} kt_summary_extension;

typedef struct kt_query_result {
    kt_result base; /* First, so that a pointer to it converts to the whole. */
    const kt_recording *recording;
    /* These two replace `base.frames` and `base.summary->worst`, which are null until published. */
    kt_frame_detail *frames;  /* For KT_ASK_FRAME, and a summary's worst frames. */
    kt_frame_list frame_list; /* For KT_ASK_FRAMES. Also owns the arrays of `frames`. */
    kt_summary_extension summary;
    size_t hitch_count;  /* For KT_ASK_HITCHES and KT_ASK_SUMMARY: over all causes, */
    uint64_t lost_ticks; /* and the sum of their time lost. */
    /* For the same two, without a scope: the stall after the last frame. All zero unless it exceeds
     * the budget. */
    kt_stall trailing_stall;
    kt_arena arena; /* Owns all rows. */
} kt_query_result;

/* Returns the result that contains `base`, which a query function of this library created. */
static inline const kt_query_result *kt_query_result_from_base(const kt_result *base) {
    return (const kt_query_result *)base;
}

/* Frees `result`, which may be null. */
void kt_query_result_free(kt_query_result *result);

#endif
