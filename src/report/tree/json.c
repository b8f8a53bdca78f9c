/* The nodes are a flat list with parent indexes, because JSON parsers limit nesting to far fewer
 * levels than a stack can have. */
#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "io/json_writer.h"
#include "kuitrace/limits.h"
#include "report/tree/finding_format.h"
#include "report/tree/writers.h"

#include <math.h>

static void add_weight(kt_json object, const char *key, const kt_tree *tree, double weight) {
    double divisor = tree->has_call_stats ? 1e6 / tree->unit.ns_per_weight : 1;
    kt_json_add_double(object, key, weight / divisor);
}

/* Returns NaN, which is written as null, if `divisor` is 0. */
static double divide_or_nan(double dividend, double divisor) {
    return divisor > 0 ? dividend / divisor : NAN;
}

static void add_name(kt_json object, const kt_tree *tree, size_t node_index) {
    kt_text origin = kt_tree_get_origin(tree, node_index);
    kt_json_add_text(object, "name", kt_tree_get_name(tree, node_index));
    kt_json_add_text(object, "origin", origin.size ? origin : (kt_text){});
}

static void add_cost(kt_json object, const kt_tree *tree, size_t side, size_t node_index) {
    const kt_tree_input *input = &tree->inputs[side];
    kt_cost cost = kt_tree_get_cost(tree, side, node_index);
    double total = cost.weight.total;
    add_weight(object, "total", tree, total);
    kt_json_add_double(object, "share",
                       kt_tree_get_share(tree, side, kt_tree_get_total(tree, side, node_index)));
    add_weight(object, "self", tree, cost.weight.self);
    if (tree->has_call_stats) {
        add_weight(object, "cpu", tree, kt_cost_has_cpu(cost) ? cost.call_stats.cpu_ticks : NAN);
        kt_json_add_u64(object, "calls", cost.call_stats.call_count);
    }
    if (tree->has_call_stats || input->frame_count)
        add_weight(object, "per_frame", tree, divide_or_nan(total, (double)input->frame_count));
    if (tree->has_call_stats || input->duration_ticks)
        add_weight(object, "per_second", tree,
                   divide_or_nan(total * 1e6 * (double)input->ticks_per_us,
                                 (double)input->duration_ticks));
}

static void add_node(kt_json object, const kt_tree *tree, size_t node_index) {
    add_name(object, tree, node_index);
    if (tree->side_count == 1) {
        add_cost(object, tree, KT_TREE_AFTER, node_index);
        return;
    }
    double before = kt_tree_get_total(tree, KT_TREE_BEFORE, node_index);
    double change = kt_tree_get_total_change(tree, node_index);
    add_cost(kt_json_add_object(object, "before"), tree, KT_TREE_BEFORE, node_index);
    add_cost(kt_json_add_object(object, "after"), tree, KT_TREE_AFTER, node_index);
    add_weight(object, "change", tree, change);
    kt_json_add_double(object, "percent", divide_or_nan(100 * change, before));
    add_weight(object, "self_change", tree, kt_tree_get_self_change(tree, node_index));
}

static void add_stack(kt_json object, const kt_tree *tree, const kt_finding *finding) {
    kt_json stack = kt_json_add_array(object, "stack");
    for (size_t i = 0; i < finding->stack.count; i++)
        kt_json_add_text(stack, nullptr, kt_tree_get_name(tree, finding->stack.items[i]));
    add_weight(object, "stack_weight", tree, finding->stack_weight);
}

/* Adds the node and the stack of `finding`, or null if it was not found. */
static void add_finding(kt_json parent, const char *key, const kt_tree *tree,
                        const kt_finding *finding, bool has_self_share) {
    if (finding->node_index == KT_TREE_ROOT) {
        kt_json_add_null(parent, key);
        return;
    }
    kt_json object = kt_json_add_object(parent, key);
    add_node(object, tree, finding->node_index);
    add_stack(object, tree, finding);
    if (has_self_share)
        kt_json_add_double(
            object, "self_share",
            kt_tree_get_share(tree, KT_TREE_AFTER,
                              kt_tree_get_self(tree, KT_TREE_AFTER, finding->node_index)));
}

static void add_hot_function(kt_json root, const kt_tree *tree, const kt_findings *findings) {
    const kt_finding *finding = &findings->hot_function;
    if (finding->node_index == KT_TREE_ROOT) {
        kt_json_add_null(root, "hot_function");
        return;
    }
    kt_json object = kt_json_add_object(root, "hot_function");
    add_name(object, tree, finding->node_index);
    add_weight(object, "self", tree, finding->weight);
    kt_json_add_double(object, "self_share",
                       kt_tree_get_share(tree, KT_TREE_AFTER, finding->weight));
    kt_json_add_u64(object, "stacks", findings->hot_function_stack_count);
    add_stack(object, tree, finding);
}

static void add_findings(kt_json root, const kt_tree *tree, const kt_findings *findings) {
    add_hot_function(root, tree, findings);
    add_finding(root, "hotspot", tree, &findings->hotspot, true);
    if (tree->side_count == 1)
        return;
    add_finding(root, "regression", tree, &findings->regression, false);
    add_finding(root, "improvement", tree, &findings->improvement, false);
    kt_json vanished = kt_json_add_object(root, "vanished");
    kt_json_add_u64(vanished, "count", findings->vanished_count);
    add_weight(vanished, "weight", tree, findings->vanished_weight);
    add_finding(vanished, "largest", tree, &findings->vanished, false);
}

static void add_input(kt_json object, const kt_tree *tree, size_t side, const kt_tree_list *list) {
    const kt_tree_input *input = &tree->inputs[side];
    kt_json_add_string(object, "input", input->name);
    add_weight(object, "total", tree, kt_tree_get_cost(tree, side, KT_TREE_ROOT).weight.total);
    add_weight(object, "whole", tree, input->unfiltered_weight);
    add_weight(object, "omitted_weight", tree, list->omitted_weights[side] / input->scale);
    if (tree->has_call_stats || input->frame_count)
        kt_json_add_u64(object, "frames", input->frame_count);
    if (tree->has_call_stats || input->duration_ticks)
        kt_json_add_ticks_as_ms(object, "duration", input->duration_ticks,
                                (uint32_t)input->ticks_per_us);
}

static void add_header(kt_json root, const kt_tree *tree, const kt_tree_list *list) {
    kt_json_add_u64(root, "schema_version", 1);
    kt_json_add_string(root, "operation", "tree");
    kt_json_add_string(root, "unit", tree->has_call_stats ? "ms" : tree->unit.name);
    if (*tree->unit.sample_type)
        kt_json_add_string(root, "sample_type", tree->unit.sample_type);
    kt_json_add_bool(root, "reversed", tree->is_reversed);
    if (tree->side_count == 1) {
        add_input(root, tree, KT_TREE_AFTER, list);
    } else {
        add_input(kt_json_add_object(root, "before"), tree, KT_TREE_BEFORE, list);
        add_input(kt_json_add_object(root, "after"), tree, KT_TREE_AFTER, list);
        kt_json_add_bool(root, "per_frame", tree->is_per_frame);
        kt_json_add_bool(root, "per_second", tree->is_per_second);
        kt_json_add_bool(root, "normalized", tree->is_normalized);
    }
    kt_json_add_u64(root, "omitted", list->omitted_count);
}

/* Writes one node per line. */
static void write_node_array(kt_output *output, const kt_tree *tree, const kt_tree_list *list) {
    /* By depth: the array index of the last node written at that depth. */
    uint64_t *last_indexes = calloc(KT_MAX_TREE_DEPTH + 1, sizeof *last_indexes);
    if (!last_indexes) {
        kt_output_check_allocation(output, false);
        return;
    }
    kt_output_write_char(output, '[');
    for (size_t i = 1; i < list->nodes.count && !output->has_failed; i++) {
        uint32_t node_index = list->nodes.items[i], depth = tree->nodes.items[node_index].depth;
        last_indexes[depth] = i - 1;
        kt_output_write_string(output, i > 1 ? ",\n" : "\n");
        kt_json_writer writer;
        kt_json object = kt_json_begin_object(&writer, output);
        kt_json_add_u64(object, "depth", depth);
        kt_json_add_optional_u64(object, "parent", depth > 1, last_indexes[depth - 1]);
        add_node(object, tree, node_index);
        kt_json_end(object);
    }
    kt_output_write_char(output, ']');
    free(last_indexes);
}

void kt_tree_report_write_json(kt_output *output, const kt_tree_report *report,
                               const kt_tree_list *list) {
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    add_header(root, report->tree, list);
    add_findings(root, report->tree, report->findings);
    write_node_array(kt_json_begin_value(root, "nodes"), report->tree, list);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}
