/* Call trees of recordings, traces and sampled profiles.
 *
 * A tree has one node for each distinct path of (name, origin), with its weight on one side or on
 * two. Create it, add inputs, finalize it, and then visit it; kt_call_tree_load does the first
 * three for one file. After a failure other than KT_ERR_ARGUMENT, a tree can only be freed.
 */
#ifndef KUITRACE_CALL_TREE_H
#define KUITRACE_CALL_TREE_H

#include "kuitrace/recording.h"

/* Receives each warning and note about an input. `message` starts with the input's path, may
 * contain text from the input, and is valid only during the call. */
typedef struct kt_message_handler {
    void (*report)(void *context, const char *message);
    void *context;
} kt_message_handler;

/* How a sampled profile is read. Zero-initialize it and set `struct_size`; zero selects the default
 * of every other member. */
typedef struct kt_profile_options {
    size_t struct_size; /* sizeof(kt_profile_options). */
    kt_message_handler message_handler;
    const char *sample_type;  /* Selects among pprof's value types, V8's "samples" and "time",
                                 perf's "period" and "samples", and bpftrace's maps. */
    const char *event_filter; /* Selects a perf event. The default is the first. */
    const char *unit_name;    /* Replaces the unit of the weights, for example with "bytes". */
    uint64_t frame_count;     /* The frames that the profile covers, for rates per frame. */
    uint64_t duration_ns;     /* Replaces the profile's duration, for rates per second. */
    uint32_t weight_count;    /* The weights on each line of folded stacks: 1, 2, or 0 to detect. */
    /* For `perf script` output. */
    bool should_include_pid;       /* Appends "-PID" to the root. */
    bool should_include_tid;       /* Appends "-PID/TID" to the root. */
    bool should_annotate_kernel;   /* Appends "_[k]" to kernel functions. */
    bool should_annotate_jit;      /* Appends "_[j]" to JIT-compiled functions. */
    bool should_include_addresses; /* Includes the address in the name of an unknown symbol. */
} kt_profile_options;

/* The transforms of a tree, applied in this order. Initialize it as kt_profile_options. */
typedef struct kt_call_tree_options {
    size_t struct_size;
    double weight_factor;   /* Multiplies every weight. */
    bool should_strip_hex;  /* Replaces hexadecimal addresses in names with "0x...". */
    const char *root_path;  /* Selects one call by the names from its root, joined by ';'. */
    const char *focus_name; /* Merges all calls of this function into one root. */
    /* Makes the leaves roots, with their callers as children. To bound the size of the result, very
     * deep stacks may be truncated, to no fewer than their 128 innermost frames. */
    bool should_reverse;
    bool should_normalize; /* Scales the before side to the total of the after side. */
    /* Merges only consecutive samples. Requires exactly one profile, and excludes `root_path`,
     * `focus_name` and `should_reverse`. */
    bool is_flame_chart;
} kt_call_tree_options;

typedef struct kt_call_tree kt_call_tree;

/* A single input is the after side. */
typedef enum kt_call_tree_side { KT_CALL_TREE_AFTER, KT_CALL_TREE_BEFORE } kt_call_tree_side;

/* Returns an empty tree, or NULL on failure. `options` may be NULL, and is copied. */
KT_API kt_call_tree *kt_call_tree_create(const kt_call_tree_options *options, kt_error *error);

/* Adds the spans of `recording` in `scope`, or all if that is NULL, to `side`. Each root span is
 * below a node named after its track. The inputs of one side are summed. */
KT_API bool kt_call_tree_add_recording(kt_call_tree *tree, kt_call_tree_side side,
                                       const kt_recording *recording, const kt_scope *scope,
                                       kt_error *error);

/* Adds the recording, trace or profile at `path`, or on standard input for "-", to `side`. Both
 * options may be NULL. One tree cannot have both recordings and profiles. Folded stacks fill both
 * sides of an empty tree if `weight_count` is 2. */
KT_API bool kt_call_tree_add_file(kt_call_tree *tree, kt_call_tree_side side, const char *path,
                                  const kt_open_options *open_options,
                                  const kt_profile_options *profile_options, kt_error *error);

/* Applies the tree's options and computes the totals. The after side must have an input, and none
 * can be added afterwards. Fails with KT_ERR_NOT_FOUND if `root_path` or `focus_name` matches
 * nothing, and with KT_ERR_FORMAT if the units of the sides differ. */
KT_API bool kt_call_tree_finalize(kt_call_tree *tree, kt_error *error);

/* Returns the finalized tree of the file at `path`, or NULL on failure. `options` may be NULL. */
KT_API kt_call_tree *kt_call_tree_load(const char *path, const kt_call_tree_options *options,
                                       kt_error *error);

/* `tree` may be NULL. */
KT_API void kt_call_tree_free(kt_call_tree *tree);

/* Returns the unit of the weights, such as "samples", "bytes" or "microseconds", or NULL if `tree`
 * is not finalized. */
KT_API const char *kt_call_tree_get_unit(const kt_call_tree *tree);

/* A node or a function. Later versions may append members. The arrays are indexed by
 * kt_call_tree_side. With two sides, weights are per frame if both sides have frames, and otherwise
 * per second if both have a `duration_ns`. */
typedef struct kt_call_tree_entry {
    kt_text name;
    kt_text origin; /* Empty for a track, and in profiles. */
    uint32_t depth; /* 1 for a root; 0 for a function. */
    double total[2], self[2];
    uint64_t call_count[2]; /* 0 for a function, and in profiles. */
} kt_call_tree_entry;

/* `entry` is valid only during the call. Returns false to stop the visit, which still succeeds. */
typedef bool (*kt_call_tree_visitor)(void *context, const kt_call_tree_entry *entry);

/* Visits the nodes of the finalized `tree` in pre-order, the heaviest sibling first. */
KT_API bool kt_call_tree_visit_nodes(const kt_call_tree *tree, kt_call_tree_visitor visitor,
                                     void *context, kt_error *error);

/* Visits each function of the finalized `tree`, in unspecified order, with its weights over all
 * call paths. A recursive call counts once in `total`. */
KT_API bool kt_call_tree_visit_functions(const kt_call_tree *tree, kt_call_tree_visitor visitor,
                                         void *context, kt_error *error);

#endif
