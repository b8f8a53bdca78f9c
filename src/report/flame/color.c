#include "report/flame/color.h"

#include <math.h>

/* Applies the sRGB transfer function, and returns 0 to 255. */
static uint32_t encode_channel(double linear) {
    linear = fmin(fmax(linear, 0), 1);
    double encoded = linear > 0.0031308 ? 1.055 * pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
    return (uint32_t)lround(255 * encoded);
}

static double compute_cube(double value) {
    return value * value * value;
}

/* Converts to OKLab (a, b), then to cone responses (l, m, s), then to linear sRGB. */
uint32_t kt_color_convert_to_rgb(kt_color color) {
    double a = color.chroma * cos(color.hue * M_PI / 180);
    double b = color.chroma * sin(color.hue * M_PI / 180);
    double l = compute_cube(color.lightness + 0.3963377774 * a + 0.2158037573 * b);
    double m = compute_cube(color.lightness - 0.1055613458 * a - 0.0638541728 * b);
    double s = compute_cube(color.lightness - 0.0894841775 * a - 1.2914855480 * b);
    return encode_channel(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_channel(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_channel(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

void kt_color_write_css(kt_output *output, kt_color color) {
    uint32_t rgb = kt_color_convert_to_rgb(color);
    kt_output_write_string(output, "rgb(");
    for (int shift = 16; shift >= 0; shift -= 8) {
        kt_output_write_u64(output, rgb >> shift & 0xFF);
        kt_output_write_char(output, shift ? ',' : ')');
    }
}
