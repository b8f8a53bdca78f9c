/* The event iterator numbers the distinct stacks, so a span costs a few additions to an array. The
 * tree is searched only afterwards, once for each stack. */
#include "analysis/call_tree_builder.h"

#include "base/memory.h"
#include "calltree/weight_unit.h"
#include "format/metadata.h"
#include "index/event.h"
#include "index/recording.h"
#include "timeline/span_reader.h"
#include "timeline/stack_table.h"

typedef struct stack_totals {
    uint64_t call_count, self_ticks, cpu_ticks;
    uint64_t callee_cpu_ticks; /* The part of `cpu_ticks` that its callees account for. */
    uint32_t track;            /* Of its last call. */
    uint32_t node_index;
    bool is_cpu_unknown;
    bool is_used; /* It has a selected call, or a descendant has. */
} stack_totals;

typedef struct tree_builder {
    const kt_selection *selection;
    kt_stack_table stack_table;
    KT_VECTOR(stack_totals) totals; /* By stack index. */
} tree_builder;

static void add_span(stack_totals *totals, const kt_span *span) {
    bool has_cpu = span->cpu_ticks != KT_ABSENT;
    totals->call_count++;
    totals->self_ticks = kt_add_saturating(totals->self_ticks, span->self_ticks);
    totals->cpu_ticks = kt_add_saturating(totals->cpu_ticks, has_cpu ? span->cpu_ticks : 0);
    totals->is_cpu_unknown |= !has_cpu;
    totals->track = span->track;
}

static bool sum_stacks(tree_builder *builder, uint64_t min_ticks, kt_error *error) {
    kt_span_reader reader;
    if (!kt_span_reader_open(&reader, builder->selection, min_ticks, &builder->stack_table, error))
        return false;
    const kt_span *span;
    while ((span = kt_span_reader_next(&reader)) &&
           KT_VECTOR_EXTEND(builder->totals, span->stack_index + 1U))
        add_span(&builder->totals.items[span->stack_index], span);
    return kt_span_reader_close(&reader) && kt_check_allocation(!span, error);
}

/* Sets `is_used` and `callee_cpu_ticks`, children first. A span's CPU time includes that of its
 * descendants on the same track, even if the spans in between have none. */
static void propagate_to_callers(tree_builder *builder) {
    for (size_t i = builder->totals.count; i--;) {
        stack_totals *callee = &builder->totals.items[i];
        uint32_t parent_index = builder->stack_table.stacks.items[i].parent;
        callee->is_used |= callee->call_count > 0;
        if (parent_index == KT_NONE || !callee->is_used)
            continue;
        stack_totals *caller = &builder->totals.items[parent_index];
        caller->is_used = true;
        if (!caller->call_count)
            caller->track = callee->track;
        if (caller->track == callee->track)
            caller->callee_cpu_ticks = kt_add_saturating(
                caller->callee_cpu_ticks, kt_max(callee->cpu_ticks, callee->callee_cpu_ticks));
    }
}

/* Returns the node's index, or KT_NONE on failure. */
static uint32_t add_track_node(kt_tree *tree, const kt_metadata *metadata, uint32_t track,
                               kt_error *error) {
    char buffer[KT_TRACK_NAME_BUFFER_SIZE];
    kt_text name = kt_metadata_get_track_display_name(metadata, track, buffer);
    uint32_t label_index = kt_tree_intern_label(tree, name, KT_TEXT(""), error);
    return kt_tree_get_or_add_child(tree, KT_TREE_ROOT, label_index, error);
}

static bool add_stack_node(tree_builder *builder, size_t stack_index, kt_tree *tree,
                           kt_tree_side side, kt_error *error) {
    const kt_metadata *metadata = &builder->selection->recording->metadata;
    const kt_stack *stack = &builder->stack_table.stacks.items[stack_index];
    stack_totals *totals = &builder->totals.items[stack_index];
    uint32_t parent_index = stack->parent == KT_NONE
                                ? add_track_node(tree, metadata, stack->track, error)
                                : builder->totals.items[stack->parent].node_index;
    if (parent_index == KT_NONE)
        return false;
    uint32_t label_index =
        kt_tree_intern_label(tree, kt_metadata_get_name(metadata, stack->name),
                             kt_metadata_get_origin_display_name(metadata, stack->origin), error);
    totals->node_index = kt_tree_get_or_add_child(tree, parent_index, label_index, error);
    if (totals->node_index == KT_NONE)
        return false;
    double self_ticks = (double)totals->self_ticks;
    kt_call_stats call_stats = {
        .cpu_ticks = (double)kt_subtract_saturating(totals->cpu_ticks, totals->callee_cpu_ticks),
        .call_count = totals->call_count,
        .is_cpu_unknown = totals->is_cpu_unknown};
    kt_tree_add_cost(tree, side, totals->node_index,
                     (kt_cost){.weight = {self_ticks, self_ticks}, .call_stats = call_stats});
    tree->inputs[side].unfiltered_weight += self_ticks;
    return true;
}

static bool add_stack_nodes(tree_builder *builder, kt_tree *tree, kt_tree_side side,
                            kt_error *error) {
    propagate_to_callers(builder);
    for (size_t i = 0; i < builder->totals.count; i++)
        if (builder->totals.items[i].is_used && !add_stack_node(builder, i, tree, side, error))
            return false;
    return true;
}

bool kt_tree_insert_spans(kt_tree *tree, kt_tree_side side, const kt_selection *selection,
                          uint64_t min_ticks, kt_error *error) {
    const kt_recording *recording = selection->recording;
    kt_tree_input input = {.name = recording->file.name,
                           .unit = kt_weight_unit_from_ticks(recording->ticks_per_us),
                           .frame_count = selection->extent.frame_count,
                           .duration_ticks = selection->extent.duration_us,
                           .ticks_per_us = recording->ticks_per_us};
    tree->has_call_stats = true;
    if (!kt_tree_add_input(tree, side, &input, error))
        return false;
    tree_builder builder = {.selection = selection};
    bool is_successful =
        sum_stacks(&builder, min_ticks, error) && add_stack_nodes(&builder, tree, side, error);
    kt_stack_table_free(&builder.stack_table);
    KT_VECTOR_FREE(builder.totals);
    return is_successful;
}
