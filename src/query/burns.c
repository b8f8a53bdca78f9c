#include "query/burns.h"

#include "format/metadata.h"
#include "index/event.h"
#include "index/frame_table.h"
#include "index/recording.h"
#include "timeline/frame_visitor.h"
#include "timeline/selection.h"

/* A cause, or a holder's kind and name, with the number of a burn's frames that have it. */
typedef struct occurrence {
    uint32_t what, who;
    uint64_t node, frame_count;
    size_t last_frame_rank; /* The index + 1 of the last frame counted. */
} occurrence;

/* All zero is empty. */
typedef struct occurrence_table {
    KT_VECTOR(occurrence) occurrences;
    kt_hash_map index_by_key;
} occurrence_table;

typedef struct burn_reader {
    kt_query_context *context;
    occurrence_table causes, holders;
} burn_reader;

/* Counts `key` at most once for `frame_index`. Returns false if an allocation fails. */
static bool count_occurrence(occurrence_table *table, occurrence key, size_t frame_index) {
    uint32_t index =
        kt_hash_map_get_or_assign_id(&table->index_by_key, kt_pack_u32_pair(key.what, key.who));
    if (index == KT_NONE)
        return false;
    if (index == table->occurrences.count && !KT_VECTOR_PUSH(table->occurrences, key))
        return false;
    occurrence *entry = &table->occurrences.items[index];
    entry->frame_count += entry->last_frame_rank != frame_index + 1;
    entry->last_frame_rank = frame_index + 1;
    return true;
}

static int compare_occurrences(const void *left, const void *right) {
    const occurrence *a = left, *b = right;
    if (a->frame_count != b->frame_count)
        return KT_COMPARE(b->frame_count, a->frame_count);
    return KT_COMPARE(kt_pack_u32_pair(a->what, a->who), kt_pack_u32_pair(b->what, b->who));
}

static void clear_occurrences(occurrence_table *table) {
    KT_VECTOR_FREE(table->occurrences);
    kt_hash_map_free(&table->index_by_key);
}

/* Moves the counted causes and holders to `row`, most frequent first. */
static bool finish_burn(burn_reader *reader, kt_burn_row *row) {
    const kt_metadata *metadata = reader->context->metadata;
    row->cause_count = reader->causes.occurrences.count;
    row->holder_count = reader->holders.occurrences.count;
    if (!KT_QUERY_ALLOCATE(reader->context, row->causes, row->cause_count) ||
        !KT_QUERY_ALLOCATE(reader->context, row->holders, row->holder_count))
        return false;
    KT_VECTOR_SORT(reader->causes.occurrences, compare_occurrences);
    KT_VECTOR_SORT(reader->holders.occurrences, compare_occurrences);
    for (size_t i = 0; i < row->cause_count; i++) {
        const occurrence *cause = &reader->causes.occurrences.items[i];
        row->causes[i] = (kt_count_row){.name = kt_metadata_get_name(metadata, cause->what),
                                        .count = (int64_t)cause->frame_count};
    }
    for (size_t i = 0; i < row->holder_count; i++) {
        const occurrence *holder = &reader->holders.occurrences.items[i];
        row->holders[i] = (kt_holder_row){.what = kt_metadata_get_name(metadata, holder->what),
                                          .who = kt_metadata_get_name(metadata, holder->who),
                                          .node = holder->node,
                                          .frames = holder->frame_count};
    }
    clear_occurrences(&reader->causes);
    clear_occurrences(&reader->holders);
    return true;
}

static bool add_frame(void *context, const kt_frame_range *range, const kt_frame_events *events) {
    burn_reader *reader = context;
    const kt_recording *recording = reader->context->recording;
    size_t frame_index = events->metrics->frame_index;
    const kt_frame *frame = kt_recording_get_frame(recording, frame_index);
    for (size_t i = 0; i < kt_frame_table_get_cause_count(&recording->frames, frame); i++) {
        occurrence cause = {.what = kt_frame_table_get_cause(&recording->frames, frame, i)};
        if (!count_occurrence(&reader->causes, cause, frame_index))
            return kt_fail_memory(reader->context->error);
    }
    for (size_t i = 0; i < events->attribute_count; i++) {
        const kt_point *point = &events->attributes[i];
        if (point->kind != KT_HOLDER)
            continue;
        occurrence holder = {.what = point->name, .who = point->who, .node = point->node};
        if (!count_occurrence(&reader->holders, holder, frame_index))
            return kt_fail_memory(reader->context->error);
    }
    return frame_index + 1 < range->end_frame_index || finish_burn(reader, range->row);
}

/* Returns the fields that the frame table provides: all but the causes and holders. */
static kt_burn_row make_burn_row(const kt_recording *recording, const kt_burn *burn) {
    const kt_frame *first = kt_recording_get_frame(recording, burn->first_frame_index);
    const kt_frame *last = first + burn->frame_count - 1;
    kt_burn_row row = {.first_frame = first->number,
                       .last_frame = last->number,
                       .frames = burn->frame_count,
                       .begin_us = first->begin_ticks,
                       .length_us = kt_subtract_saturating(last->end_ticks, first->begin_ticks),
                       .input_us = KT_ABSENT};
    for (const kt_frame *frame = first; frame <= last; frame++) {
        row.cost_us = kt_add_saturating(row.cost_us, kt_frame_get_partial_work_ticks(frame));
        row.unchanged += frame->change == KT_UNCHANGED;
    }
    size_t input_count = kt_recording_count_inputs_before(recording, first->begin_ticks);
    if (input_count) {
        const kt_input_event *input = &recording->inputs.items[input_count - 1];
        row.input_us = input->time_ticks;
        row.input = kt_metadata_get_name(&recording->metadata, input->kind);
    }
    return row;
}

static bool read_burns(kt_query_context *context, const kt_top_k *top_k, kt_burn_row *rows) {
    const kt_recording *recording = context->recording;
    size_t count = top_k->entries.count;
    kt_frame_range *ranges = kt_allocate(count, sizeof *ranges, context->error);
    if (!ranges)
        return false;
    for (size_t i = 0; i < count; i++) {
        const kt_burn *burn = &recording->frames.burns.items[top_k->entries.items[i].index];
        rows[i] = make_burn_row(recording, burn);
        ranges[i] = (kt_frame_range){.first_frame_index = burn->first_frame_index,
                                     .end_frame_index = burn->first_frame_index + burn->frame_count,
                                     .row = &rows[i]};
    }
    burn_reader reader = {.context = context};
    bool has_succeeded =
        kt_visit_frames(recording, ranges, count, add_frame, &reader, context->error);
    clear_occurrences(&reader.causes);
    clear_occurrences(&reader.holders);
    free(ranges);
    return has_succeeded;
}

kt_burn_row *kt_query_list_burns(kt_query_context *context, kt_sort_key key, kt_top_k *top_k) {
    const kt_recording *recording = context->recording;
    for (size_t i = 0; i < recording->frames.burns.count; i++) {
        const kt_burn *burn = &recording->frames.burns.items[i];
        if (!kt_selection_count_burn_frames(&context->selection, burn))
            continue;
        kt_burn_row row = make_burn_row(recording, burn);
        const uint64_t values[KT_SORT_KEY_COUNT] = {
            [KT_BY_FRAMES] = row.frames, [KT_BY_COST] = row.cost_us, [KT_BY_START] = row.begin_us};
        kt_top_k_insert(top_k, (kt_sort_entry){.number = values[key], .index = i});
    }
    kt_burn_row *rows = kt_query_context_allocate_rows(context, top_k, sizeof *rows);
    return rows && read_burns(context, top_k, rows) ? rows : nullptr;
}

bool kt_query_run_burns(kt_query_context *context) {
    kt_top_k top_k = kt_query_context_create_top_k(context);
    kt_burn_row *rows = kt_query_list_burns(context, context->query->sort, &top_k);
    context->result->base.burns = rows;
    kt_query_context_finish_list(context, &top_k);
    return rows != nullptr;
}
