#include "query/context.h"

static bool validate_text_list(const kt_text *texts, size_t count, const char *field_name,
                               kt_error *error) {
    if (count && !texts)
        return kt_fail(error, KT_ERR_ARGUMENT, "query.filter.%s is null, but its count is %zu",
                       field_name, count);
    for (size_t i = 0; i < count; i++)
        if (texts[i].size && !texts[i].data)
            return kt_fail(error, KT_ERR_ARGUMENT,
                           "query.filter.%s[%zu].data is null, but its size is %zu", field_name, i,
                           texts[i].size);
    return true;
}

static bool validate_arguments(const kt_recording *recording, const kt_span_filter *filter,
                               kt_error *error) {
    if (!kt_check_not_null(recording, "recording", error))
        return false;
    if (filter->name.size && !filter->name.data)
        return kt_fail(error, KT_ERR_ARGUMENT,
                       "query.filter.name.data is null, but its size is %zu", filter->name.size);
    return validate_text_list(filter->origins, filter->origin_count, "origins", error) &&
           validate_text_list(filter->hidden, filter->hidden_count, "hidden", error);
}

static kt_query_result *create_result(const kt_recording *recording, const kt_query *query,
                                      kt_error *error) {
    kt_query_result *result = kt_allocate(1, sizeof *result, error);
    if (!result)
        return nullptr;
    result->recording = recording;
    result->base = (kt_result){
        .query = *query, .recording = kt_recording_get_info(recording), .matched = 1, .count = 1};
    return result;
}

kt_query_result *kt_query_run_handler(const kt_recording *recording, const kt_query *query,
                                      kt_query_handler handler, kt_aggregate *aggregate,
                                      kt_error *error) {
    if (!validate_arguments(recording, &query->filter, error))
        return nullptr;
    kt_query_result *result = create_result(recording, query, error);
    if (!result)
        return nullptr;
    kt_query_context context = {.result = result,
                                .query = &result->base.query,
                                .recording = recording,
                                .metadata = &recording->metadata,
                                .error = error};
    bool has_succeeded =
        kt_selection_init(recording, &query->scope, &context.selection, error) && handler(&context);
    result->base.extent = context.selection.extent;
    kt_selection_free(&context.selection);
    if (has_succeeded && aggregate)
        *aggregate = context.aggregate;
    else
        kt_aggregate_free(&context.aggregate);
    if (has_succeeded)
        return result;
    kt_query_result_free(result);
    return nullptr;
}

bool kt_query_context_select_frame(kt_query_context *context, uint64_t frame_number) {
    kt_scope *scope = &context->result->base.query.scope;
    *scope = kt_make_frame_scope(frame_number);
    kt_selection_free(&context->selection);
    return kt_selection_init(context->recording, scope, &context->selection, context->error);
}

bool kt_query_context_aggregate(kt_query_context *context, unsigned flags) {
    return kt_aggregate_compute(&context->aggregate, &context->selection, flags,
                                &context->query->filter, context->error);
}

kt_top_k kt_query_context_create_top_k(const kt_query_context *context) {
    return (kt_top_k){.limit = context->query->limit, .is_descending = context->query->descending};
}

void *kt_query_context_allocate_rows(kt_query_context *context, kt_top_k *top_k, size_t row_size) {
    void *rows = nullptr;
    if (kt_top_k_finish(top_k))
        rows = kt_arena_allocate(&context->result->arena, top_k->entries.count, row_size);
    return kt_check_allocation(rows, context->error) ? rows : nullptr;
}

void kt_query_context_finish_list(kt_query_context *context, kt_top_k *top_k) {
    context->result->base.matched = top_k->inserted_count;
    context->result->base.count = top_k->entries.count;
    kt_top_k_free(top_k);
}
