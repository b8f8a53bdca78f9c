/* Adds an input of any kind to one side of a call tree. Adding several inputs to a side sums their
 * weights, frame counts and durations. On failure, each function sets `error`, and the tree can
 * only be freed. Mixing recordings and profiles in one tree is KT_ERR_FORMAT. */
#ifndef KT_ANALYSIS_CALL_TREE_LOADER_H
#define KT_ANALYSIS_CALL_TREE_LOADER_H

#include "calltree/call_tree.h"
#include "import/detect.h"
#include "import/profile/builder.h"
#include "timeline/selection.h"

/* Adds the spans in `selection` that last at least `min_ticks`. */
[[nodiscard]] bool kt_tree_add_recording(kt_tree *tree, kt_tree_side side,
                                         const kt_selection *selection, uint64_t min_ticks,
                                         kt_error *error);

/* Adds `input`, for which kt_input_is_profile must hold. */
[[nodiscard]] bool kt_tree_add_profile(kt_tree *tree, const kt_input *input,
                                       const kt_profile_request *request, kt_error *error);

/* Initializes `tree` with only `input`, and finalizes it without a transform. `request->side` must
 * be KT_TREE_AFTER. On failure, leaves `tree` zeroed. */
[[nodiscard]] bool kt_tree_load_profile(kt_tree *tree, const kt_input *input,
                                        const kt_profile_request *request, kt_error *error);

#endif
