#include "regression/row_pattern.h"

#include "base/error.h"
#include "base/text.h"

void kt_row_name_init(kt_row_name *name) {
    kt_output_init(&name->text);
    name->scenario_prefix_size = 0;
}

void kt_row_name_free(kt_row_name *name) {
    kt_output_free(&name->text);
}

bool kt_row_name_set(kt_row_name *name, const kt_metric_matrix *matrix, kt_metric_ref metric,
                     kt_error *error) {
    size_t scenario_size = kt_metric_matrix_get_scenario(matrix, metric.row_index).size;
    name->scenario_prefix_size = scenario_size ? scenario_size + strlen(": ") : 0;
    kt_output_clear(&name->text);
    kt_metric_matrix_write_name(&name->text, matrix, metric);
    /* A glob is matched against a C string, which a NUL in a recorded name would end early. */
    for (char *cursor = name->text.start; cursor < name->text.cursor; cursor++)
        *cursor = *cursor ? *cursor : '?';
    kt_output_get_string(&name->text);
    return kt_output_check(&name->text, error);
}

bool kt_row_name_matches(const kt_row_name *name, const char *pattern) {
    const char *string = name->text.start;
    return kt_glob_matches(pattern, string) ||
           (name->scenario_prefix_size &&
            kt_glob_matches(pattern, string + name->scenario_prefix_size));
}

const kt_row_override *kt_find_row_override(const kt_row_name *name,
                                            const kt_row_override *overrides, size_t override_count,
                                            bool *is_matched) {
    const kt_row_override *last_match = nullptr;
    for (size_t i = 0; i < override_count; i++) {
        if (kt_row_name_matches(name, overrides[i].pattern)) {
            is_matched[i] = true;
            last_match = &overrides[i];
        }
    }
    return last_match;
}

bool kt_check_overrides_matched(const kt_row_override *overrides, size_t override_count,
                                const bool *is_matched, kt_error *error) {
    for (size_t i = 0; i < override_count; i++)
        if (overrides[i].is_counted && !is_matched[i])
            return kt_fail(
                error, KT_ERR_NOT_FOUND,
                "the counted pattern '%s' matches no row; list all rows to see their names",
                overrides[i].pattern);
    return true;
}
