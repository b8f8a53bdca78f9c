/* Builds one line of a dump.
 *
 * A line reserves space once, and its cursor stays in a register because every function here is
 * inlined. The space holds the numbers and literals of any record and three short names; a long
 * name or other text reserves it again.
 */
#ifndef KT_REPORT_DUMP_LINE_H
#define KT_REPORT_DUMP_LINE_H

#include "format/metadata.h"
#include "io/output.h"

/* What the lines of one dump share. Zero-initialize `escaped_texts`. */
typedef struct kt_dump_formatter {
    const kt_metadata *metadata;
    uint32_t ticks_per_us;
    bool is_json, has_color;
    kt_string_table escaped_texts; /* The texts of `metadata`, with the same indexes. */
} kt_dump_formatter;

typedef struct kt_dump_line {
    const kt_dump_formatter *formatter;
    kt_output *output;
    char *cursor;
} kt_dump_line;

KT_INLINE kt_dump_line kt_dump_line_begin(const kt_dump_formatter *formatter, kt_output *output) {
    return (kt_dump_line){formatter, output, kt_output_reserve(output)};
}

/* Stores the cursor in the output, and returns the output for direct writes. Call
 * kt_dump_line_resume before adding more. */
KT_INLINE kt_output *kt_dump_line_commit(kt_dump_line *line) {
    line->output->cursor = line->cursor;
    return line->output;
}

KT_INLINE void kt_dump_line_resume(kt_dump_line *line) {
    line->cursor = kt_output_reserve(line->output);
}

KT_INLINE void kt_dump_line_add_literal(kt_dump_line *line, const char *literal) {
    size_t size = strlen(literal);
    line->cursor = (char *)memcpy(line->cursor, literal, size) + size;
}

/* Adds `session` through `write_session`, which writes directly to the output. */
KT_INLINE void kt_dump_line_add_session(kt_dump_line *line, const kt_session *session,
                                        void (*write_session)(kt_output *, const kt_session *)) {
    write_session(kt_dump_line_commit(line), session);
    kt_dump_line_resume(line);
}

/* Each of the following adds the literal `prefix`, then a value. */

KT_INLINE void kt_dump_line_add_u64(kt_dump_line *line, const char *prefix, uint64_t value) {
    kt_dump_line_add_literal(line, prefix);
    line->cursor = kt_format_u64(line->cursor, value);
}

KT_INLINE void kt_dump_line_add_i64(kt_dump_line *line, const char *prefix, int64_t value) {
    kt_dump_line_add_literal(line, prefix);
    line->cursor = kt_format_i64(line->cursor, value);
}

KT_INLINE void kt_dump_line_add_hex(kt_dump_line *line, const char *prefix, uint64_t value) {
    kt_dump_line_add_literal(line, prefix);
    line->cursor = kt_format_hex64(line->cursor, value);
}

/* Adds the text `text_index` of the metadata. */
KT_INLINE void kt_dump_line_add_text(kt_dump_line *line, const char *prefix, uint32_t text_index) {
    kt_dump_line_add_literal(line, prefix);
    kt_text text = kt_string_table_get(&line->formatter->escaped_texts, text_index);
    if (KT_LIKELY(text.size <= KT_STRING_TABLE_PADDING)) {
        line->cursor = (char *)memcpy(line->cursor, text.data, KT_STRING_TABLE_PADDING) + text.size;
        return;
    }
    kt_output_write_text(kt_dump_line_commit(line), text);
    kt_dump_line_resume(line);
}

KT_INLINE void kt_dump_line_add_name(kt_dump_line *line, const char *prefix, uint32_t name_id) {
    kt_dump_line_add_text(line, prefix,
                          kt_metadata_get_name_index(line->formatter->metadata, name_id));
}

KT_INLINE void kt_dump_line_add_track(kt_dump_line *line, const char *prefix, uint32_t track_id) {
    kt_dump_line_add_text(line, prefix,
                          kt_metadata_get_track_name_index(line->formatter->metadata, track_id));
}

KT_INLINE void kt_dump_line_add_origin(kt_dump_line *line, const char *prefix, uint32_t origin) {
    kt_dump_line_add_text(line, prefix,
                          kt_metadata_get_origin_index(line->formatter->metadata, origin));
}

/* Adds the causes of the frame begin `record`, separated by commas. */
KT_INLINE void kt_dump_line_add_causes(kt_dump_line *line, const kt_record *record) {
    for (size_t i = 0; i < record->begin.cause_count; i++) {
        if (i)
            kt_dump_line_add_literal(line, ",");
        kt_dump_line_add_name(line, "", record->begin.causes[i]);
        kt_dump_line_commit(line);
        kt_dump_line_resume(line);
    }
}

#endif
