/* Writes one definition of a table as text, CSV or JSON, so that all three report the same values.
 */
#ifndef KT_RENDER_TABLE_WRITER_H
#define KT_RENDER_TABLE_WRITER_H

#include "io/json_writer.h"
#include "render/styled_output.h"
#include "render/text_table.h"

typedef enum kt_report_format {
    KT_REPORT_FORMAT_TEXT,
    KT_REPORT_FORMAT_JSON,
    KT_REPORT_FORMAT_CSV
} kt_report_format;

typedef struct kt_table_column {
    const char *key;     /* In CSV and JSON; null omits the column from both. */
    const char *heading; /* In text; null omits the column. */
    char alignment;      /* 'l' or 'r'; 0 terminates an array of columns. */
} kt_table_column;

typedef struct kt_row_writer kt_row_writer;

typedef struct kt_table_schema {
    const kt_table_column *columns;
    /* Calls one kt_row_write function for each column of the row `row_index`, in order. */
    void (*write_row)(kt_row_writer *row, const void *context, size_t row_index);
    uint32_t hidden_column_mask; /* Bit i omits column i from text. */
    /* If not null, CSV and JSON rows are formatted on it, and `write_row` must be thread-safe. */
    kt_thread_pool *thread_pool;
} kt_table_schema;

struct kt_row_writer {
    kt_report_format format;
    kt_text_style next_style; /* The style of the next cell in text; reset after it. */
    kt_output text_buffer;    /* For kt_row_write_text_buffer. */
    kt_json json; /* In JSON, the row's object. `write_row` may add nested values to it. */

    /* Private. */
    const kt_table_schema *schema;
    size_t column_index;
    kt_text_table *text_table;
    kt_output *output;
    bool has_cell;
};

/* Each function writes the next cell. An absent value is "-" in text, empty in CSV and null in
 * JSON.
 */

void kt_row_write_null(kt_row_writer *row);

/* `text` is absent if its data is null. It is escaped, and in text shortened by kt_write_name. */
void kt_row_write_text(kt_row_writer *row, kt_text text);
void kt_row_write_string(kt_row_writer *row, const char *string);

/* Writes the contents of `row->text_buffer`, escaped, and clears it. Text allows it twice the
 * width of a name. */
void kt_row_write_text_buffer(kt_row_writer *row);

void kt_row_write_bool(kt_row_writer *row, bool value);
void kt_row_write_u64(kt_row_writer *row, uint64_t value);
void kt_row_write_i64(kt_row_writer *row, int64_t value);

/* Both write exact milliseconds in CSV and JSON, and in text what kt_write_duration and
 * kt_write_timestamp write. `ticks` is absent if it is KT_ABSENT. */
void kt_row_write_duration(kt_row_writer *row, uint64_t ticks, uint32_t ticks_per_us);
void kt_row_write_timestamp(kt_row_writer *row, uint64_t ticks, uint32_t ticks_per_us);

/* Writes the shortest form of `value`, which is absent unless it is finite. In text, a
 * `decimal_count` that is not negative selects fixed notation, and `unit` follows. */
void kt_row_write_double(kt_row_writer *row, double value, int decimal_count, const char *unit);

/* Writes `row_count` rows after a heading row, or in JSON as an array. `context` is passed to
 * `schema->write_row`. Errors are stored in `styled.output`. */
void kt_write_table(kt_styled_output styled, kt_report_format format, const kt_table_schema *schema,
                    const void *context, size_t row_count);

/* Adds the rows to `parent` as the array `key`. */
void kt_json_add_table(kt_json parent, const char *key, const kt_table_schema *schema,
                       const void *context, size_t row_count);

/* Adds the cells of the row `row_index` to `object`. */
void kt_write_table_row_json(kt_json object, const kt_table_schema *schema, const void *context,
                             size_t row_index);

#endif
