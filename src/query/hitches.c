#include "query/hitches.h"

#include "analysis/aggregate.h"
#include "format/metadata.h"
#include "index/recording.h"
#include "query/result.h"
#include "timeline/stall.h"
#include "timeline/trailing_stall.h"

/* All zero is empty. */
typedef struct hitch_table {
    KT_VECTOR(kt_hitch_row) rows;
    kt_hash_map index_by_cause;
} hitch_table;

/* Spans whose names have equal text are one cause, whatever their origins. */
static uint64_t get_cause_key(const kt_metadata *metadata, const kt_stall_cause *cause) {
    bool is_span = cause->kind == KT_STALL_CAUSE_SPAN;
    return kt_pack_u32_pair(cause->kind,
                            is_span ? kt_metadata_get_name_index(metadata, cause->name) : 0);
}

static bool group_hitches(kt_query_context *context, hitch_table *table) {
    const kt_recording *recording = context->recording;
    kt_query_result *result = context->result;
    result->hitch_count = context->aggregate.hitches.count;
    for (size_t i = 0; i < result->hitch_count; i++) {
        const kt_hitch *hitch = &context->aggregate.hitches.items[i];
        uint32_t index = kt_hash_map_get_or_assign_id(
            &table->index_by_cause, get_cause_key(context->metadata, &hitch->cause));
        if (index == KT_NONE || !KT_VECTOR_EXTEND(table->rows, index + 1))
            return kt_fail_memory(context->error);
        uint64_t lost_ticks = hitch->stall_ticks - recording->budget_ticks;
        result->lost_ticks = kt_add_saturating(result->lost_ticks, lost_ticks);
        kt_hitch_row *row = &table->rows.items[index];
        row->cause = kt_stall_cause_get_name(recording, &hitch->cause);
        row->frames++;
        row->lost_us = kt_add_saturating(row->lost_us, lost_ticks);
        if (hitch->stall_ticks > row->worst_us) {
            row->worst_us = hitch->stall_ticks;
            row->worst_frame = kt_recording_get_frame(recording, hitch->frame_index)->number;
        }
    }
    return true;
}

static kt_hitch_row *rank_causes(kt_query_context *context, const hitch_table *table,
                                 kt_sort_key key, kt_top_k *top_k) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const kt_hitch_row *row = &table->rows.items[i];
        const uint64_t values[KT_SORT_KEY_COUNT] = {[KT_BY_LOST] = row->lost_us,
                                                    [KT_BY_FRAMES] = row->frames,
                                                    [KT_BY_WORST] = row->worst_us};
        kt_top_k_insert(top_k, (kt_sort_entry){.number = values[key],
                                               .text = key == KT_BY_NAME ? row->cause : (kt_text){},
                                               .names = {row->cause},
                                               .index = i});
    }
    kt_hitch_row *rows = kt_query_context_allocate_rows(context, top_k, sizeof *rows);
    for (size_t i = 0; rows && i < kt_min(top_k->entries.count, table->rows.count); i++)
        rows[i] = table->rows.items[top_k->entries.items[i].index];
    return rows;
}

static bool add_trailing_stall(kt_query_context *context) {
    if (!context->selection.is_unfiltered || !context->selection.extent.frame_count)
        return true;
    kt_stall stall;
    if (!kt_compute_trailing_stall(context->recording, &stall, context->error))
        return false;
    if (kt_stall_is_hitch(context->recording, stall.ticks))
        context->result->trailing_stall = stall;
    return true;
}

kt_hitch_row *kt_query_list_hitches(kt_query_context *context, kt_sort_key key, kt_top_k *top_k) {
    hitch_table table = {};
    kt_hitch_row *rows = add_trailing_stall(context) && group_hitches(context, &table)
                             ? rank_causes(context, &table, key, top_k)
                             : nullptr;
    KT_VECTOR_FREE(table.rows);
    kt_hash_map_free(&table.index_by_cause);
    return rows;
}

bool kt_query_run_hitches(kt_query_context *context) {
    if (!kt_query_context_aggregate(context, KT_AGGREGATE_FRAMES | KT_AGGREGATE_STALLS |
                                                 KT_AGGREGATE_DISPLAY_NAMES))
        return false;
    kt_top_k top_k = kt_query_context_create_top_k(context);
    kt_hitch_row *rows = kt_query_list_hitches(context, context->query->sort, &top_k);
    context->result->base.hitches = rows;
    kt_query_context_finish_list(context, &top_k);
    return rows != nullptr;
}
