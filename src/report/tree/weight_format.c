#include "report/tree/weight_format.h"

#include "render/styled_output.h"
#include "render/units.h"

#include <math.h>

void kt_format_grouped_number(kt_output *output, double value) {
    if (value > 0 && value < 0.001) {
        kt_output_printf(output, "%.3g", value);
        return;
    }
    char text[KT_DOUBLE_BUFFER_SIZE];
    *kt_format_double(text, value < 1e12 ? rint(value * 1000) / 1000 : rint(value)) = '\0';
    size_t integer_length = strcspn(text, ".");
    for (size_t i = 0; text[i]; i++) {
        if (i && i < integer_length && (integer_length - i) % 3 == 0)
            kt_output_write_char(output, ',');
        kt_output_write_char(output, text[i]);
    }
}

/* An average over frames can be a fraction of a tick, which must not be shown as 0. */
static void format_time(kt_output *output, const kt_weight_unit *unit, double weight) {
    uint32_t ticks_per_us = unit->ns_per_weight < 1000 ? 1000 : 1;
    double ticks = weight * (unit->ns_per_weight * ticks_per_us / 1000);
    if (ticks > 0 && ticks < 0.5)
        kt_output_write_string(output, ticks_per_us > 1 ? "<1 ns" : "<0.001 ms");
    else if (ticks < 0x1p63)
        kt_write_duration(output, (uint64_t)llround(ticks), ticks_per_us);
    else
        kt_output_printf(output, "%.3f ms", kt_convert_to_ms(ticks, ticks_per_us));
}

void kt_format_weight(kt_output *output, const kt_weight_unit *unit, double weight,
                      bool has_unit_name) {
    switch (unit->kind) {
    case KT_WEIGHT_TIME:
        format_time(output, unit, weight);
        break;
    case KT_WEIGHT_BYTES:
        kt_write_byte_size(output, weight);
        break;
    case KT_WEIGHT_COUNT:
        kt_format_grouped_number(output, weight);
        if (has_unit_name && *unit->name) {
            kt_output_write_char(output, ' ');
            kt_output_write_string(output, unit->name);
        }
        break;
    }
}

void kt_format_weight_change(kt_output *output, const kt_weight_unit *unit, double change,
                             bool has_unit_name) {
    if (change != 0)
        kt_output_write_char(output, change > 0 ? '+' : '-');
    kt_format_weight(output, unit, fabs(change), has_unit_name);
}

void kt_format_relative_change(kt_output *output, double before, double change) {
    if (change == 0)
        return;
    if (before == 0 || change == -before) {
        kt_output_write_string(output, before == 0 ? "new" : "gone");
        return;
    }
    kt_output_write_string(output, change > 0 ? "+" : "");
    kt_output_write_fixed(output, 100 * change / before, 1, "%");
}

void kt_format_tree_input(kt_output *output, const kt_tree *tree, size_t side) {
    const kt_tree_input *input = &tree->inputs[side];
    double total = kt_tree_get_cost(tree, side, KT_TREE_ROOT).weight.total;
    kt_format_weight(output, &tree->unit, total, true);
    const char *sample_type = tree->unit.sample_type;
    if (!tree->has_call_stats && *sample_type && strcmp(sample_type, tree->unit.name) != 0)
        kt_output_printf(output, " of %s", sample_type);
    if (total < input->unfiltered_weight * (1 - 1e-9)) {
        kt_output_printf(output, " (%.1f%% of ", 100 * total / input->unfiltered_weight);
        kt_format_weight(output, &tree->unit, input->unfiltered_weight, false);
        kt_output_write_char(output, ')');
    }
    if (input->frame_count)
        kt_output_printf(output, " in %zu frame%s", input->frame_count,
                         kt_get_plural_suffix(input->frame_count));
    if (input->duration_ticks)
        kt_output_printf(output, " over %.3f s", kt_tree_input_get_seconds(input));
}

const char *kt_get_rate_suffix(const kt_tree *tree) {
    if (tree->is_per_frame)
        return " per frame";
    return tree->is_per_second ? " per second" : "";
}

void kt_format_comparison_basis(kt_output *output, const kt_tree *tree) {
    const char *rate_suffix = kt_get_rate_suffix(tree);
    kt_output_write_string(output, *rate_suffix ? rate_suffix + 1 : "totals");
    if (!tree->inputs[KT_TREE_BEFORE].frame_count != !tree->inputs[KT_TREE_AFTER].frame_count)
        kt_output_write_string(output, ", as one side has no frames");
    if (tree->is_normalized)
        kt_output_write_string(output, ", with before scaled to match after");
}
