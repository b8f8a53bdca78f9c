/* Transforms of a filled call tree, and its finalization. */
#ifndef KT_CALLTREE_TRANSFORM_H
#define KT_CALLTREE_TRANSFORM_H

#include "calltree/call_tree.h"
#include "io/output.h"

/* Applied in the order of the fields. A zeroed value changes nothing. */
typedef struct kt_tree_transform {
    double weight_factor;   /* Multiplies every weight, unless it is 0. */
    bool should_strip_hex;  /* Replaces hexadecimal addresses in names with "0x...". */
    const char *root_path;  /* Names joined by ';'. A recording's track name is optional. */
    const char *focus_name; /* Merges all its calls, recursive ones included, into one root. */
    bool should_reverse;    /* Makes callers children. Only depth 1 then has self weights. */
    bool should_normalize;  /* Scales the before side to the after side's total. */
} kt_tree_transform;

/* Converts both sides to one unit, applies `transform`, accumulates the totals and sets the scales.
 * No node can be added afterwards. Fails with KT_ERR_NOT_FOUND if `root_path` or `focus_name`
 * matches nothing, and with KT_ERR_FORMAT if the units of the sides are not comparable. After a
 * failure the tree can only be freed. */
[[nodiscard]] bool kt_tree_finalize(kt_tree *tree, const kt_tree_transform *transform,
                                    kt_error *error);

/* Writes the replacement for `name`, which is NUL-terminated, to `output`. */
typedef void (*kt_name_writer)(kt_output *output, kt_text name);

/* Replaces each name in `tree`, which must not be finalized, with the result of `write_name`, and
 * merges the nodes that become equal. Removes the origins unless `should_keep_origins`. Fails only
 * when out of memory. */
[[nodiscard]] bool kt_tree_rewrite_names(kt_tree *tree, kt_name_writer write_name,
                                         bool should_keep_origins, kt_error *error);

#endif
