/* The call tree: one node for each distinct path of (name, origin) labels, with its cost in one
 * input or in two.
 *
 * A tree is filled by an importer or from a recording, finalized (transform.h), and then read
 * (traversal.h, findings.h, function_table.h). A finalized tree may be read by several threads.
 */
#ifndef KT_CALLTREE_CALL_TREE_H
#define KT_CALLTREE_CALL_TREE_H

#include "base/arena.h"
#include "base/string_table.h"
#include "base/text.h"
#include "calltree/weight_unit.h"

#include <assert.h>

/* A single input is the after side. The values equal those of kt_call_tree_side. */
typedef enum kt_tree_side { KT_TREE_AFTER, KT_TREE_BEFORE, KT_TREE_SIDE_COUNT } kt_tree_side;

/* The index of the synthetic node above all stacks. */
static constexpr uint32_t KT_TREE_ROOT = 0;
/* The index of the empty string in kt_tree.strings. */
static constexpr uint32_t KT_TREE_NO_ORIGIN = 0;

/* In the input's unit. Until the tree is finalized, `total` excludes the node's descendants. */
typedef struct kt_weights {
    double total, self;
} kt_weights;

/* Only recordings have these. They are stored separately because profiles give the largest trees.
 */
typedef struct kt_call_stats {
    double cpu_ticks; /* In the unit of the weights. Excludes descendants until finalized. */
    uint64_t call_count;
    bool is_cpu_unknown; /* At least one call had no CPU time. */
} kt_call_stats;

typedef struct kt_cost {
    kt_weights weight;
    kt_call_stats call_stats;
} kt_cost;

/* Indexed by node. `call_stats` is empty unless kt_tree.has_call_stats. */
typedef struct kt_cost_table {
    KT_VECTOR(kt_weights) weights;
    KT_VECTOR(kt_call_stats) call_stats;
    /* Only in a reversed tree: the self weight of the stack whose outermost caller is this node. */
    KT_VECTOR(double) stack_weights;
} kt_cost_table;

typedef struct kt_tree_label {
    uint32_t name_index, origin_index; /* Indexes into kt_tree.strings. */
} kt_tree_label;

typedef struct kt_tree_node {
    uint32_t parent_index; /* Less than the node's index. */
    uint32_t label_index, depth;
} kt_tree_node;

typedef struct kt_tree_input {
    const char *name; /* For a side with several inputs, that of the first. */
    kt_weight_unit unit;
    size_t frame_count;        /* 0 if unknown. */
    uint64_t duration_ticks;   /* 0 if unknown. */
    uint32_t ticks_per_us;     /* The unit of `duration_ticks`. */
    bool is_duration_explicit; /* The user specified the duration. */
    double unfiltered_weight;  /* The total before any transform. */
    double scale;              /* The factor that makes the two sides comparable. */
} kt_tree_input;

typedef struct kt_tree {
    kt_string_table strings;
    KT_VECTOR(kt_tree_label) labels;
    KT_VECTOR(kt_tree_node) nodes;
    kt_cost_table costs[KT_TREE_SIDE_COUNT]; /* The first `side_count` are in use. */
    /* By name index: 1 + the index of its label without origin, or 0. */
    kt_u32_vector label_by_name;
    kt_hash_map label_by_name_and_origin; /* Only the labels that have an origin. */
    kt_hash_map child_by_key;
    kt_tree_input inputs[KT_TREE_SIDE_COUNT];
    size_t side_count;
    bool has_call_stats;    /* The inputs are recordings. Set it before adding the first input. */
    bool has_custom_keys;   /* See kt_tree_get_or_add_keyed_child. */
    const char *input_name; /* The input added last, for error messages. */
    kt_arena input_names;

    /* In a flame chart, a node is one run of consecutive samples, so siblings may have equal
     * labels. Set `is_flame_chart` before adding the only input, which must be a profile. */
    bool is_flame_chart;
    KT_VECTOR(double) start_weights; /* By node: the weight of all samples before its first. */
    kt_u32_vector open_path;         /* The nodes that the next sample can extend, by depth - 1. */

    /* Set by kt_tree_finalize. */
    kt_weight_unit unit;       /* Of both sides' weights. */
    bool is_reversed;          /* A node's children are its callers. */
    uint32_t max_caller_depth; /* Where the reversed stacks were truncated, or 0. */
    bool is_per_frame, is_per_second, is_normalized; /* What the inputs' scales apply. */
} kt_tree;

/* Initializes `tree` with only the root. On failure, leaves it zeroed and sets `error`. */
[[nodiscard]] bool kt_tree_init(kt_tree *tree, kt_error *error);

/* Frees the contents of `tree` and zeroes it. Accepts a zeroed tree. */
void kt_tree_free(kt_tree *tree);

/* Allocates the costs of `side`, and copies `name` to `input_name`. Fails only when out of memory.
 */
[[nodiscard]] bool kt_tree_reserve_side(kt_tree *tree, kt_tree_side side, const char *name,
                                        kt_error *error);

/* Calls kt_tree_reserve_side and stores `input`, except for its last two members, as the
 * description of `side`. If the side already has an input, adds the frame count and the duration to
 * it, or fails with KT_ERR_FORMAT if the units differ. */
[[nodiscard]] bool kt_tree_add_input(kt_tree *tree, kt_tree_side side, const kt_tree_input *input,
                                     kt_error *error);

/* Moves the nodes and costs of `tree` to `detached`, and leaves `tree` with its labels and a new
 * root. The caller frees `detached` with kt_tree_free, also on failure. */
[[nodiscard]] bool kt_tree_detach_nodes(kt_tree *tree, kt_tree *detached, kt_error *error);

/* The next five functions return the index of an existing or new label or node. On failure they
 * return KT_NONE and set `error`: KT_ERR_MEMORY, or KT_ERR_LIMIT past KT_MAX_TREE_DEPTH or
 * KT_MAX_TREE_STACKS. A `label_index` of KT_NONE returns KT_NONE and leaves `error` unchanged, so
 * calls can be nested. */

/* `name` and `origin` must not point into `tree->strings`. */
[[nodiscard]] uint32_t kt_tree_intern_label(kt_tree *tree, kt_text name, kt_text origin,
                                            kt_error *error);

/* The label without origin. `name_index` is the result of interning into `tree->strings`, so
 * KT_NONE means out of memory. */
[[nodiscard]] uint32_t kt_tree_intern_name_label(kt_tree *tree, uint32_t name_index,
                                                 kt_error *error);

[[nodiscard]] uint32_t kt_tree_get_or_add_child(kt_tree *tree, uint32_t parent_index,
                                                uint32_t label_index, kt_error *error);

/* Uses `key` for `child_by_key`, instead of (parent_index, label_index). The caller first sets
 * `has_custom_keys` on an empty tree, and uses one key per path for as long as it stays set.
 * kt_tree_get_or_add_child restores the default keys. */
[[nodiscard]] uint32_t kt_tree_get_or_add_keyed_child(kt_tree *tree, uint32_t parent_index,
                                                      uint32_t label_index, uint64_t key,
                                                      kt_error *error);

/* Also adds the costs of node `source_index` of `source` to the child. */
[[nodiscard]] uint32_t kt_tree_merge_node(kt_tree *tree, uint32_t parent_index,
                                          uint32_t label_index, const kt_tree *source,
                                          size_t source_index, kt_error *error);

/* Returns `name`, or the placeholder that the tree stores for an empty name. */
static inline kt_text kt_tree_get_display_name(kt_text name) {
    return name.size ? name : KT_TEXT("(unnamed)");
}

/* Prefetches a node and its weights. GCC removes the call as pure unless it is inlined early. */
KT_INLINE void kt_tree_prefetch_node(const kt_tree *tree, size_t node_index) {
    assert(tree->side_count <= KT_TREE_SIDE_COUNT);
    __builtin_prefetch(&tree->nodes.items[node_index]);
    for (size_t side = 0; side < tree->side_count; side++)
        __builtin_prefetch(&tree->costs[side].weights.items[node_index]);
}

/* Returns the unscaled cost of a node on `side`. */
static inline kt_cost kt_tree_get_cost(const kt_tree *tree, size_t side, size_t node_index) {
    const kt_cost_table *costs = &tree->costs[side];
    return (kt_cost){costs->weights.items[node_index], costs->call_stats.count
                                                           ? costs->call_stats.items[node_index]
                                                           : (kt_call_stats){}};
}

/* Adds `cost` to a node on `side`. */
static inline void kt_tree_add_cost(kt_tree *tree, size_t side, size_t node_index, kt_cost cost) {
    kt_cost_table *costs = &tree->costs[side];
    costs->weights.items[node_index].total += cost.weight.total;
    costs->weights.items[node_index].self += cost.weight.self;
    if (!costs->call_stats.count)
        return;
    kt_call_stats *stats = &costs->call_stats.items[node_index];
    stats->cpu_ticks += cost.call_stats.cpu_ticks;
    stats->call_count += cost.call_stats.call_count;
    stats->is_cpu_unknown |= cost.call_stats.is_cpu_unknown;
}

/* Adds a sample of `weight` whose leaf is `node_index` to `side`, before the tree is finalized. */
static inline void kt_tree_add_sample(kt_tree *tree, size_t side, size_t node_index,
                                      double weight) {
    kt_tree_add_cost(tree, side, node_index, (kt_cost){.weight = {weight, weight}});
    tree->inputs[side].unfiltered_weight += weight;
    if (tree->is_flame_chart)
        tree->open_path.count = tree->nodes.items[node_index].depth;
}

/* Returns whether `cost` has calls, all of them with a CPU time. */
static inline bool kt_cost_has_cpu(kt_cost cost) {
    return cost.call_stats.call_count && !cost.call_stats.is_cpu_unknown;
}

/* Returns the duration of `input` in seconds, or 0 if it is unknown. */
static inline double kt_tree_input_get_seconds(const kt_tree_input *input) {
    return (double)input->duration_ticks / (1e6 * (double)input->ticks_per_us);
}

static inline kt_tree_label kt_tree_get_label(const kt_tree *tree, size_t node_index) {
    return tree->labels.items[tree->nodes.items[node_index].label_index];
}

/* The returned texts are NUL-terminated, and valid until a label is added. */
static inline kt_text kt_tree_get_label_name(const kt_tree *tree, size_t label_index) {
    return kt_string_table_get(&tree->strings, tree->labels.items[label_index].name_index);
}

static inline kt_text kt_tree_get_label_origin(const kt_tree *tree, size_t label_index) {
    return kt_string_table_get(&tree->strings, tree->labels.items[label_index].origin_index);
}

static inline kt_text kt_tree_get_name(const kt_tree *tree, size_t node_index) {
    return kt_tree_get_label_name(tree, tree->nodes.items[node_index].label_index);
}

/* Empty for a track, and in profiles. */
static inline kt_text kt_tree_get_origin(const kt_tree *tree, size_t node_index) {
    return kt_tree_get_label_origin(tree, tree->nodes.items[node_index].label_index);
}

/* Orders two labels by name and then by origin, bytewise. Returns <0, 0 or >0. */
int kt_tree_compare_labels(const kt_tree *tree, size_t left_index, size_t right_index);

#endif
