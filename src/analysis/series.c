#include "analysis/series.h"

#include <math.h>

bool kt_series_vector_add(kt_series_vector *list, kt_hash_map *index_by_key,
                          const kt_series *source) {
    uint32_t index = kt_hash_map_get_or_assign_id(index_by_key, kt_series_get_key(source));
    if (index >= list->count)
        return index != KT_NONE && KT_VECTOR_PUSH(*list, *source);
    kt_series *series = &list->items[index];
    series->sum += source->sum;
    series->last_value = source->last_value;
    if (source->max_count > series->max_count)
        series->max_count = source->max_count;
    if (source->min_value < series->min_value)
        series->min_value = source->min_value;
    if (source->max_value > series->max_value)
        series->max_value = source->max_value;
    return true;
}

static int compare_series(const void *left, const void *right) {
    return KT_COMPARE(kt_series_get_key(left), kt_series_get_key(right));
}

bool kt_series_vector_merge(kt_series_vector *list, const kt_series_vector *source) {
    kt_hash_map index_by_key = {};
    bool is_allocated = true;
    for (uint32_t i = 0; is_allocated && i < list->count; i++)
        is_allocated = kt_hash_map_put(&index_by_key, kt_series_get_key(&list->items[i]), i);
    for (size_t i = 0; is_allocated && i < source->count; i++)
        is_allocated = kt_series_vector_add(list, &index_by_key, &source->items[i]);
    kt_hash_map_free(&index_by_key);
    KT_VECTOR_SORT(*list, compare_series);
    return is_allocated;
}

kt_series_row kt_series_to_row(const kt_metadata *metadata, const kt_series *series,
                               uint64_t frame_count) {
    bool is_gauge = series->is_gauge;
    return (kt_series_row){.name = kt_metadata_get_name(metadata, series->name),
                           .is_gauge = is_gauge,
                           .avg = is_gauge ? NAN : series->sum / (double)frame_count,
                           .max = series->max_count,
                           .last = is_gauge ? series->last_value : NAN,
                           .least = is_gauge ? series->min_value : NAN,
                           .most = is_gauge ? series->max_value : NAN};
}
