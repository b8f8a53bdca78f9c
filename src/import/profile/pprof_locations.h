/* What pprof's protobuf and text forms share: locations, mappings and sample types. */
#ifndef KT_IMPORT_PROFILE_PPROF_LOCATIONS_H
#define KT_IMPORT_PROFILE_PPROF_LOCATIONS_H

#include "calltree/weight_unit.h"
#include "import/importer.h"
#include "import/profile/builder.h"

typedef struct kt_pprof_location {
    uint64_t mapping_id;
    size_t first_label_index, label_count; /* A range of kt_pprof_locations.labels. */
} kt_pprof_location;

/* A zeroed value is empty. */
typedef struct kt_pprof_locations {
    KT_VECTOR(kt_pprof_location) locations;
    kt_u32_vector labels; /* The functions of each location, innermost first. */
    kt_hash_map index_by_id;
    kt_hash_map label_by_mapping_id;
} kt_pprof_locations;

/* The next three functions fail only when out of memory. */

[[nodiscard]] bool kt_pprof_locations_add_mapping(kt_pprof_locations *table,
                                                  kt_profile_builder *builder, uint64_t id,
                                                  kt_text path, kt_error *error);

[[nodiscard]] bool kt_pprof_locations_add_location(kt_pprof_locations *table, uint64_t id,
                                                   uint64_t mapping_id, kt_error *error);

/* Appends the next caller to the location added last. A `label_index` of KT_NONE returns false and
 * leaves `error` unchanged. */
[[nodiscard]] bool kt_pprof_locations_add_function(kt_pprof_locations *table, uint32_t label_index,
                                                   kt_error *error);

/* Returns the location `id`, or null if there is none. */
const kt_pprof_location *kt_pprof_locations_find(const kt_pprof_locations *table, uint64_t id);

/* Pushes the frames of `location`, leaf first. A location without functions is named after its
 * mapping. Fails as kt_profile_builder_push_label does. */
[[nodiscard]] bool kt_pprof_locations_push_frames(const kt_pprof_locations *table,
                                                  const kt_pprof_location *location,
                                                  kt_profile_builder *builder, kt_error *error);

void kt_pprof_locations_free(kt_pprof_locations *table);

/* Returns the weight unit for a value of `type` and `unit`, such as "alloc_objects" and "count". */
kt_weight_unit kt_get_pprof_unit(kt_text type, kt_text unit);

#endif
