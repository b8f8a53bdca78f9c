/* A kt_span_filter compiled against a recording, so that each distinct text is matched only once.
 */
#ifndef KT_ANALYSIS_SPAN_FILTER_H
#define KT_ANALYSIS_SPAN_FILTER_H

#include "format/metadata.h"
#include "index/event.h"
#include "index/recording.h"
#include "kuitrace/query.h"

typedef enum kt_span_match : uint8_t {
    KT_SPAN_MATCH_VISIBLE = 1, /* The text is not a hidden name. */
    KT_SPAN_MATCH_NAME = 2,    /* The text contains the filter's name, ignoring case. */
    KT_SPAN_MATCH_ORIGIN = 4   /* The text is a listed origin. */
} kt_span_match;

/* Sets KT_SPAN_MATCH_NAME in `match_flags[i]` if string i of `texts` contains `substring`, ignoring
 * case. Returns false and sets `error` if memory is exhausted. */
[[nodiscard]] bool kt_match_substring(const kt_string_table *texts, kt_text substring,
                                      uint8_t *match_flags, kt_error *error);

typedef struct kt_compiled_span_filter {
    const kt_metadata *metadata;
    uint8_t *match_flags; /* kt_span_match bits by text index; null if every text matches. */
    uint64_t min_ticks;
} kt_compiled_span_filter;

/* Compiles `filter`, or one that matches every span if `filter` is null. On failure returns false,
 * sets `error`, and leaves nothing to free. */
[[nodiscard]] bool kt_compiled_span_filter_init(kt_compiled_span_filter *compiled,
                                                const kt_recording *recording,
                                                const kt_span_filter *filter, kt_error *error);

void kt_compiled_span_filter_free(kt_compiled_span_filter *compiled);

/* Returns whether `span` passes every condition of the filter. */
KT_INLINE bool kt_compiled_span_filter_matches(const kt_compiled_span_filter *compiled,
                                               const kt_span *span) {
    if (span->duration_ticks < compiled->min_ticks)
        return false;
    const uint8_t *flags = compiled->match_flags;
    if (!flags)
        return true;
    const kt_metadata *metadata = compiled->metadata;
    unsigned name_flags = flags[kt_metadata_get_name_index(metadata, span->name)];
    unsigned display_flags = flags[kt_metadata_get_name_index(metadata, span->display_name)];
    unsigned origin_flags = flags[kt_metadata_get_origin_index(metadata, span->origin)];
    return name_flags & KT_SPAN_MATCH_VISIBLE &&
           (name_flags | display_flags) & KT_SPAN_MATCH_NAME && origin_flags & KT_SPAN_MATCH_ORIGIN;
}

#endif
