/* The time unit and the options of a timeline import. */
#ifndef KT_IMPORT_TRACE_OPTIONS_H
#define KT_IMPORT_TRACE_OPTIONS_H

#include "kuitrace/base.h"

constexpr uint64_t KT_IMPORT_TICKS_PER_US = 1000;

/* Every member may be null or 0. */
typedef struct kt_trace_import_options {
    const char *label_argument; /* Dotted path of the argument to append to span and mark names. */
    const char *frame_span;     /* Each outermost span with this name is a frame. */
    const char *frame_mark;     /* Each mark with this name starts a frame. */
    uint64_t frame_budget_ns;   /* Replaces the budget of the session. */
    const kt_progress *progress;
    kt_thread_pool *thread_pool;
} kt_trace_import_options;

#endif
