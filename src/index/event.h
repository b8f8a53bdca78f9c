/* The events of a timeline: spans, and points for the other timed records. */
#ifndef KT_INDEX_EVENT_H
#define KT_INDEX_EVENT_H

#include "base/vector.h"
#include "format/record_decoder.h"

/* The meaning of a name's text to the analysis. KT_ROLE_HANDLER to KT_ROLE_EMIT are in the order of
 * the corresponding kt_phase values. */
typedef enum kt_name_role {
    KT_ROLE_NONE,
    KT_ROLE_HANDLER,
    KT_ROLE_BUILD,
    KT_ROLE_DEVTOOLS,
    KT_ROLE_LAYOUT,
    KT_ROLE_EMIT,
    KT_ROLE_FILL,        /* "fill <namespace>". */
    KT_ROLE_INPUT_CAUSE, /* A frame cause that is user input. */
    KT_ROLE_REPLAYED     /* The placement answer "replayed". */
} kt_name_role;

/* The times [from_ticks, to_ticks). */
typedef struct kt_interval {
    uint64_t from_ticks, to_ticks;
} kt_interval;

typedef struct kt_span {
    uint64_t start_ticks, duration_ticks;
    uint64_t self_ticks;
    uint64_t cpu_ticks; /* Or KT_ABSENT. */
    uint64_t node;
    uint64_t offset; /* Of its record in the file; the last sort key. */
    uint32_t id, parent, name, origin, track;
    uint32_t display_name; /* The component of a fill span that has a placement; else `name`. */
    uint32_t depth;        /* The number of ancestors that were running when it started. */
    uint32_t stack_index;  /* Set if the event iterator collects stacks. */
    uint32_t hash_chain;   /* Private to the span linker. */
    uint8_t link_state;    /* Private to the span linker. */
    bool is_cut, has_children;
} kt_span;

/* A kt_point.kind for the start of a span named "handler" on a track other than main. The span
 * counts toward its frame's gap, but is itself delivered only after it ends. */
static constexpr uint8_t KT_OTHER_TRACK_HANDLER = KT_PLACEMENT + 1;

/* A frame begin, holder or counter has the time of its frame's begin, and sorts after all other
 * points of that time. */
typedef struct kt_point {
    uint64_t time_ticks, offset;
    uint32_t frame_rank; /* For those three kinds, the frame's index + 1; else 0. */
    uint8_t kind;        /* A kt_kind, or KT_OTHER_TRACK_HANDLER. */
    uint8_t loop_kind;   /* A kt_loop_kind. */
    /* Also a holder's `what`, an input's or event's kind, a request's `why`, or a placement's
     * component. */
    uint32_t name;
    union {
        uint32_t who, location, answer, track, count, text_size;
    };
    union {
        uint64_t node, until_ticks, duration_ticks, text_offset;
        int64_t counter_value;
        double gauge_value;
    };
    union {
        uint64_t os_ticks;
        uint32_t why;
    };
} kt_point;

typedef KT_VECTOR(kt_span) kt_span_vector;
typedef KT_VECTOR(kt_point) kt_point_vector;

/* A zero-initialized set is empty. */
typedef struct kt_event_set {
    kt_span_vector main_spans, other_spans; /* On KT_TRACK_MAIN, and on all other tracks. */
    kt_point_vector points;
} kt_event_set;

static inline size_t kt_event_set_get_count(const kt_event_set *events) {
    return events->main_spans.count + events->other_spans.count + events->points.count;
}

static inline void kt_event_set_free(kt_event_set *events) {
    KT_VECTOR_FREE(events->main_spans);
    KT_VECTOR_FREE(events->other_spans);
    KT_VECTOR_FREE(events->points);
}

static inline uint64_t kt_span_get_end_ticks(const kt_span *span) {
    return kt_add_saturating(span->start_ticks, span->duration_ticks);
}

/* The order of spans: by start, then by descending duration, then by file offset. */
KT_INLINE bool kt_span_is_before(const kt_span *left, const kt_span *right) {
    if (left->start_ticks != right->start_ticks)
        return left->start_ticks < right->start_ticks;
    if (left->duration_ticks != right->duration_ticks)
        return left->duration_ticks > right->duration_ticks;
    return left->offset < right->offset;
}

/* The order of points: by time, then by frame rank, then by file offset. */
KT_INLINE bool kt_point_is_before(const kt_point *left, const kt_point *right) {
    if (left->time_ticks != right->time_ticks)
        return left->time_ticks < right->time_ticks;
    if (left->frame_rank != right->frame_rank)
        return left->frame_rank < right->frame_rank;
    return left->offset < right->offset;
}

/* Initializes `span` from the `record` at file `offset`. Assigns each field separately: copying a
 * struct that was built on the stack defeats store-to-load forwarding. */
KT_INLINE void kt_span_init(kt_span *span, const kt_span_record *record, uint64_t start_ticks,
                            uint64_t offset) {
    span->start_ticks = start_ticks;
    span->duration_ticks = span->self_ticks = record->duration_us;
    span->cpu_ticks = record->cpu_us;
    span->node = record->node;
    span->offset = offset;
    span->id = record->id;
    span->parent = record->parent;
    span->name = span->display_name = record->name;
    span->origin = record->origin;
    span->track = record->track;
    span->depth = span->stack_index = span->hash_chain = 0;
    span->link_state = 0;
    span->has_children = false;
    span->is_cut = record->cut;
}

/* Appends a span as kt_span_init initializes it. Returns false if memory is exhausted. */
KT_INLINE bool kt_span_vector_push_record(kt_span_vector *spans, const kt_span_record *record,
                                          uint64_t start_ticks, uint64_t offset) {
    if (!KT_VECTOR_RESERVE(*spans, 1))
        return false;
    kt_span_init(&spans->items[spans->count++], record, start_ticks, offset);
    return true;
}

/* Appends the span `record` to the vector for its track. Returns false if memory is exhausted. */
static inline bool kt_event_set_add_span(kt_event_set *events, const kt_record *record) {
    kt_span_vector *spans = record->span.track ? &events->other_spans : &events->main_spans;
    return kt_span_vector_push_record(spans, &record->span, record->time_us, record->offset);
}

/* Initializes `point` from a `record` that `decoder` decoded, and returns whether the record's kind
 * is a point. The caller sets a nonzero `frame_rank` and the time that goes with it. Inline, so
 * that this switch is merged with the decoder's. */
KT_INLINE bool kt_point_init(const kt_record_decoder *decoder, const kt_record *record,
                             kt_point *point) {
    *point = (kt_point){
        .time_ticks = record->time_us, .offset = record->offset, .kind = (uint8_t)record->kind};
    switch (record->kind) {
    case KT_FRAME_BEGIN:
        return true;
    case KT_HOLDER:
        point->name = record->holder.what;
        point->who = record->holder.who;
        point->node = record->holder.node;
        return true;
    case KT_INPUT:
        point->name = record->input.kind;
        point->count = record->input.count;
        point->until_ticks = kt_add_saturating(record->time_us, record->input.length_us);
        point->os_ticks = record->input.os_us;
        return true;
    case KT_EVENT:
        point->name = record->event.kind;
        point->node = record->event.node;
        return true;
    case KT_WAKE:
        point->name = record->wake.name;
        return true;
    case KT_REQUEST:
        point->name = record->request.why;
        point->location = record->request.at;
        return true;
    case KT_LOOP:
        point->loop_kind = (uint8_t)record->loop.kind;
        point->name = record->loop.name;
        point->until_ticks = record->loop.until_us;
        return true;
    case KT_COUNTER:
        point->name = record->counter.name;
        point->counter_value = record->counter.value;
        return true;
    case KT_GAUGE:
        point->name = record->gauge.name;
        point->gauge_value = record->gauge.value;
        return true;
    case KT_MARK:
        point->name = record->mark.name;
        point->track = record->mark.track;
        return true;
    case KT_NOTE:
        point->text_size = (uint32_t)record->note.text.size;
        point->text_offset = kt_record_decoder_get_offset_of(decoder, record->note.text.data);
        return true;
    case KT_PLACEMENT:
        point->name = record->placement.component;
        point->answer = record->placement.answer;
        point->why = record->placement.why;
        point->node = record->placement.node;
        return true;
    default:
        return false;
    }
}

#endif
