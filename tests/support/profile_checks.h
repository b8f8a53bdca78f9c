/* The body of the profile importers' fuzzers. */
#ifndef TESTS_PROFILE_CHECKS_H
#define TESTS_PROFILE_CHECKS_H

#include "import/importer.h"

/* Imports `content` with `importer`, and aborts unless it is rejected with a message, or keeps its
 * total weight through the transforms and through an export to folded stacks. The size of `content`
 * selects the options, so that any profile is a valid seed. Returns whether it was accepted. */
bool check_profile_invariants(const kt_importer *importer, kt_text content);

#endif
