#include "report/flame/viewer_data.h"

#include "calltree/call_tree.h"
#include "calltree/function_table.h"
#include "calltree/weights.h"
#include "report/flame/caption.h"
#include "report/flame/color.h"
#include "report/flame/layout.h"
#include "report/flame/palette.h"
#include "report/flame/viewer_json.h"
#include "report/tree/weight_format.h"

#include <assert.h>

/* A function with this share is searchable even if none of its nodes has a bar. flame_matches.js
 * states the value. */
static constexpr double MIN_SEARCHABLE_SHARE = 1e-4;
static constexpr size_t MAX_STACK_NAME_WIDTH = 80;

typedef struct data_writer {
    const kt_tree_report *report;
    const kt_tree *tree;
    const kt_flame_layout *layout;
    kt_function_table functions;
    kt_u32_vector labels;          /* The tree's index of each label in the data. */
    kt_u32_vector label_positions; /* By the tree's index: 1 + the position in `labels`, or 0. */
    kt_output text_buffer;
} data_writer;

/* Nearly all values are integers, which format several times faster than other doubles. */
KT_INLINE void add_number(kt_json array, double value) {
    if (fabs(value) < 0x1p53 && (double)(int64_t)value == value)
        kt_output_write_i64(kt_json_begin_value(array, nullptr), (int64_t)value);
    else
        kt_json_add_double(array, nullptr, value);
}

static uint32_t get_label_index(const data_writer *writer, size_t node_index) {
    return writer->tree->nodes.items[node_index].label_index;
}

[[nodiscard]] static bool include_label(data_writer *writer, uint32_t label_index) {
    if (writer->label_positions.items[label_index])
        return true;
    writer->label_positions.items[label_index] = (uint32_t)writer->labels.count + 1;
    return KT_VECTOR_PUSH(writer->labels, label_index);
}

/* Numbers the labels of the bars in order of first use, and then the other searchable ones. */
[[nodiscard]] static bool collect_labels(data_writer *writer) {
    const kt_tree *tree = writer->tree;
    if (!KT_VECTOR_EXTEND(writer->label_positions, tree->labels.count))
        return false;
    for (size_t i = 0; i < writer->layout->bars.count; i++)
        if (!include_label(writer,
                           get_label_index(writer, writer->layout->bars.items[i].node_index)))
            return false;
    double min_total =
        MIN_SEARCHABLE_SHARE * kt_tree_get_cost(tree, KT_TREE_AFTER, KT_TREE_ROOT).weight.total;
    for (uint32_t i = 0; writer->layout->is_pruned && i < writer->functions.count; i++)
        if (writer->functions.items[i].total >= min_total && !include_label(writer, i))
            return false;
    return true;
}

static void add_labels(kt_json object, const data_writer *writer) {
    const kt_tree *tree = writer->tree;
    const kt_u32_vector *labels = &writer->labels;
    double scale = tree->inputs[KT_TREE_AFTER].scale;
    kt_json names = kt_json_add_array(object, "name");
    for (size_t i = 0; i < labels->count; i++)
        kt_json_add_display_text(
            names, nullptr, kt_remove_annotation(kt_tree_get_label_name(tree, labels->items[i])));
    kt_json origins = kt_json_add_array(object, "origin");
    for (size_t i = 0; tree->has_call_stats && i < labels->count; i++)
        kt_json_add_display_origin(origins, nullptr,
                                   kt_tree_get_label_origin(tree, labels->items[i]));
    kt_json self_weights = kt_json_add_array(object, "self");
    for (size_t i = 0; i < labels->count; i++)
        add_number(self_weights, scale * writer->functions.items[labels->items[i]].self);
    kt_json totals = kt_json_add_array(object, "total");
    for (size_t i = 0; i < labels->count; i++)
        add_number(totals, scale * writer->functions.items[labels->items[i]].total);
}

typedef enum node_column {
    COLUMN_DEPTH,
    COLUMN_LABEL,
    COLUMN_TOTAL,
    COLUMN_SELF,
    COLUMN_START,
    COLUMN_CALLS,
    COLUMN_BEFORE,
    COLUMN_CHANGE,
    COLUMN_SELF_CHANGE,
    COLUMN_COUNT
} node_column;

static double get_node_value(const data_writer *writer, node_column column, size_t node_index) {
    const kt_tree *tree = writer->tree;
    switch (column) {
    case COLUMN_DEPTH:
        return tree->nodes.items[node_index].depth;
    case COLUMN_LABEL:
        return writer->label_positions.items[get_label_index(writer, node_index)] - 1;
    case COLUMN_TOTAL:
        return kt_tree_get_total(tree, KT_TREE_AFTER, node_index);
    case COLUMN_SELF:
        return kt_tree_get_self(tree, KT_TREE_AFTER, node_index);
    case COLUMN_START:
        return tree->start_weights.items[node_index];
    case COLUMN_CALLS:
        return (double)kt_tree_get_cost(tree, KT_TREE_AFTER, node_index).call_stats.call_count;
    case COLUMN_BEFORE:
        return kt_tree_get_total(tree, KT_TREE_BEFORE, node_index);
    case COLUMN_CHANGE:
        return kt_tree_get_total_change(tree, node_index);
    default:
        return kt_tree_get_self_change(tree, node_index);
    }
}

/* Adds to each item of `weights` the totals of that bar's children that have no bar. A bit set
 * answers most lookups: it fits the cache where an array of bar indexes would not. */
[[nodiscard]] static bool sum_pruned_weights(const data_writer *writer, double *weights) {
    const kt_tree *tree = writer->tree;
    const kt_flame_layout *layout = writer->layout;
    kt_hash_map bar_by_node = {};
    uint64_t *has_bar = calloc(tree->nodes.count / 64 + 1, sizeof *has_bar);
    bool is_allocated = has_bar && kt_hash_map_reserve(&bar_by_node, layout->bars.count);
    for (uint32_t i = 0; is_allocated && i < layout->bars.count; i++) {
        uint32_t node_index = layout->bars.items[i].node_index;
        has_bar[node_index / 64] |= 1ULL << node_index % 64;
        is_allocated = kt_hash_map_put(&bar_by_node, node_index, i);
    }
    for (size_t i = 1; is_allocated && i < tree->nodes.count; i++) {
        uint32_t parent_index = tree->nodes.items[i].parent_index;
        if (has_bar[parent_index / 64] >> parent_index % 64 & ~(has_bar[i / 64] >> i % 64) & 1)
            weights[kt_hash_map_get(&bar_by_node, parent_index)] +=
                kt_tree_get_total(tree, KT_TREE_AFTER, i);
    }
    kt_hash_map_free(&bar_by_node);
    free(has_bar);
    return is_allocated;
}

static void add_pruned_weights(kt_json object, const data_writer *writer) {
    assert(writer->layout->bars.count > 0);
    KT_VECTOR(double) weights = {};
    bool is_allocated = KT_VECTOR_EXTEND(weights, writer->layout->bars.count) &&
                        sum_pruned_weights(writer, weights.items);
    if (kt_output_check_allocation(object.output, is_allocated)) {
        kt_json array = kt_json_add_array(object, "pruned");
        for (size_t i = 0; i < weights.count; i++)
            add_number(array, weights.items[i]);
    }
    KT_VECTOR_FREE(weights);
}

static void add_nodes(kt_json object, const data_writer *writer) {
    const kt_tree *tree = writer->tree;
    const kt_flame_layout *layout = writer->layout;
    bool is_differential = tree->side_count == 2;
    const char *const keys[COLUMN_COUNT] = {
        [COLUMN_DEPTH] = "depth",
        [COLUMN_LABEL] = "label",
        [COLUMN_TOTAL] = "total",
        [COLUMN_SELF] = "self",
        [COLUMN_START] = tree->is_flame_chart ? "start" : nullptr,
        [COLUMN_CALLS] = tree->has_call_stats ? "calls" : nullptr,
        [COLUMN_BEFORE] = is_differential ? "before" : nullptr,
        [COLUMN_CHANGE] = is_differential ? "change" : nullptr,
        [COLUMN_SELF_CHANGE] = is_differential ? "selfChange" : nullptr};
    for (node_column column = 0; column < COLUMN_COUNT; column++) {
        if (!keys[column])
            continue;
        kt_json array = kt_json_add_array(object, keys[column]);
        for (size_t i = 0; i < layout->bars.count; i++) {
            const kt_bar *bar = &layout->bars.items[i];
            kt_tree_prefetch_node(
                tree, bar[kt_min(KT_BAR_PREFETCH_DISTANCE, layout->bars.count - 1 - i)].node_index);
            add_number(array, get_node_value(writer, column, bar->node_index));
        }
    }
    if (layout->is_pruned)
        add_pruned_weights(object, writer);
}

static void add_finding(kt_json object, data_writer *writer, kt_finding_kind kind) {
    uint32_t node_index = kt_tree_report_get_finding(writer->report, kind)->node_index;
    kt_flame_format_finding(&writer->text_buffer, writer->report, kind);
    kt_json_flush_display_text(object, "text", &writer->text_buffer);
    kt_format_finding_stack(&writer->text_buffer, writer->report, kind, MAX_STACK_NAME_WIDTH);
    kt_json_flush_display_text(object, "stack", &writer->text_buffer);
    const kt_flame_layout *layout = writer->layout;
    size_t bar_index = 0;
    while (bar_index < layout->bars.count && layout->bars.items[bar_index].node_index != node_index)
        bar_index++;
    kt_json_add_optional_u64(object, "node", bar_index < layout->bars.count, bar_index);
    uint32_t label_position = writer->label_positions.items[get_label_index(writer, node_index)];
    kt_json_add_optional_u64(object, "label", kind == KT_FINDING_HOT_FUNCTION && label_position,
                             label_position - 1);
}

static void add_caption(kt_json object, data_writer *writer, const kt_flame_options *options) {
    kt_json_add_display_text(object, "title",
                             kt_text_of(kt_flame_get_title(writer->tree, options)));
    kt_json notes = kt_json_add_array(object, "notes");
    for (size_t i = 0; kt_flame_format_note(&writer->text_buffer, writer->tree, options, i); i++)
        kt_json_flush_display_text(notes, nullptr, &writer->text_buffer);
    kt_json findings = kt_json_add_array(object, "findings");
    for (kt_finding_kind kind = 0; kind < KT_FINDING_KIND_COUNT; kind++)
        if (kt_tree_report_get_finding(writer->report, kind))
            add_finding(kt_json_add_object(findings, nullptr), writer, kind);
}

static void add_optional_string(kt_json object, const char *key, const char *string) {
    kt_json_add_display_text(object, key, kt_text_of(string ? string : ""));
}

static void add_settings(kt_json object, const data_writer *writer,
                         const kt_flame_options *options) {
    bool is_percent = options->is_min_width_percent;
    kt_json_add_weight_unit(object, "unit", &writer->tree->unit);
    kt_json_add_string(object, "weightSuffix", kt_get_rate_suffix(writer->tree));
    kt_json_add_double(object, "fullWeight", writer->layout->full_weight);
    kt_json_add_bool(object, "isReversed", writer->tree->is_reversed);
    add_optional_string(object, "nameType", options->name_type);
    add_optional_string(object, "fontFamily", options->font_family);
    add_optional_string(object, "background", options->background);
    kt_json_add_bool(object, "isWidthFixed", options->is_width_fixed);
    kt_json_add_double(object, "rowHeight", options->row_height);
    kt_json_add_double(object, "fontSize", kt_flame_get_font_size(options));
    kt_json_add_double(object, "minWidth", is_percent ? 0 : options->min_width);
    kt_json_add_double(object, "minShare", is_percent ? options->min_width / 100 : 0);
}

static void add_colors(kt_json object, const data_writer *writer, const kt_flame_options *options) {
    bool is_by_label = kt_flame_is_colored_by_label(writer->tree, options);
    kt_json_add_bool(object, "isColoredByLabel", is_by_label);
    kt_json colors = kt_json_add_array(object, "colors");
    for (size_t i = 0, color_count = 0; i < writer->layout->bars.count; i++) {
        const kt_bar *bar = &writer->layout->bars.items[i];
        uint32_t label_index = get_label_index(writer, bar->node_index);
        if (is_by_label && writer->label_positions.items[label_index] <= color_count)
            continue;
        kt_json_add_u64(colors, nullptr,
                        kt_color_convert_to_rgb(kt_bar_get_color(writer->tree, options, bar)));
        color_count++;
    }
}

static void add_style(kt_json object, data_writer *writer, const kt_flame_options *options) {
    const kt_bar *bars = writer->layout->bars.items;
    kt_json_add_bool(object, "isInverted", options->is_inverted);
    add_colors(object, writer, options);
    kt_json folds = kt_json_add_array(object, "folds");
    for (size_t i = 0; i < writer->layout->bars.count; i++) {
        if (!bars[i].fold_length)
            continue;
        kt_json members = kt_json_add_array(folds, nullptr);
        for (size_t count = 0, member = i; count < bars[i].fold_length; count++) {
            kt_json_add_u64(members, nullptr, member);
            member = bars[member].last_drawn_child_index;
        }
    }
    kt_legend_entry entries[KT_MAX_LEGEND_ENTRIES];
    size_t entry_count = kt_flame_list_legend(writer->tree, options, entries);
    kt_json legend = kt_json_add_array(object, "legend");
    for (size_t i = 0; i < entry_count; i++) {
        kt_json entry = kt_json_add_object(legend, nullptr);
        kt_color_write_css(&writer->text_buffer, entries[i].color);
        kt_json_flush_display_text(entry, "color", &writer->text_buffer);
        kt_json_add_string(entry, "label", entries[i].label);
    }
}

void kt_flame_add_viewer_data(kt_json object, const kt_tree_report *report,
                              const kt_flame_options *styles, size_t style_count,
                              kt_flame_layout *layout) {
    data_writer writer = {.report = report, .tree = report->tree, .layout = layout};
    kt_error error;
    if (!kt_tree_compute_function_table(report->tree, KT_TREE_AFTER, &writer.functions, &error)) {
        kt_output_set_error(object.output, &error);
        return;
    }
    kt_output_init(&writer.text_buffer);
    if (kt_output_check_allocation(object.output, collect_labels(&writer))) {
        add_caption(object, &writer, styles);
        add_settings(object, &writer, styles);
        add_labels(kt_json_add_object(object, "labels"), &writer);
        add_nodes(kt_json_add_object(object, "nodes"), &writer);
        kt_json style_array = kt_json_add_array(object, "styles");
        for (size_t i = 0; i < style_count; i++) {
            if (i)
                kt_flame_layout_apply_style(report->tree, &styles[i], layout);
            add_style(kt_json_add_object(style_array, nullptr), &writer, &styles[i]);
        }
    }
    kt_output_free(&writer.text_buffer);
    KT_VECTOR_FREE(writer.functions);
    KT_VECTOR_FREE(writer.labels);
    KT_VECTOR_FREE(writer.label_positions);
}
