/* Queries on a recording, and their results.
 *
 *     kt_query query = kt_query_of(KT_ASK_SPANS);
 *     query.limit = 5;
 *     kt_result *result = kt_ask(recording, &query, &error);
 *
 * The text in a result points into the recording, so free the result first. Times are microseconds,
 * rounded for a trace with finer times. An integer that was not measured is KT_ABSENT, and a double
 * is NaN.
 */
#ifndef KUITRACE_QUERY_H
#define KUITRACE_QUERY_H

#include "kuitrace/recording.h"

/* ---- Queries. ---- */

/* The comments list the valid sort keys, the default first. */
typedef enum kt_question {
    KT_ASK_SUMMARY,
    KT_ASK_FRAMES, /* work, stall, frame, start, latency */
    KT_ASK_FRAME,
    KT_ASK_SPANS, /* self, total, worst, calls, name */
    KT_ASK_SPAN,
    KT_ASK_COUNTERS,   /* name */
    KT_ASK_MARKS,      /* start, name */
    KT_ASK_BURNS,      /* frames, cost, start */
    KT_ASK_COMPONENTS, /* fresh, placed, total, name */
    KT_ASK_HITCHES,    /* lost, frames, worst, name */
    KT_ASK_TRACKS      /* As KT_ASK_SPANS, with one row per track. */
} kt_question;

typedef enum kt_sort_key {
    /* Ascending by default. */
    KT_BY_NAME,
    KT_BY_FRAME,
    KT_BY_START,
    /* Descending by default. */
    KT_BY_WORK,
    KT_BY_LATENCY,
    KT_BY_SELF,
    KT_BY_TOTAL,
    KT_BY_WORST,
    KT_BY_CALLS,
    KT_BY_FRAMES,
    KT_BY_COST,
    KT_BY_FRESH,
    KT_BY_PLACED,
    KT_BY_STALL, /* A frame's work plus the time that the main thread was busy in its gap. */
    KT_BY_LOST,
    KT_SORT_KEY_COUNT
} kt_sort_key;

/* A span must meet every condition. Filters never alter frames, phases or self times. */
typedef struct kt_span_filter {
    kt_text name; /* A case-insensitive substring of the span's name or component; may be empty. */
    const kt_text *origins; /* Unless `origin_count` is 0, the span's origin is one of these. */
    size_t origin_count;
    const kt_text *hidden; /* The span's recorded name is none of these. */
    size_t hidden_count;
    uint64_t min_us; /* The minimum duration. */
} kt_span_filter;

typedef struct kt_query {
    kt_question question;
    uint64_t subject;      /* The frame number for KT_ASK_FRAME; the span id for KT_ASK_SPAN. */
    kt_scope scope;        /* For all other questions. */
    kt_span_filter filter; /* For KT_ASK_SPANS, KT_ASK_TRACKS and kt_compare. */
    bool by_origin;        /* For KT_ASK_SPANS: one row per origin. */
    kt_sort_key sort;
    bool descending;
    uint64_t limit; /* The maximum number of rows, or KT_ABSENT for all. */
} kt_query;

/* Returns the default query for `question`: the whole recording, the first sort key, 20 rows, and
 * no spans named "devtools". */
KT_API kt_query kt_query_of(kt_question question);

/* Sets the sort key of `query`, which must not be NULL, and that key's default direction. */
KT_API void kt_query_sort(kt_query *query, kt_sort_key key);

/* Both return a static lowercase name, or NULL if the argument is out of range. */
KT_API const char *kt_question_name(kt_question question);
KT_API const char *kt_sort_key_name(kt_sort_key key);

/* ---- Rows. ---- */

/* Percentiles are recorded values, never interpolated. */
typedef struct kt_distribution {
    size_t samples;
    double avg_us;
    uint64_t p50_us, p95_us, p99_us, max_us;
} kt_distribution;

typedef struct kt_span_row {
    uint32_t id, parent;
    kt_text name; /* The component that a fill span drew, else `recorded_name`. */
    kt_text recorded_name, origin, track;
    uint64_t start_us, duration_us, self_us, cpu_us, node;
    uint32_t depth;
    bool cut, on_main;
} kt_span_row;

/* A source of frame requests, such as a running transition. */
typedef struct kt_holder_row {
    kt_text what, who;     /* Its kind and its name. */
    uint64_t node, frames; /* `frames` counts the frames of a burn that it requested. */
} kt_holder_row;

typedef struct kt_placement_row {
    kt_text component, answer, why;
    uint64_t node;
} kt_placement_row;

typedef struct kt_count_row {
    kt_text name;
    int64_t count;
} kt_count_row;

/* One segment of an input path. */
typedef struct kt_leg {
    const char *what;
    uint64_t us;
} kt_leg;

/* From the first input in a frame's gap to its present, or else to its end or begin. */
typedef struct kt_input_path {
    kt_text input;
    const char *endpoint;
    uint64_t total_us; /* KT_ABSENT if the gap has no input. */
    kt_leg legs[5];
    size_t leg_count;
} kt_input_path;

/* The main-track span with the most self time among those that start inside a frame. */
typedef struct kt_heaviest {
    kt_text name; /* As recorded. `data` is NULL if there is no span. */
    uint32_t id;
    uint64_t self_us;
} kt_heaviest;

typedef struct kt_frame_row {
    uint64_t frame;
    size_t index;
    uint64_t begin_us, end_us, gap_us, work_us;
    uint32_t nodes;
    kt_change change;
    bool overflowed; /* It has no emit span, so kui's recorder probably dropped spans. */
    uint64_t phase_us[KT_PHASE_COUNT];
    kt_verdict verdict;
    kt_heaviest heaviest;
    kt_input_path path;
    kt_text *causes, *notes;
    kt_holder_row *holders;
    kt_placement_row *fresh; /* Components that were not replayed. */
    kt_count_row *counters;
    kt_span_row *spans; /* Only for KT_ASK_FRAME: the spans that it owns, in depth-first order. */
    size_t cause_count, note_count, holder_count, fresh_count, counter_count, span_count;
} kt_frame_row;

/* The spans of one name and origin. For KT_ASK_TRACKS, those of the track `name`. */
typedef struct kt_group_row {
    kt_text name, origin;
    uint64_t calls, total_us, self_us, worst_us;
    uint64_t cpu_us;     /* KT_ABSENT if any of the spans has no CPU time. */
    uint32_t example_id; /* The id of the longest span. */
} kt_group_row;

typedef struct kt_span_detail {
    kt_span_row span;
    bool owned; /* Whether `frame` is valid. */
    uint64_t frame;
    bool paired; /* Whether `placement` is valid. */
    kt_placement_row placement;
    /* `span.depth` ancestors, nearest first, and the children by id. Neither has self times. */
    kt_span_row *ancestors, *children;
    size_t child_count;
} kt_span_detail;

/* A counter has `avg`, per frame, and `max`. A gauge has its last, minimum and maximum value. */
typedef struct kt_series_row {
    kt_text name;
    bool is_gauge;
    double avg;
    int64_t max;
    double last, least, most;
} kt_series_row;

typedef struct kt_mark_row {
    kt_text name, track;
    uint64_t at_us;
} kt_mark_row;

/* A burn: 30 or more consecutive frames without input. */
typedef struct kt_burn_row {
    uint64_t first_frame, last_frame, frames, unchanged;
    uint64_t begin_us, length_us;
    uint64_t cost_us; /* The sum of its frames' work. */
    kt_text input;    /* The kind of the last input before it, unless `input_us` is KT_ABSENT. */
    uint64_t input_us;
    kt_count_row *causes; /* This and `holders` are sorted by frame count, descending. */
    kt_holder_row *holders;
    size_t cause_count, holder_count;
} kt_burn_row;

/* The hitches that share one cause. A hitch is a stall longer than the frame budget. */
typedef struct kt_hitch_row {
    kt_text cause; /* A span's display name, "(untimed)" or "(render)". */
    uint64_t frames;
    uint64_t lost_us;     /* The sum of the stalls' excess over the budget. */
    uint64_t worst_us;    /* The longest stall. */
    uint64_t worst_frame; /* The number of the frame with the longest stall. */
} kt_hitch_row;

typedef struct kt_component_row {
    kt_text name;
    uint64_t placed, replayed, fresh;
    uint64_t total_us;     /* Of the spans that have its name as their display name. */
    kt_count_row *reasons; /* Why it was not replayed, most frequent first. */
    size_t reason_count;
} kt_component_row;

enum { KT_HISTOGRAM_BARS = 6, KT_SUMMARY_WORST = 5, KT_SUMMARY_BURNS = 3 };

/* Counts the complete frames whose work exceeds the previous bar's `to_us`, but not this one's. */
typedef struct kt_histogram_bar {
    uint64_t to_us; /* KT_ABSENT for the last bar. */
    size_t frames;
} kt_histogram_bar;

typedef struct kt_summary {
    size_t complete_frames, unchanged;
    uint64_t over_budget; /* KT_ABSENT without a budget or a complete frame. */
    double over_budget_percent;
    size_t overflowed;
    uint64_t first_overflowed; /* A frame number. */
    kt_distribution work, pacing, latency, phases[KT_PHASE_COUNT];
    kt_histogram_bar histogram[KT_HISTOGRAM_BARS]; /* Relative to the budget, if there is one. */
    size_t verdicts[KT_VERDICT_COUNT];
    kt_frame_row *worst; /* By stall, descending. */
    kt_burn_row *longest_burns;
    size_t worst_count, longest_burn_count, burns, burn_frames;
} kt_summary;

/* ---- Results. ---- */

typedef struct kt_result {
    kt_query query; /* As applied: a frame's or span's scope is its frame. Borrows the lists. */
    kt_recording_info recording;
    kt_extent extent;
    size_t matched, count; /* Rows before and after the limit; 1 if the result is not a list. */
    union {
        kt_summary *summary;
        kt_frame_row *frames; /* Also for KT_ASK_FRAME. */
        kt_group_row *groups; /* For KT_ASK_SPANS and KT_ASK_TRACKS. */
        kt_span_detail *span;
        kt_series_row *series;
        kt_mark_row *marks;
        kt_burn_row *burns;
        kt_component_row *components;
        kt_hitch_row *hitches;
    };
} kt_result;

/* Runs `query` on `recording`. Returns a result to free with kt_result_free, or NULL with `error`
 * set: KT_ERR_NOT_FOUND for an unknown frame or span, and KT_ERR_ARGUMENT for a NULL argument or an
 * invalid field. A scope that selects nothing gives no rows. */
KT_API kt_result *kt_ask(const kt_recording *recording, const kt_query *query, kt_error *error);

/* Frees `result`, which may be NULL. */
KT_API void kt_result_free(kt_result *result);

typedef struct kt_metric_row {
    kt_text metric;
    const char *unit;
    double before, after, delta, percent;
} kt_metric_row;

/* A span group's self time: per frame, or in total if an input has no frames. It is 0 for an input
 * that lacks the group. */
typedef struct kt_shift_row {
    kt_text name, origin;
    double before_us, after_us;
} kt_shift_row;

typedef struct kt_comparison {
    kt_result *before, *after; /* Summaries. */
    uint64_t limit;
    size_t matched, count;
    kt_metric_row *rows;
    kt_shift_row *shifts; /* The groups that changed, largest change first. */
    size_t shift_count;
} kt_comparison;

/* Compares the metrics of `before`, within `query->scope`, with those of `after`, within
 * `after_scope`. `query` also supplies the span filter and the row limit. Returns a comparison to
 * free with kt_comparison_free, or NULL with `error` set. */
KT_API kt_comparison *kt_compare(const kt_recording *before, const kt_recording *after,
                                 const kt_query *query, const kt_scope *after_scope,
                                 kt_error *error);

/* Frees `comparison`, which may be NULL, with its two results. */
KT_API void kt_comparison_free(kt_comparison *comparison);

#endif
