#include "analysis/distribution.h"

#include "base/arithmetic.h"

#include <math.h>

static constexpr unsigned DIGIT_BITS = 12;
static constexpr size_t PERCENTILE_COUNT = 3;
static constexpr double QUANTILES[PERCENTILE_COUNT] = {0.5, 0.95, 0.99};

/* A kt_sample_set counts values below this, and stores the others. */
static constexpr uint64_t COUNTED_VALUE_LIMIT = 1 << 16;

size_t kt_get_percentile_rank(size_t count, double quantile) {
    return (size_t)round((double)(count - 1) * quantile);
}

/* The selection of one value, from its most significant digit down. */
typedef struct rank_search {
    size_t rank; /* Among the values that begin with `prefix`. */
    uint64_t prefix;
} rank_search;

/* Counts the values whose bits from `high_bit` up equal `prefix`, by bits [low_bit, high_bit). */
static void count_digits(const kt_u64_vector *values, uint64_t prefix, unsigned high_bit,
                         unsigned low_bit, uint32_t *counts) {
    uint64_t digit_count = 1ULL << (high_bit - low_bit), base = prefix * digit_count;
    memset(counts, 0, digit_count * sizeof *counts);
    for (size_t i = 0; i < values->count; i++) {
        uint64_t digit = (values->items[i] >> low_bit) - base;
        if (digit < digit_count)
            counts[digit]++;
    }
}

/* Radix selection, which needs no copy of `values` and has no bad case. Leaves each search's value
 * in its `prefix`. */
static void select_ranks(const kt_u64_vector *values, uint64_t max_value, rank_search *searches,
                         size_t search_count) {
    uint32_t counts[1 << DIGIT_BITS];
    unsigned high_bit = max_value ? 64 - (unsigned)__builtin_clzll(max_value) : 0;
    while (high_bit) {
        unsigned low_bit = high_bit > DIGIT_BITS ? high_bit - DIGIT_BITS : 0;
        uint64_t counted_prefix = UINT64_MAX;
        for (rank_search *search = searches; search < searches + search_count; search++) {
            if (search->prefix != counted_prefix)
                count_digits(values, search->prefix, high_bit, low_bit, counts);
            counted_prefix = search->prefix;
            uint64_t digit = 0;
            for (; search->rank >= counts[digit]; digit++)
                search->rank -= counts[digit];
            search->prefix = search->prefix << (high_bit - low_bit) | digit;
        }
        high_bit = low_bit;
    }
}

kt_distribution kt_sample_set_get_distribution(const kt_sample_set *set) {
    const uint32_t *counts = set->counts.items;
    uint64_t small_count = 0, small_sum = 0, max_value = 0;
    for (uint64_t value = 0; value < set->counts.count; value++) {
        small_count += counts[value];
        small_sum += counts[value] * value;
        max_value = counts[value] ? value : max_value;
    }
    double sum = (double)small_sum;
    for (size_t i = 0; i < set->large_values.count; i++) {
        sum += (double)set->large_values.items[i];
        max_value = kt_max(max_value, set->large_values.items[i]);
    }
    size_t count = small_count + set->large_values.count;
    if (!count)
        return (kt_distribution){0, NAN, KT_ABSENT, KT_ABSENT, KT_ABSENT, KT_ABSENT};

    rank_search searches[PERCENTILE_COUNT];
    size_t resolved_count = 0, smaller_count = 0;
    for (size_t i = 0, value = 0; i < PERCENTILE_COUNT; i++) {
        size_t rank = kt_get_percentile_rank(count, QUANTILES[i]);
        if (rank >= small_count) {
            searches[i] = (rank_search){.rank = rank - small_count};
            continue;
        }
        for (; smaller_count + counts[value] <= rank; value++)
            smaller_count += counts[value];
        searches[resolved_count++] = (rank_search){.prefix = value};
    }
    select_ranks(&set->large_values, max_value, searches + resolved_count,
                 PERCENTILE_COUNT - resolved_count);
    return (kt_distribution){.samples = count,
                             .avg_us = sum / (double)count,
                             .p50_us = searches[0].prefix,
                             .p95_us = searches[1].prefix,
                             .p99_us = searches[2].prefix,
                             .max_us = max_value};
}

kt_distribution kt_distribution_compute(const kt_u64_vector *values) {
    return kt_sample_set_get_distribution(&(kt_sample_set){.large_values = *values});
}

bool kt_sample_set_add(kt_sample_set *set, const kt_u64_vector *values) {
    for (size_t i = 0; i < values->count; i++) {
        uint64_t value = values->items[i];
        if (value >= COUNTED_VALUE_LIMIT) {
            if (!KT_VECTOR_PUSH(set->large_values, value))
                return false;
            continue;
        }
        if (!KT_VECTOR_EXTEND(set->counts, value + 1))
            return false;
        set->counts.items[value]++;
    }
    return true;
}

void kt_sample_set_free(kt_sample_set *set) {
    KT_VECTOR_FREE(set->counts);
    KT_VECTOR_FREE(set->large_values);
}
