#include "import/chrome/microseconds.h"

#include "base/number_parse.h"
#include "base/text_scan.h"
#include "import/trace/event.h"

static constexpr uint64_t MAX_EXPONENT = 9999;

/* Parses [`cursor`, `end`): nothing, or 'e' and a signed integer. */
static bool parse_exponent(const char *cursor, const char *end, int64_t *exponent) {
    *exponent = 0;
    if (cursor == end)
        return true;
    if ((*cursor++ | 0x20) != 'e' || cursor == end)
        return false;
    bool is_negative = *cursor == '-';
    cursor += is_negative;
    uint64_t magnitude;
    if (!kt_parse_u64((kt_text){cursor, (size_t)(end - cursor)}, &magnitude) ||
        magnitude > MAX_EXPONENT)
        return false;
    *exponent = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

/* Reads `count` digits from [`cursor`, `end`), skipping the decimal point and continuing with
 * zeros, and rounds by the next digit. */
static bool accumulate_digits(const char *cursor, const char *end, int64_t count, int64_t *value) {
    *value = 0;
    for (; count >= 0; count--) {
        cursor += cursor < end && *cursor == '.';
        int digit = cursor < end ? *cursor++ - '0' : 0;
        if (!count)
            *value += digit >= 5;
        else if (*value > KT_MAX_TRACE_NS / 10)
            return false;
        else
            *value = *value * 10 + digit;
    }
    return *value <= KT_MAX_TRACE_NS;
}

bool kt_parse_microseconds(kt_text text, int64_t *nanoseconds) {
    const char *end = text.data + text.size;
    bool is_negative = text.size && *text.data == '-';
    const char *start = text.data + is_negative, *cursor = start;
    while (cursor < end && kt_is_digit(*cursor))
        cursor++;
    int64_t integer_length = cursor - start, exponent;
    if (!integer_length)
        return false;
    if (cursor < end && *cursor == '.')
        for (cursor++; cursor < end && kt_is_digit(*cursor);)
            cursor++;
    if (!parse_exponent(cursor, end, &exponent) ||
        !accumulate_digits(start, cursor, integer_length + exponent + 3, nanoseconds))
        return false;
    *nanoseconds *= is_negative ? -1 : 1;
    return true;
}
