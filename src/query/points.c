#include "query/points.h"

#include "analysis/aggregate.h"
#include "analysis/series.h"
#include "analysis/top_k.h"
#include "format/metadata.h"
#include "index/event.h"

bool kt_query_run_counters(kt_query_context *context) {
    if (!kt_query_context_aggregate(context, KT_AGGREGATE_SERIES))
        return false;
    const kt_series *series = context->aggregate.series.items;
    kt_top_k top_k = kt_query_context_create_top_k(context);
    for (size_t i = 0; i < context->aggregate.series.count; i++) {
        kt_text name = kt_metadata_get_name(context->metadata, series[i].name);
        kt_top_k_insert(&top_k, (kt_sort_entry){.text = name, .index = i});
    }
    kt_series_row *rows = kt_query_context_allocate_rows(context, &top_k, sizeof *rows);
    for (size_t i = 0; rows && i < top_k.entries.count; i++)
        rows[i] = kt_series_to_row(context->metadata, &series[top_k.entries.items[i].index],
                                   context->selection.extent.frame_count);
    context->result->base.series = rows;
    kt_query_context_finish_list(context, &top_k);
    return rows != nullptr;
}

bool kt_query_run_marks(kt_query_context *context) {
    if (!kt_query_context_aggregate(context, KT_AGGREGATE_MARKS))
        return false;
    const kt_metadata *metadata = context->metadata;
    const kt_point *marks = context->aggregate.marks.items;
    kt_top_k top_k = kt_query_context_create_top_k(context);
    for (size_t i = 0; i < context->aggregate.marks.count; i++) {
        kt_sort_entry entry = {.tie_breakers = {marks[i].time_ticks, marks[i].track}, .index = i};
        if (context->query->sort == KT_BY_NAME)
            entry.text = kt_metadata_get_name(metadata, marks[i].name);
        else
            entry.number = marks[i].time_ticks;
        kt_top_k_insert(&top_k, entry);
    }
    kt_mark_row *rows = kt_query_context_allocate_rows(context, &top_k, sizeof *rows);
    for (size_t i = 0; rows && i < top_k.entries.count; i++) {
        const kt_point *mark = &marks[top_k.entries.items[i].index];
        rows[i] = (kt_mark_row){.name = kt_metadata_get_name(metadata, mark->name),
                                .track = kt_metadata_get_track_name(metadata, mark->track),
                                .at_us = mark->time_ticks};
    }
    context->result->base.marks = rows;
    kt_query_context_finish_list(context, &top_k);
    return rows != nullptr;
}
