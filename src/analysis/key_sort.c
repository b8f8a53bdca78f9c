/* A least-significant-digit radix sort of (key, index) pairs, after which each row moves once. */
#include "analysis/key_sort.h"

#include <stdlib.h>
#include <string.h>

/* Below this count, the radix sort's fixed costs exceed its gain. */
static constexpr size_t MIN_RADIX_SORT_COUNT = 256;

typedef struct keyed_index {
    uint64_t key;
    size_t index;
} keyed_index;

/* Returns whichever of `pairs` and `scratch` holds the result. Skips bytes that no key varies. */
static keyed_index *sort_pairs(keyed_index *pairs, keyed_index *scratch, size_t count) {
    uint64_t varying_bits = 0;
    for (size_t i = 0; i < count; i++)
        varying_bits |= pairs[i].key ^ pairs[0].key;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(varying_bits >> shift))
            continue;
        size_t offsets[257] = {};
        for (size_t i = 0; i < count; i++)
            offsets[(uint8_t)(pairs[i].key >> shift) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            offsets[digit] += offsets[digit - 1];
        for (size_t i = 0; i < count; i++)
            scratch[offsets[(uint8_t)(pairs[i].key >> shift)]++] = pairs[i];
        keyed_index *sorted = scratch;
        scratch = pairs;
        pairs = sorted;
    }
    return pairs;
}

/* Moves item pairs[i].index to position i, cycle by cycle. `temporary` holds one item. */
static void permute_items(char *items, size_t count, size_t item_size, keyed_index *pairs,
                          void *temporary) {
    for (size_t first = 0; first < count; first++) {
        if (pairs[first].index == first)
            continue;
        memcpy(temporary, items + first * item_size, item_size);
        for (size_t hole = first, source = SIZE_MAX; source != first; hole = source) {
            source = pairs[hole].index;
            pairs[hole].index = hole;
            memcpy(items + hole * item_size,
                   source == first ? temporary : items + source * item_size, item_size);
        }
    }
}

bool kt_sort_by_key(void *items, size_t count, size_t item_size, kt_key_function get_key,
                    kt_context_comparator compare, void *context) {
    if (count < MIN_RADIX_SORT_COUNT) {
        kt_sort_with_context(items, count, item_size, compare, context);
        return true;
    }
    keyed_index *buffer = malloc(2 * count * sizeof *buffer + item_size);
    if (!buffer)
        return false;
    char *bytes = items;
    for (size_t i = 0; i < count; i++)
        buffer[i] = (keyed_index){get_key(bytes + i * item_size, context), i};
    keyed_index *pairs = sort_pairs(buffer, buffer + count, count);
    permute_items(bytes, count, item_size, pairs, buffer + 2 * count);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && pairs[end].key == pairs[first].key)
            end++;
        if (end - first > 1)
            kt_sort_with_context(bytes + first * item_size, end - first, item_size, compare,
                                 context);
    }
    free(buffer);
    return true;
}
