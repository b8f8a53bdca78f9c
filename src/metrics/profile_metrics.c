#include "metrics/profile_metrics.h"

#include "analysis/call_tree_loader.h"
#include "base/c_locale.h"
#include "calltree/call_tree.h"
#include "calltree/function_table.h"
#include "calltree/weight_unit.h"
#include "import/profile/builder.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"

static int compare_self_weights(const void *left, const void *right, void *tree) {
    const kt_function_row *left_row = left, *right_row = right;
    int order = KT_COMPARE(right_row->self, left_row->self);
    return order ? order
                 : kt_tree_compare_labels(tree, left_row->label_index, right_row->label_index);
}

/* Sets the kind and the unit of `run`, and returns the factor from a weight to a metric. A duration
 * that the profile itself records is not used: a program that gets slower keeps its rate. */
static double set_kind_and_unit(kt_run *run, const kt_weight_unit *unit,
                                const kt_profile_options *options) {
    run->weight_unit = unit->kind == KT_WEIGHT_TIME    ? KT_UNIT_TIME
                       : unit->kind == KT_WEIGHT_BYTES ? KT_UNIT_BYTES
                                                       : KT_UNIT_COUNT;
    double scale = unit->kind == KT_WEIGHT_TIME ? unit->ns_per_weight / 1000 : 1;
    if (options->frame_count) {
        run->kind = KT_RUN_PROFILE_PER_FRAME;
        return scale / (double)options->frame_count;
    }
    if (options->duration_ns) {
        run->kind = KT_RUN_PROFILE_PER_SECOND;
        return scale * 1e9 / (double)options->duration_ns;
    }
    run->kind = KT_RUN_PROFILE;
    return scale;
}

/* Times are comparable whatever their unit and clock; other weights need the same sample type. */
static bool set_weight_name(kt_run *run, const kt_weight_unit *unit, kt_error *error) {
    char name[2 * KT_WEIGHT_NAME_BUFFER_SIZE + 4] = "time";
    bool has_type = unit->sample_type[0] && strcmp(unit->sample_type, unit->name) != 0;
    if (unit->kind != KT_WEIGHT_TIME)
        kt_snprintf(name, sizeof name, has_type ? "%s (%s)" : "%s%.0s", unit->name,
                    unit->sample_type);
    return kt_run_copy_text(run, kt_text_of(name), &run->weight_name, error);
}

static bool add_groups(kt_run *run, const kt_tree *tree, const kt_function_table *functions,
                       double scale, kt_error *error) {
    kt_metric_set *set = &run->sets[KT_SUBSET_ALL];
    kt_metric_group *group =
        kt_metric_set_add_group(set, KT_FAMILY_PROFILE, KT_TEXT(""), KT_TEXT(""), error);
    if (!group)
        return false;
    double total = kt_tree_get_cost(tree, KT_TREE_AFTER, KT_TREE_ROOT).weight.total;
    kt_metric_group_set_value(group, kt_run_get_primary_metric(run), total * scale);
    for (size_t i = 0; i < functions->count && functions->items[i].self > 0; i++) {
        const kt_function_row *function = &functions->items[i];
        group = kt_metric_set_add_group(set, KT_FAMILY_FUNCTION,
                                        kt_tree_get_label_name(tree, function->label_index),
                                        KT_TEXT(""), error);
        if (!group)
            return false;
        kt_metric_group_set_value(group, kt_run_get_share_metric(run, KT_FAMILY_FUNCTION),
                                  function->self * scale);
    }
    return kt_metric_set_copy_subjects(set, error);
}

bool kt_run_measure_profile(kt_run *run, const kt_input *input, const kt_open_options *open_options,
                            const kt_profile_options *options, kt_error *error) {
    kt_profile_request request = {.side = KT_TREE_AFTER,
                                  .options = *options,
                                  .progress = open_options->progress,
                                  .thread_pool = open_options->thread_pool,
                                  .counters = &run->import_counters};
    kt_tree tree;
    if (!kt_tree_load_profile(&tree, input, &request, error))
        return false;
    run->app = KT_TEXT("");
    double scale = set_kind_and_unit(run, &tree.unit, options);
    kt_function_table functions = {};
    bool is_measured = kt_tree_compute_function_table(&tree, KT_TREE_AFTER, &functions, error);
    if (is_measured) {
        kt_sort_with_context(functions.items, functions.count, sizeof *functions.items,
                             compare_self_weights, &tree);
        is_measured = set_weight_name(run, &tree.unit, error) &&
                      add_groups(run, &tree, &functions, scale, error);
    }
    KT_VECTOR_FREE(functions);
    kt_tree_free(&tree);
    return is_measured;
}
