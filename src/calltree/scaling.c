#include "calltree/scaling.h"

#include "base/error.h"
#include "calltree/weight_unit.h"

static void multiply_side_weights(kt_tree *tree, size_t side, double factor) {
    kt_cost_table *costs = &tree->costs[side];
    for (size_t i = 0; i < costs->weights.count; i++) {
        costs->weights.items[i].total *= factor;
        costs->weights.items[i].self *= factor;
    }
    for (size_t i = 0; i < costs->call_stats.count; i++)
        costs->call_stats.items[i].cpu_ticks *= factor;
    for (size_t i = 0; i < tree->start_weights.count; i++)
        tree->start_weights.items[i] *= factor;
    tree->inputs[side].unfiltered_weight *= factor;
}

void kt_tree_multiply_weights(kt_tree *tree, double factor) {
    for (size_t side = 0; side < tree->side_count; side++)
        multiply_side_weights(tree, side, factor);
}

bool kt_tree_unify_units(kt_tree *tree, kt_error *error) {
    const kt_tree_input *before = &tree->inputs[KT_TREE_BEFORE];
    const kt_tree_input *after = &tree->inputs[KT_TREE_AFTER];
    tree->unit = after->unit;
    if (tree->side_count == 1)
        return true;
    if (!kt_weight_unit_is_comparable(&before->unit, &after->unit))
        return kt_fail(error, KT_ERR_FORMAT,
                       "%s: weights in %s cannot be compared with the weights in %s of %s",
                       after->name, after->unit.name, before->unit.name, before->name);
    if (before->unit.ns_per_weight < after->unit.ns_per_weight)
        tree->unit = before->unit;
    if (kt_weight_unit_types_differ(&before->unit, &after->unit)) {
        /* Each profiler has its own name for time, such as "cpu" and "cpu-clock". */
        if (after->unit.kind != KT_WEIGHT_TIME)
            return kt_fail(
                error, KT_ERR_FORMAT,
                "%s: the sample type %s cannot be compared with the sample type %s of %s",
                after->name, after->unit.sample_type, before->unit.sample_type, before->name);
        tree->unit.sample_type[0] = '\0';
    }
    for (size_t side = 0; side < tree->side_count; side++) {
        kt_weight_unit *unit = &tree->inputs[side].unit;
        if (unit->ns_per_weight != tree->unit.ns_per_weight)
            multiply_side_weights(tree, side, unit->ns_per_weight / tree->unit.ns_per_weight);
        *unit = tree->unit;
    }
    return true;
}

/* A duration read from a profile does not select rates: a CPU-bound program that finishes in half
 * the time has the same samples per second. */
void kt_tree_set_scales(kt_tree *tree, bool should_normalize) {
    kt_tree_input *before = &tree->inputs[KT_TREE_BEFORE], *after = &tree->inputs[KT_TREE_AFTER];
    tree->is_per_frame = before->frame_count && after->frame_count;
    tree->is_per_second =
        !tree->is_per_frame && before->is_duration_explicit && after->is_duration_explicit;
    for (kt_tree_input *input = tree->inputs; input < tree->inputs + tree->side_count; input++) {
        if (tree->is_per_frame)
            input->scale = 1 / (double)input->frame_count;
        else if (tree->is_per_second)
            input->scale = 1 / kt_tree_input_get_seconds(input);
    }
    tree->is_normalized =
        should_normalize && before->unfiltered_weight > 0 && after->unfiltered_weight > 0;
    if (tree->is_normalized)
        before->scale = after->scale * after->unfiltered_weight / before->unfiltered_weight;
}
