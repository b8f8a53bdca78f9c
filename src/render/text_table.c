#include "render/text_table.h"

#include "base/text.h"
#include "io/escape.h"
#include "render/units.h"

#include <assert.h>
#include <stdarg.h>

static constexpr size_t COLUMN_SPACING = 2;

void kt_text_table_init(kt_text_table *table, const char *alignments) {
    assert(strlen(alignments) <= KT_TEXT_TABLE_MAX_COLUMNS);
    *table = (kt_text_table){.alignments = alignments};
    kt_output_init(&table->text);
}

kt_output *kt_text_table_begin_cell(kt_text_table *table, kt_text_style style) {
    kt_text_table_cell cell = {kt_output_get_size(&table->text), style};
    kt_output_check_allocation(&table->text, KT_VECTOR_PUSH(table->cells, cell));
    return &table->text;
}

void kt_text_table_add_text(kt_text_table *table, kt_text text) {
    kt_output_write_terminal_text(kt_text_table_begin_cell(table, KT_TEXT_STYLE_PLAIN), text);
}

void kt_text_table_add_duration(kt_text_table *table, uint64_t ticks, uint32_t ticks_per_us) {
    kt_write_duration(kt_text_table_begin_cell(table, KT_TEXT_STYLE_PLAIN), ticks, ticks_per_us);
}

void kt_text_table_add_u64(kt_text_table *table, uint64_t value) {
    kt_output_write_u64(kt_text_table_begin_cell(table, KT_TEXT_STYLE_PLAIN), value);
}

void kt_text_table_printf(kt_text_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    kt_output_vprintf(kt_text_table_begin_cell(table, KT_TEXT_STYLE_PLAIN), format, arguments);
    va_end(arguments);
}

void kt_text_table_add_headings(kt_text_table *table, const char *headings) {
    for (size_t size;; headings += size + 1) {
        size = strcspn(headings, "|");
        kt_output_write_bytes(kt_text_table_begin_cell(table, KT_TEXT_STYLE_BOLD), headings, size);
        if (!headings[size])
            return;
    }
}

static kt_text get_cell_text(const kt_text_table *table, size_t cell_index) {
    size_t start = table->cells.items[cell_index].text_offset;
    size_t end = cell_index + 1 < table->cells.count
                     ? table->cells.items[cell_index + 1].text_offset
                     : kt_output_get_size(&table->text);
    return (kt_text){kt_output_get_text(&table->text).data + start, end - start};
}

static void write_row(const kt_text_table *table, size_t first_cell_index, const size_t *widths,
                      kt_styled_output styled) {
    size_t pending_spaces = 0; /* Written only if text follows. */
    size_t cell_count = kt_min(strlen(table->alignments), table->cells.count - first_cell_index);
    for (size_t column = 0; column < cell_count; column++) {
        kt_text text = get_cell_text(table, first_cell_index + column);
        size_t padding = widths[column] - kt_text_get_width(text);
        bool is_right_aligned = table->alignments[column] == 'r';
        pending_spaces += is_right_aligned ? padding : 0;
        if (text.size) {
            kt_output_write_repeated(styled.output, ' ', pending_spaces);
            kt_styled_output_write_text(styled, table->cells.items[first_cell_index + column].style,
                                        text);
            pending_spaces = 0;
        }
        pending_spaces += (is_right_aligned ? 0 : padding) + COLUMN_SPACING;
    }
    kt_output_write_char(styled.output, '\n');
}

void kt_text_table_finish(kt_text_table *table, kt_styled_output styled, const char *indent) {
    size_t widths[KT_TEXT_TABLE_MAX_COLUMNS] = {};
    size_t column_count = strlen(table->alignments);
    size_t cell_count = table->text.has_failed ? 0 : table->cells.count;
    for (size_t i = 0; i < cell_count; i++) {
        size_t *width = &widths[i % column_count];
        *width = kt_max(*width, kt_text_get_width(get_cell_text(table, i)));
    }
    for (size_t i = 0; i < cell_count; i += column_count) {
        kt_output_write_string(styled.output, indent);
        write_row(table, i, widths, styled);
    }
    kt_output_propagate_error(styled.output, &table->text);
    kt_output_free(&table->text);
    KT_VECTOR_FREE(table->cells);
}
