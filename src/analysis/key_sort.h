/* Sorting of large rows whose order is mostly decided by one integer. */
#ifndef KT_ANALYSIS_KEY_SORT_H
#define KT_ANALYSIS_KEY_SORT_H

#include "base/sort.h"

typedef uint64_t (*kt_key_function)(const void *item, void *context);

/* Like kt_sort_with_context, for a `compare` that orders items by ascending `get_key` first.
 * Returns false if memory is exhausted, with `items`
 * unchanged. */
[[nodiscard]] bool kt_sort_by_key(void *items, size_t count, size_t item_size,
                                  kt_key_function get_key, kt_context_comparator compare,
                                  void *context);

#endif
