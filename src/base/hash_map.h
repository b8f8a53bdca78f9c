/* A hash map from 64-bit keys to 32-bit values, with linear probing and a load factor of at most
 * one half. A zero-initialized map is empty. */
#ifndef KT_BASE_HASH_MAP_H
#define KT_BASE_HASH_MAP_H

#include "base/arithmetic.h"
#include "base/compiler.h"

typedef struct kt_hash_map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* 0 marks a free slot. */
} kt_hash_map_slot;

typedef struct kt_hash_map {
    kt_hash_map_slot *slots;
    size_t mask; /* The slot count - 1. */
    size_t count;
} kt_hash_map;

KT_INLINE size_t kt_hash_map_hash_key(uint64_t key) {
    uint64_t hash = key * 0x9E3779B97F4A7C15ULL;
    return (size_t)((hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL >> 32);
}

/* Prefetches the slot of `key`, and the following cache line if a probe is likely to enter it. */
KT_INLINE void kt_hash_map_prefetch(const kt_hash_map *map, uint64_t key) {
    if (!map->slots)
        return;
    size_t index = kt_hash_map_hash_key(key);
    __builtin_prefetch(&map->slots[index & map->mask]);
    __builtin_prefetch(&map->slots[(index + 3) & map->mask]);
}

/* Returns the slot that holds `key`, or the free slot for it. `map->slots` must not be null. */
KT_INLINE kt_hash_map_slot *kt_hash_map_probe(const kt_hash_map *map, uint64_t key) {
    size_t index = kt_hash_map_hash_key(key) & map->mask;
    while (map->slots[index].key != key && map->slots[index].value_plus_one)
        index = (index + 1) & map->mask;
    return &map->slots[index];
}

/* Returns the value of `key`, or KT_NONE. */
KT_INLINE uint32_t kt_hash_map_get(const kt_hash_map *map, uint64_t key) {
    return map->slots ? kt_hash_map_probe(map, key)->value_plus_one - 1 : KT_NONE;
}

/* Ensures capacity for `extra_count` more keys. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_hash_map_reserve(kt_hash_map *map, size_t extra_count);

/* Adds `key` or replaces its value. `value` must not be KT_NONE. Returns false if memory is
 * exhausted. */
[[nodiscard]] bool kt_hash_map_put(kt_hash_map *map, uint64_t key, uint32_t value);

/* Returns the value of `key`. A new key is added with the previous key count as its value, so keys
 * get consecutive ids from 0. Returns KT_NONE if memory is exhausted. */
KT_INLINE uint32_t kt_hash_map_get_or_assign_id(kt_hash_map *map, uint64_t key) {
    uint32_t id = kt_hash_map_get(map, key);
    if (KT_LIKELY(id != KT_NONE))
        return id;
    id = (uint32_t)map->count;
    return kt_hash_map_put(map, key, id) ? id : KT_NONE;
}

/* Removes `key` if it is present. */
void kt_hash_map_remove(kt_hash_map *map, uint64_t key);

/* Releases the slots and leaves the map empty and usable. */
void kt_hash_map_free(kt_hash_map *map);

#endif
