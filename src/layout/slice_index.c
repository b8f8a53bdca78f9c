#include "layout/slice_index.h"

#include "base/memory.h"
#include "base/stable_hash.h"
#include "index/event.h"
#include "layout/track_layout.h"

/* A series, with its latest value, which is appended once its end is known. */
typedef struct series_builder {
    kt_slice_line line;
    kt_indexed_slice pending;
    bool has_pending;
} series_builder;

typedef struct index_builder {
    kt_slice_index *index;
    KT_VECTOR(kt_slice_lines) rows; /* By row index, then by level. */
    KT_VECTOR(series_builder) series;
    kt_hash_map class_index_by_key;
    uint64_t max_self_ticks;
    bool has_failed; /* Memory was exhausted. */
} index_builder;

static bool check_allocation(index_builder *builder, bool is_allocated) {
    builder->has_failed |= !is_allocated;
    return !builder->has_failed;
}

/* Returns the index of the class that equals `properties` apart from its hash. Inline, because
 * passing the struct through memory stalls on store forwarding. */
KT_INLINE uint32_t intern_class(index_builder *builder, kt_slice_class properties) {
    kt_slice_index *index = builder->index;
    uint32_t flags = (uint32_t)properties.kind << 3 | (uint32_t)properties.is_cut << 2 |
                     (uint32_t)properties.is_root << 1 | properties.is_detached;
    uint32_t class_index = kt_hash_map_get_or_assign_id(
        &builder->class_index_by_key,
        kt_pack_u32_pair(properties.name_label << 1 | properties.is_gauge,
                         properties.category_label << 6 | flags));
    if (KT_UNLIKELY(class_index >= index->classes.count)) {
        properties.name_hash =
            kt_compute_stable_hash(kt_slice_index_get_label(index, properties.name_label));
        check_allocation(builder,
                         class_index != KT_NONE && KT_VECTOR_PUSH(index->classes, properties));
    }
    return class_index;
}

KT_INLINE void append_slice(index_builder *builder, uint32_t row_index, uint32_t level,
                            const kt_indexed_slice *slice) {
    if (check_allocation(builder,
                         KT_VECTOR_EXTEND(builder->rows, row_index + 1ULL) &&
                             KT_VECTOR_EXTEND(builder->rows.items[row_index], level + 1ULL)))
        check_allocation(builder,
                         kt_slice_line_append(&builder->rows.items[row_index].items[level], slice));
}

/* A zero-duration span at its parent's end does not qualify: a lookup by time could return the
 * slice that starts there. */
static bool is_directly_below_parent(const index_builder *builder, const kt_slice *slice) {
    if (!slice->depth)
        return false;
    const kt_slice_line *above = &builder->rows.items[slice->row_index].items[slice->depth];
    return above->last_id == slice->span->parent && slice->start_ticks < above->end_ticks;
}

static uint64_t add_slice(void *context, const kt_slice *slice) {
    index_builder *builder = context;
    if (builder->has_failed)
        return 0;
    kt_slice_index *index = builder->index;
    const kt_span *span = slice->span;
    kt_slice_class properties = {.name_label = slice->name_label,
                                 .category_label = slice->category_label,
                                 .kind = slice->kind};
    kt_indexed_slice indexed = {.start_ticks = slice->start_ticks,
                                .end_ticks = slice->start_ticks + slice->duration_ticks,
                                .id = slice->frame_index,
                                .self_ticks = slice->duration_ticks,
                                .cpu_ticks = KT_ABSENT};
    if (span) {
        properties.is_cut = span->is_cut;
        properties.is_root = !span->depth;
        properties.is_detached = span->depth && !is_directly_below_parent(builder, slice);
        if (properties.is_detached) {
            kt_detached_span detached = {slice->start_ticks, span->id, span->parent};
            check_allocation(builder, KT_VECTOR_PUSH(index->detached_spans, detached));
        }
        indexed.id = span->id;
        indexed.self_ticks = span->self_ticks;
        indexed.cpu_ticks = span->cpu_ticks;
        if (!index->span_count++ || span->self_ticks > builder->max_self_ticks) {
            builder->max_self_ticks = span->self_ticks;
            index->heaviest_span_id = span->id;
            index->heaviest_span_start_ticks = slice->start_ticks;
        }
    }
    indexed.class_index = intern_class(builder, properties);
    append_slice(builder, slice->row_index, slice->depth + 1, &indexed);
    return 0;
}

/* Returns the index of the text that the name of the instant `slice` omits, or KT_NONE. */
static uint32_t intern_annotation(index_builder *builder, const kt_slice *slice) {
    kt_text text = slice->text;
    for (size_t i = 0; i < slice->argument_count; i++)
        if (slice->arguments[i].key == KT_KEY_AT || slice->arguments[i].key == KT_KEY_WHY)
            text = kt_slice_index_get_label(builder->index, (uint32_t)slice->arguments[i].value);
    if (!text.size)
        return KT_NONE;
    uint32_t annotation_index = kt_string_table_intern(&builder->index->annotations, text);
    check_allocation(builder, annotation_index != KT_NONE);
    return annotation_index;
}

static void add_instant(void *context, const kt_slice *slice) {
    index_builder *builder = context;
    kt_slice_class properties = {.name_label = slice->name_label,
                                 .category_label = slice->category_label,
                                 .kind = KT_SLICE_INSTANT};
    kt_indexed_slice indexed = {.start_ticks = slice->start_ticks,
                                .end_ticks = slice->start_ticks,
                                .class_index = intern_class(builder, properties),
                                .id = intern_annotation(builder, slice),
                                .cpu_ticks = KT_ABSENT};
    append_slice(builder, slice->row_index, 0, &indexed);
}

static void end_pending_value(index_builder *builder, series_builder *series, uint64_t end_ticks) {
    if (!series->has_pending)
        return;
    series->pending.end_ticks = kt_max(end_ticks, series->pending.start_ticks);
    check_allocation(builder, kt_slice_line_append(&series->line, &series->pending));
}

/* A value lasts until the next sample. A counter's 0 is not stored. */
static void add_sample(void *context, const kt_series_sample *sample) {
    index_builder *builder = context;
    if (!check_allocation(builder, KT_VECTOR_EXTEND(builder->series, sample->series_index + 1ULL)))
        return;
    series_builder *series = &builder->series.items[sample->series_index];
    if (!series->line.is_series) {
        series->line = (kt_slice_line){.is_series = true, .name_label = sample->name_label};
        series->pending.class_index =
            intern_class(builder, (kt_slice_class){.name_label = sample->name_label,
                                                   .kind = KT_SLICE_INSTANT,
                                                   .is_gauge = sample->is_gauge});
    }
    end_pending_value(builder, series, sample->time_ticks);
    series->has_pending = sample->is_gauge || sample->counter_value;
    series->pending.start_ticks = sample->time_ticks;
    series->pending.value = sample->is_gauge ? sample->gauge_value : (double)sample->counter_value;
}

static bool check_status(void *context, kt_error *error) {
    const index_builder *builder = context;
    return kt_check_allocation(!builder->has_failed, error);
}

/* Moves `line` to the end of the index, unless it is empty. */
static void move_line(index_builder *builder, kt_slice_line *line) {
    kt_slice_index *index = builder->index;
    if (!line->count || builder->has_failed ||
        !check_allocation(builder, KT_VECTOR_PUSH(index->lines, *line)))
        return;
    index->from_ticks = kt_min(index->from_ticks, line->blocks.items[0].start_ticks);
    index->to_ticks = kt_max(index->to_ticks, line->end_ticks);
    *line = (kt_slice_line){};
}

static void collect_lines(index_builder *builder) {
    kt_slice_index *index = builder->index;
    const kt_track_layout *layout = &index->layout;
    index->from_ticks = layout->max_ticks;
    for (size_t i = 0; i < layout->row_order.count; i++) {
        uint32_t row_index = layout->row_order.items[i];
        size_t line_count =
            row_index < builder->rows.count ? builder->rows.items[row_index].count : 0;
        for (uint32_t level = 0; level < line_count; level++) {
            kt_slice_line *line = &builder->rows.items[row_index].items[level];
            line->row_index = row_index;
            line->name_label = layout->rows.items[row_index].name_label;
            line->level = level;
            move_line(builder, line);
        }
    }
    for (size_t i = 0; i < builder->series.count; i++) {
        series_builder *series = &builder->series.items[i];
        end_pending_value(builder, series, kt_min(index->recording->last_ticks, layout->max_ticks));
        series->line.row_index = (uint32_t)(layout->rows.count + i);
        move_line(builder, &series->line);
    }
    index->to_ticks = kt_max(index->to_ticks, index->from_ticks + 1);
}

static void free_lines(kt_slice_lines *lines) {
    for (size_t i = 0; i < lines->count; i++)
        kt_slice_line_free(&lines->items[i]);
    KT_VECTOR_FREE(*lines);
}

static void free_builder(index_builder *builder) {
    for (size_t i = 0; i < builder->rows.count; i++)
        free_lines(&builder->rows.items[i]);
    for (size_t i = 0; i < builder->series.count; i++)
        kt_slice_line_free(&builder->series.items[i].line);
    KT_VECTOR_FREE(builder->rows);
    KT_VECTOR_FREE(builder->series);
    kt_hash_map_free(&builder->class_index_by_key);
}

bool kt_slice_index_build(kt_slice_index *index, const kt_selection *selection, kt_error *error) {
    static const kt_layout_callbacks callbacks = {.open_slice = add_slice,
                                                  .add_instant = add_instant,
                                                  .add_sample = add_sample,
                                                  .check_status = check_status,
                                                  .skip_arguments = true,
                                                  .use_display_names = true};
    *index = (kt_slice_index){.recording = selection->recording};
    index_builder builder = {.index = index};
    bool is_built =
        kt_track_layout_build(&index->layout, selection, 0, &callbacks, &builder, error);
    if (is_built) {
        collect_lines(&builder);
        is_built = check_status(&builder, error);
    }
    free_builder(&builder);
    if (!is_built)
        kt_slice_index_free(index);
    return is_built;
}

void kt_slice_index_free(kt_slice_index *index) {
    kt_track_layout_free(&index->layout);
    free_lines(&index->lines);
    KT_VECTOR_FREE(index->classes);
    KT_VECTOR_FREE(index->detached_spans);
    kt_string_table_free(&index->annotations);
}
