/* Times and sizes as human-readable text. `ticks_per_us` is the recording's: 1 or 1000. */
#ifndef KT_RENDER_UNITS_H
#define KT_RENDER_UNITS_H

#include "io/output.h"

/* Returns `ticks` in milliseconds. */
static inline double kt_convert_to_ms(double ticks, uint32_t ticks_per_us) {
    return ticks / (1000.0 * ticks_per_us);
}

/* Returns `ticks` in seconds. */
static inline double kt_convert_to_seconds(double ticks, uint32_t ticks_per_us) {
    return ticks / (1e6 * ticks_per_us);
}

/* Writes a duration with its unit, rounded to the microsecond: "1.234 ms". One below 100 µs that
 * is not a whole number of microseconds is exact: "342 ns". KT_ABSENT is "-". */
void kt_write_duration(kt_output *output, uint64_t ticks, uint32_t ticks_per_us);

/* Writes a time on the recording's clock in seconds, the unit that --time accepts: "1.234 s". */
void kt_write_timestamp(kt_output *output, uint64_t ticks, uint32_t ticks_per_us);

/* Writes a size, which may be negative or fractional, in binary units: "512 B", "1.50 KiB". */
void kt_write_byte_size(kt_output *output, double bytes);

#endif
