#include "report/flame/layout.h"

#include "base/memory.h"
#include "base/stable_hash.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "report/flame/icicle.h"

#include <assert.h>

/* The bound, in bytes, on the script's data for frames that are too narrow to draw, and the
 * estimated size of one node in it. */
static constexpr size_t MAX_UNDRAWN_DATA_SIZE = 2 << 20;
static constexpr size_t NODE_DATA_SIZE = 16;

/* Only this many final bytes of a name determine its color, which bounds the time per bar. */
static constexpr size_t MAX_COLORED_NAME_SIZE = 2048;

/* Shares are bucketed by their binary exponent. The last bucket has all smaller ones. */
static constexpr int SHARE_BUCKET_COUNT = 64;

/* Returns the first bucket B for which `share` >= 2^-B. */
static uint8_t get_share_bucket(double share) {
    if (share >= 1)
        return 0;
    /* In 1.63 fixed point, the leading zeros are the negated binary exponent. */
    return (uint8_t)__builtin_clzll((uint64_t)(int64_t)(share * 0x1p63) | 1);
}

/* Lowers `*min_share`, the threshold for drawing, for as long as the additional nodes and their
 * names fit in MAX_UNDRAWN_DATA_SIZE. */
[[nodiscard]] static bool lower_min_share(const kt_tree *tree, double *min_share, kt_error *error) {
    /* By label: 1 + the bucket of its widest node, or 0. */
    uint8_t *label_buckets = kt_allocate(tree->labels.count, sizeof *label_buckets, error);
    if (!label_buckets)
        return false;
    size_t bucket_sizes[SHARE_BUCKET_COUNT] = {};
    double scale = 1 / kt_tree_get_total(tree, KT_TREE_AFTER, KT_TREE_ROOT);
    for (size_t i = 1; i < tree->nodes.count; i++) {
        double share = scale * kt_tree_get_total(tree, KT_TREE_AFTER, i);
        if (!(share > 0) || share >= *min_share)
            continue;
        uint8_t bucket = get_share_bucket(share);
        uint8_t *label_bucket = &label_buckets[tree->nodes.items[i].label_index];
        bucket_sizes[bucket] += NODE_DATA_SIZE;
        if (!*label_bucket || bucket < *label_bucket)
            *label_bucket = (uint8_t)(bucket + 1);
    }
    for (size_t i = 0; i < tree->labels.count; i++)
        if (label_buckets[i])
            bucket_sizes[label_buckets[i] - 1] += kt_tree_get_label_name(tree, i).size;
    free(label_buckets);

    size_t data_size = 0;
    for (int bucket = 0; bucket < SHARE_BUCKET_COUNT; bucket++) {
        data_size += bucket_sizes[bucket];
        if (data_size > MAX_UNDRAWN_DATA_SIZE) {
            *min_share = fmin(*min_share, ldexp(1, 1 - bucket));
            return true;
        }
    }
    *min_share = 0;
    return true;
}

/* `min_width` is the smallest drawn width, as a fraction of the full width. */
static void position_bars(const kt_tree *tree, const kt_u32_vector *nodes, double min_width,
                          kt_flame_layout *layout) {
    kt_bar *bars = layout->bars.items;
    double full_weight = layout->full_weight;
    bars[0].width = kt_tree_get_total(tree, KT_TREE_AFTER, KT_TREE_ROOT) / full_weight;
    bars[0].is_drawn = true;
    for (uint32_t i = 1; i < nodes->count; i++) {
        kt_tree_prefetch_node(tree,
                              nodes->items[kt_min(i + KT_BAR_PREFETCH_DISTANCE, nodes->count - 1)]);
        uint32_t node_index = nodes->items[i], parent_index = i - 1;
        while (bars[parent_index].node_index != tree->nodes.items[node_index].parent_index)
            parent_index = bars[parent_index].parent_index;
        kt_bar *parent = &bars[parent_index];
        double width = kt_tree_get_total(tree, KT_TREE_AFTER, node_index) / full_weight;
        bars[i] = (kt_bar){
            .node_index = node_index,
            .parent_index = parent_index,
            .is_drawn = parent->is_drawn && width >= min_width * (1 - KT_TREE_RELATIVE_TOLERANCE),
            .x = tree->is_flame_chart ? tree->start_weights.items[node_index] / full_weight
                                      : parent->x + parent->children_width,
            .width = width};
        parent->children_width += width;
        if (bars[i].is_drawn) {
            parent->drawn_children_width += width;
            parent->drawn_child_count++;
            parent->last_drawn_child_index = i;
        } else {
            layout->undrawn_count++;
        }
    }
}

static void assign_rows(kt_flame_layout *layout) {
    layout->row_count = 1;
    for (size_t i = 1; i < layout->bars.count; i++) {
        kt_bar *bar = &layout->bars.items[i];
        bool has_new_row = !bar->is_folded || bar->fold_length;
        bar->row_index = layout->bars.items[bar->parent_index].row_index + has_new_row;
        if (bar->is_drawn)
            layout->row_count = kt_max(layout->row_count, (size_t)bar->row_index + 1);
    }
}

/* Changes accumulate toward the root. The scale saturates at half of the largest total change, so
 * that the frames in which they originate are not pale by comparison. */
static void assign_change_colors(const kt_tree *tree, bool is_negated, kt_flame_layout *layout) {
    double max_change = 0;
    for (size_t i = 0; i < layout->bars.count; i++) {
        uint32_t node_index = layout->bars.items[i].node_index;
        max_change = fmax(max_change, fmax(fabs(kt_tree_get_self_change(tree, node_index)),
                                           fabs(kt_tree_get_total_change(tree, node_index)) / 2));
    }
    for (size_t i = 0; i < layout->bars.count; i++) {
        kt_bar *bar = &layout->bars.items[i];
        double change =
            max_change > 0 ? kt_tree_get_total_change(tree, bar->node_index) / max_change : 0;
        bool is_new = kt_tree_get_total(tree, KT_TREE_BEFORE, bar->node_index) == 0;
        bar->color = kt_palette_get_change_color(is_negated ? -change : change, is_new);
    }
}

/* In a chain graph, the frames above "--" are the stack of the thread that woke this one. */
static void mark_waker_bars(const kt_tree *tree, kt_flame_layout *layout) {
    for (size_t i = 1; i < layout->bars.count; i++) {
        kt_bar *bar = &layout->bars.items[i];
        bar->is_waker = layout->bars.items[bar->parent_index].is_waker ||
                        kt_text_equals(kt_tree_get_name(tree, bar->node_index), KT_TEXT("--"));
    }
}

void kt_flame_layout_apply_style(const kt_tree *tree, const kt_flame_options *options,
                                 kt_flame_layout *layout) {
    if (!layout->bars.count)
        return;
    for (size_t i = 0; i < layout->bars.count; i++) {
        kt_bar *bar = &layout->bars.items[i];
        bar->fold_length = 0;
        bar->is_folded = bar->is_waker = false;
    }
    if (options->is_icicle)
        kt_icicle_mark_folds(layout);
    assign_rows(layout);
    if (tree->side_count == 2)
        assign_change_colors(tree, options->is_negated, layout);
    else if (options->palette == KT_PALETTE_BRANCH)
        kt_icicle_assign_colors(tree, options, layout);
    else if (options->palette == KT_PALETTE_CHAIN)
        mark_waker_bars(tree, layout);
}

bool kt_flame_layout_compute(const kt_tree *tree, const kt_flame_options *options,
                             kt_flame_layout *layout, kt_error *error) {
    *layout = (kt_flame_layout){};
    double total = kt_tree_get_total(tree, KT_TREE_AFTER, KT_TREE_ROOT);
    if (total == 0)
        return true;
    double full_weight = fmax(total, options->min_full_weight);
    double min_width = options->min_width /
                       (options->is_min_width_percent ? 100 : kt_flame_get_content_width(options));
    kt_tree_filter filter = {.is_sorted_by_name = true,
                             .is_after_side_only = true,
                             .min_share = min_width * (full_weight / total)};
    kt_tree_list list;
    if (!lower_min_share(tree, &filter.min_share, error) ||
        !kt_tree_list_nodes(tree, &filter, &list, error))
        return false;
    /* A flame chart only ever extends its last path, so index order is pre-order by time. */
    if (tree->is_flame_chart)
        KT_VECTOR_SORT(list.nodes, kt_compare_u32);
    assert(list.nodes.count > 0); /* The root is always listed. */
    bool is_allocated = KT_VECTOR_EXTEND(layout->bars, list.nodes.count);
    if (is_allocated) {
        layout->full_weight = full_weight;
        layout->undrawn_count = list.omitted_count;
        layout->is_pruned = list.omitted_count > 0;
        position_bars(tree, &list.nodes, min_width, layout);
        kt_flame_layout_apply_style(tree, options, layout);
    }
    kt_tree_list_free(&list);
    return kt_check_allocation(is_allocated, error);
}

void kt_flame_layout_free(kt_flame_layout *layout) {
    KT_VECTOR_FREE(layout->bars);
    *layout = (kt_flame_layout){};
}

kt_palette kt_flame_get_default_palette(const kt_tree *tree) {
    if (!tree->has_call_stats)
        return KT_PALETTE_HOT;
    bool is_from_kui = tree->inputs[KT_TREE_AFTER].ticks_per_us == 1;
    for (size_t i = 0; i < tree->labels.count && !is_from_kui; i++)
        is_from_kui = kt_text_equals(kt_tree_get_label_origin(tree, i), KT_TEXT("kui"));
    return is_from_kui ? KT_PALETTE_ORIGIN : KT_PALETTE_HOT;
}

bool kt_flame_is_colored_by_label(const kt_tree *tree, const kt_flame_options *options) {
    return tree->side_count == 1 && !options->has_random_shades &&
           options->palette != KT_PALETTE_BRANCH && options->palette != KT_PALETTE_CHAIN;
}

kt_color kt_bar_get_color(const kt_tree *tree, const kt_flame_options *options, const kt_bar *bar) {
    if (tree->side_count == 2 || options->palette == KT_PALETTE_BRANCH)
        return bar->color;
    kt_text name = kt_tree_get_name(tree, bar->node_index);
    kt_text origin = kt_tree_get_origin(tree, bar->node_index);
    bool is_track = tree->has_call_stats && !origin.size;
    if (bar->node_index == KT_TREE_ROOT || is_track)
        return kt_neutral_color;
    name = kt_text_remove_prefix(name, kt_subtract_saturating(name.size, MAX_COLORED_NAME_SIZE));
    uint32_t shade = kt_compute_stable_hash(name);
    if (options->has_random_shades)
        shade ^= kt_compute_stable_hash((kt_text){(const char *)&bar->x, sizeof bar->x});
    return kt_palette_get_color(bar->is_waker ? KT_PALETTE_AQUA : options->palette, name, origin,
                                shade);
}
