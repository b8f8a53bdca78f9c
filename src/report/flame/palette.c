#include "report/flame/palette.h"

#include "base/text.h"

#include <math.h>

const kt_color kt_neutral_color = {0.89, 0.008, 260};

/* The endpoints between which each basic palette interpolates. */
static const kt_color color_ranges[KT_PALETTE_CHAIN][2] = {
    [KT_PALETTE_HOT] = {{0.69, 0.18, 30}, {0.88, 0.15, 92}},
    [KT_PALETTE_MEM] = {{0.86, 0.16, 132}, {0.74, 0.13, 185}},
    [KT_PALETTE_IO] = {{0.83, 0.08, 250}, {0.69, 0.14, 282}},
    [KT_PALETTE_WAKEUP] = {{0.86, 0.09, 188}, {0.74, 0.11, 215}},
    [KT_PALETTE_RED] = {{0.79, 0.12, 18}, {0.68, 0.18, 28}},
    [KT_PALETTE_GREEN] = {{0.87, 0.12, 135}, {0.75, 0.14, 158}},
    [KT_PALETTE_BLUE] = {{0.85, 0.07, 235}, {0.73, 0.12, 258}},
    [KT_PALETTE_AQUA] = {{0.86, 0.09, 188}, {0.74, 0.11, 205}},
    [KT_PALETTE_YELLOW] = {{0.92, 0.13, 104}, {0.81, 0.15, 95}},
    [KT_PALETTE_PURPLE] = {{0.83, 0.10, 305}, {0.70, 0.17, 322}},
    [KT_PALETTE_ORANGE] = {{0.87, 0.12, 82}, {0.74, 0.16, 48}}};

static bool has_substring(kt_text name, const char *substring) {
    return kt_text_contains(name, kt_text_of(substring));
}

static kt_palette select_java_range(kt_text name) {
    if (has_substring(name, "_[i]"))
        return KT_PALETTE_AQUA;
    if (has_substring(name, "_[k]"))
        return KT_PALETTE_ORANGE;
    if (has_substring(name, "_[j]") || has_substring(name, ":::"))
        return KT_PALETTE_GREEN;
    if (has_substring(name, "::"))
        return KT_PALETTE_YELLOW;
    bool is_in_package = name.size && name.data[0] != '/' && has_substring(name, "/");
    return is_in_package ? KT_PALETTE_GREEN : KT_PALETTE_RED;
}

static kt_palette select_js_range(kt_text name) {
    if (has_substring(name, "_[k]"))
        return KT_PALETTE_ORANGE;
    if (has_substring(name, "::"))
        return KT_PALETTE_YELLOW;
    if (has_substring(name, "/") && (has_substring(name, ".js") || has_substring(name, "_[j]")))
        return KT_PALETTE_GREEN;
    return has_substring(name, ":") || has_substring(name, "_[j]") ? KT_PALETTE_AQUA
                                                                   : KT_PALETTE_RED;
}

static kt_palette select_perl_range(kt_text name) {
    if (has_substring(name, "::"))
        return KT_PALETTE_YELLOW;
    if (has_substring(name, "Perl") || has_substring(name, ".pl"))
        return KT_PALETTE_GREEN;
    return has_substring(name, "_[k]") ? KT_PALETTE_ORANGE : KT_PALETTE_RED;
}

static kt_palette select_range(kt_palette palette, kt_text name, kt_text origin) {
    switch (palette) {
    case KT_PALETTE_CHAIN:
        return has_substring(name, "_[w]") ? KT_PALETTE_AQUA : KT_PALETTE_BLUE;
    case KT_PALETTE_JAVA:
        return select_java_range(name);
    case KT_PALETTE_JS:
        return select_js_range(name);
    case KT_PALETTE_PERL:
        return select_perl_range(name);
    case KT_PALETTE_ORIGIN:
    case KT_PALETTE_BRANCH:
        if (kt_text_equals(origin, KT_TEXT("kui")))
            return KT_PALETTE_BLUE;
        return !origin.size || kt_text_equals(origin, KT_TEXT("host")) ? KT_PALETTE_ORANGE
                                                                       : KT_PALETTE_GREEN;
    default:
        return palette;
    }
}

static double interpolate_linear(double from, double to, double fraction) {
    return from + (to - from) * fraction;
}

kt_color kt_palette_get_color(kt_palette palette, kt_text name, kt_text origin, uint32_t shade) {
    if (kt_text_equals(name, KT_TEXT("-")) || kt_text_equals(name, KT_TEXT("--")))
        return kt_neutral_color;
    const kt_color *range = color_ranges[select_range(palette, name, origin)];
    double fraction = shade / (double)UINT32_MAX;
    return (kt_color){interpolate_linear(range[0].lightness, range[1].lightness, fraction),
                      interpolate_linear(range[0].chroma, range[1].chroma, fraction),
                      interpolate_linear(range[0].hue, range[1].hue, fraction)};
}

kt_color kt_palette_get_change_color(double change, bool is_solid) {
    double hue = change > 0 ? 25 : 258, intensity = pow(fmin(fabs(change), 1), 0.7);
    if (is_solid)
        return (kt_color){0.53, 0.21, hue};
    return (kt_color){interpolate_linear(0.935, 0.69, intensity), 0.165 * intensity, hue};
}

kt_text kt_remove_annotation(kt_text name) {
    static const char annotations[][5] = {"_[k]", "_[j]", "_[i]", "_[w]"};
    constexpr size_t ANNOTATION_SIZE = sizeof *annotations - 1;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(annotations) && name.size > ANNOTATION_SIZE; i++)
        if (kt_text_ends_with(name, (kt_text){annotations[i], ANNOTATION_SIZE}))
            return (kt_text){name.data, name.size - ANNOTATION_SIZE};
    return name;
}
