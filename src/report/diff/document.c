#include "report/diff/document.h"

#include "base/text.h"
#include "io/escape.h"

/* GitHub rejects a comment of more than 65,536 characters. */
static constexpr uint64_t MAX_MARKDOWN_TABLE_END = 48000;

static constexpr size_t MAX_NAME_SIZE = 120;

void kt_document_init(kt_document *document, kt_styled_output styled, bool is_markdown) {
    document->styled = styled;
    document->is_markdown = is_markdown;
    kt_output_init(&document->name_buffer);
}

void kt_document_finish(kt_document *document) {
    kt_output_propagate_error(document->styled.output, &document->name_buffer);
    kt_output_free(&document->name_buffer);
}

kt_output *kt_document_begin_headline(kt_document *document, kt_text_style style) {
    if (document->is_markdown)
        kt_output_printf(document->styled.output, "### %s ",
                         style == KT_TEXT_STYLE_ERROR     ? "❌"
                         : style == KT_TEXT_STYLE_WARNING ? "⚠️"
                                                          : "✅");
    else
        kt_styled_output_set_style(document->styled, style);
    return document->styled.output;
}

kt_output *kt_document_begin_section(kt_document *document) {
    kt_output_write_char(document->styled.output, '\n');
    return document->styled.output;
}

kt_output *kt_document_begin_line(kt_document *document) {
    return document->is_markdown ? kt_document_begin_section(document) : document->styled.output;
}

void kt_document_end_line(kt_document *document) {
    if (!document->is_markdown)
        kt_styled_output_set_style(document->styled, KT_TEXT_STYLE_PLAIN);
    kt_output_write_char(document->styled.output, '\n');
}

static bool escape_for_markdown(kt_output *output, int32_t code_point) {
    if (kt_code_point_is_control(code_point)) {
        kt_output_write_char(output, '\\');
        return kt_escape_for_terminal(output, code_point);
    }
    if (code_point < 0x80 && strchr("<>&|`", code_point)) {
        kt_output_printf(output, "&#%d;", code_point);
        return true;
    }
    if (code_point < 0x80 && strchr("\\*_[]~$!:.@#", code_point))
        kt_output_write_char(output, '\\');
    return false;
}

static bool is_continuation_byte(char byte) {
    return ((uint8_t)byte & 0xC0) == 0x80;
}

void kt_document_write_name(const kt_document *document, kt_output *output, kt_text name) {
    kt_escape_function escape =
        document->is_markdown ? escape_for_markdown : kt_escape_for_terminal;
    /* Inside <code>, GitHub creates no mention, issue link or emoji. */
    kt_output_write_string(output, document->is_markdown ? "<code>" : "");
    if (name.size > MAX_NAME_SIZE) {
        /* The end of a row's name says which metric it is, so the middle is cut. */
        size_t head_size = MAX_NAME_SIZE * 2 / 3, tail_offset = name.size - MAX_NAME_SIZE / 3;
        while (head_size && is_continuation_byte(name.data[head_size]))
            head_size--;
        while (tail_offset < name.size && is_continuation_byte(name.data[tail_offset]))
            tail_offset++;
        kt_output_write_escaped(output, (kt_text){name.data, head_size}, escape);
        kt_output_write_string(output, "…");
        name = kt_text_remove_prefix(name, tail_offset);
    }
    kt_output_write_escaped(output, name, escape);
    kt_output_write_string(output, document->is_markdown ? "</code>" : "");
}

void kt_document_write_metric_name(kt_document *document, kt_output *output,
                                   const kt_metric_matrix *matrix, kt_metric_ref metric) {
    kt_output_clear(&document->name_buffer);
    kt_metric_matrix_write_name(&document->name_buffer, matrix, metric);
    kt_document_write_name(document, output, kt_output_get_text(&document->name_buffer));
}

void kt_document_begin_table(kt_document *document, const char *alignments, const char *headings) {
    kt_output *output = kt_document_begin_section(document);
    document->omitted_row_count = 0;
    document->has_open_row = false;
    if (!document->is_markdown) {
        kt_text_table_init(&document->text_table, alignments);
        kt_text_table_add_headings(&document->text_table, headings);
        return;
    }
    kt_output_printf(output, "|%s|\n|", headings);
    for (const char *alignment = alignments; *alignment; alignment++)
        kt_output_write_string(output, *alignment == 'l' ? ":--|" : "--:|");
    kt_output_write_char(output, '\n');
}

static void end_markdown_row(kt_document *document) {
    if (document->has_open_row)
        kt_output_write_string(document->styled.output, " |\n");
    document->has_open_row = false;
}

bool kt_document_begin_row(kt_document *document) {
    if (!document->is_markdown)
        return true;
    end_markdown_row(document);
    bool is_omitted = kt_output_get_size(document->styled.output) > MAX_MARKDOWN_TABLE_END;
    document->omitted_row_count += is_omitted;
    return !is_omitted;
}

kt_output *kt_document_begin_cell(kt_document *document, kt_text_style style) {
    if (!document->is_markdown)
        return kt_text_table_begin_cell(&document->text_table, style);
    kt_output_write_string(document->styled.output, document->has_open_row ? " | " : "| ");
    document->has_open_row = true;
    return document->styled.output;
}

void kt_document_end_table(kt_document *document) {
    if (!document->is_markdown) {
        kt_text_table_finish(&document->text_table, document->styled, "");
        return;
    }
    end_markdown_row(document);
    if (document->omitted_row_count)
        kt_output_printf(
            document->styled.output,
            "\n%zu more rows are omitted for length; the text and JSON reports have them.\n",
            document->omitted_row_count);
}
