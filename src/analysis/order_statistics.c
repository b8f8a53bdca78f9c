#include "analysis/order_statistics.h"

/* One level per byte of a value. The key's remaining byte holds the level. */
static constexpr uint64_t LEVEL_COUNT = 7;

static uint64_t make_key(uint64_t prefix, uint64_t level) {
    return prefix << 8 | level;
}

static uint32_t get_count(const kt_order_statistics *statistics, uint64_t key) {
    uint32_t count = kt_hash_map_get(&statistics->counts, key);
    return count == KT_NONE ? 0 : count;
}

bool kt_order_statistics_update(kt_order_statistics *statistics, uint64_t value, int count_delta) {
    value = kt_min(value, UINT64_MAX >> 8);
    for (uint64_t level = 0; level < LEVEL_COUNT; level++) {
        uint64_t key = make_key(value >> 8 * level, level);
        if (!kt_hash_map_put(&statistics->counts, key,
                             get_count(statistics, key) + (uint32_t)count_delta))
            return false;
    }
    return true;
}

uint64_t kt_order_statistics_select(const kt_order_statistics *statistics, size_t rank) {
    uint64_t prefix = 0;
    for (uint64_t level = LEVEL_COUNT; level--;) {
        prefix <<= 8;
        for (uint32_t count; rank >= (count = get_count(statistics, make_key(prefix, level)));
             prefix++)
            rank -= count;
    }
    return prefix;
}

void kt_order_statistics_free(kt_order_statistics *statistics) {
    kt_hash_map_free(&statistics->counts);
}
