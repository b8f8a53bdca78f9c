#include "report/tree/finding_format.h"

#include "calltree/weights.h"
#include "render/styled_output.h"
#include "report/tree/name_format.h"
#include "report/tree/weight_format.h"

const kt_finding *kt_tree_report_get_finding(const kt_tree_report *report, kt_finding_kind kind) {
    const kt_findings *findings = report->findings;
    const kt_finding *const finding_by_kind[KT_FINDING_KIND_COUNT] = {
        &findings->hot_function, &findings->hotspot, &findings->regression, &findings->improvement,
        &findings->vanished};
    if (kind == KT_FINDING_HEAVIEST_STACK &&
        findings->hotspot.node_index == findings->hot_function.node_index)
        return nullptr;
    return finding_by_kind[kind]->node_index == KT_TREE_ROOT ? nullptr : finding_by_kind[kind];
}

const char *kt_get_finding_title(kt_finding_kind kind) {
    static const char *const TITLES[KT_FINDING_KIND_COUNT] = {
        "Hotspot", "Heaviest stack", "Largest regression", "Largest improvement", "Vanished"};
    return TITLES[kind];
}

static void format_self_weight(kt_output *output, const kt_tree *tree, double weight) {
    kt_output_write_string(output, ", ");
    kt_format_weight(output, &tree->unit, weight, true);
    kt_output_printf(output, " self%s (%.1f%%)", kt_get_rate_suffix(tree),
                     100 * kt_tree_get_share(tree, KT_TREE_AFTER, weight));
}

static void format_self_change(kt_output *output, const kt_tree *tree, size_t node_index) {
    double change = kt_tree_get_self_change(tree, node_index);
    kt_output_write_string(output, ", ");
    kt_format_weight_change(output, &tree->unit, change, true);
    kt_output_printf(output, " self%s (", kt_get_rate_suffix(tree));
    kt_format_relative_change(output, kt_tree_get_self(tree, KT_TREE_BEFORE, node_index), change);
    kt_output_write_char(output, ')');
}

static void format_vanished_weight(kt_output *output, const kt_tree_report *report) {
    const kt_tree *tree = report->tree;
    size_t other_count = report->findings->vanished_count - 1;
    double weight = report->findings->vanished_weight;
    if (other_count)
        kt_output_printf(output, " and %zu other call%s", other_count,
                         kt_get_plural_suffix(other_count));
    kt_output_write_string(output, ", ");
    kt_format_weight(output, &tree->unit, weight, true);
    kt_output_printf(output, "%s (%.1f%% of before)", kt_get_rate_suffix(tree),
                     100 * kt_tree_get_share(tree, KT_TREE_BEFORE, weight));
}

void kt_format_finding_weights(kt_output *output, const kt_tree_report *report,
                               kt_finding_kind kind) {
    const kt_finding *finding = kt_tree_report_get_finding(report, kind);
    size_t stack_count = report->findings->hot_function_stack_count;
    if (kind == KT_FINDING_VANISHED)
        format_vanished_weight(output, report);
    else if (kind == KT_FINDING_REGRESSION || kind == KT_FINDING_IMPROVEMENT)
        format_self_change(output, report->tree, finding->node_index);
    else
        format_self_weight(output, report->tree, finding->weight);
    if (kind == KT_FINDING_HOT_FUNCTION && stack_count > 1) {
        kt_output_write_string(output, " over ");
        kt_format_grouped_number(output, (double)stack_count);
        kt_output_write_string(output, " stacks");
    }
}

void kt_format_finding_stack(kt_output *output, const kt_tree_report *report, kt_finding_kind kind,
                             size_t max_name_width) {
    const kt_tree *tree = report->tree;
    const kt_finding *finding = kt_tree_report_get_finding(report, kind);
    if (kt_compute_weight_change(finding->stack_weight, finding->weight) != 0) {
        kt_format_weight(output, &tree->unit, finding->stack_weight, true);
        kt_output_write_char(output, ' ');
    } else if (finding->stack.count < 2) {
        return;
    }
    for (size_t i = 0; i < finding->stack.count; i++) {
        kt_output_write_string(output, i ? " > " : "in ");
        kt_format_shortened_name(output, kt_tree_get_name(tree, finding->stack.items[i]),
                                 max_name_width);
    }
}
