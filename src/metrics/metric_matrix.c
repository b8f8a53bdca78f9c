#include "metrics/metric_matrix.h"

#include "base/memory.h"
#include "kuitrace/limits.h"
#include "metrics/significance.h"

#include <math.h>

static uint32_t intern_origin(kt_metric_matrix *matrix, kt_text origin) {
    uint64_t address = origin.size ? (uintptr_t)origin.data : 0;
    uint32_t text_index = kt_hash_map_get(&matrix->text_by_address, address);
    if (text_index != KT_NONE)
        return text_index;
    text_index = kt_string_table_intern(&matrix->texts, origin);
    if (text_index == KT_NONE || !kt_hash_map_put(&matrix->text_by_address, address, text_index))
        return KT_NONE;
    return text_index;
}

/* Numbers the tuples (scenario, family, origin, name) from 0 in order of first appearance. Returns
 * KT_NONE if out of memory. */
static uint32_t get_subject_id(kt_metric_matrix *matrix, uint32_t scenario_index,
                               const kt_metric_group *group) {
    uint32_t origin_index = intern_origin(matrix, group->origin);
    uint32_t name_index = kt_string_table_intern(&matrix->texts, group->name);
    if (origin_index == KT_NONE || name_index == KT_NONE)
        return KT_NONE;
    uint64_t scope =
        kt_pack_u32_pair(scenario_index * KT_FAMILY_COUNT + group->family, origin_index);
    uint32_t scope_id = kt_hash_map_get_or_assign_id(&matrix->scope_ids, scope);
    if (scope_id == KT_NONE)
        return KT_NONE;
    return kt_hash_map_get_or_assign_id(&matrix->subject_ids,
                                        kt_pack_u32_pair(scope_id, name_index));
}

/* Returns null if out of memory. The result has no sample summaries. */
static const kt_metric_group *merge_groups(kt_arena *arena, const kt_metric_group *first,
                                           const kt_metric_group *second) {
    kt_metric_group *merged;
    double *values;
    if (!KT_ARENA_ALLOCATE(arena, merged, 1) ||
        !KT_ARENA_ALLOCATE(arena, values, kt_metric_family_get_size(first->family)))
        return nullptr;
    *merged = (kt_metric_group){first->name, first->origin, values, nullptr, first->family};
    const kt_metric_family_definition *family = &kt_metric_family_table[first->family];
    for (kt_metric_id id = family->first_id; id < family->end_id; id++) {
        double left = kt_metric_group_get_value(first, id);
        double right = kt_metric_group_get_value(second, id);
        bool is_additive = kt_metric_has_flag(id, KT_METRIC_IS_ADDITIVE);
        kt_metric_group_set_value(merged, id, is_additive ? left + right : fmax(left, right));
    }
    return merged;
}

static bool is_first_column_with_subject(const kt_metric_group *const *cells, size_t column_index) {
    for (size_t i = 0; i < column_index; i++)
        if (cells[i])
            return false;
    return true;
}

static bool add_group(kt_metric_matrix *matrix, size_t column_index, uint32_t scenario_index,
                      const kt_metric_group *group, kt_error *error) {
    uint32_t subject_id = get_subject_id(matrix, scenario_index, group);
    if (subject_id == KT_NONE)
        return kt_fail_memory(error);
    size_t first_cell_index = subject_id * matrix->column_count;
    if (first_cell_index + matrix->column_count > KT_MAX_MATRIX_CELLS)
        return kt_fail(error, KT_ERR_LIMIT,
                       "%zu distinct names in %zu runs exceed the limit of %u names times runs",
                       (size_t)subject_id + 1, matrix->column_count, KT_MAX_MATRIX_CELLS);
    bool needs_row = first_cell_index == matrix->cells.count;
    if (!KT_VECTOR_EXTEND(matrix->cells, first_cell_index + matrix->column_count))
        return kt_fail_memory(error);

    const kt_metric_group **cells = matrix->cells.items + first_cell_index;
    const kt_metric_group *duplicate = cells[column_index];
    cells[column_index] = group;
    matrix->has_duplicates |= duplicate != nullptr;
    if (duplicate && matrix->duplicate_policy == KT_DUPLICATES_MERGE) {
        cells[column_index] = merge_groups(&matrix->arena, duplicate, group);
        return kt_check_allocation(cells[column_index] != nullptr, error);
    }
    needs_row |= duplicate && is_first_column_with_subject(cells, column_index);
    kt_matrix_row row = {group, (uint32_t)first_cell_index, scenario_index};
    return kt_check_allocation(!needs_row || KT_VECTOR_PUSH(matrix->rows, row), error);
}

bool kt_metric_matrix_add_set(kt_metric_matrix *matrix, size_t column_index, kt_text scenario,
                              const kt_metric_set *set, kt_error *error) {
    if (!set->groups.count)
        return true;
    if (!kt_metric_set_check_name_size(set, error))
        return false;
    uint32_t scenario_index = kt_string_table_intern(&matrix->scenarios, scenario);
    if (scenario_index == KT_NONE)
        return kt_fail_memory(error);
    if (scenario_index == matrix->overview_rows.count &&
        !KT_VECTOR_PUSH(matrix->overview_rows, (uint32_t)matrix->rows.count))
        return kt_fail_memory(error);
    for (size_t i = 0; i < set->groups.count; i++)
        if (!add_group(matrix, column_index, scenario_index, &set->groups.items[i], error))
            return false;
    return true;
}

double kt_metric_matrix_get_median(const kt_metric_matrix *matrix, size_t row_index,
                                   kt_metric_id id) {
    const kt_metric_group *const *cells = kt_metric_matrix_get_cells(matrix, row_index);
    double values[KT_MAX_RUNS];
    size_t value_count = 0, absent_count = 0;
    for (size_t i = 0; i < matrix->column_count; i++) {
        values[value_count] = kt_metric_group_get_value(cells[i], id);
        value_count += isfinite(values[value_count]) != 0;
        absent_count += !cells[i];
    }
    if (!value_count)
        return NAN;
    while (kt_metric_has_flag(id, KT_METRIC_IS_ADDITIVE) && absent_count--)
        values[value_count++] = 0;
    return kt_compute_median(values, value_count);
}

bool kt_metric_matrix_list_metrics(const kt_metric_matrix *matrix, kt_run_kind kind,
                                   kt_row_set row_set, kt_metric_refs *refs, kt_error *error) {
    for (uint32_t row_index = 0; row_index < matrix->rows.count; row_index++) {
        const kt_metric_family_definition *family =
            &kt_metric_family_table[matrix->rows.items[row_index].subject->family];
        for (kt_metric_id id = family->first_id; id < family->end_id; id++)
            if (kt_metric_has_row(id, kind, row_set) &&
                !KT_VECTOR_PUSH(*refs, (kt_metric_ref){row_index, id}))
                return kt_fail_memory(error);
    }
    return true;
}

void kt_metric_matrix_write_name(kt_output *output, const kt_metric_matrix *matrix,
                                 kt_metric_ref metric) {
    kt_text scenario = kt_metric_matrix_get_scenario(matrix, metric.row_index);
    if (scenario.size) {
        kt_output_write_text(output, scenario);
        kt_output_write_string(output, ": ");
    }
    kt_metric_group_write_row_name(output, matrix->rows.items[metric.row_index].subject, metric.id);
}

void kt_metric_matrix_free(kt_metric_matrix *matrix) {
    KT_VECTOR_FREE(matrix->rows);
    KT_VECTOR_FREE(matrix->cells);
    KT_VECTOR_FREE(matrix->overview_rows);
    kt_string_table_free(&matrix->scenarios);
    kt_string_table_free(&matrix->texts);
    kt_hash_map_free(&matrix->text_by_address);
    kt_hash_map_free(&matrix->scope_ids);
    kt_hash_map_free(&matrix->subject_ids);
    kt_arena_free(&matrix->arena);
}
