/* Span ids are in no order, so one scan of the file finds the span and its children, and records
 * the range of ids in each block. Finding an ancestor then reads only a block or two. */
#include "query/span_detail.h"

#include "base/progress.h"
#include "index/block_reader.h"
#include "index/event.h"
#include "index/recording.h"
#include "query/frame_detail.h"
#include "query/frame_spans.h"
#include "timeline/event_iterator.h"
#include "timeline/placement_matcher.h"

#include <inttypes.h>

typedef struct id_range {
    uint32_t min_id, max_id;
} id_range;

static constexpr id_range EMPTY_ID_RANGE = {UINT32_MAX, 0};

/* Every function on it that returns false has set `context->error`. */
typedef struct span_search {
    kt_query_context *context;
    kt_span_vector block_spans; /* Of the block that was read last. */
    id_range *block_id_ranges;  /* Emptied once the block's spans are cached. */
    id_range recording_id_range;
    kt_span_vector cached_spans; /* Of spans that share an id, the last in span order. */
    kt_hash_map cache_index_by_id;
    kt_span_vector children;
} span_search;

static bool read_block_spans(span_search *search, size_t block_index) {
    kt_error *error = search->context->error;
    kt_record_iterator iterator;
    kt_record_iterator_init(&iterator, search->context->recording, block_index, block_index + 1);
    search->block_spans.count = 0;
    bool is_allocated = true;
    kt_read status = KT_READ_RECORD;
    for (kt_record record; is_allocated && status == KT_READ_RECORD;) {
        status = kt_record_iterator_read_next(&iterator, &record, error);
        if (status == KT_READ_RECORD && record.kind == KT_SPAN)
            is_allocated = kt_span_vector_push_record(&search->block_spans, &record.span,
                                                      record.time_us, record.offset);
    }
    kt_record_iterator_free(&iterator);
    return kt_check_allocation(is_allocated, error) && status == KT_READ_END;
}

static bool cache_span(span_search *search, const kt_span *span) {
    uint32_t index = kt_hash_map_get_or_assign_id(&search->cache_index_by_id, span->id);
    if (index >= search->cached_spans.count)
        return kt_check_allocation(index != KT_NONE && KT_VECTOR_PUSH(search->cached_spans, *span),
                                   search->context->error);
    if (kt_span_is_before(&search->cached_spans.items[index], span))
        search->cached_spans.items[index] = *span;
    return true;
}

static void extend_id_range(id_range *range, uint32_t id) {
    range->min_id = (uint32_t)kt_min(range->min_id, id);
    range->max_id = (uint32_t)kt_max(range->max_id, id);
}

/* Caches the span with `id`, collects its children, and sets the id ranges. */
static bool scan_blocks(span_search *search, uint64_t id) {
    const kt_recording *recording = search->context->recording;
    size_t block_count = kt_recording_get_block_count(recording);
    for (size_t block_index = 0; block_index < block_count; block_index++) {
        if (!read_block_spans(search, block_index))
            return false;
        search->block_id_ranges[block_index] = EMPTY_ID_RANGE;
        for (size_t i = 0; i < search->block_spans.count; i++) {
            const kt_span *span = &search->block_spans.items[i];
            extend_id_range(&search->block_id_ranges[block_index], span->id);
            extend_id_range(&search->recording_id_range, span->id);
            if (span->id == id && !cache_span(search, span))
                return false;
            if (span->id != id && span->parent == id && !KT_VECTOR_PUSH(search->children, *span))
                return kt_fail_memory(search->context->error);
        }
        kt_progress_report(&recording->progress, "searching", block_index, block_count);
    }
    return true;
}

/* Sets `*span` to the span with `id`, valid until the next call, or to null if there is none. */
static bool find_span(span_search *search, uint32_t id, const kt_span **span) {
    size_t block_count = kt_recording_get_block_count(search->context->recording);
    for (size_t block_index = 0; block_index < block_count; block_index++) {
        id_range *range = &search->block_id_ranges[block_index];
        if (id < range->min_id || id > range->max_id)
            continue;
        *range = EMPTY_ID_RANGE;
        if (!read_block_spans(search, block_index))
            return false;
        for (size_t i = 0; i < search->block_spans.count; i++)
            if (!cache_span(search, &search->block_spans.items[i]))
                return false;
    }
    uint32_t index = kt_hash_map_get(&search->cache_index_by_id, id);
    *span = index == KT_NONE ? nullptr : &search->cached_spans.items[index];
    return true;
}

/* Sets `*rows` to the rows of `spans`, whose self times are unknown. */
static bool make_unmeasured_rows(kt_query_context *context, const kt_span_vector *spans,
                                 kt_span_row **rows) {
    if (!KT_QUERY_ALLOCATE(context, *rows, spans->count))
        return false;
    for (size_t i = 0; i < spans->count; i++) {
        (*rows)[i] = kt_make_span_row(context->metadata, &spans->items[i]);
        (*rows)[i].self_us = KT_ABSENT;
    }
    return true;
}

/* Stops at a missing parent, at another track, and at an id in `visited_ids`, which is a cycle. */
static bool collect_ancestors(span_search *search, kt_span span, kt_span_vector *ancestors,
                              kt_hash_map *visited_ids) {
    while (span.parent) {
        if (!kt_hash_map_put(visited_ids, span.id, 0))
            return kt_fail_memory(search->context->error);
        const kt_span *parent;
        if (!find_span(search, span.parent, &parent))
            return false;
        if (!parent || parent->track != span.track ||
            kt_hash_map_get(visited_ids, parent->id) != KT_NONE)
            break;
        span = *parent;
        if (!KT_VECTOR_PUSH(*ancestors, span))
            return kt_fail_memory(search->context->error);
    }
    return true;
}

static bool add_ancestors(span_search *search, const kt_span *span, kt_span_detail *detail) {
    kt_span_vector ancestors = {};
    kt_hash_map visited_ids = {};
    bool has_succeeded = collect_ancestors(search, *span, &ancestors, &visited_ids) &&
                         make_unmeasured_rows(search->context, &ancestors, &detail->ancestors);
    detail->span.depth = (uint32_t)ancestors.count;
    KT_VECTOR_FREE(ancestors);
    kt_hash_map_free(&visited_ids);
    return has_succeeded;
}

static void copy_matching_span(kt_span *span, const kt_span *candidates, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (candidates[i].offset == span->offset)
            *span = candidates[i];
}

/* Sets the self time and the display name of `span`. */
static bool measure_span(kt_query_context *context, kt_span *span) {
    kt_event_iterator_options options = {.from_ticks = span->start_ticks,
                                         .to_ticks = span->start_ticks + 1,
                                         .has_display_names = true};
    kt_event_iterator *iterator =
        kt_event_iterator_open(context->recording, &options, context->error);
    if (!iterator)
        return false;
    for (kt_event_batch batch; kt_event_iterator_next(iterator, &batch);) {
        copy_matching_span(span, batch.main_spans, batch.main_span_count);
        copy_matching_span(span, batch.other_spans, batch.other_span_count);
    }
    return kt_event_iterator_close(iterator);
}

/* A span that has a component's name is paired with the first placement from its end on. */
static bool add_placement(kt_query_context *context, const kt_span *span, kt_span_detail *detail) {
    if (span->display_name == span->name)
        return true;
    uint64_t end_ticks = kt_span_get_end_ticks(span);
    uint64_t max_delay_ticks =
        kt_convert_us_to_ticks(KT_PLACEMENT_MAX_DELAY_US, context->recording->ticks_per_us);
    kt_event_iterator_options options = {.from_ticks = end_ticks,
                                         .to_ticks =
                                             kt_add_saturating(end_ticks, max_delay_ticks + 1),
                                         .is_main_track_only = true};
    kt_event_iterator *iterator =
        kt_event_iterator_open(context->recording, &options, context->error);
    if (!iterator)
        return false;
    for (kt_event_batch batch; kt_event_iterator_next(iterator, &batch);) {
        for (size_t i = 0; !detail->paired && i < batch.point_count; i++) {
            detail->paired = batch.points[i].kind == KT_PLACEMENT;
            if (detail->paired)
                detail->placement = kt_make_placement_row(context->metadata, &batch.points[i]);
        }
    }
    return kt_event_iterator_close(iterator);
}

static int compare_span_ids(const void *left, const void *right) {
    const kt_span *a = left, *b = right;
    return a->id != b->id ? KT_COMPARE(a->id, b->id) : KT_COMPARE(a->offset, b->offset);
}

static bool build_detail(span_search *search, kt_span span) {
    kt_query_context *context = search->context;
    if (!measure_span(context, &span) || !KT_QUERY_ALLOCATE(context, context->result->base.span, 1))
        return false;
    kt_span_detail *detail = context->result->base.span;
    detail->span = kt_make_span_row(context->metadata, &span);
    detail->child_count = search->children.count;
    KT_VECTOR_SORT(search->children, compare_span_ids);
    if (!make_unmeasured_rows(context, &search->children, &detail->children) ||
        !add_ancestors(search, &span, detail) || !add_placement(context, &span, detail))
        return false;
    uint32_t frame_index = kt_recording_find_owner_frame(context->recording, span.start_ticks);
    if (frame_index == KT_NONE)
        return true;
    detail->owned = true;
    detail->frame = kt_recording_get_frame(context->recording, frame_index)->number;
    return kt_query_context_select_frame(context, detail->frame);
}

static bool run_search(span_search *search, uint64_t id) {
    if (!scan_blocks(search, id))
        return false;
    if (search->cached_spans.count)
        return build_detail(search, search->cached_spans.items[0]);
    const char *path = search->context->recording->file.name;
    id_range range = search->recording_id_range;
    if (range.min_id > range.max_id)
        return kt_fail(search->context->error, KT_ERR_NOT_FOUND,
                       "%s: no span %" PRIu64 "; it has no spans", path, id);
    return kt_fail(search->context->error, KT_ERR_NOT_FOUND,
                   "%s: no span %" PRIu64 "; its span ids range from %" PRIu32 " to %" PRIu32, path,
                   id, range.min_id, range.max_id);
}

bool kt_query_run_span(kt_query_context *context) {
    span_search search = {.context = context, .recording_id_range = EMPTY_ID_RANGE};
    search.block_id_ranges = kt_allocate(kt_recording_get_block_count(context->recording),
                                         sizeof(id_range), context->error);
    if (!search.block_id_ranges)
        return false;
    bool has_succeeded = run_search(&search, context->query->subject);
    free(search.block_id_ranges);
    KT_VECTOR_FREE(search.block_spans);
    KT_VECTOR_FREE(search.cached_spans);
    KT_VECTOR_FREE(search.children);
    kt_hash_map_free(&search.cache_index_by_id);
    return has_succeeded;
}
