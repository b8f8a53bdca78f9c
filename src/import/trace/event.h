/* The event that importers pass to the trace builder, and that its stages pass on. */
#ifndef KT_IMPORT_TRACE_EVENT_H
#define KT_IMPORT_TRACE_EVENT_H

#include "kuitrace/base.h"

/* Source times must be within this many nanoseconds of 0 (146 years), and so must durations. */
constexpr int64_t KT_MAX_TRACE_NS = (1LL << 62) - 1;

typedef enum kt_trace_event_kind : uint8_t {
    KT_TRACE_BEGIN,
    KT_TRACE_END, /* Closes the innermost open span with its name, or with any if it has none. */
    KT_TRACE_COMPLETE,
    KT_TRACE_INSTANT,
    KT_TRACE_GAUGE
} kt_trace_event_kind;

enum : uint8_t {
    KT_TRACE_IS_ASYNC = 1,      /* Matched and nested by `async_key` instead of by `track`. */
    KT_TRACE_IS_CUT = 2,        /* A complete event with this flag lasts until the trace ends. */
    KT_TRACE_CPU_IS_TOTAL = 4,  /* The `cpu_ns` of this begin event is a duration. */
    KT_TRACE_DEFINES_FRAME = 8, /* Set by the builder: the name is that of the frames. */
    KT_TRACE_WAS_PAIR = 16,     /* Set by the matcher: made from a begin and an end. */
    KT_TRACE_IS_ASYNC_ROOT = 32 /* Set by the matcher: no span of its key was open. */
};

typedef struct kt_trace_event {
    uint64_t time_ns; /* From kt_encode_trace_time. */
    union {
        uint64_t duration_ns; /* Of a complete event. */
        double value;         /* Of a gauge. */
    };
    /* The thread's CPU clock for a begin or an end, else the CPU duration. May be KT_ABSENT. */
    uint64_t cpu_ns;
    union {
        struct {
            uint64_t async_key;    /* The matcher replaces it with a dense stack index. */
            uint64_t frame_thread; /* With KT_TRACE_DEFINES_FRAME, the thread that wrote it. */
        };
        uint64_t kui_values[2]; /* In an export of kui, which has neither of the above. */
    };
    uint32_t track;                 /* A source track; for an async event, the writing thread. */
    uint32_t name, category, label; /* Indexes into the builder's names; 0 is the empty string. */
    kt_trace_event_kind kind;
    uint8_t flags;
    uint8_t kui_role; /* A kt_kui_role. */
} kt_trace_event;

/* Maps a time within KT_MAX_TRACE_NS of 0 to an unsigned value with the same order. */
static inline uint64_t kt_encode_trace_time(int64_t time_ns) {
    return (uint64_t)(time_ns + KT_MAX_TRACE_NS);
}

#endif
