/* A binary min-heap of (key, value) pairs. It is a vector whose `items[0]` is the minimum.
 * Pairs with equal keys are ordered by value. */
#ifndef KT_BASE_HEAP_H
#define KT_BASE_HEAP_H

#include "base/vector.h"

typedef struct kt_heap_item {
    uint64_t key;
    uint32_t value;
} kt_heap_item;

typedef KT_VECTOR(kt_heap_item) kt_heap;

/* Inserts a pair. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_heap_push(kt_heap *heap, uint64_t key, uint32_t value);

/* Removes and returns the pair with the minimum key. `heap` must not be empty. */
kt_heap_item kt_heap_pop(kt_heap *heap);

#endif
