/* Sorting and merging of spans and points, in the order of kt_span_is_before and
 * kt_point_is_before. */
#ifndef KT_INDEX_EVENT_SORT_H
#define KT_INDEX_EVENT_SORT_H

#include "index/event.h"

/* Both sort `count` items, of which the first `sorted_count` are in order. The time is linear if
 * the others nearly are, and O(n log n) at worst. */
void kt_sort_spans(kt_span *spans, size_t count, size_t sorted_count);
void kt_sort_points(kt_point *points, size_t count, size_t sorted_count);

/* Both append `count` sorted items to `destination`. If `is_ordered`, `destination` must be sorted
 * and remains so. Both return false if memory is exhausted. */
[[nodiscard]] bool kt_merge_spans(kt_span_vector *destination, const kt_span *spans, size_t count,
                                  bool is_ordered);
[[nodiscard]] bool kt_merge_points(kt_point_vector *destination, const kt_point *points,
                                   size_t count, bool is_ordered);

#endif
