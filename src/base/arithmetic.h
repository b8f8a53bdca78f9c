/* Saturating integer arithmetic, and conversions between ticks and microseconds.
 *
 * A tick is the time unit of a recording. `ticks_per_us` is 1 for a .kuitrace file and 1000 for an
 * imported trace.
 */
#ifndef KT_BASE_ARITHMETIC_H
#define KT_BASE_ARITHMETIC_H

#include "kuitrace/base.h"

#include <stdckdint.h>

/* An absent index, id or 32-bit value. */
#define KT_NONE UINT32_MAX

/* Evaluates to -1, 0 or 1 if `left` is less than, equal to or greater than `right`. */
#define KT_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static inline uint64_t kt_min(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static inline uint64_t kt_max(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

/* Returns `left` + `right`, or UINT64_MAX on overflow. */
static inline uint64_t kt_add_saturating(uint64_t left, uint64_t right) {
    return left + right < left ? UINT64_MAX : left + right;
}

/* Returns `left` - `right`, or 0 if `right` is greater. */
static inline uint64_t kt_subtract_saturating(uint64_t left, uint64_t right) {
    return left > right ? left - right : 0;
}

/* Returns `left` * `right`, or UINT64_MAX on overflow. */
static inline uint64_t kt_multiply_saturating(uint64_t left, uint64_t right) {
    uint64_t product;
    return ckd_mul(&product, left, right) ? UINT64_MAX : product;
}

/* Returns `left` + `right`, clamped to the range of int64_t. */
static inline int64_t kt_add_signed_saturating(int64_t left, int64_t right) {
    int64_t sum;
    if (ckd_add(&sum, left, right))
        return right > 0 ? INT64_MAX : INT64_MIN;
    return sum;
}

/* Returns `us` in ticks. Saturates, so KT_ABSENT is preserved. */
static inline uint64_t kt_convert_us_to_ticks(uint64_t us, uint32_t ticks_per_us) {
    return kt_multiply_saturating(us, ticks_per_us);
}

/* Returns `ticks` rounded to the nearest microsecond, ties upward. KT_ABSENT is preserved. */
static inline uint64_t kt_round_ticks_to_us(uint64_t ticks, uint32_t ticks_per_us) {
    if (ticks == KT_ABSENT)
        return KT_ABSENT;
    return ticks / ticks_per_us + (ticks % ticks_per_us * 2 >= ticks_per_us);
}

/* Returns a 64-bit key with `high` in the upper half and `low` in the lower half. */
static inline uint64_t kt_pack_u32_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
