/* Suggestions for a function name that a call tree does not contain. */
#ifndef KT_CALLTREE_SIMILAR_NAMES_H
#define KT_CALLTREE_SIMILAR_NAMES_H

#include "calltree/call_tree.h"

/* Sets `error` to KT_ERR_NOT_FOUND, with a message that lists up to three names in `tree` that
 * contain `name` or are within a small edit distance of it, ignoring ASCII case. `tree` must not be
 * finalized. Always returns false. */
[[nodiscard]] bool kt_tree_fail_unknown_name(const kt_tree *tree, const char *name,
                                             kt_error *error);

#endif
