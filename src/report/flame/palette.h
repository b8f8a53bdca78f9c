/* The colors of a flame graph's frames. */
#ifndef KT_REPORT_FLAME_PALETTE_H
#define KT_REPORT_FLAME_PALETTE_H

#include "report/flame/color.h"

/* The values of --colors, in the order of kt_palette. */
#define KT_PALETTE_NAMES                                                                           \
    "hot mem io wakeup red green blue aqua yellow purple orange chain java js perl origin"

typedef enum kt_palette {
    KT_PALETTE_HOT,
    KT_PALETTE_MEM,
    KT_PALETTE_IO,
    KT_PALETTE_WAKEUP,
    KT_PALETTE_RED,
    KT_PALETTE_GREEN,
    KT_PALETTE_BLUE,
    KT_PALETTE_AQUA,
    KT_PALETTE_YELLOW,
    KT_PALETTE_PURPLE,
    KT_PALETTE_ORANGE,
    /* The next five select one of the palettes above for each frame. */
    KT_PALETTE_CHAIN,
    KT_PALETTE_JAVA,
    KT_PALETTE_JS,
    KT_PALETTE_PERL,
    KT_PALETTE_ORIGIN,
    KT_PALETTE_BRANCH /* Depends on the shape of the tree; icicle.h assigns it. */
} kt_palette;

/* For a frame that is not a call: the root, a track or a separator. */
extern const kt_color kt_neutral_color;

/* Returns the color of a frame. `shade` selects one within the palette's range; passing
 * kt_compute_stable_hash(name) gives a name the same color in every graph. */
kt_color kt_palette_get_color(kt_palette palette, kt_text name, kt_text origin, uint32_t shade);

/* Returns red for a positive `change` and blue for a negative one, saturating at 1 and -1.
 * `is_solid` gives a darker color than any magnitude does. */
kt_color kt_palette_get_change_color(double change, bool is_solid);

/* Returns `name` without a final _[k], _[j], _[i] or _[w]. Stack collapsers append these to kernel,
 * JIT-compiled, inlined and waker frames, to select a color. */
kt_text kt_remove_annotation(kt_text name);

#endif
