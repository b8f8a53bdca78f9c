/* Numbers as text, independent of the locale.
 *
 * Each kt_format function writes at `destination`, without a terminating NUL, and returns the end
 * of the text. It may overwrite up to 8 bytes past that end. The buffer sizes below include them.
 */
#ifndef KT_BASE_NUMBER_FORMAT_H
#define KT_BASE_NUMBER_FORMAT_H

#include "base/compiler.h"
#include "kuitrace/base.h"

#include <string.h>

/* For the functions that format an integer, including those that scale it. */
static constexpr size_t KT_INTEGER_BUFFER_SIZE = 32;
/* For the functions that format a float or a double. */
static constexpr size_t KT_DOUBLE_BUFFER_SIZE = 352;

/* Copies the string literal `literal`. */
#define KT_FORMAT_LITERAL(destination, literal)                                                    \
    ((char *)memcpy(destination, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* The four decimal digits of each index, one per byte, the most significant in the lowest byte. */
[[gnu::visibility("hidden")]] extern const uint32_t kt_four_digit_table[10000];

/* Returns the eight decimal digits of `value` < 10^8, in the layout of kt_four_digit_table. It
 * needs no branch; digit counts in a recording are unpredictable. */
KT_INLINE uint64_t kt_compute_eight_digits(uint64_t value) {
    uint32_t high = (uint32_t)value / 10000, low = (uint32_t)value % 10000;
    return kt_four_digit_table[high] | (uint64_t)kt_four_digit_table[low] << 32;
}

/* Writes a result of kt_compute_eight_digits without its first `skipped_count` < 8 digits. */
KT_INLINE char *kt_store_digits(char *destination, uint64_t digits, unsigned skipped_count) {
    digits = (digits | 0x3030303030303030ULL) >> skipped_count * 8;
    memcpy(destination, &digits, 8);
    return destination + 8 - skipped_count;
}

/* Formats `value` < 10^8. */
KT_INLINE char *kt_format_short_u64(char *destination, uint64_t value) {
    uint64_t digits = kt_compute_eight_digits(value);
    unsigned leading_zero_count = (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;
    return kt_store_digits(destination, digits, leading_zero_count);
}

KT_INLINE char *kt_format_u64(char *destination, uint64_t value) {
    constexpr uint64_t GROUP_BASE = 100'000'000;
    if (value < KT_ARRAY_LENGTH(kt_four_digit_table)) {
        uint32_t digits = kt_four_digit_table[value];
        unsigned zero_bit_count = (unsigned)__builtin_ctz(digits | 1U << 24) & 24;
        digits = (digits | 0x30303030) >> zero_bit_count;
        memcpy(destination, &digits, 4);
        return destination + 4 - zero_bit_count / 8;
    }
    if (value < GROUP_BASE)
        return kt_format_short_u64(destination, value);
    uint64_t high = value / GROUP_BASE;
    if (KT_LIKELY(high < GROUP_BASE)) {
        destination = kt_format_short_u64(destination, high);
    } else {
        destination = kt_format_short_u64(destination, high / GROUP_BASE);
        destination = kt_store_digits(destination, kt_compute_eight_digits(high % GROUP_BASE), 0);
    }
    return kt_store_digits(destination, kt_compute_eight_digits(value % GROUP_BASE), 0);
}

KT_INLINE char *kt_format_i64(char *destination, int64_t value) {
    *destination = '-';
    return kt_format_u64(destination + (value < 0),
                         value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* Formats `value` / 1000 with exactly three decimals. */
KT_INLINE char *kt_format_thousandths(char *destination, uint64_t value) {
    destination = kt_format_u64(destination, value / 1000);
    uint32_t text = kt_four_digit_table[value % 1000] | 0x30303000 | '.';
    memcpy(destination, &text, 4);
    return destination + 4;
}

/* Formats `value` / 10^6 with exactly six decimals. */
KT_INLINE char *kt_format_millionths(char *destination, uint64_t value) {
    destination = kt_format_u64(destination, value / 1'000'000);
    *destination = '.';
    return kt_store_digits(destination + 1, kt_compute_eight_digits(value % 1'000'000), 2);
}

/* Formats `ticks` exactly, in microseconds: an integer if `ticks_per_us` is 1, and three decimals
 * if it is 1000. */
KT_INLINE char *kt_format_ticks_as_us(char *destination, uint64_t ticks, uint32_t ticks_per_us) {
    return ticks_per_us == 1 ? kt_format_u64(destination, ticks)
                             : kt_format_thousandths(destination, ticks);
}

/* Formats `ticks` exactly, in milliseconds: three decimals if `ticks_per_us` is 1, and six if it is
 * 1000. */
KT_INLINE char *kt_format_ticks_as_ms(char *destination, uint64_t ticks, uint32_t ticks_per_us) {
    return ticks_per_us == 1 ? kt_format_thousandths(destination, ticks)
                             : kt_format_millionths(destination, ticks);
}

/* Returns the end of the number that ends at `end` without the trailing zeros of its fraction, and
 * without the decimal point if no decimal remains. The number must have a decimal point. */
KT_INLINE char *kt_trim_fraction(char *end) {
    while (end[-1] == '0')
        end--;
    return end - (end[-1] == '.');
}

/* Formats `value` < 2^32 as eight lowercase hexadecimal digits. */
KT_INLINE char *kt_format_hex32(char *destination, uint64_t value) {
    value = (value | value << 16) & 0x0000FFFF0000FFFFULL;
    value = (value | value << 8) & 0x00FF00FF00FF00FFULL;
    uint64_t nibbles = __builtin_bswap64((value | value << 4) & 0x0F0F0F0F0F0F0F0FULL);
    uint64_t letter_flags = (nibbles + 0x0606060606060606ULL) >> 4 & 0x0101010101010101ULL;
    uint64_t text = nibbles + 0x3030303030303030ULL + letter_flags * ('a' - '0' - 10);
    memcpy(destination, &text, 8);
    return destination + 8;
}

/* Formats `value` as sixteen lowercase hexadecimal digits. */
KT_INLINE char *kt_format_hex64(char *destination, uint64_t value) {
    return kt_format_hex32(kt_format_hex32(destination, value >> 32), value & UINT32_MAX);
}

/* Both format the shortest decimal that parses back to `value`, without an exponent; or "NaN",
 * "inf" or "-inf". */
char *kt_format_double(char *destination, double value);
char *kt_format_float(char *destination, float value);

/* Formats like printf's "%.*f", several times faster. `decimal_count` is 0 to 10. */
char *kt_format_fixed(char *destination, double value, int decimal_count);

#endif
