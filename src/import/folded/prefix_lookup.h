/* Finds the longest prefix of each folded line that a call tree contains, without descending from
 * the root. */
#ifndef KT_IMPORT_FOLDED_PREFIX_LOOKUP_H
#define KT_IMPORT_FOLDED_PREFIX_LOOKUP_H

#include "calltree/call_tree.h"
#include "import/folded/tokenizer.h"

static constexpr size_t KT_FOLDED_BATCH_SIZE = 64;

/* Sets the `prefix_match` of `lines`, which are at most KT_FOLDED_BATCH_SIZE lines of `chunk`. A
 * match is always correct, but is found only if the keys of `tree` are path hashes. */
void kt_folded_find_prefixes(const kt_tree *tree, const kt_tokenized_chunk *chunk,
                             kt_folded_line *lines, size_t line_count);

#endif
