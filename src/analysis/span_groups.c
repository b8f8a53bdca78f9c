#include "analysis/span_groups.h"

#include "base/text.h"

/* Bounds `index_by_name`, since a span may use any id without defining it. */
static constexpr uint32_t MAX_DIRECT_NAME = (1 << 20) - 1;

/* Makes the next item of `list` findable. Returns false if memory is exhausted. */
static bool index_new_group(kt_span_groups *groups, uint32_t name, uint32_t origin) {
    uint32_t index = (uint32_t)groups->list.count;
    kt_u32_vector *index_by_name = &groups->index_by_name;
    if (name > MAX_DIRECT_NAME || (name < index_by_name->count && index_by_name->items[name]))
        return kt_hash_map_put(&groups->index_by_key, kt_pack_u32_pair(name, origin), index);
    if (!KT_VECTOR_EXTEND(*index_by_name, name + 1))
        return false;
    index_by_name->items[name] = index + 1;
    return true;
}

kt_span_group *kt_span_groups_get_or_add_slow_path(kt_span_groups *groups, uint32_t name,
                                                   uint32_t origin) {
    uint32_t index = kt_hash_map_get(&groups->index_by_key, kt_pack_u32_pair(name, origin));
    if (index != KT_NONE)
        return &groups->list.items[index];
    if (!KT_VECTOR_RESERVE(groups->list, 1) || !index_new_group(groups, name, origin))
        return nullptr;
    kt_span_group *group = &groups->list.items[groups->list.count++];
    *group = (kt_span_group){.name = name, .origin = origin, .example_id = UINT32_MAX};
    return group;
}

bool kt_span_groups_add(kt_span_groups *groups, kt_span_group source) {
    kt_span_group *group = kt_span_groups_get_or_add(groups, source.name, source.origin);
    if (!group)
        return false;
    kt_span_group_merge(group, source);
    return true;
}

bool kt_span_groups_merge(kt_span_groups *groups, const kt_span_groups *source) {
    for (size_t i = 0; i < source->list.count; i++)
        if (!kt_span_groups_add(groups, source->list.items[i]))
            return false;
    return true;
}

void kt_span_groups_free(kt_span_groups *groups) {
    KT_VECTOR_FREE(groups->list);
    KT_VECTOR_FREE(groups->index_by_name);
    kt_hash_map_free(&groups->index_by_key);
}

static kt_group_row make_row(const kt_span_group *group, kt_text name, kt_text origin) {
    return (kt_group_row){.name = name,
                          .origin = origin,
                          .calls = group->call_count,
                          .total_us = group->total_ticks,
                          .self_us = group->self_ticks,
                          .worst_us = group->max_ticks,
                          .cpu_us = group->cpu_ticks,
                          .example_id = group->example_id};
}

kt_group_row kt_span_group_to_row(const kt_metadata *metadata, const kt_span_group *group) {
    return make_row(group, kt_metadata_get_name(metadata, group->name),
                    kt_metadata_get_origin_name(metadata, group->origin));
}

kt_group_row kt_track_group_to_row(const kt_metadata *metadata, const kt_span_group *group,
                                   char buffer[static KT_TRACK_NAME_BUFFER_SIZE]) {
    return make_row(group, kt_metadata_get_track_display_name(metadata, group->name, buffer),
                    KT_TEXT(""));
}
