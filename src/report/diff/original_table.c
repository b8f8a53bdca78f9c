/* The table has three rows per span name. Unlike a kt_text_table it is not buffered: a first pass
 * over the rows finds the widths of the columns. */
#include "base/text.h"
#include "io/escape.h"
#include "metrics/catalog.h"
#include "metrics/metric_matrix.h"
#include "regression/diff_result.h"
#include "render/styled_output.h"
#include "report/diff/metric_format.h"
#include "report/diff/writers.h"

static constexpr size_t COLUMN_SPACING = 2;

typedef enum table_column {
    COLUMN_NAME,
    COLUMN_BEFORE,
    COLUMN_AFTER,
    PADDED_COLUMN_COUNT
} table_column;

typedef struct table_writer {
    kt_styled_output styled;
    const kt_diff *diff;
    size_t widths[PADDED_COLUMN_COUNT];
    kt_output raw_name, cell;
} table_writer;

/* Both return the text of a cell, which is valid until the next call of either. */

static kt_text format_name(table_writer *writer, const kt_compared_row *row) {
    kt_output_clear(&writer->raw_name);
    kt_output_clear(&writer->cell);
    kt_metric_matrix_write_name(&writer->raw_name, &writer->diff->matrix, row->metric);
    kt_output_write_terminal_text(&writer->cell, kt_output_get_text(&writer->raw_name));
    return kt_output_get_text(&writer->cell);
}

static kt_text format_value(table_writer *writer, kt_metric_unit unit, double value) {
    kt_output_clear(&writer->cell);
    kt_write_original_metric_value(&writer->cell, unit, value);
    return kt_output_get_text(&writer->cell);
}

/* The widest value of a unit is its lowest or its highest, so only new extremes are formatted. */
static size_t compute_value_width(table_writer *writer, table_column column) {
    double min_values[KT_UNIT_WEIGHT], max_values[KT_UNIT_WEIGHT];
    for (size_t unit = 0; unit < KT_UNIT_WEIGHT; unit++) {
        min_values[unit] = INFINITY;
        max_values[unit] = -INFINITY;
    }
    size_t width = strlen(column == COLUMN_BEFORE ? "before" : "after");
    for (size_t i = 0; i < writer->diff->rows.count; i++) {
        const kt_compared_row *row = &writer->diff->rows.items[i];
        kt_metric_unit unit = kt_diff_get_unit(writer->diff, row);
        double value = column == COLUMN_BEFORE ? row->before : row->after;
        if (value >= min_values[unit] && value <= max_values[unit])
            continue;
        min_values[unit] = fmin(min_values[unit], value);
        max_values[unit] = fmax(max_values[unit], value);
        width = kt_max(width, format_value(writer, unit, value).size);
    }
    return width;
}

static void compute_widths(table_writer *writer) {
    for (size_t i = 0; i < writer->diff->rows.count; i++)
        writer->widths[COLUMN_NAME] =
            kt_max(writer->widths[COLUMN_NAME],
                   kt_text_get_width(format_name(writer, &writer->diff->rows.items[i])));
    writer->widths[COLUMN_BEFORE] = compute_value_width(writer, COLUMN_BEFORE);
    writer->widths[COLUMN_AFTER] = compute_value_width(writer, COLUMN_AFTER);
}

static void write_padded_cell(const table_writer *writer, table_column column, kt_text_style style,
                              kt_text text) {
    size_t padding = kt_subtract_saturating(
        writer->widths[column], column == COLUMN_NAME ? kt_text_get_width(text) : text.size);
    if (column != COLUMN_NAME)
        kt_output_write_repeated(writer->styled.output, ' ', COLUMN_SPACING + padding);
    kt_styled_output_write_text(writer->styled, style, text);
    if (column == COLUMN_NAME)
        kt_output_write_repeated(writer->styled.output, ' ', padding);
}

static void write_last_cell(const table_writer *writer, kt_text_style style, kt_text text) {
    if (text.size) {
        kt_output_write_repeated(writer->styled.output, ' ', COLUMN_SPACING);
        kt_styled_output_write_text(writer->styled, style, text);
    }
    kt_output_write_char(writer->styled.output, '\n');
}

static void write_row(table_writer *writer, const kt_compared_row *row) {
    kt_metric_unit unit = kt_diff_get_unit(writer->diff, row);
    write_padded_cell(writer, COLUMN_NAME, KT_TEXT_STYLE_PLAIN, format_name(writer, row));
    write_padded_cell(writer, COLUMN_BEFORE, KT_TEXT_STYLE_PLAIN,
                      format_value(writer, unit, row->before));
    write_padded_cell(writer, COLUMN_AFTER, KT_TEXT_STYLE_PLAIN,
                      format_value(writer, unit, row->after));
    kt_output_clear(&writer->cell);
    kt_write_metric_change(&writer->cell, row->before, row->after);
    kt_text_style style = KT_TEXT_STYLE_PLAIN;
    if (row->direction != KT_DIRECTION_NONE) {
        style = row->direction == KT_DIRECTION_UP ? KT_TEXT_STYLE_ERROR : KT_TEXT_STYLE_SUCCESS;
        kt_output_write_string(&writer->cell, row->direction == KT_DIRECTION_UP ? " ▲" : " ▼");
    }
    write_last_cell(writer, style, kt_output_get_text(&writer->cell));
}

void kt_diff_write_original_table(kt_styled_output styled, const kt_diff *diff) {
    table_writer writer = {.styled = styled, .diff = diff};
    kt_output_init(&writer.raw_name);
    kt_output_init(&writer.cell);
    compute_widths(&writer);
    write_padded_cell(&writer, COLUMN_NAME, KT_TEXT_STYLE_BOLD, KT_TEXT("what"));
    write_padded_cell(&writer, COLUMN_BEFORE, KT_TEXT_STYLE_BOLD, KT_TEXT("before"));
    write_padded_cell(&writer, COLUMN_AFTER, KT_TEXT_STYLE_BOLD, KT_TEXT("after"));
    write_last_cell(&writer, KT_TEXT_STYLE_BOLD, KT_TEXT("change"));
    for (size_t i = 0; i < diff->rows.count && !styled.output->has_failed; i++)
        write_row(&writer, &diff->rows.items[i]);
    kt_output_printf(styled.output, "\nworst growth: %+.1f%%\n", diff->worst_growth * 100);
    kt_output_propagate_error(styled.output, &writer.raw_name);
    kt_output_propagate_error(styled.output, &writer.cell);
    kt_output_free(&writer.raw_name);
    kt_output_free(&writer.cell);
}
