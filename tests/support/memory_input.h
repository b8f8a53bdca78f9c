/* Profiles from memory, for tests and fuzzers. */
#ifndef TESTS_MEMORY_INPUT_H
#define TESTS_MEMORY_INPUT_H

#include "calltree/call_tree.h"
#include "import/importer.h"
#include "io/input_file.h"
#include "kuitrace/call_tree.h"

/* Returns an open input file, named "in", that contains `content`. Aborts on failure. */
kt_input_file open_memory_input(kt_text content);

/* Initializes `tree` and imports `content` into it, as its only input. `options` may be null. The
 * caller frees `tree`, also on failure. */
[[nodiscard]] bool import_from_memory(kt_tree *tree, const kt_importer *importer, kt_text content,
                                      const kt_profile_options *options, kt_error *error);

#endif
