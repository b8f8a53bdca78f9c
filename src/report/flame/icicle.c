#include "report/flame/icicle.h"

#include "calltree/weights.h"
#include "report/flame/palette.h"

static constexpr uint32_t MIN_FOLD_LENGTH = 6;
/* The fraction of a fold's weight that must be in the children of its last bar. It applies to the
 * entire chain, so a fold never hides much self weight, whatever its length. */
static constexpr double MIN_CALLEE_FRACTION = 0.99;

/* In degrees. Steps of the golden angle never repeat a hue, and keep consecutive hues far apart. */
static constexpr double GOLDEN_ANGLE = 137.508;
static constexpr double MIN_HUE_DISTANCE = 60;

/* Returns the length of the chain that starts at `first`. A bar with several drawn children
 * ends the chain. */
static uint32_t measure_chain(const kt_bar *bars, const kt_bar *first) {
    uint32_t length = 0;
    const kt_bar *bar = first;
    while (bar->drawn_child_count &&
           bar->drawn_children_width >= MIN_CALLEE_FRACTION * first->width) {
        length++;
        if (bar->drawn_child_count > 1)
            break;
        bar = &bars[bar->last_drawn_child_index];
    }
    return length;
}

void kt_icicle_mark_folds(kt_flame_layout *layout) {
    kt_bar *bars = layout->bars.items;
    for (size_t i = 1; i < layout->bars.count; i++) {
        uint32_t length = bars[i].is_folded ? 0 : measure_chain(bars, &bars[i]);
        if (length < MIN_FOLD_LENGTH)
            continue;
        bars[i].fold_length = length;
        for (kt_bar *bar = &bars[i]; length--; bar = &bars[bar->last_drawn_child_index])
            bar->is_folded = true;
    }
}

kt_color kt_icicle_get_color(double hue, double fraction, bool is_system) {
    double intensity = pow(fraction, 0.6);
    double chroma = (0.055 + 0.085 * intensity) * (is_system ? 0.25 : 1);
    return (kt_color){0.91 - 0.39 * intensity, chroma, hue};
}

static bool is_system_frame(const kt_tree *tree, const kt_flame_options *options,
                            size_t node_index) {
    for (size_t i = 0; i < options->system_prefix_count; i++)
        if (kt_text_starts_with(kt_tree_get_name(tree, node_index),
                                kt_text_of(options->system_prefixes[i])))
            return true;
    return kt_text_equals(kt_tree_get_origin(tree, node_index), KT_TEXT("kui"));
}

void kt_icicle_assign_colors(const kt_tree *tree, const kt_flame_options *options,
                             kt_flame_layout *layout) {
    kt_bar *bars = layout->bars.items;
    double max_self = 0, last_hue = KT_ICICLE_FIRST_HUE;
    for (size_t i = 1; i < layout->bars.count; i++)
        max_self = fmax(max_self, kt_tree_get_self(tree, KT_TREE_AFTER, bars[i].node_index));
    bars[0].color = kt_neutral_color;
    for (size_t i = 1; i < layout->bars.count; i++) {
        kt_bar *bar = &bars[i];
        const kt_bar *parent = &bars[bar->parent_index];
        double hue = parent->color.hue;
        if (bar->is_drawn && parent->drawn_child_count > 1) {
            do
                last_hue = fmod(last_hue + GOLDEN_ANGLE, 360);
            while (fabs(remainder(last_hue - hue, 360)) < MIN_HUE_DISTANCE);
            hue = last_hue;
        }
        double self = kt_tree_get_self(tree, KT_TREE_AFTER, bar->node_index);
        bar->color = kt_icicle_get_color(hue, self > 0 ? self / max_self : 0,
                                         is_system_frame(tree, options, bar->node_index));
    }
}
