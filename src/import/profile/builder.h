/* Adds the weighted stacks of a sampled profile to one side of a call tree.
 *
 * An importer pushes the frames of a stack and then calls kt_profile_builder_add_stack. Names are
 * pushed as they are in the input; kt_import_profile normalizes each distinct name afterwards.
 */
#ifndef KT_IMPORT_PROFILE_BUILDER_H
#define KT_IMPORT_PROFILE_BUILDER_H

#include "calltree/call_tree.h"
#include "import/counters.h"
#include "import/importer.h"
#include "io/input_file.h"
#include "kuitrace/call_tree.h"

typedef struct kt_profile_request {
    kt_tree_side side;
    /* The tree is empty and gets no other input, so folded stacks may fill both of its sides. */
    bool is_only_input;
    kt_profile_options options;
    const kt_progress *progress;  /* May be null. */
    kt_thread_pool *thread_pool;  /* May be null. */
    kt_import_counters *counters; /* Receives what was skipped. May be null. */
} kt_profile_request;

struct kt_profile_builder {
    kt_tree *tree;
    const kt_profile_request *request;
    const kt_profile_options *options;
    kt_tree_input input; /* The importer sets `unit`, and `duration_ticks` in nanoseconds. */
    kt_import_counters counters;
    kt_u32_vector frames; /* The labels of the current stack. */
    bool has_negative_weights;
    bool has_two_sides;         /* The importer also filled KT_TREE_BEFORE. */
    bool has_used_sample_type;  /* The importer interpreted `options->sample_type`. */
    bool has_used_event_filter; /* The importer interpreted `options->event_filter`. */
    bool should_trim_names;     /* Leading blanks are not part of a name. */
};

/* Reads `file` with `importer` into `tree`, which must not be finalized, and reports warnings and
 * notes to `request->options.message_handler`. Calling it again for one side adds the weights. On
 * failure, sets `error`; `tree` can then only be freed. */
[[nodiscard]] bool kt_import_profile(kt_tree *tree, const kt_input_file *file,
                                     const kt_importer *importer, const kt_profile_request *request,
                                     kt_error *error);

/* Returns the label for `name`, or KT_NONE with `error` set. */
[[nodiscard]] static inline uint32_t kt_profile_builder_intern_name(kt_profile_builder *builder,
                                                                    kt_text name, kt_error *error) {
    return kt_tree_intern_label(builder->tree, name, KT_TEXT(""), error);
}

/* Each appends a frame to the current stack. A `label_index` of KT_NONE returns false and leaves
 * `error` unchanged. Fails past KT_MAX_TREE_DEPTH, and when out of memory. */
[[nodiscard]] bool kt_profile_builder_push_label(kt_profile_builder *builder, uint32_t label_index,
                                                 kt_error *error);
[[nodiscard]] bool kt_profile_builder_push_name(kt_profile_builder *builder, kt_text name,
                                                kt_error *error);

typedef enum kt_frame_order { KT_ROOT_FIRST, KT_LEAF_FIRST } kt_frame_order;

/* Adds `weight` to the current stack, whose frames were pushed in `order`, and clears the stack.
 * Ignores a weight of 0. A stack without frames is named "(unnamed)". Stacks whose weights sum to
 * less than 0 are skipped with a warning. Fails past a limit, and when out of memory. */
[[nodiscard]] bool kt_profile_builder_add_stack(kt_profile_builder *builder, kt_frame_order order,
                                                double weight, kt_error *error);

/* Adds `weight` to the stack that ends at `node_index`, for importers that insert nodes themselves.
 * Fails if the magnitude of `weight` exceeds KT_MAX_FOLDED_WEIGHT. */
[[nodiscard]] bool kt_profile_builder_add_weight(kt_profile_builder *builder, uint32_t node_index,
                                                 double weight, kt_error *error);

/* Sends "<path>: " and the formatted text to the message handler. */
KT_PRINTF(2, 3)
void kt_profile_builder_report(const kt_profile_builder *builder, const char *format, ...);

/* Returns the index in `names` of `selected_name`, or `default_index` if that is null, and then
 * reports the other names in a note. `noun` is the singular of what they name. Returns KT_NONE and
 * sets KT_ERR_NOT_FOUND if `selected_name` is not in `names`. */
[[nodiscard]] uint32_t kt_profile_builder_select_name(const kt_profile_builder *builder,
                                                      const char *noun, const char *selected_name,
                                                      const kt_text *names, size_t name_count,
                                                      uint32_t default_index, kt_error *error);

/* kt_profile_builder_select_name for `options->sample_type`. */
[[nodiscard]] uint32_t
kt_profile_builder_select_sample_type(kt_profile_builder *builder, const kt_text *names,
                                      size_t name_count, uint32_t default_index, kt_error *error);

/* Fails if the gzip stream of `file` ended early. Aggregated formats call it, because a part of a
 * sorted list of stacks is not a sample of the whole. */
[[nodiscard]] bool kt_check_profile_complete(const kt_input_file *file, kt_error *error);

#endif
