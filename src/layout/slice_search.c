#include "layout/slice_search.h"

#include "index/recording.h"
#include "layout/layout_types.h"

static kt_line_prefix get_prefix(const kt_slice_index *index, size_t line_index,
                                 uint64_t time_ticks) {
    return kt_slice_line_get_prefix(&index->lines.items[line_index], time_ticks);
}

kt_slice_ref kt_slice_index_get_ref(const kt_slice_index *index, size_t line_index,
                                    size_t position) {
    const kt_slice_line *line = &index->lines.items[line_index];
    if (position >= line->count)
        return (kt_slice_ref){};
    return (kt_slice_ref){true, line_index, position, kt_slice_line_get(line, position)};
}

kt_slice_ref kt_slice_index_get_adjacent(const kt_slice_index *index, const kt_slice_ref *ref,
                                         bool is_forward) {
    return kt_slice_index_get_ref(index, ref->line_index,
                                  is_forward ? ref->position + 1 : ref->position - 1);
}

kt_slice_ref kt_slice_index_find(const kt_slice_index *index, kt_slice_kind kind, uint32_t id,
                                 uint64_t time_ticks) {
    time_ticks = kt_min(time_ticks, index->layout.max_ticks);
    for (size_t line_index = 0; line_index < index->lines.count; line_index++) {
        kt_slice_ref ref = kt_slice_index_get_ref(
            index, line_index, get_prefix(index, line_index, time_ticks).ended_count);
        for (; ref.is_valid && ref.slice.start_ticks <= time_ticks;
             ref = kt_slice_index_get_adjacent(index, &ref, true))
            if (ref.slice.id == id && kt_slice_index_get_kind(index, &ref) == kind)
                return ref;
    }
    return (kt_slice_ref){};
}

kt_slice_ref kt_slice_index_find_frame(const kt_slice_index *index, size_t frame_index) {
    if (frame_index >= kt_recording_get_frame_count(index->recording))
        return (kt_slice_ref){};
    return kt_slice_index_find(index, KT_SLICE_FRAME, (uint32_t)frame_index,
                               kt_recording_get_frame(index->recording, frame_index)->begin_ticks);
}

kt_slice_ref kt_slice_index_find_nearest(const kt_slice_index *index, size_t line_index,
                                         uint64_t time_ticks) {
    size_t started_count = get_prefix(index, line_index, time_ticks + 1).started_count;
    kt_slice_ref previous = kt_slice_index_get_ref(index, line_index, started_count - 1);
    kt_slice_ref next = kt_slice_index_get_ref(index, line_index, started_count);
    if (!previous.is_valid || !next.is_valid)
        return previous.is_valid ? previous : next;
    uint64_t previous_distance_ticks = kt_subtract_saturating(time_ticks, previous.slice.end_ticks);
    return previous_distance_ticks < next.slice.start_ticks - time_ticks ? previous : next;
}

kt_slice_ref kt_slice_index_find_parent(const kt_slice_index *index, const kt_slice_ref *ref) {
    const kt_indexed_slice *slice = &ref->slice;
    const kt_slice_class *properties = kt_slice_index_get_class(index, slice);
    if (properties->kind != KT_SLICE_SPAN || properties->is_root)
        return (kt_slice_ref){};
    if (!properties->is_detached)
        return kt_slice_index_find_nearest(index, ref->line_index - 1, slice->start_ticks);
    const kt_detached_span *detached = index->detached_spans.items;
    while (detached->id != slice->id || detached->start_ticks != slice->start_ticks)
        detached++;
    return kt_slice_index_find(index, KT_SLICE_SPAN, detached->parent_id, slice->start_ticks);
}

uint32_t kt_slice_index_get_frame_index(const kt_slice_index *index, const kt_slice_ref *ref) {
    kt_slice_kind kind = kt_slice_index_get_kind(index, ref);
    if (kind == KT_SLICE_FRAME || kind == KT_SLICE_PRESENT)
        return ref->slice.id;
    return kt_recording_find_owner_frame(index->recording, ref->slice.start_ticks);
}

/* Returns the main track's first outermost span that starts at or after `time_ticks`, or the one
 * before that if `is_previous`. */
static kt_slice_ref find_main_root(const kt_slice_index *index, uint64_t time_ticks,
                                   bool is_previous) {
    for (size_t i = 0; i < index->lines.count; i++)
        if (index->lines.items[i].row_index == KT_ROW_MAIN && index->lines.items[i].level)
            return kt_slice_index_get_ref(
                index, i, get_prefix(index, i, time_ticks).started_count - is_previous);
    return (kt_slice_ref){};
}

kt_slice_ref kt_slice_index_find_root_before(const kt_slice_index *index, uint64_t time_ticks) {
    return find_main_root(index, time_ticks, true);
}

/* Returns the first slice inside `parent` on the next line of its row. Skips detached zero-duration
 * spans at its start, which belong to the slice that ends there. */
static kt_slice_ref find_first_below(const kt_slice_index *index, const kt_slice_ref *parent) {
    size_t line_index = parent->line_index + 1;
    if (line_index == index->lines.count ||
        index->lines.items[line_index].row_index != index->lines.items[line_index - 1].row_index)
        return (kt_slice_ref){};
    kt_slice_ref child = kt_slice_index_get_ref(
        index, line_index, get_prefix(index, line_index, parent->slice.start_ticks).started_count);
    while (child.is_valid && child.slice.end_ticks == parent->slice.start_ticks &&
           kt_slice_index_get_class(index, &child.slice)->is_detached)
        child = kt_slice_index_get_adjacent(index, &child, true);
    return child.slice.start_ticks < parent->slice.end_ticks ? child : (kt_slice_ref){};
}

kt_slice_ref kt_slice_index_find_first_child(const kt_slice_index *index, const kt_slice_ref *ref) {
    const kt_indexed_slice *slice = &ref->slice;
    kt_slice_kind kind = kt_slice_index_get_kind(index, ref);
    if (kind == KT_SLICE_FRAME) {
        kt_slice_ref root = find_main_root(index, slice->start_ticks, false);
        return root.slice.start_ticks <= slice->end_ticks ? root : (kt_slice_ref){};
    }
    if (kind != KT_SLICE_SPAN)
        return (kt_slice_ref){};
    kt_slice_ref child = find_first_below(index, ref);
    const kt_detached_span *earliest = nullptr;
    uint64_t limit_ticks = (child.is_valid ? child.slice.start_ticks : slice->end_ticks) + 1;
    for (size_t i = 0; i < index->detached_spans.count; i++) {
        const kt_detached_span *detached = &index->detached_spans.items[i];
        if (detached->parent_id == slice->id && detached->start_ticks >= slice->start_ticks &&
            detached->start_ticks < limit_ticks) {
            earliest = detached;
            limit_ticks = detached->start_ticks;
        }
    }
    if (!earliest)
        return child;
    return kt_slice_index_find(index, KT_SLICE_SPAN, earliest->id, earliest->start_ticks);
}

typedef struct match_query {
    const uint8_t *class_flags;
    uint64_t class_mask; /* As in kt_slice_block. */
    bool is_forward;
} match_query;

/* Returns the first match in a line from `position` on, in the query's direction. A position that
 * is out of range, including one that wrapped below 0, ends the search. */
static kt_slice_ref find_in_line(const kt_slice_index *index, const match_query *query,
                                 size_t line_index, size_t position) {
    const kt_slice_line *line = &index->lines.items[line_index];
    while (position < line->count) {
        size_t block_index = position / KT_SLICES_PER_BLOCK;
        size_t first = block_index * KT_SLICES_PER_BLOCK;
        if (line->blocks.items[block_index].class_mask & query->class_mask) {
            kt_indexed_slice slices[KT_SLICES_PER_BLOCK];
            size_t count = kt_slice_line_decode_block(line, block_index, slices);
            for (size_t i = position - first; i < count; i = query->is_forward ? i + 1 : i - 1)
                if (query->class_flags[slices[i].class_index])
                    return (kt_slice_ref){true, line_index, first + i, slices[i]};
        }
        position = query->is_forward ? first + KT_SLICES_PER_BLOCK : first - 1;
    }
    return (kt_slice_ref){};
}

/* Returns the position of the line's first slice that follows the origin of a search. */
static size_t find_search_start(const kt_slice_index *index, size_t line_index,
                                const kt_slice_ref *origin, uint64_t time_ticks, bool is_forward) {
    if (origin->is_valid && line_index == origin->line_index)
        return origin->position + is_forward;
    if (origin->is_valid)
        time_ticks = origin->slice.start_ticks + (line_index < origin->line_index);
    return get_prefix(index, line_index, time_ticks).started_count;
}

kt_slice_ref kt_slice_index_find_match(const kt_slice_index *index, const uint8_t *class_flags,
                                       const kt_slice_ref *origin, uint64_t time_ticks,
                                       bool is_forward) {
    match_query query = {.class_flags = class_flags, .is_forward = is_forward};
    for (size_t i = 0; i < index->classes.count; i++)
        query.class_mask |= (uint64_t)(class_flags[i] != 0) << i % 64;
    kt_slice_ref best = {};
    for (size_t line_index = 0; line_index < index->lines.count; line_index++) {
        size_t start = find_search_start(index, line_index, origin, time_ticks, is_forward);
        kt_slice_ref match = find_in_line(index, &query, line_index, start - !is_forward);
        if (match.is_valid &&
            (!best.is_valid || (match.slice.start_ticks < best.slice.start_ticks) == is_forward))
            best = match;
    }
    return best;
}
