/* A speedscope file with one sampled profile, which has a sample for each distinct stack. */
#include "base/memory.h"
#include "calltree/call_tree.h"
#include "calltree/traversal.h"
#include "calltree/weight_unit.h"
#include "calltree/weights.h"
#include "export/profile.h"
#include "io/json_writer.h"
#include "kuitrace/limits.h"

static void write_frames(kt_json root, const kt_tree *tree) {
    kt_json frames = kt_json_add_array(kt_json_add_object(root, "shared"), "frames");
    for (size_t i = 0; i < tree->labels.count; i++)
        kt_json_add_text(kt_json_add_object(frames, nullptr), "name",
                         kt_tree_get_label_name(tree, i));
}

static double get_stack_weight(const kt_tree *tree, uint32_t node_index) {
    return kt_round_weight(kt_tree_get_cost(tree, KT_TREE_AFTER, node_index).weight.self);
}

/* `path` has capacity for the deepest stack. */
static void write_samples(kt_json profile, const kt_tree *tree, const kt_u32_vector *node_indexes,
                          uint32_t *path) {
    kt_json samples = kt_json_add_array(profile, "samples");
    for (size_t i = 1; i < node_indexes->count; i++) {
        kt_tree_node node = tree->nodes.items[node_indexes->items[i]];
        path[node.depth - 1] = node.label_index;
        if (get_stack_weight(tree, node_indexes->items[i]) == 0)
            continue;
        kt_json sample = kt_json_add_array(samples, nullptr);
        for (size_t depth = 0; depth < node.depth; depth++)
            kt_json_add_u64(sample, nullptr, path[depth]);
    }
    kt_json weights = kt_json_add_array(profile, "weights");
    for (size_t i = 1; i < node_indexes->count; i++) {
        double weight = get_stack_weight(tree, node_indexes->items[i]);
        if (weight > 0)
            kt_json_add_double(weights, nullptr, weight);
    }
}

static void write_document(const kt_tree *tree, const kt_u32_vector *node_indexes, uint32_t *path,
                           kt_output *output) {
    const kt_tree_input *input = &tree->inputs[KT_TREE_AFTER];
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_string(root, "$schema", "https://www.speedscope.app/file-format-schema.json");
    kt_json_add_string(root, "exporter", "kui-trace " KT_VERSION);
    write_frames(root, tree);
    kt_json profile = kt_json_add_object(kt_json_add_array(root, "profiles"), nullptr);
    kt_json_add_string(profile, "type", "sampled");
    kt_json_add_string(profile, "name",
                       *input->unit.sample_type ? input->unit.sample_type : input->unit.name);
    kt_json_add_string(profile, "unit",
                       input->unit.kind == KT_WEIGHT_COUNT ? "none" : input->unit.name);
    kt_json_add_u64(profile, "startValue", 0);
    kt_json_add_double(profile, "endValue", kt_round_weight(input->unfiltered_weight));
    write_samples(profile, tree, node_indexes, path);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}

bool kt_tree_export_speedscope(kt_tree *tree, kt_output *output, kt_error *error) {
    kt_tree_list list;
    if (!kt_tree_list_nodes(tree, &(kt_tree_filter){.is_sorted_by_name = true}, &list, error))
        return false;
    uint32_t *path = kt_allocate(KT_MAX_TREE_DEPTH, sizeof *path, error);
    bool is_allocated = path != nullptr;
    if (is_allocated)
        write_document(tree, &list.nodes, path, output);
    free(path);
    kt_tree_list_free(&list);
    return is_allocated;
}
