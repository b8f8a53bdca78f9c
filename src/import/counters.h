/* Counts what an import skipped, by cause. */
#ifndef KT_IMPORT_COUNTERS_H
#define KT_IMPORT_COUNTERS_H

#include "kuitrace/base.h"

typedef enum kt_skip_cause {
    /* Damage: data that should have been imported. Every command warns of it. */
    KT_SKIP_TRUNCATED_TAIL, /* The input ends inside an event; the position is a byte offset. */
    KT_SKIP_INVALID_EVENT,  /* No finite time, or a negative duration; a byte offset. */
    KT_SKIP_LOST_PACKET,    /* Depends on state that the producer dropped; a byte offset. */
    KT_SKIP_INVALID_LINE,   /* The position is a line number. */
    KT_SKIP_INVALID_SAMPLE,
    KT_SKIP_UNKNOWN_LABEL, /* No event has the argument that names were to be labeled with. */
    /* Data that the model has no field for. Only `convert` reports it. */
    KT_SKIP_ARGUMENTS,
    KT_SKIP_UNMATCHED_END, /* Normal for a span that began before tracing did. */
    KT_SKIP_FLOW,
    KT_SKIP_SAMPLE,
    KT_SKIP_SUMMARY_EVENT,
    KT_SKIP_KERNEL_EVENTS,
    KT_SKIP_OTHER_EVENT,
    KT_SKIP_CAUSE_COUNT
} kt_skip_cause;

/* Zero-initialize before use. */
typedef struct kt_import_counters {
    uint64_t counts[KT_SKIP_CAUSE_COUNT];
    uint64_t first_positions[KT_SKIP_CAUSE_COUNT]; /* Of the first occurrence, or KT_ABSENT. */
} kt_import_counters;

/* Counts one occurrence of `cause` at `position`, which may be KT_ABSENT. */
static inline void kt_import_counters_add(kt_import_counters *counters, kt_skip_cause cause,
                                          uint64_t position) {
    if (!counters->counts[cause]++)
        counters->first_positions[cause] = position;
}

static inline bool kt_skip_cause_is_damage(kt_skip_cause cause) {
    return cause < KT_SKIP_ARGUMENTS;
}

constexpr size_t KT_SKIP_MESSAGE_BUFFER_SIZE = 160;

/* Formats the count of `cause` into `buffer`, for example "skipped 404 end events without a
 * begin". Returns `buffer`, or null if the count is 0. */
const char *kt_import_counters_format(const kt_import_counters *counters, kt_skip_cause cause,
                                      char buffer[KT_SKIP_MESSAGE_BUFFER_SIZE]);

#endif
