/* Folded stacks: one line for each stack that has self weight, sorted by name. */
#include "format/folded.h"
#include "analysis/call_tree_loader.h"
#include "base/memory.h"
#include "calltree/call_tree.h"
#include "calltree/transform.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "export/exporter.h"
#include "export/profile.h"

static void write_weight(kt_output *output, const kt_tree *tree, double weight) {
    if (tree->has_call_stats)
        kt_output_write_ticks_as_us(output, weight < 0x1p64 ? (uint64_t)weight : UINT64_MAX,
                                    tree->inputs[KT_TREE_AFTER].ticks_per_us);
    else
        kt_output_write_double(output, kt_round_weight(weight));
}

/* `path_sizes` is indexed by depth, and holds the size of `path` up to the name at that depth. */
static void write_lines(const kt_tree *tree, const kt_u32_vector *node_indexes, size_t *path_sizes,
                        kt_output *output) {
    kt_output path;
    kt_output_init(&path);
    for (size_t i = 1; !output->has_failed && !path.has_failed && i < node_indexes->count; i++) {
        uint32_t node_index = node_indexes->items[i], depth = tree->nodes.items[node_index].depth;
        path.cursor = path.start + path_sizes[depth - 1];
        if (depth > 1)
            kt_output_write_char(&path, ';');
        kt_output_write_text(&path, kt_tree_get_name(tree, node_index));
        path_sizes[depth] = kt_output_get_size(&path);
        double weight = kt_tree_get_cost(tree, KT_TREE_AFTER, node_index).weight.self;
        if (weight == 0)
            continue;
        kt_output_write_text(output, kt_output_get_text(&path));
        kt_output_write_char(output, ' ');
        write_weight(output, tree, weight);
        kt_output_write_char(output, '\n');
    }
    kt_output_propagate_error(output, &path);
    kt_output_free(&path);
}

bool kt_tree_export_folded(kt_tree *tree, kt_output *output, kt_error *error) {
    kt_tree_list list;
    if (!kt_tree_rewrite_names(tree, kt_output_write_folded_name, false, error))
        return false;
    if (!kt_tree_list_nodes(tree, &(kt_tree_filter){.is_sorted_by_name = true}, &list, error))
        return false;
    size_t *path_sizes = kt_allocate(KT_MAX_TREE_DEPTH + 1, sizeof *path_sizes, error);
    bool is_allocated = path_sizes != nullptr;
    if (is_allocated)
        write_lines(tree, &list.nodes, path_sizes, output);
    free(path_sizes);
    kt_tree_list_free(&list);
    return is_allocated;
}

bool kt_export_folded(const kt_export_job *job) {
    kt_tree tree;
    if (!kt_tree_init(&tree, job->error))
        return false;
    bool is_written =
        kt_tree_add_recording(&tree, KT_TREE_AFTER, job->selection, job->min_ticks, job->error) &&
        kt_tree_export_folded(&tree, job->output, job->error);
    kt_tree_free(&tree);
    return is_written;
}
