#include "io/json_writer.h"
#include "metrics/catalog.h"
#include "metrics/run.h"
#include "regression/build.h"
#include "regression/diff_result.h"
#include "report/diff/metric_format.h"
#include "report/diff/row_format.h"
#include "report/diff/writers.h"
#include "report/json_header.h"

static void add_row_values(kt_json object, const kt_diff *diff, const kt_compared_row *row,
                           kt_output *buffer) {
    kt_metric_unit unit = kt_diff_get_unit(diff, row);
    kt_row_statistics statistics = kt_diff_get_statistics(diff, row);
    kt_json_add_metric_identity(object, &diff->matrix, row->metric, unit, buffer);
    kt_json_add_metric_value(object, "before", unit, row->before);
    kt_json_add_metric_value(object, "after", unit, row->after);
    kt_json_add_metric_value(object, "delta", unit, row->after - row->before);
    kt_json_add_double(object, "percent", kt_compute_percent_change(row->before, row->after));
    kt_json_add_metric_value(object, "delta_low", unit, statistics.delta_low);
    kt_json_add_metric_value(object, "delta_high", unit, statistics.delta_high);
}

static void add_rows(kt_json root, const kt_diff *diff, kt_output *buffer) {
    kt_json contributors = kt_json_add_array(root, "explained_by");
    for (size_t i = 0; i < diff->contributors.count; i++)
        add_row_values(kt_json_add_object(contributors, nullptr), diff,
                       &diff->contributors.items[i], buffer);
    kt_json rows = kt_json_add_array(root, "rows");
    for (size_t i = 0; i < diff->rows.count; i++) {
        const kt_compared_row *row = &diff->rows.items[i];
        kt_json object = kt_json_add_object(rows, nullptr);
        add_row_values(object, diff, row, buffer);
        kt_json_add_double(object, "p", kt_diff_get_statistics(diff, row).p_value);
        kt_json_add_bool(object, "counted", row->is_counted);
        kt_json_add_string(object, "verdict", kt_outcome_get_name(row->outcome));
        kt_json_add_string(object, "evidence", kt_evidence_get_name(row->evidence));
        kt_json_add_bool(object, "uncounted_growth", row->has_clear_growth);
    }
}

static void add_runs(kt_json root, const char *key, const kt_build *build) {
    kt_json runs = kt_json_add_array(root, key);
    for (size_t i = 0; i < build->runs.count; i++) {
        const kt_run *run = &build->runs.items[i];
        bool has_frames = run->kind == KT_RUN_FRAMES;
        kt_json object = kt_json_add_object(runs, nullptr);
        kt_json_add_text(object, "recording", run->path);
        kt_json_add_text(object, "app", run->app);
        kt_json_add_metric_value(object, "budget", KT_UNIT_TIME,
                                 has_frames ? kt_run_get_value(run, KT_METRIC_BUDGET) : NAN);
        kt_json_add_double(object, "frames",
                           has_frames ? kt_run_get_value(run, KT_METRIC_FRAMES) : 0);
        kt_json_add_double(object, "inputs",
                           has_frames ? kt_run_get_value(run, KT_METRIC_INPUTS) : 0);
    }
}

static void add_notes(kt_json root, const kt_diff *diff, kt_output *buffer) {
    kt_json notes = kt_json_add_array(root, "notes");
    for (size_t i = 0; i < diff->notes.count; i++) {
        kt_output_clear(buffer);
        kt_diff_note_write(buffer, &diff->notes.items[i]);
        kt_json_add_text(notes, nullptr, kt_output_get_text(buffer));
    }
}

void kt_diff_write_json(kt_output *output, const kt_diff *diff) {
    static const char *const RULE_NAMES[] = {
        [KT_RULE_ORIGINAL] = "original", [KT_RULE_STRICT] = "strict", [KT_RULE_RUNS] = "runs"};
    kt_output buffer;
    kt_output_init(&buffer);
    kt_json_writer writer;
    kt_json root = kt_json_begin_object(&writer, output);
    kt_json_add_report_header(root, "diff");
    kt_json_add_string(root, "verdict", diff->regression_count ? "regressed" : "passed");
    kt_json_add_string(root, "rule", RULE_NAMES[diff->rule]);
    kt_json_add_bool(root, "exact", diff->is_exact);
    kt_json_add_double(root, "threshold_percent", diff->threshold * 100);
    kt_json_add_u64(root, "counted", diff->counted_row_count);
    kt_json_add_u64(root, "regressions", diff->regression_count);
    kt_json_add_u64(root, "inconclusive", diff->inconclusive_count);
    kt_json_add_double(root, "worst_growth_percent",
                       diff->rule == KT_RULE_ORIGINAL ? diff->worst_growth * 100 : NAN);
    add_runs(root, "before", &diff->builds[KT_DIFF_BEFORE]);
    add_runs(root, "after", &diff->builds[KT_DIFF_AFTER]);
    add_notes(root, diff, &buffer);
    add_rows(root, diff, &buffer);
    kt_json_end(root);
    kt_output_write_char(output, '\n');
    kt_output_propagate_error(output, &buffer);
    kt_output_free(&buffer);
}
