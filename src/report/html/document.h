/* The HTML file around a report: a static header, the compressed data, and the script that draws
 * it. A writer fills a kt_html_document, and then calls kt_html_document_write. */
#ifndef KT_REPORT_HTML_DOCUMENT_H
#define KT_REPORT_HTML_DOCUMENT_H

#include "io/json_writer.h"
#include "render/styled_output.h"

typedef enum kt_header_part {
    KT_HEADER_TITLE,
    KT_HEADER_SUBTITLE,
    KT_HEADER_HEADLINE,
    KT_HEADER_STATISTICS,
    KT_HEADER_NOTES,
    KT_HEADER_PART_COUNT
} kt_header_part;

/* Must not be moved. Errors are stored in its outputs until kt_html_document_write. */
typedef struct kt_html_document {
    kt_json data;           /* ReportData in viewer/report_main.js. */
    kt_output frame_stream; /* See frame_data.h. */
    kt_output slice_stream; /* See timeline_data.h. */
    kt_output text_buffer;  /* Unescaped text for the kt_html_document_flush functions. */
    kt_output header_parts[KT_HEADER_PART_COUNT]; /* HTML. */
    kt_output json_output;
    kt_json_writer json_writer;
} kt_html_document;

void kt_html_document_init(kt_html_document *document);
void kt_html_document_free(kt_html_document *document);

/* Each of these appends the escaped text buffer to the header, and clears the buffer. */
void kt_html_document_flush_title(kt_html_document *document);
void kt_html_document_flush_subtitle(kt_html_document *document);
void kt_html_document_flush_headline(kt_html_document *document, kt_text_style style);
void kt_html_document_flush_statistic(kt_html_document *document, const char *label,
                                      kt_text_style style);
void kt_html_document_flush_note(kt_html_document *document);

/* Returns the CSS class that colors text of `style`: "good", "warning", "bad" or "". */
const char *kt_get_status_class(kt_text_style style);

/* Closes `document->data` and writes the file. Returns false and sets `error` if memory was
 * exhausted at any point, or if `output` fails. */
[[nodiscard]] bool kt_html_document_write(kt_html_document *document, kt_output *output,
                                          kt_error *error);

#endif
