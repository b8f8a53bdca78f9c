#include "base/heap.h"

#include <assert.h>

static bool is_less(kt_heap_item left, kt_heap_item right) {
    return left.key != right.key ? left.key < right.key : left.value < right.value;
}

bool kt_heap_push(kt_heap *heap, uint64_t key, uint32_t value) {
    if (!KT_VECTOR_RESERVE(*heap, 1))
        return false;
    kt_heap_item *items = heap->items, item = {key, value};
    size_t index = heap->count++;
    for (; index && is_less(item, items[(index - 1) / 2]); index = (index - 1) / 2)
        items[index] = items[(index - 1) / 2];
    items[index] = item;
    return true;
}

kt_heap_item kt_heap_pop(kt_heap *heap) {
    assert(heap->count);
    kt_heap_item *items = heap->items;
    kt_heap_item minimum = items[0], last = items[--heap->count];
    size_t index = 0;
    for (size_t child_index = 1; child_index < heap->count; child_index = index * 2 + 1) {
        child_index +=
            child_index + 1 < heap->count && is_less(items[child_index + 1], items[child_index]);
        if (!is_less(items[child_index], last))
            break;
        items[index] = items[child_index];
        index = child_index;
    }
    items[index] = last;
    return minimum;
}
