#include "base/number_format.h"

#include "base/c_locale.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* DIGITS_N lists every way to append N more digits to `prefix`, in ascending order. */
#define DIGITS_1(prefix)                                                                           \
    (prefix) + (0U << 24), (prefix) + (1U << 24), (prefix) + (2U << 24), (prefix) + (3U << 24),    \
        (prefix) + (4U << 24), (prefix) + (5U << 24), (prefix) + (6U << 24),                       \
        (prefix) + (7U << 24), (prefix) + (8U << 24), (prefix) + (9U << 24)
#define DIGITS_2(prefix)                                                                           \
    DIGITS_1((prefix) + (0U << 16)), DIGITS_1((prefix) + (1U << 16)),                              \
        DIGITS_1((prefix) + (2U << 16)), DIGITS_1((prefix) + (3U << 16)),                          \
        DIGITS_1((prefix) + (4U << 16)), DIGITS_1((prefix) + (5U << 16)),                          \
        DIGITS_1((prefix) + (6U << 16)), DIGITS_1((prefix) + (7U << 16)),                          \
        DIGITS_1((prefix) + (8U << 16)), DIGITS_1((prefix) + (9U << 16))
#define DIGITS_3(prefix)                                                                           \
    DIGITS_2((prefix) + (0U << 8)), DIGITS_2((prefix) + (1U << 8)),                                \
        DIGITS_2((prefix) + (2U << 8)), DIGITS_2((prefix) + (3U << 8)),                            \
        DIGITS_2((prefix) + (4U << 8)), DIGITS_2((prefix) + (5U << 8)),                            \
        DIGITS_2((prefix) + (6U << 8)), DIGITS_2((prefix) + (7U << 8)),                            \
        DIGITS_2((prefix) + (8U << 8)), DIGITS_2((prefix) + (9U << 8))

const uint32_t kt_four_digit_table[10000] = {DIGITS_3(0U), DIGITS_3(1U), DIGITS_3(2U), DIGITS_3(3U),
                                             DIGITS_3(4U), DIGITS_3(5U), DIGITS_3(6U), DIGITS_3(7U),
                                             DIGITS_3(8U), DIGITS_3(9U)};

/* Rewrites `scientific`, which has the form "d.ddde+xx", without its exponent and trailing zeros.
 */
static char *format_positional(char *destination, const char *scientific) {
    char digits[DBL_DECIMAL_DIG + 1];
    long digit_count = 0;
    const char *cursor = scientific;
    for (; *cursor != 'e'; cursor++)
        if (*cursor != '.')
            digits[digit_count++] = *cursor;
    while (digit_count > 1 && digits[digit_count - 1] == '0')
        digit_count--;
    long point_index = strtol(cursor + 1, nullptr, 10) + 1;
    for (long i = point_index > 0 ? 0 : point_index - 1; i < digit_count || i < point_index; i++) {
        if (i == point_index)
            *destination++ = '.';
        *destination++ = (char)(i >= 0 && i < digit_count ? digits[i] : '0');
    }
    return destination;
}

/* Tries increasing precisions until the text parses back to the finite `value` >= 0. */
static char *search_shortest(char *destination, double value, bool is_float) {
    /* Any decimal of DBL_DIG digits round-trips through a normal double, so the search can start
     * there: a shorter representation appears with trailing zeros. */
    for (int digit_count = is_float || value < DBL_MIN ? 1 : DBL_DIG;; digit_count++) {
        char text[32];
        kt_snprintf(text, sizeof text, "%.*e", digit_count - 1, value);
        double parsed = kt_strtod(text, nullptr);
        bool is_exact = is_float ? (float)parsed == (float)value : parsed == value;
        if (is_exact || digit_count == DBL_DECIMAL_DIG)
            return format_positional(destination, text);
    }
}

static char *format_shortest(char *destination, double value, bool is_float) {
    if (isnan(value))
        return KT_FORMAT_LITERAL(destination, "NaN");
    if (signbit(value))
        *destination++ = '-';
    value = fabs(value);
    if (isinf(value))
        return KT_FORMAT_LITERAL(destination, "inf");
    /* Most values are times with three or six decimals. Up to DBL_DIG digits, they are unique. */
    if (!is_float && value < 1e12 && rint(value * 1e3) / 1e3 == value)
        return kt_trim_fraction(kt_format_thousandths(destination, (uint64_t)rint(value * 1e3)));
    if (!is_float && value < 1e9 && rint(value * 1e6) / 1e6 == value)
        return kt_trim_fraction(kt_format_millionths(destination, (uint64_t)rint(value * 1e6)));
    return search_shortest(destination, value, is_float);
}

char *kt_format_double(char *destination, double value) {
    return format_shortest(destination, value, false);
}

char *kt_format_float(char *destination, float value) {
    return format_shortest(destination, value, true);
}

char *kt_format_fixed(char *destination, double value, int decimal_count) {
    uint64_t scale = 1;
    for (int i = 0; i < decimal_count; i++)
        scale *= 10;
    double scaled = fabs(value) * (double)scale, rounded = rint(scaled);
    /* Near a tie, only exact arithmetic determines the rounding direction. */
    if (!(scaled < 1e12 && fabs(scaled - rounded) < 0.499))
        return destination +
               kt_snprintf(destination, KT_DOUBLE_BUFFER_SIZE, "%.*f", decimal_count, value);
    *destination = '-';
    char *point = kt_format_u64(destination + !!signbit(value), (uint64_t)rounded / scale);
    /* Adding `scale` preserves the fraction's leading zeros. The point overwrites its digit 1. */
    char *end = kt_format_u64(point, (uint64_t)rounded % scale + scale);
    *point = '.';
    return decimal_count ? end : point;
}
