#include "base/vector.h"

#include "base/arithmetic.h"

static constexpr size_t MIN_CAPACITY = 4;

bool kt_vector_grow(void *items_address, size_t *capacity, size_t count, size_t extra_count,
                    size_t item_size) {
    size_t required_capacity, byte_count;
    if (ckd_add(&required_capacity, count, extra_count))
        return false;
    size_t new_capacity =
        kt_max(kt_max(required_capacity, MIN_CAPACITY), *capacity + *capacity / 2);
    if (ckd_mul(&byte_count, new_capacity, item_size))
        return false;
    void *items;
    memcpy(&items, items_address, sizeof items);
    void *new_items = realloc(items, byte_count);
    if (!new_items)
        return false;
    memcpy(items_address, &new_items, sizeof new_items);
    *capacity = new_capacity;
    return true;
}

bool kt_vector_extend(void *items_address, size_t *count, size_t *capacity, size_t new_count,
                      size_t item_size) {
    size_t extra_count = new_count - *count;
    if (new_count > *capacity &&
        !kt_vector_grow(items_address, capacity, *count, extra_count, item_size))
        return false;
    char *items;
    memcpy(&items, items_address, sizeof items);
    memset(items + *count * item_size, 0, extra_count * item_size);
    *count = new_count;
    return true;
}

size_t kt_vector_compact(void *items, size_t *count, size_t consumed_count, size_t item_size) {
    size_t remaining_count = *count - consumed_count;
    if (!consumed_count || consumed_count < remaining_count)
        return 0;
    memmove(items, (char *)items + consumed_count * item_size, remaining_count * item_size);
    *count = remaining_count;
    return consumed_count;
}
