#include "query/frame_spans.h"

#include "index/recording.h"
#include "timeline/event_iterator.h"

/* Indexes into the frame's spans, or KT_NONE. */
typedef struct tree_node {
    uint32_t parent, first_child, next_sibling;
} tree_node;

kt_span_row kt_make_span_row(const kt_metadata *metadata, const kt_span *span) {
    return (kt_span_row){.id = span->id,
                         .parent = span->parent,
                         .name = kt_metadata_get_name(metadata, span->display_name),
                         .recorded_name = kt_metadata_get_name(metadata, span->name),
                         .origin = kt_metadata_get_origin_name(metadata, span->origin),
                         .track = kt_metadata_get_track_name(metadata, span->track),
                         .start_us = span->start_ticks,
                         .duration_us = span->duration_ticks,
                         .self_us = span->self_ticks,
                         .cpu_us = span->cpu_ticks,
                         .node = span->node,
                         .depth = span->depth,
                         .cut = span->is_cut,
                         .on_main = span->track == KT_TRACK_MAIN};
}

static bool append_selected_spans(const kt_recording *recording, kt_span_vector *destination,
                                  const kt_span *spans, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (kt_recording_is_track_selected(recording, spans[i].track) &&
            !KT_VECTOR_PUSH(*destination, spans[i]))
            return false;
    return true;
}

/* Appends the main track's spans to `spans` in span order, and then those of the other tracks. */
static bool read_owned_spans(const kt_recording *recording, size_t frame_index,
                             kt_span_vector *spans, kt_error *error) {
    kt_event_iterator_options options = {
        .from_ticks = kt_recording_get_owned_start(recording, frame_index),
        .to_ticks = kt_recording_get_owned_end(recording, frame_index),
        .has_display_names = true};
    kt_event_iterator *iterator = kt_event_iterator_open(recording, &options, error);
    if (!iterator)
        return false;
    kt_span_vector other_spans = {};
    bool is_allocated = true;
    for (kt_event_batch batch; is_allocated && kt_event_iterator_next(iterator, &batch);)
        is_allocated =
            append_selected_spans(recording, spans, batch.main_spans, batch.main_span_count) &&
            append_selected_spans(recording, &other_spans, batch.other_spans,
                                  batch.other_span_count);
    is_allocated = is_allocated && KT_VECTOR_APPEND(*spans, other_spans);
    KT_VECTOR_FREE(other_spans);
    return kt_event_iterator_close(iterator) && kt_check_allocation(is_allocated, error);
}

/* Sets each node's parent, or `spans->count` for none. Where ids repeat, the parent is the nearest
 * preceding span with the id, or else the first: a parent with the same start may follow its child.
 * Requiring it to be one level above its child rules out cycles. Returns false if an allocation
 * fails. */
static bool find_parents(const kt_span_vector *spans, kt_hash_map *index_by_id, tree_node *nodes) {
    uint32_t root = (uint32_t)spans->count;
    for (uint32_t i = root; i--;)
        if (!kt_hash_map_put(index_by_id, spans->items[i].id, i))
            return false;
    for (uint32_t i = 0; i < root; i++) {
        const kt_span *span = &spans->items[i];
        uint32_t parent = kt_hash_map_get(index_by_id, span->parent);
        bool is_parent = parent != KT_NONE && spans->items[parent].depth + 1 == span->depth;
        nodes[i].parent = is_parent ? parent : root;
        if (!kt_hash_map_put(index_by_id, span->id, i))
            return false;
    }
    return true;
}

/* Links `nodes`, whose last item is the root. Returns false if an allocation fails. */
static bool link_nodes(const kt_span_vector *spans, tree_node *nodes) {
    for (size_t i = 0; i <= spans->count; i++)
        nodes[i] = (tree_node){KT_NONE, KT_NONE, KT_NONE};
    kt_hash_map index_by_id = {};
    bool has_parents = find_parents(spans, &index_by_id, nodes);
    kt_hash_map_free(&index_by_id);
    if (!has_parents)
        return false;
    for (uint32_t i = (uint32_t)spans->count; i--;) {
        tree_node *parent = &nodes[nodes[i].parent];
        nodes[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    return true;
}

static void list_depth_first(const kt_metadata *metadata, const kt_span_vector *spans,
                             const tree_node *nodes, kt_span_row *rows) {
    uint32_t root = (uint32_t)spans->count, index = nodes[root].first_child, depth = 0;
    for (size_t i = 0; i < spans->count; i++) {
        rows[i] = kt_make_span_row(metadata, &spans->items[index]);
        rows[i].depth = depth;
        if (nodes[index].first_child != KT_NONE) {
            index = nodes[index].first_child;
            depth++;
            continue;
        }
        for (; index != root && nodes[index].next_sibling == KT_NONE; depth -= depth > 0)
            index = nodes[index].parent;
        index = nodes[index].next_sibling;
    }
}

static bool build_rows(kt_query_context *context, const kt_span_vector *spans, kt_frame_row *row) {
    if (!KT_QUERY_ALLOCATE(context, row->spans, spans->count))
        return false;
    tree_node *nodes = kt_allocate(spans->count + 1, sizeof *nodes, context->error);
    if (!nodes)
        return false;
    bool is_linked = link_nodes(spans, nodes);
    if (is_linked) {
        list_depth_first(context->metadata, spans, nodes, row->spans);
        row->span_count = spans->count;
    }
    free(nodes);
    return kt_check_allocation(is_linked, context->error);
}

bool kt_query_list_frame_spans(kt_query_context *context, kt_frame_row *row) {
    kt_span_vector spans = {};
    bool has_succeeded = read_owned_spans(context->recording, row->index, &spans, context->error) &&
                         build_rows(context, &spans, row);
    KT_VECTOR_FREE(spans);
    return has_succeeded;
}
