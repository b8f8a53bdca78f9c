#include "render/table_writer.h"

#include "base/arithmetic.h"
#include "base/thread_pool.h"
#include "render/csv.h"
#include "render/truncation.h"
#include "render/units.h"

#include <math.h>

static constexpr size_t MAX_TEXT_CELL_WIDTH = 2 * KT_MAX_NAME_WIDTH;
static constexpr size_t ROWS_PER_CHUNK = 256;

/* A chunk stops growing at this size. Its remaining rows are written directly, without a copy. */
static constexpr uint64_t MAX_CHUNK_SIZE = 256 << 10;

/* What differs between the formats. */
typedef struct cell_encoder {
    /* Starts a cell of column `column_index`. Returns its output, or null to omit the cell. */
    kt_output *(*begin_cell)(kt_row_writer *row, size_t column_index);
    void (*write_text)(kt_output *output, kt_text text);
    void (*write_name)(kt_output *output, kt_text name);
    void (*write_duration)(kt_output *output, uint64_t ticks, uint32_t ticks_per_us);
    void (*write_timestamp)(kt_output *output, uint64_t ticks, uint32_t ticks_per_us);
    const char *null_literal;
} cell_encoder;

static bool is_shown_in_text(const kt_table_schema *schema, size_t column_index) {
    return schema->columns[column_index].heading &&
           !(schema->hidden_column_mask >> column_index & 1);
}

static kt_output *begin_text_cell(kt_row_writer *row, size_t column_index) {
    kt_text_style style = row->next_style;
    row->next_style = KT_TEXT_STYLE_PLAIN;
    if (!is_shown_in_text(row->schema, column_index))
        return nullptr;
    return kt_text_table_begin_cell(row->text_table, style);
}

static kt_output *begin_json_cell(kt_row_writer *row, size_t column_index) {
    const char *key = row->schema->columns[column_index].key;
    return key ? kt_json_begin_value(row->json, key) : nullptr;
}

static kt_output *begin_csv_cell(kt_row_writer *row, size_t column_index) {
    if (!row->schema->columns[column_index].key)
        return nullptr;
    if (row->has_cell)
        kt_output_write_char(row->output, ',');
    row->has_cell = true;
    return row->output;
}

static void write_shortened_cell(kt_output *output, kt_text text) {
    kt_write_shortened_text(output, text, MAX_TEXT_CELL_WIDTH);
}

static void write_exact_ms(kt_output *output, uint64_t ticks, uint32_t ticks_per_us) {
    kt_output_write_ticks_as_ms(output, ticks, ticks_per_us);
}

static const cell_encoder encoders[] = {
    [KT_REPORT_FORMAT_TEXT] = {begin_text_cell, write_shortened_cell, kt_write_name,
                               kt_write_duration, kt_write_timestamp, "-"},
    [KT_REPORT_FORMAT_JSON] = {begin_json_cell, kt_output_write_json_string,
                               kt_output_write_json_string, write_exact_ms, write_exact_ms, "null"},
    [KT_REPORT_FORMAT_CSV] = {begin_csv_cell, kt_output_write_csv_text, kt_output_write_csv_text,
                              write_exact_ms, write_exact_ms, ""}};

/* Returns the output for the next cell's value, or null if the cell is omitted or, because it is
 * not `is_present`, already complete. */
static kt_output *begin_cell(kt_row_writer *row, bool is_present) {
    const cell_encoder *encoder = &encoders[row->format];
    kt_output *output = encoder->begin_cell(row, row->column_index++);
    if (!output || is_present)
        return output;
    kt_output_write_string(output, encoder->null_literal);
    return nullptr;
}

void kt_row_write_null(kt_row_writer *row) {
    begin_cell(row, false);
}

void kt_row_write_text(kt_row_writer *row, kt_text text) {
    kt_output *output = begin_cell(row, text.data);
    if (output)
        encoders[row->format].write_name(output, text);
}

void kt_row_write_string(kt_row_writer *row, const char *string) {
    kt_row_write_text(row, kt_text_of(string));
}

void kt_row_write_text_buffer(kt_row_writer *row) {
    kt_output *output = begin_cell(row, true);
    if (output)
        encoders[row->format].write_text(output, kt_output_get_text(&row->text_buffer));
    kt_output_clear(&row->text_buffer);
}

void kt_row_write_bool(kt_row_writer *row, bool value) {
    kt_output *output = begin_cell(row, true);
    if (output)
        kt_output_write_string(output, value ? "true" : "false");
}

void kt_row_write_u64(kt_row_writer *row, uint64_t value) {
    kt_output *output = begin_cell(row, true);
    if (!output)
        return;
    /* As kt_json_add_u64 does, for parsers that reject a number above INT64_MAX. */
    const char *quote = row->format == KT_REPORT_FORMAT_JSON && value > INT64_MAX ? "\"" : "";
    kt_output_write_string(output, quote);
    kt_output_write_u64(output, value);
    kt_output_write_string(output, quote);
}

void kt_row_write_i64(kt_row_writer *row, int64_t value) {
    kt_output *output = begin_cell(row, true);
    if (output)
        kt_output_write_i64(output, value);
}

void kt_row_write_duration(kt_row_writer *row, uint64_t ticks, uint32_t ticks_per_us) {
    kt_output *output = begin_cell(row, ticks != KT_ABSENT);
    if (output)
        encoders[row->format].write_duration(output, ticks, ticks_per_us);
}

void kt_row_write_timestamp(kt_row_writer *row, uint64_t ticks, uint32_t ticks_per_us) {
    kt_output *output = begin_cell(row, ticks != KT_ABSENT);
    if (output)
        encoders[row->format].write_timestamp(output, ticks, ticks_per_us);
}

void kt_row_write_double(kt_row_writer *row, double value, int decimal_count, const char *unit) {
    kt_output *output = begin_cell(row, isfinite(value));
    if (!output)
        return;
    bool is_text = row->format == KT_REPORT_FORMAT_TEXT;
    if (is_text && decimal_count >= 0) {
        kt_output_write_fixed(output, value, decimal_count, unit);
        return;
    }
    kt_output_write_double(output, value);
    kt_output_write_string(output, is_text ? unit : "");
}

static void init_row_writer(kt_row_writer *row, kt_report_format format,
                            const kt_table_schema *schema, kt_output *output) {
    *row = (kt_row_writer){.format = format, .schema = schema, .output = output};
    kt_output_init(&row->text_buffer);
}

static void write_row(kt_row_writer *row, const void *context, size_t row_index) {
    row->column_index = 0;
    row->has_cell = false;
    row->schema->write_row(row, context, row_index);
}

static void free_row_writer(kt_row_writer *row) {
    kt_output_propagate_error(row->output, &row->text_buffer);
    kt_output_free(&row->text_buffer);
}

static void write_text_table(kt_styled_output styled, const kt_table_schema *schema,
                             const void *context, size_t row_count) {
    char alignments[KT_TEXT_TABLE_MAX_COLUMNS + 1] = "";
    kt_text_table table;
    kt_text_table_init(&table, alignments);
    for (size_t i = 0, shown_count = 0; schema->columns[i].alignment; i++) {
        if (!is_shown_in_text(schema, i))
            continue;
        alignments[shown_count++] = schema->columns[i].alignment;
        kt_output_write_string(kt_text_table_begin_cell(&table, KT_TEXT_STYLE_BOLD),
                               schema->columns[i].heading);
    }
    kt_row_writer row;
    init_row_writer(&row, KT_REPORT_FORMAT_TEXT, schema, styled.output);
    row.text_table = &table;
    for (size_t i = 0; i < row_count && !table.text.has_failed; i++)
        write_row(&row, context, i);
    free_row_writer(&row);
    kt_text_table_finish(&table, styled, "");
}

/* CSV and JSON rows are formatted in chunks, on several threads, and copied out in order. */
typedef struct row_chunk {
    kt_output text;
    size_t end_row_index; /* The first row that is not in `text`. */
} row_chunk;

typedef struct table_stream {
    kt_report_format format;
    const kt_table_schema *schema;
    const void *context;
    size_t row_count;
    row_chunk *chunks; /* One per job slot. */
    size_t slot_count;
} table_stream;

static size_t get_chunk_end(const table_stream *stream, size_t chunk_index) {
    return kt_min((chunk_index + 1) * ROWS_PER_CHUNK, stream->row_count);
}

/* Writes rows from `row_index` on, until `end_row_index` or until `output` has `max_size` bytes.
 * Returns the index of the next row. */
static size_t write_rows(const table_stream *stream, kt_output *output, size_t row_index,
                         size_t end_row_index, uint64_t max_size) {
    kt_row_writer row;
    init_row_writer(&row, stream->format, stream->schema, output);
    for (;
         row_index < end_row_index && !output->has_failed && kt_output_get_size(output) < max_size;
         row_index++) {
        if (stream->format == KT_REPORT_FORMAT_CSV) {
            write_row(&row, stream->context, row_index);
            kt_output_write_char(output, '\n');
            continue;
        }
        if (row_index)
            kt_output_write_char(output, ',');
        kt_json_writer writer;
        row.json = kt_json_begin_object(&writer, output);
        write_row(&row, stream->context, row_index);
        kt_json_end(row.json);
    }
    free_row_writer(&row);
    return row_index;
}

static bool format_chunk(void *context, size_t chunk_index, kt_error *error) {
    const table_stream *stream = context;
    row_chunk *chunk = &stream->chunks[chunk_index % stream->slot_count];
    kt_output_clear(&chunk->text);
    chunk->end_row_index = write_rows(stream, &chunk->text, chunk_index * ROWS_PER_CHUNK,
                                      get_chunk_end(stream, chunk_index), MAX_CHUNK_SIZE);
    return kt_output_check(&chunk->text, error);
}

static bool copy_chunks(table_stream *stream, kt_output *output, kt_error *error) {
    size_t chunk_count = (stream->row_count + ROWS_PER_CHUNK - 1) / ROWS_PER_CHUNK;
    kt_job_queue *queue = kt_job_queue_create(stream->schema->thread_pool, 0, chunk_count,
                                              format_chunk, stream, error);
    bool has_succeeded = queue != nullptr;
    for (size_t i = 0; has_succeeded && i < chunk_count && !output->has_failed; i++) {
        has_succeeded = kt_job_queue_wait_next(queue, error);
        if (!has_succeeded)
            break;
        const row_chunk *chunk = &stream->chunks[i % stream->slot_count];
        kt_output_write_text(output, kt_output_get_text(&chunk->text));
        write_rows(stream, output, chunk->end_row_index, get_chunk_end(stream, i), UINT64_MAX);
    }
    kt_job_queue_free(queue);
    return has_succeeded;
}

static void write_all_rows(table_stream stream, kt_output *output) {
    stream.slot_count = kt_thread_pool_get_slot_count(stream.schema->thread_pool);
    if (stream.slot_count == 1 || stream.row_count <= ROWS_PER_CHUNK) {
        write_rows(&stream, output, 0, stream.row_count, UINT64_MAX);
        return;
    }
    stream.chunks = calloc(stream.slot_count, sizeof *stream.chunks);
    if (!stream.chunks) {
        kt_output_check_allocation(output, false);
        return;
    }
    for (size_t i = 0; i < stream.slot_count; i++)
        kt_output_init(&stream.chunks[i].text);
    kt_error error;
    if (!copy_chunks(&stream, output, &error))
        kt_output_set_error(output, &error);
    for (size_t i = 0; i < stream.slot_count; i++)
        kt_output_free(&stream.chunks[i].text);
    free(stream.chunks);
}

static void write_csv_heading(kt_output *output, const kt_table_schema *schema) {
    const char *separator = "";
    for (const kt_table_column *column = schema->columns; column->alignment; column++) {
        if (!column->key)
            continue;
        kt_output_printf(output, "%s%s", separator, column->key);
        separator = ",";
    }
    kt_output_write_char(output, '\n');
}

void kt_write_table(kt_styled_output styled, kt_report_format format, const kt_table_schema *schema,
                    const void *context, size_t row_count) {
    table_stream stream = {
        .format = format, .schema = schema, .context = context, .row_count = row_count};
    switch (format) {
    case KT_REPORT_FORMAT_TEXT:
        write_text_table(styled, schema, context, row_count);
        break;
    case KT_REPORT_FORMAT_JSON:
        kt_output_write_char(styled.output, '[');
        write_all_rows(stream, styled.output);
        kt_output_write_char(styled.output, ']');
        break;
    case KT_REPORT_FORMAT_CSV:
        write_csv_heading(styled.output, schema);
        write_all_rows(stream, styled.output);
        break;
    }
}

void kt_json_add_table(kt_json parent, const char *key, const kt_table_schema *schema,
                       const void *context, size_t row_count) {
    kt_write_table((kt_styled_output){.output = kt_json_begin_value(parent, key)},
                   KT_REPORT_FORMAT_JSON, schema, context, row_count);
}

void kt_write_table_row_json(kt_json object, const kt_table_schema *schema, const void *context,
                             size_t row_index) {
    kt_row_writer row;
    init_row_writer(&row, KT_REPORT_FORMAT_JSON, schema, object.output);
    row.json = object;
    write_row(&row, context, row_index);
    free_row_writer(&row);
}
