/* Sums of spans by name and origin, or by track. */
#ifndef KT_ANALYSIS_SPAN_GROUPS_H
#define KT_ANALYSIS_SPAN_GROUPS_H

#include "format/metadata.h"
#include "index/event.h"
#include "kuitrace/query.h"

typedef struct kt_span_group {
    uint32_t name, origin; /* In a group by track, the track's id and 0. */
    uint64_t call_count, total_ticks, self_ticks, max_ticks;
    uint64_t cpu_ticks;  /* KT_ABSENT if any member lacks a CPU time. */
    uint32_t example_id; /* The longest member; the smallest id on a tie. */
} kt_span_group;

/* All zero is empty. Nothing may be added after `list` has been reordered. */
typedef struct kt_span_groups {
    KT_VECTOR(kt_span_group) list;
    /* By name id: 1 + the index of the first group with that name, or 0. Most names have one
     * origin, and their ids are dense, so most lookups end here. */
    kt_u32_vector index_by_name;
    kt_hash_map index_by_key; /* The remaining groups. */
} kt_span_groups;

/* The part of kt_span_groups_get_or_add that is not inlined. */
kt_span_group *kt_span_groups_get_or_add_slow_path(kt_span_groups *groups, uint32_t name,
                                                   uint32_t origin);

/* Returns the group of `name` and `origin` if `index_by_name` has it, or null. */
KT_INLINE kt_span_group *kt_span_groups_find_by_name(const kt_span_groups *groups, uint32_t name,
                                                     uint32_t origin) {
    if (KT_UNLIKELY(name >= groups->index_by_name.count || !groups->index_by_name.items[name]))
        return nullptr;
    kt_span_group *group = &groups->list.items[groups->index_by_name.items[name] - 1];
    return KT_LIKELY(group->origin == origin) ? group : nullptr;
}

/* Returns the group of `name` and `origin`, which is added empty if it is new, or null if memory is
 * exhausted. The pointer is valid until the next group is added. */
KT_INLINE kt_span_group *kt_span_groups_get_or_add(kt_span_groups *groups, uint32_t name,
                                                   uint32_t origin) {
    kt_span_group *group = kt_span_groups_find_by_name(groups, name, origin);
    return KT_LIKELY(group) ? group : kt_span_groups_get_or_add_slow_path(groups, name, origin);
}

/* Adds the sums of `source` to `group`. */
KT_INLINE void kt_span_group_merge(kt_span_group *group, kt_span_group source) {
    group->call_count += source.call_count;
    group->total_ticks = kt_add_saturating(group->total_ticks, source.total_ticks);
    group->self_ticks = kt_add_saturating(group->self_ticks, source.self_ticks);
    group->cpu_ticks = kt_add_saturating(group->cpu_ticks, source.cpu_ticks);
    if (KT_UNLIKELY(source.max_ticks >= group->max_ticks) &&
        (source.max_ticks > group->max_ticks || source.example_id < group->example_id)) {
        group->max_ticks = source.max_ticks;
        group->example_id = source.example_id;
    }
}

/* Merges `source` into the group with its name and origin. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_span_groups_add(kt_span_groups *groups, kt_span_group source);

/* Merges every group of `source` into `groups`. Returns false if memory is exhausted. */
[[nodiscard]] bool kt_span_groups_merge(kt_span_groups *groups, const kt_span_groups *source);

/* Leaves `groups` empty. */
void kt_span_groups_free(kt_span_groups *groups);

/* Returns a group whose only member is `span`, under its display name. */
KT_INLINE kt_span_group kt_span_group_from_span(const kt_span *span) {
    return (kt_span_group){.name = span->display_name,
                           .origin = span->origin,
                           .call_count = 1,
                           .total_ticks = span->duration_ticks,
                           .self_ticks = span->self_ticks,
                           .max_ticks = span->duration_ticks,
                           .cpu_ticks = span->cpu_ticks,
                           .example_id = span->id};
}

/* Returns the row of a group by name and origin. Its times are in ticks. */
kt_group_row kt_span_group_to_row(const kt_metadata *metadata, const kt_span_group *group);

/* Returns the row of a group by track, with an empty origin. The name of an unnamed track is
 * formatted in `buffer`. */
kt_group_row kt_track_group_to_row(const kt_metadata *metadata, const kt_span_group *group,
                                   char buffer[static KT_TRACK_NAME_BUFFER_SIZE]);

#endif
