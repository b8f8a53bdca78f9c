#include "report/html/document.h"

#include "base/arithmetic.h"
#include "base/text.h"
#include "render/xml.h"
#include "report/flame/bundle.h"

#include <stdlib.h>
#include <zlib.h>

// clang-format off
static const unsigned char report_modules[] = {
#embed "viewer/payload.js" suffix(,)
#embed "viewer/recording_model.js" suffix(,)
#embed "viewer/canvas_view.js" suffix(,)
#embed "viewer/data_table.js" suffix(,)
#embed "viewer/viewport.js" suffix(,)
#embed "viewer/ruler.js" suffix(,)
#embed "viewer/timeline_renderer.js" suffix(,)
#embed "viewer/timeline_matches.js" suffix(,)
#embed "viewer/timeline.js" suffix(,)
#embed "viewer/frame_chart.js" suffix(,)
#embed "viewer/details_panel.js" suffix(,)
#embed "viewer/series_charts.js" suffix(,)
#embed "viewer/address.js" suffix(,)
#embed "viewer/recording_sections.js" suffix(,)
#embed "viewer/call_sections.js" suffix(,)
#embed "viewer/comparison_sections.js" suffix(,)
#embed "viewer/trend_section.js" suffix(,)
#embed "viewer/report_main.js"
};
// clang-format on

static const unsigned char report_css[] = {
#embed "viewer/report.css"
};

void kt_html_document_init(kt_html_document *document) {
    kt_output_init(&document->frame_stream);
    kt_output_init(&document->slice_stream);
    kt_output_init(&document->text_buffer);
    kt_output_init(&document->json_output);
    for (size_t i = 0; i < KT_HEADER_PART_COUNT; i++)
        kt_output_init(&document->header_parts[i]);
    document->data = kt_json_begin_object(&document->json_writer, &document->json_output);
}

void kt_html_document_free(kt_html_document *document) {
    kt_output_free(&document->frame_stream);
    kt_output_free(&document->slice_stream);
    kt_output_free(&document->text_buffer);
    kt_output_free(&document->json_output);
    for (size_t i = 0; i < KT_HEADER_PART_COUNT; i++)
        kt_output_free(&document->header_parts[i]);
}

const char *kt_get_status_class(kt_text_style style) {
    switch (style) {
    case KT_TEXT_STYLE_SUCCESS:
        return "good";
    case KT_TEXT_STYLE_WARNING:
        return "warning";
    case KT_TEXT_STYLE_ERROR:
        return "bad";
    default:
        return "";
    }
}

/* Appends the text buffer, without a final newline, and then `end_tags` to `part`. */
static void flush_text(kt_html_document *document, kt_header_part part, const char *end_tags) {
    kt_text text = kt_output_get_text(&document->text_buffer);
    text.size -= kt_text_ends_with(text, KT_TEXT("\n"));
    kt_output_write_xml(&document->header_parts[part], text);
    kt_output_write_string(&document->header_parts[part], end_tags);
    kt_output_clear(&document->text_buffer);
}

void kt_html_document_flush_title(kt_html_document *document) {
    flush_text(document, KT_HEADER_TITLE, "");
}

void kt_html_document_flush_subtitle(kt_html_document *document) {
    flush_text(document, KT_HEADER_SUBTITLE, "");
}

void kt_html_document_flush_headline(kt_html_document *document, kt_text_style style) {
    kt_output_printf(&document->header_parts[KT_HEADER_HEADLINE],
                     "<p id=\"headline\" class=\"%s\">", kt_get_status_class(style));
    flush_text(document, KT_HEADER_HEADLINE, "</p>\n");
}

void kt_html_document_flush_statistic(kt_html_document *document, const char *label,
                                      kt_text_style style) {
    kt_output_printf(&document->header_parts[KT_HEADER_STATISTICS],
                     "<div><dt>%s</dt><dd class=\"%s\">", label, kt_get_status_class(style));
    flush_text(document, KT_HEADER_STATISTICS, "</dd></div>\n");
}

void kt_html_document_flush_note(kt_html_document *document) {
    kt_output_write_string(&document->header_parts[KT_HEADER_NOTES], "<p class=\"note\">");
    flush_text(document, KT_HEADER_NOTES, "</p>\n");
}

static void write_base64(kt_output *output, const uint8_t *bytes, size_t size) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t offset = 0; offset < size; offset += 3) {
        size_t count = kt_min(size - offset, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < count ? bytes[offset + i] : 0);
        char *destination = kt_output_reserve(output);
        for (size_t i = 0; i < 4; i++)
            destination[i] = (char)(i <= count ? alphabet[group >> (18 - 6 * i) & 63] : '=');
        output->cursor = destination + 4;
    }
}

/* Base64 has no '<', so no recorded name can end the element. */
static void write_payload(kt_output *output, const char *element_id, const kt_output *source) {
    kt_text content = kt_output_get_text(source);
    kt_output_propagate_error(output, source);
    uLong size = compressBound(content.size);
    uint8_t *compressed = malloc(size);
    bool is_compressed = compressed && compress2(compressed, &size, (const uint8_t *)content.data,
                                                 content.size, Z_BEST_SPEED) == Z_OK;
    kt_output_check_allocation(output, is_compressed);
    if (is_compressed) {
        kt_output_printf(output, "<script id=\"%s\" type=\"text/plain\">", element_id);
        write_base64(output, compressed, size);
        kt_output_write_string(output, "</script>\n");
    }
    free(compressed);
}

static void write_header_part(kt_output *output, const kt_html_document *document,
                              const char *preceding_markup, kt_header_part part) {
    kt_output_write_string(output, preceding_markup);
    kt_output_write_text(output, kt_output_get_text(&document->header_parts[part]));
    kt_output_propagate_error(output, &document->header_parts[part]);
}

bool kt_html_document_write(kt_html_document *document, kt_output *output, kt_error *error) {
    kt_json_end(document->data);
    kt_output_propagate_error(output, &document->text_buffer);
    write_header_part(output, document,
                      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                      "<meta name=\"generator\" content=\"kui-trace " KT_VERSION "\">\n"
                      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                      "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
                      "<link rel=\"icon\" href=\"data:,\">\n<title>",
                      KT_HEADER_TITLE);
    kt_output_write_string(output, "</title>\n<style>\n");
    kt_bundle_write_style(output, report_css, sizeof report_css);
    write_header_part(output, document, "</style>\n<header>\n<div class=\"toolbar\"><h1>",
                      KT_HEADER_TITLE);
    write_header_part(output, document, " <small>", KT_HEADER_SUBTITLE);
    write_header_part(output, document, "</small></h1></div>\n", KT_HEADER_HEADLINE);
    write_header_part(output, document, "<dl class=\"statistics\">\n", KT_HEADER_STATISTICS);
    write_header_part(output, document, "</dl>\n", KT_HEADER_NOTES);
    kt_output_write_string(output, "</header>\n<main aria-busy=\"true\"><noscript>The charts and "
                                   "tables of this report need JavaScript.</noscript></main>\n");
    write_payload(output, "json-data", &document->json_output);
    write_payload(output, "frame-data", &document->frame_stream);
    write_payload(output, "slice-data", &document->slice_stream);
    kt_output_write_string(output, "<script>\n");
    kt_bundle_write_script(output, report_modules, sizeof report_modules);
    kt_output_write_string(output, "</script>\n</html>\n");
    return kt_output_check(output, error);
}
