/* The SplitMix64 pseudorandom generator. A seed yields the same sequence on every machine. */
#ifndef KT_BASE_RANDOM_H
#define KT_BASE_RANDOM_H

#include "kuitrace/base.h"

typedef struct kt_random {
    uint64_t state; /* Initially the seed. */
} kt_random;

static inline uint64_t kt_random_next(kt_random *random) {
    uint64_t mixed = random->state += 0x9E3779B97F4A7C15ULL;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9ULL;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBULL;
    return mixed ^ mixed >> 31;
}

/* Returns a value in [`min`, `max`]. */
static inline uint64_t kt_random_next_in_range(kt_random *random, uint64_t min, uint64_t max) {
    uint64_t value = kt_random_next(random), value_count = max - min + 1;
    return value_count ? min + value % value_count : value;
}

/* Returns true with the probability 1 / `denominator`. */
static inline bool kt_random_next_one_in(kt_random *random, uint64_t denominator) {
    return kt_random_next(random) % denominator == 0;
}

#endif
