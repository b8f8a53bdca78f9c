#include "layout/counter_samples.h"

#include "layout/labels.h"
#include "layout/slice.h"

#include <math.h>

/* Returns the index of the series of a counter or gauge, which is created on first use, or KT_NONE
 * on failure. */
static uint32_t get_series_index(kt_layout_builder *builder, const kt_point *point) {
    bool is_gauge = point->kind == KT_GAUGE;
    uint32_t name_label = kt_layout_get_name_label(builder, point->name);
    name_label = name_label ? name_label : KT_LABEL_UNNAMED;
    if (kt_layout_has_failed(builder))
        return KT_NONE;
    uint32_t index = kt_hash_map_get_or_assign_id(&builder->series_index_by_key,
                                                  kt_pack_u32_pair(is_gauge, name_label));
    if (index >= builder->series.count) {
        kt_series_state series = {
            .sample = {.series_index = index, .name_label = name_label, .is_gauge = is_gauge},
            .reset_ticks = KT_ABSENT};
        if (!kt_layout_check_allocation(builder, index != KT_NONE &&
                                                     KT_VECTOR_PUSH(builder->series, series)))
            return KT_NONE;
    }
    return index;
}

/* Sets a counter to 0. The sample is emitted only if it precedes `next_sample_ticks`, because
 * viewers show just one of two samples at the same time. */
static void reset_counter(kt_layout_builder *builder, kt_series_state *series,
                          uint64_t next_sample_ticks) {
    series->sample.counter_value = 0;
    series->sample.time_ticks = series->reset_ticks;
    if (series->reset_ticks < next_sample_ticks)
        builder->callbacks.add_sample(builder->context, &series->sample);
}

void kt_layout_emit_counters(kt_layout_builder *builder, const kt_point *points, size_t count,
                             uint64_t end_ticks) {
    uint64_t begin_ticks = kt_layout_clamp_time(builder, points->time_ticks);
    for (const kt_point *point = points; point < points + count; point++) {
        uint32_t index = point->kind == KT_COUNTER ? get_series_index(builder, point) : KT_NONE;
        if (index == KT_NONE)
            continue;
        kt_series_state *series = &builder->series.items[index];
        if (!series->is_accumulating)
            reset_counter(builder, series, begin_ticks);
        series->is_accumulating = true;
        series->sample.counter_value =
            kt_add_signed_saturating(series->sample.counter_value, point->counter_value);
    }
    for (const kt_point *point = points; point < points + count; point++) {
        uint32_t index = point->kind == KT_COUNTER ? get_series_index(builder, point) : KT_NONE;
        if (index == KT_NONE || !builder->series.items[index].is_accumulating)
            continue;
        kt_series_state *series = &builder->series.items[index];
        series->is_accumulating = false;
        series->reset_ticks = kt_max(kt_layout_clamp_time(builder, end_ticks), begin_ticks);
        series->sample.time_ticks = begin_ticks;
        series->sample.end_ticks = series->reset_ticks;
        builder->callbacks.add_sample(builder->context, &series->sample);
    }
}

void kt_layout_emit_gauge(kt_layout_builder *builder, const kt_point *gauge) {
    uint32_t index = isfinite(gauge->gauge_value) ? get_series_index(builder, gauge) : KT_NONE;
    if (index == KT_NONE)
        return;
    kt_series_state *series = &builder->series.items[index];
    series->sample.time_ticks = kt_layout_clamp_time(builder, gauge->time_ticks);
    series->sample.gauge_value = gauge->gauge_value;
    builder->callbacks.add_sample(builder->context, &series->sample);
}

void kt_layout_finish_series(kt_layout_builder *builder) {
    for (size_t i = 0; i < builder->series.count; i++)
        reset_counter(builder, &builder->series.items[i], KT_ABSENT);
}
