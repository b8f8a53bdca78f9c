#include "report/diff/row_format.h"

#include "metrics/catalog.h"
#include "metrics/run.h"
#include "metrics/significance.h"
#include "regression/build.h"
#include "report/diff/metric_format.h"

const char *kt_outcome_get_name(kt_outcome outcome) {
    static const char *const NAMES[] = {[KT_OUTCOME_WITHIN_THRESHOLD] = "within threshold",
                                        [KT_OUTCOME_INCONCLUSIVE] = "inconclusive",
                                        [KT_OUTCOME_IMPROVED] = "improved",
                                        [KT_OUTCOME_REGRESSED] = "regressed",
                                        [KT_OUTCOME_MISSING] = "missing"};
    return NAMES[outcome];
}

const char *kt_evidence_get_name(kt_evidence evidence) {
    static const char *const NAMES[KT_EVIDENCE_COUNT] = {
        [KT_EVIDENCE_UNTESTED] = "untested",
        [KT_EVIDENCE_DOUBLED] = "doubled",
        [KT_EVIDENCE_LOWER_DECILE] = "lower decile",
        [KT_EVIDENCE_BATCHES] = "batches",
        [KT_EVIDENCE_PERMUTATION] = "permutation test",
        [KT_EVIDENCE_SEPARATION] = "separation"};
    return NAMES[evidence];
}

kt_text_style kt_compared_row_get_style(const kt_compared_row *row) {
    if (row->outcome == KT_OUTCOME_REGRESSED)
        return KT_TEXT_STYLE_ERROR;
    if (row->outcome == KT_OUTCOME_IMPROVED)
        return KT_TEXT_STYLE_SUCCESS;
    bool is_warning = kt_compared_row_is_inconclusive_increase(row) ||
                      row->outcome == KT_OUTCOME_MISSING || row->has_clear_growth;
    return is_warning ? KT_TEXT_STYLE_WARNING : KT_TEXT_STYLE_PLAIN;
}

void kt_diff_write_interval(kt_output *output, const kt_diff *diff, const kt_compared_row *row) {
    kt_row_statistics statistics = kt_diff_get_statistics(diff, row);
    if (isnan(statistics.delta_low))
        return;
    if (row->before != 0) {
        double ends[] = {statistics.delta_low / row->before * 100,
                         statistics.delta_high / row->before * 100};
        kt_output_printf(output, "%+.1f%% to %+.1f%%", fmin(ends[0], ends[1]),
                         fmax(ends[0], ends[1]));
    } else if (statistics.delta_low != 0 || statistics.delta_high != 0) {
        kt_write_metric_value(output, kt_diff_get_unit(diff, row), statistics.delta_low);
        kt_output_write_string(output, " to ");
        kt_write_metric_value(output, kt_diff_get_unit(diff, row), statistics.delta_high);
    }
}

void kt_diff_write_outcome(kt_output *output, const kt_compared_row *row) {
    if (row->outcome == KT_OUTCOME_NOT_COUNTED) {
        kt_output_write_string(output, row->has_clear_growth ? "grew, not counted" : "");
        return;
    }
    kt_output_write_string(output, kt_outcome_get_name(row->outcome));
    if (row->is_exempt)
        kt_output_write_string(output, " (burns changed)");
    else if (row->regressed_subset != KT_SUBSET_ALL)
        kt_output_write_string(output, kt_frame_subset_get_suffix(row->regressed_subset));
    else if (row->decile_ratio > 0)
        kt_output_printf(output, " (lower decile %+.1f%%)", (double)(row->decile_ratio - 1) * 100);
}

kt_text_style kt_diff_get_verdict_style(const kt_diff *diff) {
    if (diff->regression_count)
        return KT_TEXT_STYLE_ERROR;
    for (size_t i = 0; i < diff->rows.count; i++)
        if (kt_compared_row_get_style(&diff->rows.items[i]) == KT_TEXT_STYLE_WARNING)
            return KT_TEXT_STYLE_WARNING;
    return diff->counted_row_count ? KT_TEXT_STYLE_SUCCESS : KT_TEXT_STYLE_WARNING;
}

void kt_diff_write_verdict(kt_output *output, const kt_diff *diff) {
    size_t inconclusive_count = diff->inconclusive_count;
    if (diff->regression_count)
        kt_output_printf(output, "Regressed: %zu", diff->regression_count);
    else if (inconclusive_count)
        kt_output_printf(output, "Inconclusive: %zu", inconclusive_count);
    else
        kt_output_write_string(output, "No regression: none");
    kt_output_printf(output, " of %zu counted rows grew by more than %g%%%s.",
                     diff->counted_row_count, diff->threshold * 100,
                     inconclusive_count && !diff->regression_count ? ", but noise can explain it"
                                                                   : "");
}

void kt_diff_write_method(kt_output *output, const kt_diff *diff) {
    if (diff->rule == KT_RULE_RUNS)
        kt_output_printf(output, "Medians of %zu runs before and %zu after",
                         diff->run_counts.before, diff->run_counts.after);
    else
        kt_output_write_string(output, "One run a side");
    if (kt_build_has_scenarios(diff->builds))
        kt_output_printf(output, ", for each of %zu scenarios", diff->builds->scenarios.count);
    size_t permutation_count = kt_count_permutations(diff->run_counts);
    if (diff->is_exact)
        kt_output_write_string(output, ", without a noise test.");
    else if (diff->rule == KT_RULE_RUNS)
        kt_output_printf(output, ", tested over %s %zu splits.",
                         permutation_count > KT_MAX_PERMUTATIONS ? "a sample of" : "all",
                         (size_t)kt_min(permutation_count, KT_MAX_PERMUTATIONS));
    else if (kt_run_kind_is_profile(kt_diff_get_first_run(diff)->kind))
        kt_output_write_string(output, ", so noise cannot be told from change.");
    else
        kt_output_write_string(output, ", so only noise within a run can be told from change.");
}

void kt_diff_write_omitted_note_count(kt_output *output, const kt_diff *diff) {
    kt_output_printf(output, "These are the first %zu of %zu notes; the text format has all.",
                     KT_MAX_LISTED_NOTES, diff->notes.count);
}

void kt_diff_note_write(kt_output *output, const kt_diff_note *note) {
    for (size_t i = 0; i < KT_ARRAY_LENGTH(note->literals); i++) {
        kt_output_write_string(output, note->literals[i]);
        if (i < KT_ARRAY_LENGTH(note->names) && note->names[i].data)
            kt_output_write_text(output, note->names[i]);
    }
}
