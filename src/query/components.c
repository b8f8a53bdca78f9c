#include "query/components.h"

#include "analysis/aggregate.h"
#include "analysis/span_groups.h"
#include "analysis/top_k.h"
#include "format/metadata.h"
#include "index/event.h"
#include "index/recording.h"

/* A label copies two names, so a small file that combines a long name with many others would
 * otherwise need gigabytes. kui's answers and reasons are short phrases. */
static constexpr size_t MAX_LABEL_PART_SIZE = 256;
static constexpr size_t NODE_KEY_DIGITS = 16;

/* How often one component was not replayed for one reason. */
typedef struct reason_count {
    uint32_t component_index, label_index;
    uint64_t count;
} reason_count;

/* The functions on it return false only if an allocation fails. */
typedef struct component_table {
    const kt_recording *recording;
    KT_VECTOR(kt_component_row) components;
    KT_VECTOR(reason_count) reasons;
    kt_hash_map component_index_by_name, reason_index_by_key;
    kt_string_table labels;
    kt_output label_buffer;
} component_table;

/* Turns "hover 00c0ffee00c0ffee" into "hover", so that all nodes count as one reason. */
static kt_text strip_node_key(kt_text reason) {
    if (reason.size <= NODE_KEY_DIGITS)
        return reason;
    size_t prefix_size = reason.size - NODE_KEY_DIGITS - 1;
    bool has_key = reason.data[prefix_size] == ' ' &&
                   strspn(reason.data + prefix_size + 1, "0123456789abcdef") == NODE_KEY_DIGITS;
    return has_key ? (kt_text){reason.data, prefix_size} : reason;
}

static void write_label_part(kt_output *label, kt_text part) {
    size_t size = kt_min(part.size, MAX_LABEL_PART_SIZE);
    while (size < part.size && (part.data[size] & 0xC0) == 0x80) /* A UTF-8 continuation byte. */
        size--;
    kt_output_write_bytes(label, part.data, size);
    kt_output_write_string(label, size < part.size ? "…" : "");
}

/* Returns the index of "ANSWER: WHY" in `table->labels`, or KT_NONE. */
static uint32_t intern_label(component_table *table, const kt_placement_count *placement) {
    const kt_metadata *metadata = &table->recording->metadata;
    kt_output *label = &table->label_buffer;
    kt_text why = strip_node_key(kt_metadata_get_name(metadata, placement->why));
    kt_output_clear(label);
    write_label_part(label, kt_metadata_get_name(metadata, placement->answer));
    kt_output_write_string(label, why.size ? ": " : "");
    write_label_part(label, why);
    if (label->has_failed)
        return KT_NONE;
    return kt_string_table_intern(&table->labels, kt_output_get_text(label));
}

static bool add_reason(component_table *table, uint32_t component_index,
                       const kt_placement_count *placement) {
    uint32_t label_index = intern_label(table, placement);
    if (label_index == KT_NONE)
        return false;
    uint32_t index = kt_hash_map_get_or_assign_id(&table->reason_index_by_key,
                                                  kt_pack_u32_pair(component_index, label_index));
    if (index == KT_NONE || !KT_VECTOR_EXTEND(table->reasons, index + 1))
        return false;
    reason_count *reason = &table->reasons.items[index];
    *reason = (reason_count){component_index, label_index, reason->count + placement->count};
    return true;
}

static bool add_placement_count(component_table *table, const kt_placement_count *placement) {
    const kt_metadata *metadata = &table->recording->metadata;
    uint32_t index =
        kt_hash_map_get_or_assign_id(&table->component_index_by_name,
                                     kt_metadata_get_name_index(metadata, placement->component));
    if (index == KT_NONE || !KT_VECTOR_EXTEND(table->components, index + 1))
        return false;
    kt_component_row *row = &table->components.items[index];
    row->name = kt_metadata_get_name(metadata, placement->component);
    row->placed += placement->count;
    if (kt_recording_get_name_role(table->recording, placement->answer) == KT_ROLE_REPLAYED) {
        row->replayed += placement->count;
        return true;
    }
    row->fresh += placement->count;
    return add_reason(table, index, placement);
}

static void add_span_time(component_table *table, const kt_span_group *group) {
    uint32_t name_index = kt_metadata_get_name_index(&table->recording->metadata, group->name);
    uint32_t index = kt_hash_map_get(&table->component_index_by_name, name_index);
    if (index >= table->components.count)
        return;
    kt_component_row *row = &table->components.items[index];
    row->total_us = kt_add_saturating(row->total_us, group->total_ticks);
}

static int compare_reasons(const void *left, const void *right) {
    const reason_count *a = left, *b = right;
    if (a->component_index != b->component_index)
        return KT_COMPARE(a->component_index, b->component_index);
    if (a->count != b->count)
        return KT_COMPARE(b->count, a->count);
    return KT_COMPARE(a->label_index, b->label_index);
}

/* Copies the reasons to `arena`, and points each component at its own. */
static bool attach_reasons(component_table *table, kt_arena *arena) {
    kt_count_row *rows;
    if (!KT_ARENA_ALLOCATE(arena, rows, table->reasons.count))
        return false;
    KT_VECTOR_SORT(table->reasons, compare_reasons);
    for (size_t i = 0; i < table->reasons.count; i++) {
        const reason_count *reason = &table->reasons.items[i];
        kt_component_row *component = &table->components.items[reason->component_index];
        if (!component->reason_count++)
            component->reasons = &rows[i];
        rows[i] = (kt_count_row){.name = kt_string_table_get(&table->labels, reason->label_index),
                                 .count = (int64_t)reason->count};
        if (!kt_arena_copy_text(arena, &rows[i].name))
            return false;
    }
    return true;
}

static bool fill_table(component_table *table, const kt_aggregate *aggregate, kt_arena *arena) {
    for (size_t i = 0; i < aggregate->placement_counts.count; i++)
        if (!add_placement_count(table, &aggregate->placement_counts.items[i]))
            return false;
    for (size_t i = 0; i < aggregate->groups.list.count; i++)
        add_span_time(table, &aggregate->groups.list.items[i]);
    return attach_reasons(table, arena);
}

static bool list_components(kt_query_context *context, const component_table *table) {
    kt_sort_key key = context->query->sort;
    kt_top_k top_k = kt_query_context_create_top_k(context);
    for (size_t i = 0; i < table->components.count; i++) {
        const kt_component_row *row = &table->components.items[i];
        const uint64_t values[KT_SORT_KEY_COUNT] = {[KT_BY_FRESH] = row->fresh,
                                                    [KT_BY_PLACED] = row->placed,
                                                    [KT_BY_TOTAL] = row->total_us};
        kt_top_k_insert(&top_k, (kt_sort_entry){.number = values[key],
                                                .text = key == KT_BY_NAME ? row->name : (kt_text){},
                                                .names = {row->name},
                                                .index = i});
    }
    kt_component_row *rows = kt_query_context_allocate_rows(context, &top_k, sizeof *rows);
    for (size_t i = 0; rows && i < top_k.entries.count; i++)
        rows[i] = table->components.items[top_k.entries.items[i].index];
    context->result->base.components = rows;
    kt_query_context_finish_list(context, &top_k);
    return rows != nullptr;
}

bool kt_query_run_components(kt_query_context *context) {
    if (!kt_query_context_aggregate(context, KT_AGGREGATE_PLACEMENTS | KT_AGGREGATE_GROUPS |
                                                 KT_AGGREGATE_DISPLAY_NAMES))
        return false;
    component_table table = {.recording = context->recording};
    kt_output_init(&table.label_buffer);
    bool has_succeeded = fill_table(&table, &context->aggregate, &context->result->arena)
                             ? list_components(context, &table)
                             : kt_fail_memory(context->error);
    KT_VECTOR_FREE(table.components);
    KT_VECTOR_FREE(table.reasons);
    kt_hash_map_free(&table.component_index_by_name);
    kt_hash_map_free(&table.reason_index_by_key);
    kt_string_table_free(&table.labels);
    kt_output_free(&table.label_buffer);
    return has_succeeded;
}
