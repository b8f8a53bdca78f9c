/* Summaries of counters and gauges. */
#ifndef KT_ANALYSIS_SERIES_H
#define KT_ANALYSIS_SERIES_H

#include "format/metadata.h"
#include "kuitrace/query.h"

typedef struct kt_series {
    uint32_t name;
    bool is_gauge;
    int64_t max_count;                       /* A counter's largest value, */
    double sum;                              /* and the sum of its values. */
    double last_value, min_value, max_value; /* Of a gauge's finite samples. */
} kt_series;

typedef KT_VECTOR(kt_series) kt_series_vector;

/* Returns a key that orders counters by name id, then gauges by name id. */
static inline uint64_t kt_series_get_key(const kt_series *series) {
    return kt_pack_u32_pair(series->is_gauge, series->name);
}

/* Merges `source`, which covers later times, into the item of `list` with the same key, or appends
 * it. `index_by_key` must index `list`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_series_vector_add(kt_series_vector *list, kt_hash_map *index_by_key,
                                        const kt_series *source);

/* Merges `source`, which covers later times, into `list`, and sorts `list` by key. Returns false if
 * memory is exhausted. */
[[nodiscard]] bool kt_series_vector_merge(kt_series_vector *list, const kt_series_vector *source);

/* Returns the row of `series`. A counter's average is taken over `frame_count` frames. */
kt_series_row kt_series_to_row(const kt_metadata *metadata, const kt_series *series,
                               uint64_t frame_count);

#endif
