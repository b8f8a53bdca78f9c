#include "layout/row_allocator.h"

#include "format/metadata.h"
#include "index/event.h"
#include "index/recording.h"
#include "layout/labels.h"
#include "layout/layout_types.h"

static constexpr uint32_t FRAMES_THREAD_ID = 1000000;

/* Adds `row`, named by the text in `builder->row_name`. Returns its index, or KT_NONE. */
static uint32_t add_row(kt_layout_builder *builder, kt_row row) {
    kt_track_layout *layout = builder->layout;
    row.name_label = kt_layout_intern_buffer(builder, &builder->row_name);
    if (kt_layout_has_failed(builder))
        return KT_NONE;
    uint32_t row_index = (uint32_t)layout->rows.count;
    if (row_index == KT_MAX_ROWS) {
        kt_error_set_limit(&builder->error, builder->recording->file.name, KT_ABSENT, KT_MAX_ROWS,
                           "rows for tracks and overlapping spans");
        return KT_NONE;
    }
    if (!kt_layout_check_allocation(builder, KT_VECTOR_EXTEND(builder->stacks, row_index + 1ULL) &&
                                                 KT_VECTOR_PUSH(layout->rows, row)))
        return KT_NONE;
    if (builder->callbacks.add_row)
        builder->callbacks.add_row(builder->context, row_index);
    return row_index;
}

/* Adds a group, named by the text in `builder->row_name`. Returns its index, or that of the main
 * track's group on failure. */
static uint32_t add_group(kt_layout_builder *builder, uint64_t key, uint32_t thread_id) {
    uint32_t row_index = add_row(builder, (kt_row){.thread_id = thread_id, .group_key = key});
    if (row_index == KT_NONE)
        return KT_ROW_MAIN;
    kt_row_group group = {
        .primary_row_index = row_index, .last_overflow_row_index = KT_NONE, .row_count = 1};
    uint32_t group_index = (uint32_t)builder->groups.count;
    bool is_allocated = KT_VECTOR_PUSH(builder->groups, group) &&
                        kt_hash_map_put(&builder->group_index_by_key, key, group_index);
    return kt_layout_check_allocation(builder, is_allocated) ? group_index : KT_ROW_MAIN;
}

uint32_t kt_layout_get_track_group(kt_layout_builder *builder, uint32_t track_id) {
    uint64_t key = track_id + 1ULL;
    uint32_t group_index = kt_hash_map_get(&builder->group_index_by_key, key);
    if (group_index != KT_NONE)
        return group_index;
    char buffer[KT_TRACK_NAME_BUFFER_SIZE];
    kt_output_write_text(&builder->row_name, kt_metadata_get_track_display_name(
                                                 &builder->recording->metadata, track_id, buffer));
    return add_group(builder, key,
                     track_id < KT_MAX_DENSE_TRACK_ID ? track_id + 1 : builder->next_thread_id++);
}

void kt_layout_init_rows(kt_layout_builder *builder) {
    builder->next_thread_id = (uint32_t)kt_max(builder->recording->max_track_id, KT_TRACK_LOOP) + 2;
    kt_output_write_string(&builder->row_name, "frames");
    add_group(builder, 0, FRAMES_THREAD_ID);
    kt_layout_get_track_group(builder, KT_TRACK_MAIN);
}

/* Closes the row's slices that end at or before `time_ticks`, and returns the row's stack. The span
 * `retained_id`, unless that is 0, stays open if it ends exactly then: it has a zero-duration child
 * at its end. */
KT_INLINE kt_slice_stack *close_slices_until(kt_layout_builder *builder, uint32_t row_index,
                                             uint64_t time_ticks, uint32_t retained_id) {
    kt_slice_stack *stack = &builder->stacks.items[row_index];
    for (; stack->count; stack->count--) {
        const kt_open_slice *top = &KT_VECTOR_LAST(*stack);
        if (top->end_ticks > time_ticks ||
            (retained_id && top->span_id == retained_id && top->end_ticks == time_ticks))
            break;
        if (builder->callbacks.close_slice)
            builder->callbacks.close_slice(builder->context, row_index, top->end_ticks, top->token);
    }
    return stack;
}

/* Advances the row to the start of `slice`, and returns whether `slice` can open on it. On the main
 * track a span nests in any slice that contains it; on other tracks, only in its parent. */
KT_INLINE bool try_row(kt_layout_builder *builder, uint32_t row_index, bool is_root_allowed,
                       const kt_slice *slice) {
    const kt_span *span = slice->span;
    uint32_t parent_id = span ? span->parent : 0;
    const kt_slice_stack *stack = close_slices_until(builder, row_index, slice->start_ticks,
                                                     slice->duration_ticks ? 0 : parent_id);
    if (!stack->count)
        return is_root_allowed;
    const kt_open_slice *top = &KT_VECTOR_LAST(*stack);
    if (!span || stack->count == builder->callbacks.max_depth ||
        slice->start_ticks + slice->duration_ticks > top->end_ticks)
        return false;
    return span->track == KT_TRACK_MAIN || (parent_id && top->span_id == parent_id);
}

static uint32_t add_overflow_row(kt_layout_builder *builder, kt_row_group *group) {
    kt_row primary_row = builder->layout->rows.items[group->primary_row_index];
    kt_output_write_text(&builder->row_name,
                         kt_track_layout_get_label(builder->layout, primary_row.name_label));
    kt_output_printf(&builder->row_name, " (%u)", group->row_count + 1);
    return add_row(builder, (kt_row){.thread_id = builder->next_thread_id++,
                                     .subrow_index = group->row_count++,
                                     .group_key = primary_row.group_key});
}

/* Returns the first overflow row that is free at the start of `slice`, or a new one, or KT_NONE. */
static uint32_t allocate_overflow_row(kt_layout_builder *builder, kt_row_group *group,
                                      const kt_slice *slice) {
    uint32_t row_index;
    while (group->busy_rows.count && group->busy_rows.items[0].key <= slice->start_ticks) {
        row_index = kt_heap_pop(&group->busy_rows).value;
        uint32_t subrow_index = builder->layout->rows.items[row_index].subrow_index;
        kt_layout_check_allocation(builder,
                                   kt_heap_push(&group->free_rows, subrow_index, row_index));
    }
    if (group->free_rows.count) {
        row_index = kt_heap_pop(&group->free_rows).value;
        close_slices_until(builder, row_index, slice->start_ticks, 0);
    } else {
        row_index = add_overflow_row(builder, group);
    }
    uint64_t end_ticks = slice->start_ticks + slice->duration_ticks;
    if (row_index != KT_NONE)
        kt_layout_check_allocation(builder, kt_heap_push(&group->busy_rows, end_ticks, row_index));
    return group->last_overflow_row_index = row_index;
}

/* Returns the overflow row that holds the parent of `slice`, or KT_NONE. */
static uint32_t find_parent_row(kt_row_group *group, const kt_slice *slice) {
    if (slice->start_ticks > group->parents_end_ticks)
        kt_hash_map_free(&group->row_index_by_parent_id);
    return slice->span ? kt_hash_map_get(&group->row_index_by_parent_id, slice->span->parent)
                       : KT_NONE;
}

KT_INLINE uint32_t select_row(kt_layout_builder *builder, kt_row_group *group, bool force_overflow,
                              const kt_slice *slice) {
    uint32_t row_index =
        KT_UNLIKELY(group->row_index_by_parent_id.count) ? find_parent_row(group, slice) : KT_NONE;
    if (row_index != KT_NONE && try_row(builder, row_index, false, slice))
        return row_index;
    if (KT_LIKELY(!force_overflow && try_row(builder, group->primary_row_index, true, slice)))
        return group->primary_row_index;
    row_index = group->last_overflow_row_index;
    if (row_index != KT_NONE && try_row(builder, row_index, false, slice))
        return row_index;
    return allocate_overflow_row(builder, group, slice);
}

void kt_layout_add_slice(kt_layout_builder *builder, uint32_t group_index, bool force_overflow,
                         kt_slice *slice) {
    if (kt_layout_has_failed(builder))
        return;
    kt_row_group *group = &builder->groups.items[group_index];
    slice->row_index = select_row(builder, group, force_overflow, slice);
    if (slice->row_index == KT_NONE)
        return;
    kt_slice_stack *stack = &builder->stacks.items[slice->row_index];
    if (!kt_layout_check_allocation(builder, KT_VECTOR_RESERVE(*stack, 1)))
        return;
    const kt_span *span = slice->span;
    uint64_t end_ticks = slice->start_ticks + slice->duration_ticks;
    if (KT_UNLIKELY(slice->row_index != group->primary_row_index) && span && span->has_children) {
        kt_layout_check_allocation(
            builder, kt_hash_map_put(&group->row_index_by_parent_id, span->id, slice->row_index));
        group->parents_end_ticks = kt_max(group->parents_end_ticks, end_ticks);
    }
    builder->layout->rows.items[slice->row_index].is_used = true;
    slice->depth = (uint32_t)stack->count;
    uint64_t token = builder->callbacks.open_slice(builder->context, slice);
    stack->items[stack->count++] = (kt_open_slice){end_ticks, token, span ? span->id : 0};
}

void kt_layout_add_instant(kt_layout_builder *builder, uint32_t group_index, kt_slice *slice) {
    if (kt_layout_has_failed(builder))
        return;
    slice->row_index = builder->groups.items[group_index].primary_row_index;
    builder->layout->rows.items[slice->row_index].is_used = true;
    slice->depth =
        (uint32_t)close_slices_until(builder, slice->row_index, slice->start_ticks, 0)->count;
    builder->callbacks.add_instant(builder->context, slice);
}

void kt_layout_finish_rows(kt_layout_builder *builder) {
    constexpr unsigned ROW_INDEX_BITS = 24;
    static_assert(KT_MAX_ROWS < 1 << ROW_INDEX_BITS);
    kt_track_layout *layout = builder->layout;
    kt_u64_vector sort_keys = {};
    for (uint32_t row_index = 0; row_index < layout->rows.count; row_index++) {
        close_slices_until(builder, row_index, UINT64_MAX, 0);
        /* Within a group, subrow_index increases with row_index. */
        uint64_t key = layout->rows.items[row_index].group_key << ROW_INDEX_BITS | row_index;
        kt_layout_check_allocation(builder, KT_VECTOR_PUSH(sort_keys, key));
    }
    KT_VECTOR_SORT(sort_keys, kt_compare_u64);
    for (size_t i = 0; i < sort_keys.count; i++) {
        uint32_t row_index = sort_keys.items[i] & ((1 << ROW_INDEX_BITS) - 1);
        kt_layout_check_allocation(builder, KT_VECTOR_PUSH(layout->row_order, row_index));
    }
    KT_VECTOR_FREE(sort_keys);
}
