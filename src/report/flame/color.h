/* Colors in OKLCH, where equal lightness is perceived as equal at every hue. */
#ifndef KT_REPORT_FLAME_COLOR_H
#define KT_REPORT_FLAME_COLOR_H

#include "io/output.h"

typedef struct kt_color {
    double lightness; /* 0 to 1. */
    double chroma;    /* 0 to about 0.3. */
    double hue;       /* In degrees. */
} kt_color;

/* Returns `color` in sRGB as 0xRRGGBB, with each channel clamped. */
uint32_t kt_color_convert_to_rgb(kt_color color);

/* Writes `color` as "rgb(1,2,3)". */
void kt_color_write_css(kt_output *output, kt_color color);

/* Returns whether text on `color` must be white. */
static inline bool kt_color_is_dark(kt_color color) {
    return color.lightness < 0.63;
}

#endif
