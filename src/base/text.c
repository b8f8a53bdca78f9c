#include "base/text.h"

#include "base/arithmetic.h"

#include <fnmatch.h>
#include <utf8proc.h>

static constexpr int32_t REPLACEMENT_CHARACTER = 0xFFFD;

kt_text kt_text_of(const char *string) {
    return (kt_text){string, string ? strlen(string) : 0};
}

int kt_text_compare(kt_text left, kt_text right) {
    size_t common_size = kt_min(left.size, right.size);
    int order = common_size ? memcmp(left.data, right.data, common_size) : 0;
    return order ? order : KT_COMPARE(left.size, right.size);
}

bool kt_text_contains(kt_text text, kt_text substring) {
    if (!substring.size)
        return true;
    return text.size >= substring.size &&
           memmem(text.data, text.size, substring.data, substring.size);
}

/* Matches `string` against a `pattern` in which only '*' and '?' are special. */
static bool matches_wildcards(const char *pattern, const char *string) {
    const char *retry_pattern = nullptr, *retry_string = nullptr;
    while (*string) {
        if (*pattern == '*') {
            retry_pattern = ++pattern;
            retry_string = string;
        } else if (*pattern == '?' || *pattern == *string) {
            pattern++;
            string++;
        } else if (retry_pattern) {
            pattern = retry_pattern;
            string = ++retry_string;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool kt_glob_matches(const char *pattern, const char *string) {
    return !fnmatch(pattern, string, 0) || matches_wildcards(pattern, string);
}

/* Returns whether the first `size` < 4 `bytes` are a proper prefix of a valid UTF-8 sequence. */
static bool is_incomplete_sequence(const char *bytes, size_t size) {
    uint8_t padded[4] = {0x80, 0x80, 0x80, 0x80};
    int32_t code_point;
    memcpy(padded, bytes, size);
    return utf8proc_iterate(padded, sizeof padded, &code_point) > (utf8proc_ssize_t)size;
}

size_t kt_text_decode_code_point(kt_text text, int32_t *code_point) {
    *code_point = (uint8_t)text.data[0];
    if (KT_LIKELY(*code_point < 0x80))
        return 1;
    utf8proc_ssize_t valid_size =
        utf8proc_iterate((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, code_point);
    if (valid_size > 0)
        return (size_t)valid_size;
    *code_point = REPLACEMENT_CHARACTER;
    size_t size = kt_min(text.size, 3);
    while (size > 1 && !is_incomplete_sequence(text.data, size))
        size--;
    return size;
}

int32_t kt_text_read_code_point(kt_text *text) {
    int32_t code_point;
    *text = kt_text_remove_prefix(*text, kt_text_decode_code_point(*text, &code_point));
    return code_point;
}

size_t kt_code_point_get_width(int32_t code_point) {
    return code_point >= 0x20 && code_point < 0x7F ? 1 : (size_t)utf8proc_charwidth(code_point);
}

size_t kt_text_get_width(kt_text text) {
    size_t width = 0;
    while (text.size)
        width += kt_code_point_get_width(kt_text_read_code_point(&text));
    return width;
}
