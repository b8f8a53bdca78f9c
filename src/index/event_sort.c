/* A recorder writes a span when it ends, so each span is displaced only by its descendants.
 * Insertion sort is several times faster than qsort on such input. It switches to qsort once it has
 * moved too many items. The generic functions are inlined to specialize them for each item type. */
#include "index/event_sort.h"

static constexpr size_t MAX_MOVES_PER_ITEM = 16;

typedef bool (*order_predicate)(const void *left, const void *right);

KT_INLINE void sort_items(char *items, size_t count, size_t sorted_count, size_t item_size,
                          order_predicate is_before, kt_comparator compare) {
    union {
        kt_span span;
        kt_point point;
    } inserted_item;
    size_t move_count = 0;
    for (size_t i = kt_max(sorted_count, 1); i < count; i++) {
        char *slot = items + i * item_size;
        if (!is_before(slot, slot - item_size))
            continue;
        memcpy(&inserted_item, slot, item_size);
        do {
            memcpy(slot, slot - item_size, item_size);
            slot -= item_size;
            move_count++;
        } while (slot > items && is_before(&inserted_item, slot - item_size));
        memcpy(slot, &inserted_item, item_size);
        if (move_count > MAX_MOVES_PER_ITEM * count) {
            kt_sort(items, count, item_size, compare);
            return;
        }
    }
}

/* Merges `new_count` `new_items` into the `old_count` `items`, which have capacity for them. Works
 * backward, so the cost is the new items plus the old ones that they displace. */
KT_INLINE void merge_items(char *items, size_t old_count, const char *new_items, size_t new_count,
                           size_t item_size, order_predicate is_before) {
    size_t overlap_count = 0;
    while (old_count && overlap_count < new_count &&
           is_before(new_items + overlap_count * item_size, items + (old_count - 1) * item_size))
        overlap_count++;
    if (new_count > overlap_count)
        memcpy(items + (old_count + overlap_count) * item_size,
               new_items + overlap_count * item_size, (new_count - overlap_count) * item_size);
    while (overlap_count) {
        char *destination = items + (old_count + overlap_count - 1) * item_size;
        if (old_count && is_before(new_items + (overlap_count - 1) * item_size,
                                   items + (old_count - 1) * item_size))
            memcpy(destination, items + --old_count * item_size, item_size);
        else
            memcpy(destination, new_items + --overlap_count * item_size, item_size);
    }
}

static bool is_span_before(const void *left, const void *right) {
    return kt_span_is_before(left, right);
}

static bool is_point_before(const void *left, const void *right) {
    return kt_point_is_before(left, right);
}

static int compare_spans(const void *left, const void *right) {
    return kt_span_is_before(left, right) ? -1 : kt_span_is_before(right, left);
}

static int compare_points(const void *left, const void *right) {
    return kt_point_is_before(left, right) ? -1 : kt_point_is_before(right, left);
}

void kt_sort_spans(kt_span *spans, size_t count, size_t sorted_count) {
    sort_items((char *)spans, count, sorted_count, sizeof *spans, is_span_before, compare_spans);
}

void kt_sort_points(kt_point *points, size_t count, size_t sorted_count) {
    sort_items((char *)points, count, sorted_count, sizeof *points, is_point_before,
               compare_points);
}

bool kt_merge_spans(kt_span_vector *destination, const kt_span *spans, size_t count,
                    bool is_ordered) {
    /* One extra item, so that `items` is not null afterward. */
    if (!KT_VECTOR_RESERVE(*destination, count + 1))
        return false;
    size_t skipped_count = is_ordered ? 0 : destination->count;
    merge_items((char *)(destination->items + skipped_count), destination->count - skipped_count,
                (const char *)spans, count, sizeof *spans, is_span_before);
    destination->count += count;
    return true;
}

bool kt_merge_points(kt_point_vector *destination, const kt_point *points, size_t count,
                     bool is_ordered) {
    if (!KT_VECTOR_RESERVE(*destination, count + 1))
        return false;
    size_t skipped_count = is_ordered ? 0 : destination->count;
    merge_items((char *)(destination->items + skipped_count), destination->count - skipped_count,
                (const char *)points, count, sizeof *points, is_point_before);
    destination->count += count;
    return true;
}
