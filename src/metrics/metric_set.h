/* The metric values of one run, grouped by subject. */
#ifndef KT_METRICS_METRIC_SET_H
#define KT_METRICS_METRIC_SET_H

#include "base/arena.h"
#include "io/output.h"
#include "metrics/catalog.h"
#include "metrics/sample_series.h"

/* The metrics of one subject. */
typedef struct kt_metric_group {
    kt_text name, origin; /* Empty where the family has none. */
    double *values;       /* One per metric of the family; NaN if it was not measured. */
    /* One per metric of the family, null where it has no samples; or null if none has. */
    const kt_sample_summary **summaries;
    kt_metric_family family;
} kt_metric_group;

/* Zero-initialized, it is empty. Two groups may have equal subjects, because a recording can give
 * one text two name ids. */
typedef struct kt_metric_set {
    KT_VECTOR(kt_metric_group) groups; /* The first is the overview or the whole profile. */
    kt_arena arena;
} kt_metric_set;

/* Appends a group whose values are NaN, and returns it; or null if out of memory. The pointer is
 * valid until the next call. `name` and `origin` are borrowed: they must outlive `set`, unless
 * kt_metric_set_copy_subjects is called. */
[[nodiscard]] kt_metric_group *kt_metric_set_add_group(kt_metric_set *set, kt_metric_family family,
                                                       kt_text name, kt_text origin,
                                                       kt_error *error);

/* Fails with KT_ERR_LIMIT if the subjects of `set` together exceed KT_MAX_ROW_NAME_BYTES. Any
 * number of groups can share a long text, so a small input could otherwise give a huge report. */
[[nodiscard]] bool kt_metric_set_check_name_size(const kt_metric_set *set, kt_error *error);

/* Replaces the borrowed names and origins of `set` with copies that it owns. Fails if out of
 * memory, or as kt_metric_set_check_name_size does. */
[[nodiscard]] bool kt_metric_set_copy_subjects(kt_metric_set *set, kt_error *error);

/* Attaches a copy of `summary` and of its batches to metric `id` of `group`, a group of `set`. */
[[nodiscard]] bool kt_metric_set_add_summary(kt_metric_set *set, kt_metric_group *group,
                                             kt_metric_id id, const kt_sample_summary *summary,
                                             kt_error *error);

/* Leaves `set` empty. */
void kt_metric_set_free(kt_metric_set *set);

/* In the functions below, `id` must belong to the family of `group`. */

static inline void kt_metric_group_set_value(kt_metric_group *group, kt_metric_id id,
                                             double value) {
    group->values[id - kt_metric_family_table[group->family].first_id] = value;
}

/* Returns NaN if `group` is null or the metric was not measured. */
double kt_metric_group_get_value(const kt_metric_group *group, kt_metric_id id);

/* Returns null if `group` is null or the metric has no samples. */
const kt_sample_summary *kt_metric_group_get_summary(const kt_metric_group *group, kt_metric_id id);

/* Writes the unescaped row name of metric `id` of `group`, such as "span layout [kui] worst". */
void kt_metric_group_write_row_name(kt_output *output, const kt_metric_group *group,
                                    kt_metric_id id);

#endif
