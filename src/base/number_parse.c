#include "base/number_parse.h"

#include "base/c_locale.h"
#include "base/text.h"

#include <math.h>
#include <stdckdint.h>
#include <string.h>

/* Sufficient for any double in positional notation. */
static constexpr size_t MAX_NUMBER_LENGTH = 351;

static const struct {
    const char *suffix;
    kt_dimension dimension;
    double scale;
} UNITS[] = {
    {"", KT_DIMENSION_NONE, 1},           {"%", KT_DIMENSION_PERCENT, 1},
    {"x", KT_DIMENSION_FACTOR, 1},        {"X", KT_DIMENSION_FACTOR, 1},
    {"ns", KT_DIMENSION_DURATION, 1},     {"us", KT_DIMENSION_DURATION, 1e3},
    {"µs", KT_DIMENSION_DURATION, 1e3},   {"\u03BCs", KT_DIMENSION_DURATION, 1e3},
    {"ms", KT_DIMENSION_DURATION, 1e6},   {"s", KT_DIMENSION_DURATION, 1e9},
    {"min", KT_DIMENSION_DURATION, 6e10}, {"B", KT_DIMENSION_SIZE, 1},
    {"kB", KT_DIMENSION_SIZE, 1e3},       {"KB", KT_DIMENSION_SIZE, 1e3},
    {"MB", KT_DIMENSION_SIZE, 1e6},       {"GB", KT_DIMENSION_SIZE, 1e9},
    {"KiB", KT_DIMENSION_SIZE, 0x1p10},   {"MiB", KT_DIMENSION_SIZE, 0x1p20},
    {"GiB", KT_DIMENSION_SIZE, 0x1p30},
};

bool kt_parse_u64(kt_text text, uint64_t *value) {
    size_t first_digit_index = text.size && text.data[0] == '+';
    *value = 0;
    for (size_t i = first_digit_index; i < text.size; i++) {
        unsigned digit = (unsigned)(text.data[i] - '0');
        if (digit > 9 || ckd_mul(value, *value, 10) || ckd_add(value, *value, digit))
            return false;
    }
    return text.size > first_digit_index;
}

/* Returns the length of the prefix of `text` that consists of the characters of a number. */
static size_t get_number_length(kt_text text) {
    static const char characters[] = "0123456789+-.eE";
    size_t length = 0;
    while (length < text.size && memchr(characters, text.data[length], sizeof characters - 1))
        length++;
    return length;
}

bool kt_parse_double(kt_text text, double *value) {
    if (!text.size || text.size > MAX_NUMBER_LENGTH || get_number_length(text) != text.size)
        return false;
    char string[MAX_NUMBER_LENGTH + 1], *end;
    memcpy(string, text.data, text.size);
    string[text.size] = '\0';
    *value = kt_strtod(string, &end);
    return !*end && isfinite(*value);
}

bool kt_parse_quantity(kt_text text, kt_quantity *quantity) {
    size_t number_length = get_number_length(text);
    double number;
    if (!kt_parse_double((kt_text){text.data, number_length}, &number) || number < 0)
        return false;
    kt_text suffix = kt_text_remove_prefix(text, number_length);
    if (suffix.size > 1 && suffix.data[0] == ' ')
        suffix = kt_text_remove_prefix(suffix, 1);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(UNITS); i++) {
        if (kt_text_equals(suffix, kt_text_of(UNITS[i].suffix))) {
            *quantity = (kt_quantity){fabs(number) * UNITS[i].scale, UNITS[i].dimension};
            return isfinite(quantity->value);
        }
    }
    return false;
}

bool kt_parse_duration(kt_text text, uint32_t unit_ns, uint64_t *count) {
    kt_quantity quantity;
    if (!kt_parse_quantity(text, &quantity) || quantity.dimension != KT_DIMENSION_DURATION)
        return false;
    double rounded = round(quantity.value / unit_ns);
    if (rounded >= 0x1p64)
        return false;
    *count = (uint64_t)rounded;
    return true;
}
