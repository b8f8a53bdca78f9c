/* The appearance of a flame graph. */
#ifndef KT_REPORT_FLAME_OPTIONS_H
#define KT_REPORT_FLAME_OPTIONS_H

#include "report/flame/palette.h"

#include <math.h>

/* In pixels. */
static constexpr int KT_FLAME_MARGIN = 12;
static constexpr int KT_FLAME_MIN_WIDTH = 100;
static constexpr int KT_FLAME_MAX_WIDTH = 100000;
static constexpr int KT_FLAME_MIN_ROW_HEIGHT = 2;
static constexpr int KT_FLAME_MAX_ROW_HEIGHT = 1000;

/* A null string selects the default. Sizes are in pixels. */
typedef struct kt_flame_options {
    const char *title;
    const char *subtitle;    /* Replaces the description of the inputs. */
    const char *description; /* Stored in the image, but not displayed. */
    const char *name_type;   /* Precedes the name of the hovered frame. */
    const char *font_family;
    const char *background; /* "#rrggbb". */
    double width;
    bool is_width_fixed; /* Otherwise the script fits the graph to the window. */
    double row_height;
    double font_size;   /* Of the labels; 0 derives it from `row_height`. */
    double glyph_width; /* As a fraction of the font size. */
    double min_width;   /* Narrower frames are not drawn. */
    bool is_min_width_percent;
    double min_full_weight; /* The full width stands for this weight if it exceeds the total. */
    kt_palette palette;     /* Ignored for two sides, which are colored by their change. */
    bool has_random_shades; /* Shades depend on a frame's position instead of its name. */
    bool is_inverted;
    bool is_negated;
    bool is_icicle;                     /* Folds long chains of frames with little self weight. */
    const char *const *system_prefixes; /* KT_PALETTE_BRANCH desaturates names with one of these. */
    size_t system_prefix_count;
    kt_thread_pool *thread_pool; /* May be null. */
} kt_flame_options;

static inline kt_flame_options kt_flame_get_default_options(void) {
    return (kt_flame_options){
        .width = 1200, .row_height = 18, .glyph_width = 0.603, .min_width = 0.1};
}

/* Returns the width available to the frames. */
static inline double kt_flame_get_content_width(const kt_flame_options *options) {
    return options->width - 2 * KT_FLAME_MARGIN;
}

/* Returns the font size of the labels. */
static inline double kt_flame_get_font_size(const kt_flame_options *options) {
    return options->font_size > 0 ? options->font_size : fmin(floor(options->row_height * 0.7), 12);
}

#endif
