#include "import/profile/pprof_locations.h"

#include "base/memory.h"
#include "base/text_scan.h"
#include "import/profile/symbols.h"

bool kt_pprof_locations_add_mapping(kt_pprof_locations *table, kt_profile_builder *builder,
                                    uint64_t id, kt_text path, kt_error *error) {
    if (!path.size)
        return true;
    kt_output buffer;
    kt_output_init(&buffer);
    kt_text parts[] = {KT_TEXT("["), kt_text_get_basename(path), KT_TEXT("]")};
    uint32_t label_index =
        kt_intern_name_parts(builder, &buffer, parts, KT_ARRAY_LENGTH(parts), error);
    kt_output_free(&buffer);
    if (label_index == KT_NONE)
        return false;
    return kt_check_allocation(kt_hash_map_put(&table->label_by_mapping_id, id, label_index),
                               error);
}

bool kt_pprof_locations_add_location(kt_pprof_locations *table, uint64_t id, uint64_t mapping_id,
                                     kt_error *error) {
    if (!kt_hash_map_put(&table->index_by_id, id, (uint32_t)table->locations.count) ||
        !KT_VECTOR_PUSH(table->locations, (kt_pprof_location){mapping_id, table->labels.count, 0}))
        return kt_fail_memory(error);
    return true;
}

bool kt_pprof_locations_add_function(kt_pprof_locations *table, uint32_t label_index,
                                     kt_error *error) {
    if (label_index == KT_NONE)
        return false;
    if (!KT_VECTOR_PUSH(table->labels, label_index))
        return kt_fail_memory(error);
    KT_VECTOR_LAST(table->locations).label_count++;
    return true;
}

const kt_pprof_location *kt_pprof_locations_find(const kt_pprof_locations *table, uint64_t id) {
    uint32_t index = kt_hash_map_get(&table->index_by_id, id);
    return index == KT_NONE ? nullptr : &table->locations.items[index];
}

bool kt_pprof_locations_push_frames(const kt_pprof_locations *table,
                                    const kt_pprof_location *location, kt_profile_builder *builder,
                                    kt_error *error) {
    if (!location->label_count) {
        uint32_t label_index = kt_hash_map_get(&table->label_by_mapping_id, location->mapping_id);
        return label_index == KT_NONE
                   ? kt_profile_builder_push_name(builder, KT_TEXT("<unknown>"), error)
                   : kt_profile_builder_push_label(builder, label_index, error);
    }
    for (size_t i = 0; i < location->label_count; i++)
        if (!kt_profile_builder_push_label(
                builder, table->labels.items[location->first_label_index + i], error))
            return false;
    return true;
}

void kt_pprof_locations_free(kt_pprof_locations *table) {
    KT_VECTOR_FREE(table->locations);
    KT_VECTOR_FREE(table->labels);
    kt_hash_map_free(&table->index_by_id);
    kt_hash_map_free(&table->label_by_mapping_id);
}

kt_weight_unit kt_get_pprof_unit(kt_text type, kt_text unit) {
    if (!unit.size || kt_text_equals(unit, KT_TEXT("count")))
        unit = kt_text_ends_with(type, KT_TEXT("_objects")) ? KT_TEXT("objects") : type;
    return kt_weight_unit_parse(unit, type);
}
