#include "timeline/stack_table.h"

static uint32_t intern_by_text(kt_stack_table *table, const kt_metadata *metadata,
                               uint32_t parent_index, const kt_span *span) {
    bool is_root = parent_index == KT_NONE;
    kt_stack stack = {.parent = parent_index,
                      .name = span->display_name,
                      .origin = span->origin,
                      .track = is_root ? span->track : table->stacks.items[parent_index].track};
    uint32_t label_id = kt_hash_map_get_or_assign_id(
        &table->label_ids, kt_pack_u32_pair(kt_metadata_get_name_index(metadata, stack.name),
                                            kt_metadata_get_origin_index(metadata, stack.origin)));
    if (label_id == KT_NONE)
        return KT_NONE;
    /* A root's key has its track instead of a parent, and the lowest bit set. */
    uint64_t key = kt_pack_u32_pair(is_root ? stack.track : parent_index, label_id << 1 | is_root);
    uint32_t index = kt_hash_map_get_or_assign_id(&table->stack_ids, key);
    if (index == table->stacks.count && !KT_VECTOR_PUSH(table->stacks, stack))
        return KT_NONE;
    return index;
}

uint32_t kt_stack_table_intern(kt_stack_table *table, const kt_metadata *metadata,
                               uint32_t parent_index, const kt_span *span) {
    uint32_t hash = span->display_name + 37 * parent_index;
    uint32_t *index = &table->cached_indexes[hash % KT_ARRAY_LENGTH(table->cached_indexes)];
    if (*index < table->stacks.count) {
        const kt_stack *stack = &table->stacks.items[*index];
        if (stack->name == span->display_name && stack->origin == span->origin &&
            stack->parent == parent_index &&
            (parent_index != KT_NONE || stack->track == span->track))
            return *index;
    }
    *index = intern_by_text(table, metadata, parent_index, span);
    return *index;
}

void kt_stack_table_free(kt_stack_table *table) {
    KT_VECTOR_FREE(table->stacks);
    kt_hash_map_free(&table->label_ids);
    kt_hash_map_free(&table->stack_ids);
}
