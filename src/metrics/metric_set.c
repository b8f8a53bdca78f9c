#include "metrics/metric_set.h"

#include "base/hash_map.h"
#include "base/memory.h"
#include "kuitrace/limits.h"

#include <inttypes.h>
#include <math.h>

kt_metric_group *kt_metric_set_add_group(kt_metric_set *set, kt_metric_family family, kt_text name,
                                         kt_text origin, kt_error *error) {
    kt_metric_group group = {.name = name, .origin = origin, .family = family};
    size_t value_count = kt_metric_family_get_size(family);
    if (!KT_ARENA_ALLOCATE(&set->arena, group.values, value_count) ||
        !KT_VECTOR_PUSH(set->groups, group)) {
        kt_fail_memory(error);
        return nullptr;
    }
    for (size_t i = 0; i < value_count; i++)
        group.values[i] = NAN;
    return &KT_VECTOR_LAST(set->groups);
}

bool kt_metric_set_check_name_size(const kt_metric_set *set, kt_error *error) {
    uint64_t size = 0;
    for (size_t i = 0; i < set->groups.count; i++)
        size += set->groups.items[i].name.size + set->groups.items[i].origin.size;
    if (size <= KT_MAX_ROW_NAME_BYTES)
        return true;
    return kt_fail(error, KT_ERR_LIMIT,
                   "the row names of one input have %" PRIu64 " bytes, past the limit of %u", size,
                   KT_MAX_ROW_NAME_BYTES);
}

/* Copies each distinct origin once, since any number of groups can share a long one. `first_groups`
 * maps the address of a borrowed origin to the first group that had it. */
static bool copy_subject(kt_metric_set *set, size_t group_index, kt_hash_map *first_groups) {
    kt_metric_group *group = &set->groups.items[group_index];
    if (!kt_arena_copy_text(&set->arena, &group->name))
        return false;
    uint64_t key = (uintptr_t)group->origin.data;
    uint32_t first_index = kt_hash_map_get(first_groups, key);
    if (first_index != KT_NONE &&
        set->groups.items[first_index].origin.size == group->origin.size) {
        group->origin = set->groups.items[first_index].origin;
        return true;
    }
    return kt_hash_map_put(first_groups, key, (uint32_t)group_index) &&
           kt_arena_copy_text(&set->arena, &group->origin);
}

bool kt_metric_set_copy_subjects(kt_metric_set *set, kt_error *error) {
    if (!kt_metric_set_check_name_size(set, error))
        return false;
    kt_hash_map first_groups = {};
    size_t copied_count = 0;
    while (copied_count < set->groups.count && copy_subject(set, copied_count, &first_groups))
        copied_count++;
    kt_hash_map_free(&first_groups);
    return kt_check_allocation(copied_count == set->groups.count, error);
}

bool kt_metric_set_add_summary(kt_metric_set *set, kt_metric_group *group, kt_metric_id id,
                               const kt_sample_summary *summary, kt_error *error) {
    if (!group->summaries &&
        !KT_ARENA_ALLOCATE(&set->arena, group->summaries, kt_metric_family_get_size(group->family)))
        return kt_fail_memory(error);
    kt_sample_summary *copy;
    float *batches;
    if (!KT_ARENA_ALLOCATE(&set->arena, copy, 1) ||
        !KT_ARENA_ALLOCATE(&set->arena, batches, summary->batch_count))
        return kt_fail_memory(error);
    for (size_t i = 0; i < summary->batch_count; i++)
        batches[i] = summary->batches[i];
    *copy = *summary;
    copy->batches = batches;
    group->summaries[id - kt_metric_family_table[group->family].first_id] = copy;
    return true;
}

void kt_metric_set_free(kt_metric_set *set) {
    KT_VECTOR_FREE(set->groups);
    kt_arena_free(&set->arena);
    *set = (kt_metric_set){};
}

double kt_metric_group_get_value(const kt_metric_group *group, kt_metric_id id) {
    return group ? group->values[id - kt_metric_family_table[group->family].first_id] : NAN;
}

const kt_sample_summary *kt_metric_group_get_summary(const kt_metric_group *group,
                                                     kt_metric_id id) {
    if (!group || !group->summaries)
        return nullptr;
    return group->summaries[id - kt_metric_family_table[group->family].first_id];
}

void kt_metric_group_write_row_name(kt_output *output, const kt_metric_group *group,
                                    kt_metric_id id) {
    const kt_metric_label *label = &kt_metric_catalog[id].row_label;
    kt_output_write_string(output, label->prefix);
    kt_output_write_text(output, group->name);
    if (group->family == KT_FAMILY_SPAN) {
        kt_output_write_string(output, " [");
        kt_output_write_text(output, group->origin);
        kt_output_write_char(output, ']');
    }
    kt_output_write_string(output, label->suffix);
}
