/* Lines and tables that are written once, and rendered as terminal text or as Markdown for a pull
 * request. `diff`, `check` and `trend` build their reports from these. */
#ifndef KT_REPORT_DIFF_DOCUMENT_H
#define KT_REPORT_DIFF_DOCUMENT_H

#include "metrics/metric_matrix.h"
#include "render/styled_output.h"
#include "render/text_table.h"

/* Contains a kt_output, so it must not be moved. */
typedef struct kt_document {
    kt_styled_output styled;
    bool is_markdown;
    kt_output name_buffer;

    /* Of the open table. */
    kt_text_table text_table;
    size_t omitted_row_count;
    bool has_open_row;
} kt_document;

void kt_document_init(kt_document *document, kt_styled_output styled, bool is_markdown);

/* Stores any allocation failure in the output, and frees `document`. */
void kt_document_finish(kt_document *document);

/* Each starts a line, and returns the output for its text, which is not escaped. The headline has
 * the style of success, a warning or an error. A section is preceded by a blank line. */
kt_output *kt_document_begin_headline(kt_document *document, kt_text_style style);
kt_output *kt_document_begin_section(kt_document *document);
kt_output *kt_document_begin_line(kt_document *document);
void kt_document_end_line(kt_document *document);

/* Writes text from an input to `output`, escaped, and shortened if it is very long. */
void kt_document_write_name(const kt_document *document, kt_output *output, kt_text name);

/* Like kt_document_write_name, for the name of `metric`. */
void kt_document_write_metric_name(kt_document *document, kt_output *output,
                                   const kt_metric_matrix *matrix, kt_metric_ref metric);

/* `alignments` and `headings` are as for a kt_text_table. */
void kt_document_begin_table(kt_document *document, const char *alignments, const char *headings);

/* Returns false if the row must be omitted because a pull request comment would be too long. */
bool kt_document_begin_row(kt_document *document);

/* Returns the output for the text of the next cell. */
kt_output *kt_document_begin_cell(kt_document *document, kt_text_style style);

void kt_document_end_table(kt_document *document);

#endif
