/* Iterating over the spans of a recording in time order, in memory that does not grow with them.
 *
 *     kt_span_iterator *iterator = kt_span_iterator_open(recording, NULL, &error);
 *     const kt_span_info *span;
 *     while (kt_span_iterator_next(iterator, &span, &error) == KT_READ_RECORD)
 *         printf("%*s%s\n", 2 * (int)span->depth, "", span->name.data);
 *     kt_span_iterator_free(iterator);
 */
#ifndef KUITRACE_TIMELINE_H
#define KUITRACE_TIMELINE_H

#include "kuitrace/recording.h"

/* Zero-initialize the struct and set `struct_size` to its sizeof; later versions append members. */
typedef struct kt_span_iterator_options {
    size_t struct_size;
    kt_scope scope;           /* By default, the whole recording. */
    uint64_t min_duration_ns; /* Omits shorter spans. Self times and depths are unaffected. */
} kt_span_iterator_options;

/* Only the library allocates this struct, and later versions append members. Its texts are
 * NUL-terminated. Times are nanoseconds on the recording's clock. */
typedef struct kt_span_info {
    uint32_t id;
    uint32_t parent_id; /* As recorded: 0 for none, and the parent need not exist. */
    uint32_t depth;     /* The number of ancestors, omitting any that start before the scope. */
    uint32_t track_id;
    kt_text name; /* The component that a fill span drew; otherwise `recorded_name`. */
    kt_text recorded_name, origin, track;
    uint64_t start_ns, duration_ns, self_ns;
    uint64_t cpu_ns; /* Or KT_ABSENT. */
    uint64_t node;
    uint64_t frame; /* The number of the frame that owns the span, if `has_frame`. */
    bool has_frame;
    /* It was still open at the end of its frame or of an imported trace, or it is clipped to the
     * scope's time range, as happens in a recording without frames. */
    bool is_cut;
} kt_span_info;

typedef struct kt_span_iterator kt_span_iterator;

/* Returns an iterator over the spans in scope that pass the recording's track patterns. `recording`
 * must outlive it. `options` may be NULL, and is not used after the call returns. Returns NULL and
 * sets `error` on failure. */
KT_API kt_span_iterator *kt_span_iterator_open(const kt_recording *recording,
                                               const kt_span_iterator_options *options,
                                               kt_error *error);

/* Sets `*span` to the next span and returns KT_READ_RECORD. The span is valid until the next call
 * on `iterator`. Spans of all tracks come in one order: by start, then longest first, then as in
 * the file. Returns KT_READ_END after the last one. On failure, this and every later call returns
 * KT_READ_ERROR and sets `error`. */
KT_API kt_read kt_span_iterator_next(kt_span_iterator *iterator, const kt_span_info **span,
                                     kt_error *error);

/* `iterator` may be NULL, and need not have reached the end. */
KT_API void kt_span_iterator_free(kt_span_iterator *iterator);

#endif
