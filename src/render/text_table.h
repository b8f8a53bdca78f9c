/* A table of text with aligned columns. Cells are added row by row, and buffered until the widths
 * of all columns are known. */
#ifndef KT_RENDER_TEXT_TABLE_H
#define KT_RENDER_TEXT_TABLE_H

#include "base/vector.h"
#include "render/styled_output.h"

constexpr size_t KT_TEXT_TABLE_MAX_COLUMNS = 24;

typedef struct kt_text_table_cell {
    size_t text_offset; /* In kt_text_table.text. */
    kt_text_style style;
} kt_text_table_cell;

/* Columns are two spaces apart, and each has the display width of its widest cell. Contains a
 * kt_output, so it must not be moved. */
typedef struct kt_text_table {
    const char *alignments;
    kt_output text;
    KT_VECTOR(kt_text_table_cell) cells;
} kt_text_table;

/* Starts an empty table. `alignments` has 'l' or 'r' for each column, and is borrowed. */
void kt_text_table_init(kt_text_table *table, const char *alignments);

/* Starts the next cell in `style`, and returns the output that receives its text. */
kt_output *kt_text_table_begin_cell(kt_text_table *table, kt_text_style style);

/* Adds a cell with `text`, escaped for a terminal. */
void kt_text_table_add_text(kt_text_table *table, kt_text text);

/* Adds a cell with `ticks` as kt_write_duration formats it. */
void kt_text_table_add_duration(kt_text_table *table, uint64_t ticks, uint32_t ticks_per_us);

/* Adds a cell with `value` in decimal. */
void kt_text_table_add_u64(kt_text_table *table, uint64_t value);

/* Adds a formatted cell. The arguments are not escaped. */
KT_PRINTF(2, 3) void kt_text_table_printf(kt_text_table *table, const char *format, ...);

/* Adds a bold cell for each item of `headings`, which are separated by '|'. */
void kt_text_table_add_headings(kt_text_table *table, const char *headings);

/* Writes each row to `styled`, after `indent` and without trailing spaces, and frees the table.
 * An allocation failure while the table was filled becomes the error of `styled.output`. */
void kt_text_table_finish(kt_text_table *table, kt_styled_output styled, const char *indent);

#endif
