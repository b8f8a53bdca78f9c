#include "query/spans.h"

#include "analysis/aggregate.h"

static uint64_t get_sort_value(const kt_span_group *group, kt_sort_key key) {
    switch (key) {
    case KT_BY_SELF:
        return group->self_ticks;
    case KT_BY_TOTAL:
        return group->total_ticks;
    case KT_BY_WORST:
        return group->max_ticks;
    case KT_BY_CALLS:
        return group->call_count;
    default:
        return 0;
    }
}

kt_sort_entry kt_make_group_sort_entry(const kt_metadata *metadata, const kt_span_groups *groups,
                                       size_t index, kt_sort_key key) {
    const kt_span_group *group = &groups->list.items[index];
    kt_text name = kt_metadata_get_name(metadata, group->name);
    return (kt_sort_entry){.number = get_sort_value(group, key),
                           .text = key == KT_BY_NAME ? name : (kt_text){},
                           .names = {name, kt_metadata_get_origin_name(metadata, group->origin)},
                           .tie_breakers = {group->name, group->origin},
                           .index = index};
}

/* Replaces `groups` with one unnamed group per origin. Returns false if an allocation fails. */
static bool merge_by_origin(kt_span_groups *groups) {
    kt_span_groups merged = {};
    for (size_t i = 0; i < groups->list.count; i++) {
        kt_span_group group = groups->list.items[i];
        group.name = 0;
        if (!kt_span_groups_add(&merged, group)) {
            kt_span_groups_free(&merged);
            return false;
        }
    }
    kt_span_groups_free(groups);
    *groups = merged;
    return true;
}

static kt_group_row *list_tracks(kt_query_context *context, kt_sort_key key, kt_top_k *top_k) {
    const kt_span_groups *groups = &context->aggregate.track_groups;
    kt_group_row *track_rows;
    char (*name_buffers)[KT_TRACK_NAME_BUFFER_SIZE];
    if (!KT_QUERY_ALLOCATE(context, track_rows, groups->list.count) ||
        !KT_QUERY_ALLOCATE(context, name_buffers, groups->list.count))
        return nullptr;
    for (size_t i = 0; i < groups->list.count; i++) {
        const kt_span_group *group = &groups->list.items[i];
        track_rows[i] = kt_track_group_to_row(context->metadata, group, name_buffers[i]);
        kt_text name = track_rows[i].name;
        kt_top_k_insert(top_k, (kt_sort_entry){.number = get_sort_value(group, key),
                                               .text = key == KT_BY_NAME ? name : (kt_text){},
                                               .names = {name},
                                               .tie_breakers = {group->name},
                                               .index = i});
    }
    kt_group_row *rows = kt_query_context_allocate_rows(context, top_k, sizeof *rows);
    for (size_t i = 0; rows && i < top_k->entries.count; i++)
        rows[i] = track_rows[top_k->entries.items[i].index];
    return rows;
}

kt_group_row *kt_query_list_groups(kt_query_context *context, kt_grouping grouping, kt_sort_key key,
                                   kt_top_k *top_k) {
    if (grouping == KT_GROUP_BY_TRACK)
        return list_tracks(context, key, top_k);
    kt_span_groups *groups = &context->aggregate.groups;
    if (grouping == KT_GROUP_BY_ORIGIN &&
        !kt_check_allocation(merge_by_origin(groups), context->error))
        return nullptr;
    for (size_t i = 0; i < groups->list.count; i++) {
        kt_sort_entry entry = kt_make_group_sort_entry(context->metadata, groups, i, key);
        if (grouping == KT_GROUP_BY_ORIGIN && key == KT_BY_NAME)
            entry.text = entry.names[1];
        kt_top_k_insert(top_k, entry);
    }
    kt_group_row *rows = kt_query_context_allocate_rows(context, top_k, sizeof *rows);
    for (size_t i = 0; rows && i < top_k->entries.count; i++)
        rows[i] = kt_span_group_to_row(context->metadata,
                                       &groups->list.items[top_k->entries.items[i].index]);
    return rows;
}

static bool run_grouped_query(kt_query_context *context, kt_grouping grouping, unsigned flags) {
    if (!kt_query_context_aggregate(context, flags | KT_AGGREGATE_DISPLAY_NAMES))
        return false;
    kt_top_k top_k = kt_query_context_create_top_k(context);
    kt_group_row *rows = kt_query_list_groups(context, grouping, context->query->sort, &top_k);
    context->result->base.groups = rows;
    kt_query_context_finish_list(context, &top_k);
    return rows != nullptr;
}

bool kt_query_run_spans(kt_query_context *context) {
    kt_grouping grouping = context->query->by_origin ? KT_GROUP_BY_ORIGIN : KT_GROUP_BY_NAME;
    return run_grouped_query(context, grouping, KT_AGGREGATE_GROUPS);
}

bool kt_query_run_tracks(kt_query_context *context) {
    return run_grouped_query(context, KT_GROUP_BY_TRACK, KT_AGGREGATE_TRACKS);
}
