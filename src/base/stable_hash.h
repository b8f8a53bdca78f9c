/* The hash that a name's colour comes from, so that it is the same in every view and every run. */
#ifndef KT_BASE_STABLE_HASH_H
#define KT_BASE_STABLE_HASH_H

#include "kuitrace/base.h"

/* FNV-1a, then stirred so that names which differ only in their last byte differ in every bit. */
static inline uint32_t kt_compute_stable_hash(kt_text name) {
    uint64_t hash = 0xCBF29CE484222325ULL;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ (uint8_t)name.data[i]) * 0x100000001B3ULL;
    return (uint32_t)((hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL >> 32);
}

#endif
