#include "report/flame/caption.h"

#include "base/stable_hash.h"
#include "calltree/findings.h"
#include "report/flame/icicle.h"
#include "report/flame/palette.h"
#include "report/tree/name_format.h"
#include "report/tree/weight_format.h"

static constexpr size_t MAX_FINDING_NAME_WIDTH = 80;

const char *kt_flame_get_title(const kt_tree *tree, const kt_flame_options *options) {
    if (options->title)
        return options->title;
    if (tree->side_count == 2)
        return "Differential Flame Graph";
    if (tree->is_flame_chart)
        return "Flame Chart";
    return options->is_inverted ? "Icicle Graph" : "Flame Graph";
}

const char *kt_get_file_name(const char *path) {
    size_t offset = strlen(path);
    while (offset && path[offset - 1] == '/')
        offset--;
    while (offset && path[offset - 1] != '/')
        offset--;
    return path + offset;
}

bool kt_flame_format_note(kt_output *output, const kt_tree *tree, const kt_flame_options *options,
                          size_t index) {
    if (index >= (options->subtitle ? 1 : tree->side_count))
        return false;
    if (options->subtitle) {
        kt_output_write_string(output, options->subtitle);
        return true;
    }
    size_t side = tree->side_count - 1 - index;
    if (tree->side_count == 2)
        kt_output_write_string(output, side == KT_TREE_BEFORE ? "Before " : "After  ");
    kt_output_printf(output, "%s: ", kt_get_file_name(tree->inputs[side].name));
    kt_format_tree_input(output, tree, side);
    if (tree->side_count == 2 && side == KT_TREE_AFTER) {
        kt_output_write_string(output, "; comparing ");
        kt_format_comparison_basis(output, tree);
    }
    return true;
}

void kt_flame_format_finding(kt_output *output, const kt_tree_report *report,
                             kt_finding_kind kind) {
    const kt_finding *finding = kt_tree_report_get_finding(report, kind);
    kt_output_printf(output, "%s%s: ", kt_get_finding_title(kind),
                     kind == KT_FINDING_VANISHED ? ", so not drawn" : "");
    kt_text name = kt_remove_annotation(kt_tree_get_name(report->tree, finding->node_index));
    kt_format_shortened_name(output, name, MAX_FINDING_NAME_WIDTH);
    kt_format_finding_weights(output, report, kind);
}

static kt_legend_entry get_origin_entry(const char *origin) {
    kt_text text = kt_text_of(origin);
    return (kt_legend_entry){
        kt_palette_get_color(KT_PALETTE_ORIGIN, text, text, kt_compute_stable_hash(text)), origin};
}

size_t kt_flame_list_legend(const kt_tree *tree, const kt_flame_options *options,
                            kt_legend_entry entries[static KT_MAX_LEGEND_ENTRIES]) {
    size_t count = 0;
    if (tree->side_count == 2) {
        double growth = options->is_negated ? -1 : 1;
        entries[count++] = (kt_legend_entry){kt_palette_get_change_color(growth, false), "grew"};
        entries[count++] = (kt_legend_entry){kt_palette_get_change_color(-growth, false), "shrank"};
        entries[count++] = (kt_legend_entry){kt_palette_get_change_color(growth, true), "new"};
        entries[count++] = (kt_legend_entry){kt_palette_get_change_color(0, false), "unchanged"};
    } else if (options->palette == KT_PALETTE_BRANCH) {
        double hue = KT_ICICLE_FIRST_HUE;
        entries[count++] =
            (kt_legend_entry){kt_icicle_get_color(hue, 1, false), "high self weight"};
        entries[count++] = (kt_legend_entry){kt_icicle_get_color(hue, 0, false), "low self weight"};
        if (tree->has_call_stats || options->system_prefix_count)
            entries[count++] = (kt_legend_entry){kt_icicle_get_color(hue, 0.2, true), "framework"};
    } else if (options->palette == KT_PALETTE_ORIGIN && tree->has_call_stats) {
        entries[count++] = get_origin_entry("host");
        entries[count++] = get_origin_entry("kui");
        entries[count++] = get_origin_entry("extension");
    }
    return count;
}
