/* Builds one side of a call tree from the spans of a recording. */
#ifndef KT_ANALYSIS_CALL_TREE_BUILDER_H
#define KT_ANALYSIS_CALL_TREE_BUILDER_H

#include "calltree/call_tree.h"
#include "timeline/selection.h"

/* Adds the recording of `selection` as an input of `side`, with the selected spans that last at
 * least `min_ticks`. Spans have their display names, and each root span is below a node named after
 * its track. Weights are in ticks. Returns false and sets `error` on failure. */
[[nodiscard]] bool kt_tree_insert_spans(kt_tree *tree, kt_tree_side side,
                                        const kt_selection *selection, uint64_t min_ticks,
                                        kt_error *error);

#endif
