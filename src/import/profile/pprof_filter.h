/* A pprof profile's `drop_frames` and `keep_frames` expressions, which hide the internals of
 * allocators and of the profiler. */
#ifndef KT_IMPORT_PROFILE_PPROF_FILTER_H
#define KT_IMPORT_PROFILE_PPROF_FILTER_H

#include "import/importer.h"
#include "import/profile/builder.h"

/* Sets `is_dropped`, by label of the builder's tree, to whether the function matches all of
 * `drop_pattern` and not `keep_pattern`. Leaves it empty if `drop_pattern` is, and with a warning
 * if a pattern is not supported. Fails only when out of memory. */
[[nodiscard]] bool kt_match_dropped_frames(kt_profile_builder *builder, kt_text drop_pattern,
                                           kt_text keep_pattern, kt_byte_vector *is_dropped,
                                           kt_error *error);

/* Removes from the builder's current stack, which is leaf first, the outermost dropped frame that
 * has a retained caller, and all its callees. */
void kt_remove_dropped_frames(kt_profile_builder *builder, const kt_byte_vector *is_dropped);

#endif
