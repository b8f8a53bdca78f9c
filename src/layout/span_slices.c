/* Span order is already depth first, except among spans with the same start. There, a parent must
 * precede a child of equal duration, and a zero-duration span must directly follow its parent:
 * emitted later, it would nest in a sibling or find its parent closed. */
#include "layout/span_slices.h"

#include "format/metadata.h"
#include "index/recording.h"
#include "layout/labels.h"
#include "layout/layout_types.h"
#include "layout/row_allocator.h"
#include "layout/slice.h"

static void emit_span(kt_layout_builder *builder, const kt_span *span) {
    if (span->duration_ticks < builder->min_ticks ||
        !kt_recording_is_track_selected(builder->recording, span->track))
        return;
    uint32_t name_label = kt_layout_get_name_label(
        builder, builder->callbacks.use_display_names ? span->display_name : span->name);
    uint32_t origin_label = kt_layout_get_text_label(
        builder, kt_metadata_get_origin_index(&builder->recording->metadata, span->origin));
    kt_slice slice;
    kt_layout_init_slice(builder, &slice, KT_SLICE_SPAN, name_label ? name_label : KT_LABEL_UNNAMED,
                         origin_label ? origin_label : KT_LABEL_EXTENSION, span->start_ticks,
                         kt_span_get_end_ticks(span));
    slice.span = span;
    if (!builder->callbacks.skip_arguments) {
        kt_slice_add_nonzero_argument(&slice, KT_KEY_ORIGIN, origin_label);
        kt_slice_add_nonzero_argument(&slice, KT_KEY_NODE, span->node);
        kt_slice_add_argument_if(&slice, span->cpu_ticks != KT_ABSENT, KT_KEY_CPU, span->cpu_ticks);
        kt_slice_add_argument(&slice, KT_KEY_SELF, span->self_ticks);
        kt_slice_add_argument(&slice, KT_KEY_ID, span->id);
        kt_slice_add_nonzero_argument(&slice, KT_KEY_PARENT, span->parent);
        kt_slice_add_nonzero_argument(&slice, KT_KEY_CUT, span->is_cut);
    }
    uint32_t group_index = span->track == KT_TRACK_MAIN
                               ? KT_ROW_MAIN
                               : kt_layout_get_track_group(builder, span->track);
    /* The loop's primary row advances with the points, so it may be past this span's start. */
    kt_layout_add_slice(builder, group_index, span->track == KT_TRACK_LOOP, &slice);
}

/* Orders zero-duration spans first, by descending depth, which is the order in which their parents
 * close. The others follow from outermost to innermost. */
static int compare_tied_spans(const void *first, const void *second) {
    const kt_span *left = ((const kt_tied_span *)first)->span;
    const kt_span *right = ((const kt_tied_span *)second)->span;
    /* Subtracting 1 wraps a duration of 0 around to the maximum. */
    if (left->duration_ticks != right->duration_ticks)
        return KT_COMPARE(right->duration_ticks - 1, left->duration_ticks - 1);
    if (left->depth == right->depth)
        return KT_COMPARE(left->offset, right->offset);
    return left->duration_ticks ? KT_COMPARE(left->depth, right->depth)
                                : KT_COMPARE(right->depth, left->depth);
}

/* Links each zero-duration span to its parent, if that is among `nodes`. `keys` is scratch space
 * for `count` values. */
static void link_tied_spans(kt_tied_span *nodes, uint64_t *keys, size_t count) {
    for (uint32_t i = 0; i < count; i++)
        keys[i] = kt_pack_u32_pair(nodes[i].span->id, i);
    kt_sort(keys, count, sizeof *keys, kt_compare_u64);
    for (uint32_t i = (uint32_t)count; i--;) {
        const kt_span *span = nodes[i].span;
        if (span->duration_ticks || !span->depth)
            continue;
        size_t key_index = kt_find_u64_lower_bound(keys, count, kt_pack_u32_pair(span->parent, 0));
        if (key_index == count || keys[key_index] >> 32 != span->parent)
            continue;
        uint32_t parent_index = (uint32_t)keys[key_index];
        /* Comparing depths excludes cycles. */
        if (nodes[parent_index].span->depth < span->depth) {
            nodes[i].parent_index = parent_index;
            nodes[i].next_sibling_index = nodes[parent_index].first_child_index;
            nodes[parent_index].first_child_index = i;
        }
    }
}

/* Emits the tree under `root_index` in preorder. */
static void emit_subtree(kt_layout_builder *builder, const kt_tied_span *nodes,
                         uint32_t root_index) {
    for (uint32_t index = root_index;;) {
        emit_span(builder, nodes[index].span);
        if (nodes[index].first_child_index != KT_NONE) {
            index = nodes[index].first_child_index;
            continue;
        }
        while (index != root_index && nodes[index].next_sibling_index == KT_NONE)
            index = nodes[index].parent_index;
        if (index == root_index)
            return;
        index = nodes[index].next_sibling_index;
    }
}

static void emit_tied_spans(kt_layout_builder *builder, const kt_span *spans, size_t count) {
    if (!kt_layout_check_allocation(builder, KT_VECTOR_RESERVE(builder->tied_spans, count) &&
                                                 KT_VECTOR_RESERVE(builder->tied_span_keys, count)))
        return;
    kt_tied_span *nodes = builder->tied_spans.items;
    for (size_t i = 0; i < count; i++)
        nodes[i] = (kt_tied_span){&spans[i], KT_NONE, KT_NONE, KT_NONE};
    kt_sort(nodes, count, sizeof *nodes, compare_tied_spans);
    if (!nodes[0].span->duration_ticks)
        link_tied_spans(nodes, builder->tied_span_keys.items, count);
    for (uint32_t i = 0; i < count; i++)
        if (nodes[i].parent_index == KT_NONE)
            emit_subtree(builder, nodes, i);
}

void kt_layout_emit_spans(kt_layout_builder *builder, const kt_span *spans, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (!spans[i].duration_ticks || spans[i].duration_ticks == spans[i - 1].duration_ticks) {
            emit_tied_spans(builder, spans, count);
            return;
        }
    }
    for (size_t i = 0; i < count; i++)
        emit_span(builder, &spans[i]);
}
