#include "regression/baseline_writer.h"

#include "io/json_writer.h"
#include "metrics/catalog.h"
#include "metrics/metric_set.h"
#include "metrics/run.h"
#include "metrics/sample_series.h"
#include "regression/baseline_format.h"

#include <math.h>

static void add_float(kt_json array, float value) {
    kt_output *output = kt_json_begin_value(array, nullptr);
    output->cursor = kt_format_float(kt_output_reserve(output), value);
}

static void add_summaries(kt_json parent, const kt_metric_group *group, bool has_batches) {
    kt_json summaries = kt_json_add_array(parent, nullptr);
    for (size_t i = 0; group->summaries && i < kt_metric_family_get_size(group->family); i++) {
        const kt_sample_summary *summary = group->summaries[i];
        if (!summary)
            continue;
        kt_json array = kt_json_add_array(summaries, nullptr);
        kt_json_add_u64(array, nullptr, i);
        kt_json_add_u64(array, nullptr, summary->sample_count);
        add_float(array, summary->lower_decile);
        add_float(array, summary->decile_error);
        for (size_t batch_index = 0; has_batches && batch_index < summary->batch_count;
             batch_index++)
            add_float(array, summary->batches[batch_index]);
    }
}

static void add_group(kt_json groups, const kt_metric_group *group, bool has_batches) {
    /* One line per group keeps the diffs of a baseline in version control readable. */
    kt_output_write_char(groups.output, '\n');
    kt_json array = kt_json_add_array(groups, nullptr);
    kt_json_add_string(array, nullptr, kt_metric_family_table[group->family].key);
    kt_json_add_text(array, nullptr, group->name);
    kt_json_add_text(array, nullptr, group->origin);
    kt_json values = kt_json_add_array(array, nullptr);
    for (size_t i = 0; i < kt_metric_family_get_size(group->family); i++)
        kt_json_add_double(values, nullptr, group->values[i]);
    add_summaries(array, group, has_batches);
    kt_json_end(array);
}

static void add_run(kt_json runs, const kt_run *run, bool has_batches) {
    kt_json object = kt_json_add_object(runs, nullptr);
    kt_json_add_text(object, "path", run->path);
    kt_json_add_string(object, "kind", kt_baseline_kind_names[run->kind]);
    if (kt_run_kind_is_profile(run->kind)) {
        kt_json_add_string(object, "unit", kt_baseline_unit_names[run->weight_unit]);
        kt_json_add_text(object, "weight", run->weight_name);
    } else {
        kt_json_add_text(object, "app", run->app);
        kt_json_add_bool(object, "is_imported", run->is_imported);
    }
    for (kt_frame_subset subset = 0; subset < KT_SUBSET_COUNT; subset++) {
        const kt_metric_set *set = &run->sets[subset];
        if (!set->groups.count)
            continue;
        kt_json groups = kt_json_add_array(object, kt_baseline_subset_keys[subset]);
        for (size_t i = 0; i < set->groups.count; i++)
            add_group(groups, &set->groups.items[i], has_batches);
    }
}

static void add_metric_keys(kt_json root) {
    kt_json keys_by_family = kt_json_add_object(root, "metrics");
    for (size_t i = 0; i < KT_FAMILY_COUNT; i++) {
        const kt_metric_family_definition *family = &kt_metric_family_table[i];
        kt_json keys = kt_json_add_array(keys_by_family, family->key);
        for (kt_metric_id id = family->first_id; id < family->end_id; id++)
            kt_json_add_string(keys, nullptr, kt_metric_catalog[id].key);
    }
}

void kt_baseline_write(kt_output *output, const kt_build *build) {
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_i64(root, KT_BASELINE_VERSION_KEY, KT_BASELINE_VERSION);
    kt_json_add_bool(root, "is_directory", build->is_directory);
    kt_json_add_u64(root, "duplicates", build->duplicate_count);
    kt_json_add_text(root, "settings", build->settings);
    add_metric_keys(root);
    kt_json scenarios = kt_json_add_array(root, "scenarios");
    for (size_t i = 0; i < build->scenarios.count; i++) {
        kt_json scenario = kt_json_add_object(scenarios, nullptr);
        kt_json_add_text(scenario, "name", build->scenarios.items[i]);
        kt_json runs = kt_json_add_array(scenario, "runs");
        /* Only a comparison of single runs uses batches. */
        for (size_t run_index = 0; run_index < build->run_count; run_index++)
            add_run(runs, &kt_build_get_runs(build, i)[run_index], build->run_count == 1);
    }
    kt_json_end(root);
    kt_output_write_char(output, '\n');
}
