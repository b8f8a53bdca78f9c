#include "calltree/call_tree.h"
#include "calltree/findings.h"
#include "calltree/traversal.h"
#include "calltree/weights.h"
#include "io/escape.h"
#include "render/styled_output.h"
#include "render/text_table.h"
#include "render/truncation.h"
#include "report/tree/finding_format.h"
#include "report/tree/name_format.h"
#include "report/tree/weight_format.h"
#include "report/tree/writers.h"

#include <inttypes.h>

/* A deeper row shows its depth as a number, so that deep recursion is not mostly spaces. */
static constexpr uint32_t MAX_INDENTED_DEPTH = 40;
/* Names are never shortened below this, even if the line then wraps. */
static constexpr size_t MIN_NAME_WIDTH = 24;
static constexpr size_t MAX_TERMINAL_STACK_NAME_WIDTH = 60;
static constexpr size_t MAX_TERMINAL_ORIGIN_WIDTH = 20;

typedef struct text_writer {
    kt_styled_output styled;
    const kt_tree_report *report;
    const kt_tree *tree;
    size_t line_width;
    kt_output text_buffer; /* Not yet escaped. */
    kt_text_table table;
    char alignments[KT_TEXT_TABLE_MAX_COLUMNS];
    bool has_cpu_column;
} text_writer;

/* Escapes the text buffer to `output`, and clears it. */
static void flush_text(text_writer *writer, kt_output *output) {
    kt_output_write_terminal_text(output, kt_output_get_text(&writer->text_buffer));
    kt_output_clear(&writer->text_buffer);
}

static void flush_line(text_writer *writer) {
    flush_text(writer, writer->styled.output);
    kt_output_write_char(writer->styled.output, '\n');
}

/* Returns the width for a name on a line with `used_width` other columns; 0 means no limit. */
static size_t get_name_width(const text_writer *writer, size_t used_width) {
    if (!writer->line_width)
        return 0;
    return kt_max(kt_subtract_saturating(writer->line_width, used_width), MIN_NAME_WIDTH);
}

static void write_inputs(text_writer *writer) {
    const kt_tree *tree = writer->tree;
    for (size_t side = tree->side_count; side--;) {
        if (tree->side_count == 2)
            kt_styled_output_printf(writer->styled, KT_TEXT_STYLE_BOLD, "%-8s",
                                    side == KT_TREE_BEFORE ? "before" : "after");
        kt_output_printf(&writer->text_buffer, "%s: ", tree->inputs[side].name);
        kt_format_tree_input(&writer->text_buffer, tree, side);
        flush_line(writer);
    }
    if (tree->side_count == 2) {
        kt_styled_output_printf(writer->styled, KT_TEXT_STYLE_BOLD, "shown   ");
        kt_format_comparison_basis(&writer->text_buffer, tree);
        flush_line(writer);
    }
}

static void begin_table(text_writer *writer) {
    const kt_tree *tree = writer->tree;
    const kt_tree_input *input = &tree->inputs[KT_TREE_AFTER];
    bool is_single = tree->side_count == 1;
    const struct {
        bool is_enabled;
        char alignment;
        const char *heading;
    } columns[] = {{true, 'r', is_single ? "total" : "before"},
                   {true, 'r', is_single ? "share" : "after"},
                   {true, 'r', is_single ? "self" : "change"},
                   {!is_single, 'r', "%"},
                   {!is_single, 'r', "self change"},
                   {is_single && writer->has_cpu_column, 'r', "cpu"},
                   {is_single && tree->has_call_stats, 'r', "calls"},
                   {is_single && input->frame_count, 'r', "per frame"},
                   {is_single && input->duration_ticks, 'r', "per second"},
                   {tree->has_call_stats, 'l', "origin"},
                   {true, 'l', tree->is_reversed ? "name, then its callers" : "name"}};
    size_t column_count = 0;
    for (size_t i = 0; i < KT_ARRAY_LENGTH(columns); i++)
        if (columns[i].is_enabled)
            writer->alignments[column_count++] = columns[i].alignment;
    kt_text_table_init(&writer->table, writer->alignments);
    for (size_t i = 0; i < KT_ARRAY_LENGTH(columns); i++)
        if (columns[i].is_enabled)
            kt_text_table_add_headings(&writer->table, columns[i].heading);
}

static void add_weight_cell(text_writer *writer, double weight) {
    kt_text_style style = weight > 0 ? KT_TEXT_STYLE_PLAIN : KT_TEXT_STYLE_DIM;
    kt_format_weight(kt_text_table_begin_cell(&writer->table, style), &writer->tree->unit, weight,
                     false);
}

static void add_absent_cell(text_writer *writer) {
    kt_output_write_char(kt_text_table_begin_cell(&writer->table, KT_TEXT_STYLE_DIM), '-');
}

static void add_cost_cells(text_writer *writer, size_t node_index) {
    const kt_tree *tree = writer->tree;
    const kt_tree_input *input = &tree->inputs[KT_TREE_AFTER];
    kt_cost cost = kt_tree_get_cost(tree, KT_TREE_AFTER, node_index);
    add_weight_cell(writer, cost.weight.total);
    kt_text_table_printf(&writer->table, "%.1f%%",
                         100 * kt_tree_get_share(tree, KT_TREE_AFTER, cost.weight.total));
    add_weight_cell(writer, cost.weight.self);
    if (writer->has_cpu_column && kt_cost_has_cpu(cost))
        add_weight_cell(writer, cost.call_stats.cpu_ticks);
    else if (writer->has_cpu_column)
        add_absent_cell(writer);
    if (cost.call_stats.call_count)
        kt_text_table_add_u64(&writer->table, cost.call_stats.call_count);
    else if (tree->has_call_stats)
        add_absent_cell(writer);
    if (input->frame_count)
        add_weight_cell(writer, cost.weight.total / (double)input->frame_count);
    if (input->duration_ticks)
        add_weight_cell(writer, cost.weight.total / kt_tree_input_get_seconds(input));
}

static kt_output *begin_change_cell(text_writer *writer, double change) {
    kt_text_style style = change > 0 ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS;
    return kt_text_table_begin_cell(&writer->table, change == 0 ? KT_TEXT_STYLE_DIM : style);
}

static void add_change_cells(text_writer *writer, size_t node_index) {
    const kt_tree *tree = writer->tree;
    double before = kt_tree_get_total(tree, KT_TREE_BEFORE, node_index);
    double change = kt_tree_get_total_change(tree, node_index);
    double self_change = kt_tree_get_self_change(tree, node_index);
    add_weight_cell(writer, before);
    add_weight_cell(writer, kt_tree_get_total(tree, KT_TREE_AFTER, node_index));
    kt_format_weight_change(begin_change_cell(writer, change), &tree->unit, change, false);
    kt_format_relative_change(begin_change_cell(writer, change), before, change);
    kt_format_weight_change(begin_change_cell(writer, self_change), &tree->unit, self_change,
                            false);
}

/* Writes all columns but the name, for which each row ends in one placeholder character. */
static void write_numeric_columns(text_writer *writer, kt_styled_output destination,
                                  const kt_u32_vector *nodes) {
    const kt_tree *tree = writer->tree;
    for (size_t i = 1; i < nodes->count && !writer->has_cpu_column; i++)
        writer->has_cpu_column =
            kt_cost_has_cpu(kt_tree_get_cost(tree, KT_TREE_AFTER, nodes->items[i]));
    begin_table(writer);
    for (size_t i = 1; i < nodes->count; i++) {
        if (tree->side_count == 2)
            add_change_cells(writer, nodes->items[i]);
        else
            add_cost_cells(writer, nodes->items[i]);
        if (tree->has_call_stats)
            kt_write_shortened_text(kt_text_table_begin_cell(&writer->table, KT_TEXT_STYLE_DIM),
                                    kt_tree_get_origin(tree, nodes->items[i]),
                                    writer->line_width ? MAX_TERMINAL_ORIGIN_WIDTH
                                                       : KT_MAX_NAME_WIDTH);
        kt_output_write_char(kt_text_table_begin_cell(&writer->table, KT_TEXT_STYLE_PLAIN), '?');
    }
    kt_text_table_finish(&writer->table, destination, "");
}

/* Returns the column of the name in `heading_line`, which is ASCII with ANSI styles. */
static size_t find_name_column(const char *heading_line) {
    size_t column = 0;
    for (const char *cursor = heading_line; strncmp(cursor, "name", strlen("name")) != 0;
         cursor++) {
        if (*cursor == '\x1b')
            cursor = strchr(cursor, 'm');
        else
            column++;
    }
    return column;
}

static void write_name(text_writer *writer, size_t node_index, size_t name_column) {
    const kt_tree *tree = writer->tree;
    kt_tree_node node = tree->nodes.items[node_index];
    kt_tree_node hot_node = tree->nodes.items[writer->report->findings->hot_function.node_index];
    bool is_hot = node.label_index == hot_node.label_index &&
                  kt_tree_get_self(tree, KT_TREE_AFTER, node_index) > 0;
    kt_output *text_buffer = &writer->text_buffer;
    size_t max_depth = MAX_INDENTED_DEPTH;
    if (writer->line_width)
        max_depth = kt_min(max_depth, get_name_width(writer, name_column) / 4);
    kt_output_write_repeated(text_buffer, ' ', 2 * (kt_min(node.depth, max_depth) - 1));
    if (node.depth > max_depth)
        kt_output_printf(text_buffer, "[%" PRIu32 "] ", node.depth);
    kt_format_shortened_name(text_buffer, kt_tree_get_name(tree, node_index),
                             get_name_width(writer, name_column + kt_output_get_size(text_buffer)));
    if (is_hot)
        kt_styled_output_set_style(writer->styled, KT_TEXT_STYLE_BOLD);
    flush_text(writer, writer->styled.output);
    if (is_hot)
        kt_styled_output_set_style(writer->styled, KT_TEXT_STYLE_PLAIN);
}

/* The names are streamed, since they can be long, and their width depends on the other columns. */
static void write_nodes(text_writer *writer, const kt_u32_vector *nodes) {
    kt_output *output = writer->styled.output;
    kt_output table;
    kt_output_init(&table);
    write_numeric_columns(
        writer, (kt_styled_output){.output = &table, .has_color = writer->styled.has_color}, nodes);
    const char *line = kt_output_get_string(&table);
    kt_output_propagate_error(output, &table);
    size_t name_column = output->has_failed ? 0 : find_name_column(line);
    kt_output_write_char(output, '\n');
    for (size_t i = 0; i < nodes->count && !output->has_failed; i++) {
        size_t size = strcspn(line, "\n");
        kt_output_write_bytes(output, line, i ? size - 1 : size);
        if (i)
            write_name(writer, nodes->items[i], name_column);
        kt_output_write_char(output, '\n');
        line += size + 1;
    }
    kt_output_free(&table);
}

static void write_omitted_rows(text_writer *writer, const kt_tree_filter *filter,
                               const kt_tree_list *list) {
    const kt_tree *tree = writer->tree;
    kt_output *text_buffer = &writer->text_buffer;
    kt_output_printf(text_buffer, "Left out: %zu row%s", list->omitted_count,
                     kt_get_plural_suffix(list->omitted_count));
    if (filter->max_depth)
        kt_output_printf(text_buffer, " deeper than %" PRIu64 "%s", filter->max_depth,
                         filter->min_share > 0 ? " or" : "");
    if (filter->min_share > 0)
        kt_output_printf(text_buffer, " under %g%%", 100 * filter->min_share);
    for (size_t side = tree->side_count; side--;) {
        double weight = list->omitted_weights[side];
        kt_output_write_string(text_buffer,
                               side + 1 == tree->side_count ? ", holding " : " before and ");
        kt_format_weight(text_buffer, &tree->unit, weight, true);
        kt_output_printf(text_buffer, " (%.1f%%)", 100 * kt_tree_get_share(tree, side, weight));
    }
    kt_output_write_string(text_buffer, tree->side_count == 2 ? " after" : "");
    flush_line(writer);
}

static void write_finding(text_writer *writer, kt_finding_kind kind) {
    const kt_finding *finding = kt_tree_report_get_finding(writer->report, kind);
    bool is_change = kind == KT_FINDING_REGRESSION || kind == KT_FINDING_IMPROVEMENT;
    bool is_required = is_change ? writer->tree->side_count == 2 : kind == KT_FINDING_HOT_FUNCTION;
    if (!finding && !is_required)
        return;
    kt_output *output = writer->styled.output, *text_buffer = &writer->text_buffer;
    const char *title = kt_get_finding_title(kind);
    kt_styled_output_printf(writer->styled, KT_TEXT_STYLE_BOLD, "%s: ", title);
    if (!finding) {
        kt_output_write_string(output, "none\n");
        return;
    }
    kt_format_finding_weights(text_buffer, writer->report, kind);
    size_t used_width = strlen(title) + 2 + kt_output_get_size(text_buffer);
    kt_output_clear(text_buffer);
    kt_format_shortened_name(text_buffer, kt_tree_get_name(writer->tree, finding->node_index),
                             get_name_width(writer, used_width));
    kt_format_finding_weights(text_buffer, writer->report, kind);
    flush_line(writer);
    kt_format_finding_stack(text_buffer, writer->report, kind,
                            writer->line_width ? MAX_TERMINAL_STACK_NAME_WIDTH
                                               : KT_MAX_REPEATED_NAME_WIDTH);
    if (kt_output_get_size(text_buffer)) {
        kt_output_write_string(output, "  ");
        flush_line(writer);
    }
}

void kt_tree_report_write_text(kt_styled_output styled, const kt_tree_report *report,
                               const kt_tree_filter *filter, const kt_tree_list *list,
                               size_t line_width) {
    const kt_tree *tree = report->tree;
    text_writer writer = {
        .styled = styled, .report = report, .tree = tree, .line_width = line_width};
    kt_output_init(&writer.text_buffer);
    write_inputs(&writer);
    if (list->nodes.count > 1)
        write_nodes(&writer, &list->nodes);
    kt_output_write_char(styled.output, '\n');
    if (list->omitted_count)
        write_omitted_rows(&writer, filter, list);
    if (tree->nodes.count == 1)
        kt_output_write_string(styled.output,
                               tree->has_call_stats ? "No spans in scope.\n" : "No weight.\n");
    else
        for (kt_finding_kind kind = 0; kind < KT_FINDING_KIND_COUNT; kind++)
            write_finding(&writer, kind);
    kt_output_propagate_error(styled.output, &writer.text_buffer);
    kt_output_free(&writer.text_buffer);
}
