/* Each stack of the input ends at one node: its leaf, or in a reversed tree its outermost caller.
 */
#include "calltree/findings.h"

#include "base/memory.h"
#include "calltree/weights.h"

typedef struct findings_state {
    const kt_tree *tree;
    uint32_t *leaf_indexes; /* By node of a reversed tree: its ancestor at depth 1. Else null. */
} findings_state;

/* Computes the value to maximize from a pair of weights. */
typedef double (*score_function)(double before, double after);

typedef struct scored_node {
    uint32_t node_index; /* KT_TREE_ROOT until a positive score is seen. */
    double score;
} scored_node;

static double get_increase(double before, double after) {
    return kt_compute_weight_change(before, after);
}

static double get_decrease(double before, double after) {
    return -kt_compute_weight_change(before, after);
}

static double get_before_weight(double before, double) {
    return before;
}

static bool compute_leaf_indexes(findings_state *state, kt_error *error) {
    const kt_tree *tree = state->tree;
    const kt_tree_node *nodes = tree->nodes.items;
    state->leaf_indexes = kt_allocate(tree->nodes.count, sizeof *state->leaf_indexes, error);
    if (!state->leaf_indexes)
        return false;
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        state->leaf_indexes[i] =
            nodes[i].depth == 1 ? i : state->leaf_indexes[nodes[i].parent_index];
    return true;
}

KT_INLINE double get_stack_weight(const kt_tree *tree, size_t side, size_t node_index) {
    return tree->is_reversed
               ? tree->costs[side].stack_weights.items[node_index] * tree->inputs[side].scale
               : kt_tree_get_self(tree, side, node_index);
}

static uint32_t get_leaf_index(const findings_state *state, uint32_t node_index) {
    return state->leaf_indexes ? state->leaf_indexes[node_index] : node_index;
}

/* Orders by depth, then by the labels from each node towards the root. */
static int compare_paths(const kt_tree *tree, uint32_t left_index, uint32_t right_index) {
    const kt_tree_node *nodes = tree->nodes.items;
    int order = KT_COMPARE(nodes[left_index].depth, nodes[right_index].depth);
    while (!order && left_index != right_index) {
        order = kt_tree_compare_labels(tree, nodes[left_index].label_index,
                                       nodes[right_index].label_index);
        left_index = nodes[left_index].parent_index;
        right_index = nodes[right_index].parent_index;
    }
    return order;
}

KT_INLINE void update_maximum(const kt_tree *tree, scored_node *maximum, uint32_t node_index,
                              double score) {
    if (score > maximum->score || (score == maximum->score && score > 0 &&
                                   compare_paths(tree, node_index, maximum->node_index) < 0))
        *maximum = (scored_node){node_index, score};
}

/* Fills `finding` with `weight` and the stack that ends at `end.node_index`. */
static bool set_finding(const findings_state *state, double weight, scored_node end,
                        kt_finding *finding, kt_error *error) {
    const kt_tree *tree = state->tree;
    size_t depth = tree->nodes.items[end.node_index].depth;
    finding->node_index = get_leaf_index(state, end.node_index);
    finding->weight = weight;
    finding->stack_weight = end.score;
    if (!KT_VECTOR_EXTEND(finding->stack, depth))
        return kt_fail_memory(error);
    uint32_t node_index = end.node_index;
    for (size_t i = 0; i < depth; i++, node_index = tree->nodes.items[node_index].parent_index)
        finding->stack.items[tree->is_reversed ? i : depth - 1 - i] = node_index;
    return true;
}

/* Returns the label with the largest element of `self_weights`, or KT_NONE if all are 0. */
static uint32_t find_hot_label(const kt_tree *tree, const double *self_weights) {
    uint32_t hot_index = KT_NONE;
    double max_weight = 0;
    for (uint32_t i = 0; i < tree->labels.count; i++) {
        if (self_weights[i] > max_weight || (self_weights[i] == max_weight && max_weight > 0 &&
                                             kt_tree_compare_labels(tree, i, hot_index) < 0)) {
            hot_index = i;
            max_weight = self_weights[i];
        }
    }
    return hot_index;
}

static bool find_hotspots(const findings_state *state, kt_findings *findings, kt_error *error) {
    const kt_tree *tree = state->tree;
    double *self_weights = kt_allocate(tree->labels.count, sizeof *self_weights, error);
    if (!self_weights)
        return false;
    for (size_t i = 1; i < tree->nodes.count; i++)
        self_weights[tree->nodes.items[i].label_index] += kt_tree_get_self(tree, KT_TREE_AFTER, i);
    uint32_t hot_label_index = find_hot_label(tree, self_weights);
    double hot_weight = hot_label_index == KT_NONE ? 0 : self_weights[hot_label_index];
    free(self_weights);

    scored_node heaviest = {}, heaviest_in_function = {};
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        double weight = get_stack_weight(tree, KT_TREE_AFTER, i);
        update_maximum(tree, &heaviest, i, weight);
        if (tree->nodes.items[get_leaf_index(state, i)].label_index == hot_label_index) {
            findings->hot_function_stack_count += weight > 0;
            update_maximum(tree, &heaviest_in_function, i, weight);
        }
    }
    return set_finding(state, heaviest.score, heaviest, &findings->hotspot, error) &&
           set_finding(state, hot_weight, heaviest_in_function, &findings->hot_function, error);
}

/* Fills `finding` for `maximum`. In a reversed tree that node has many stacks, and the one with the
 * highest `get_score` is reported. */
static bool set_change_finding(const findings_state *state, scored_node maximum,
                               score_function get_score, kt_finding *finding, kt_error *error) {
    const kt_tree *tree = state->tree;
    scored_node end = maximum;
    if (state->leaf_indexes && maximum.node_index != KT_TREE_ROOT) {
        scored_node best = {};
        for (uint32_t i = maximum.node_index; i < tree->nodes.count; i++)
            if (state->leaf_indexes[i] == maximum.node_index)
                update_maximum(tree, &best, i,
                               get_score(get_stack_weight(tree, KT_TREE_BEFORE, i),
                                         get_stack_weight(tree, KT_TREE_AFTER, i)));
        end = best.node_index == KT_TREE_ROOT ? maximum : best;
    }
    if (!set_finding(state, maximum.score, end, finding, error))
        return false;
    finding->node_index = maximum.node_index;
    return true;
}

/* Returns the before total of a node that is the root of a vanished subtree; otherwise 0. */
static double get_vanished_weight(const kt_tree *tree, uint32_t node_index) {
    uint32_t parent_index = tree->nodes.items[node_index].parent_index;
    if (kt_tree_get_total(tree, KT_TREE_AFTER, node_index) > 0 ||
        (parent_index != KT_TREE_ROOT && kt_tree_get_total(tree, KT_TREE_AFTER, parent_index) == 0))
        return 0;
    return kt_tree_get_total(tree, KT_TREE_BEFORE, node_index);
}

static bool find_changes(const findings_state *state, kt_findings *findings, kt_error *error) {
    const kt_tree *tree = state->tree;
    scored_node regression = {}, improvement = {}, vanished = {};
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        double change = kt_tree_get_self_change(tree, i);
        double vanished_weight = get_vanished_weight(tree, i);
        update_maximum(tree, &regression, i, change);
        update_maximum(tree, &improvement, i, -change);
        update_maximum(tree, &vanished, i, vanished_weight);
        findings->vanished_count += vanished_weight > 0;
        findings->vanished_weight += vanished_weight;
    }
    return set_change_finding(state, regression, get_increase, &findings->regression, error) &&
           set_change_finding(state, improvement, get_decrease, &findings->improvement, error) &&
           set_change_finding(state, vanished, get_before_weight, &findings->vanished, error);
}

static bool fill_findings(findings_state *state, kt_findings *findings, kt_error *error) {
    if (state->tree->is_reversed && !compute_leaf_indexes(state, error))
        return false;
    if (!find_hotspots(state, findings, error))
        return false;
    return state->tree->side_count == 1 || find_changes(state, findings, error);
}

bool kt_tree_compute_findings(const kt_tree *tree, kt_findings *findings, kt_error *error) {
    *findings = (kt_findings){};
    findings_state state = {.tree = tree};
    bool is_complete = fill_findings(&state, findings, error);
    free(state.leaf_indexes);
    if (!is_complete)
        kt_findings_free(findings);
    return is_complete;
}

void kt_findings_free(kt_findings *findings) {
    KT_VECTOR_FREE(findings->hot_function.stack);
    KT_VECTOR_FREE(findings->hotspot.stack);
    KT_VECTOR_FREE(findings->regression.stack);
    KT_VECTOR_FREE(findings->improvement.stack);
    KT_VECTOR_FREE(findings->vanished.stack);
    *findings = (kt_findings){};
}
