#include "base/hash_map.h"

#include "base/vector.h"

/* The first table is tiny, because there may be a map for each row of a layout. The second is
 * large enough that few probes collide. */
static constexpr size_t FIRST_SLOT_COUNT = 8;
static constexpr size_t SECOND_SLOT_COUNT = 256;

static bool grow_slots(kt_hash_map *map) {
    size_t slot_count =
        map->slots ? kt_max((map->mask + 1) * 2, SECOND_SLOT_COUNT) : FIRST_SLOT_COUNT;
    /* Not calloc: a fresh page that is read before it is written faults twice. */
    KT_VECTOR(kt_hash_map_slot) slots = {};
    if (!KT_VECTOR_EXTEND(slots, slot_count))
        return false;
    kt_hash_map new_map = {slots.items, slot_count - 1, map->count};
    for (size_t i = 0; map->slots && i <= map->mask; i++)
        if (map->slots[i].value_plus_one)
            *kt_hash_map_probe(&new_map, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = new_map;
    return true;
}

bool kt_hash_map_reserve(kt_hash_map *map, size_t extra_count) {
    while ((map->mask + 1) / 2 - map->count < extra_count)
        if (!grow_slots(map))
            return false;
    return true;
}

bool kt_hash_map_put(kt_hash_map *map, uint64_t key, uint32_t value) {
    if (!kt_hash_map_reserve(map, 1))
        return false;
    kt_hash_map_slot *slot = kt_hash_map_probe(map, key);
    map->count += !slot->value_plus_one;
    slot->key = key;
    slot->value_plus_one = value + 1;
    return true;
}

/* Backward-shift deletion: each later key of the cluster moves into the free slot if that slot lies
 * on its probe sequence. No tombstones are needed. */
void kt_hash_map_remove(kt_hash_map *map, uint64_t key) {
    if (kt_hash_map_get(map, key) == KT_NONE)
        return;
    size_t free_index = (size_t)(kt_hash_map_probe(map, key) - map->slots);
    for (size_t index = (free_index + 1) & map->mask; map->slots[index].value_plus_one;
         index = (index + 1) & map->mask) {
        size_t probe_distance = (index - kt_hash_map_hash_key(map->slots[index].key)) & map->mask;
        if (probe_distance >= ((index - free_index) & map->mask)) {
            map->slots[free_index] = map->slots[index];
            free_index = index;
        }
    }
    map->slots[free_index].value_plus_one = 0;
    map->count--;
}

void kt_hash_map_free(kt_hash_map *map) {
    free(map->slots);
    *map = (kt_hash_map){};
}
