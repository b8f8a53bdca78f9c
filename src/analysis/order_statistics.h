/* A multiset with insertion, removal and selection by rank in constant time: a radix tree of
 * counts, stored in a hash map. */
#ifndef KT_ANALYSIS_ORDER_STATISTICS_H
#define KT_ANALYSIS_ORDER_STATISTICS_H

#include "base/hash_map.h"

/* All zero is empty. */
typedef struct kt_order_statistics {
    kt_hash_map counts; /* The number of values with each prefix of whole bytes. */
} kt_order_statistics;

/* Inserts `value` if `count_delta` is 1, or removes an inserted one if it is -1. Values are clamped
 * to 56 bits. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_order_statistics_update(kt_order_statistics *statistics, uint64_t value,
                                              int count_delta);

/* Returns the value at index `rank` in ascending order, which must be below the value count. */
uint64_t kt_order_statistics_select(const kt_order_statistics *statistics, size_t rank);

/* Leaves `statistics` empty. */
void kt_order_statistics_free(kt_order_statistics *statistics);

#endif
