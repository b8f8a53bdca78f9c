/* Parsing numbers and quantities with units, independent of the locale. Each function parses all of
 * `text`, and returns false if it is malformed or out of range. */
#ifndef KT_BASE_NUMBER_PARSE_H
#define KT_BASE_NUMBER_PARSE_H

#include "kuitrace/base.h"

/* Parses decimal digits, after an optional '+', into `value`. */
[[nodiscard]] bool kt_parse_u64(kt_text text, uint64_t *value);

/* Parses a finite decimal number, with an optional sign, fraction and exponent, into `value`. */
[[nodiscard]] bool kt_parse_double(kt_text text, double *value);

typedef enum kt_dimension {
    KT_DIMENSION_NONE,     /* No unit. */
    KT_DIMENSION_DURATION, /* ns, us, µs, ms, s or min. The value is in nanoseconds. */
    KT_DIMENSION_SIZE,     /* B, kB, KB, MB, GB, KiB, MiB or GiB. The value is in bytes. */
    KT_DIMENSION_PERCENT,  /* %. The value is the number before it. */
    KT_DIMENSION_FACTOR    /* x or X. The value is the number before it. */
} kt_dimension;

typedef struct kt_quantity {
    double value;
    kt_dimension dimension;
} kt_quantity;

/* Parses a non-negative number with an optional unit, such as "8.3ms", "2 MiB" or "10%". */
[[nodiscard]] bool kt_parse_quantity(kt_text text, kt_quantity *quantity);

/* Parses a quantity with a duration unit, rounded to a multiple of `unit_ns`, and sets `count` to
 * the multiplier: nanoseconds for a `unit_ns` of 1, and microseconds for 1000. */
[[nodiscard]] bool kt_parse_duration(kt_text text, uint32_t unit_ns, uint64_t *count);

#endif
