#include "render/units.h"

#include "base/arithmetic.h"

#include <math.h>

/* Below this, rounding to the microsecond leaves fewer than three significant digits. */
static constexpr uint64_t MIN_ROUNDED_US = 100;

void kt_write_duration(kt_output *output, uint64_t ticks, uint32_t ticks_per_us) {
    if (ticks == KT_ABSENT) {
        kt_output_write_char(output, '-');
    } else if (ticks % ticks_per_us && ticks / ticks_per_us < MIN_ROUNDED_US) {
        kt_output_write_u64(output, ticks * 1000 / ticks_per_us);
        kt_output_write_string(output, " ns");
    } else {
        kt_output_write_thousandths(output, kt_round_ticks_to_us(ticks, ticks_per_us));
        kt_output_write_string(output, " ms");
    }
}

void kt_write_timestamp(kt_output *output, uint64_t ticks, uint32_t ticks_per_us) {
    kt_output_write_fixed(output, kt_convert_to_seconds((double)ticks, ticks_per_us), 3, " s");
}

void kt_write_byte_size(kt_output *output, double bytes) {
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
    size_t exponent = 0;
    for (; fabs(bytes) >= 1024 && exponent + 1 < KT_ARRAY_LENGTH(units); exponent++)
        bytes /= 1024;
    kt_output_write_fixed(output, bytes, exponent || bytes != trunc(bytes) ? 2 : 0,
                          units[exponent]);
}
