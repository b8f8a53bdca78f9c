/* Inserts tokenized folded stacks into a call tree. */
#ifndef KT_IMPORT_FOLDED_INSERTER_H
#define KT_IMPORT_FOLDED_INSERTER_H

#include "import/folded/tokenizer.h"
#include "import/importer.h"
#include "import/profile/builder.h"

/* Adds the lines of `chunk` to the tree of `builder`; to both sides if `builder->has_two_sides`.
 * `preceding_line_count` is that of the earlier chunks, for error messages. Fails past a limit of
 * the tree, and when out of memory. */
[[nodiscard]] bool kt_folded_insert_lines(kt_profile_builder *builder, kt_tokenized_chunk *chunk,
                                          uint64_t preceding_line_count, kt_error *error);

#endif
