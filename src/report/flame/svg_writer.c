/* From the top, the static image has the title, the notes, the legend and the bars. The findings
 * are next to the roots. */
#include "report/flame/svg_writer.h"

#include "io/json_writer.h"
#include "render/styled_output.h"
#include "render/xml.h"
#include "report/flame/bar.h"
#include "report/flame/bar_writer.h"
#include "report/flame/bundle.h"
#include "report/flame/caption.h"
#include "report/flame/color.h"
#include "report/flame/layout.h"
#include "report/flame/viewer_data.h"
#include "report/tree/weight_format.h"

/* In pixels. */
static constexpr int TITLE_FONT_SIZE = 17;
static constexpr int CAPTION_FONT_SIZE = 12;
static constexpr int LINE_HEIGHT = 18;
static constexpr int BASELINE_OFFSET = 5;
static constexpr int GAP = 8;
static constexpr int SWATCH_SIZE = 11;

static constexpr size_t MAX_STACK_NAME_WIDTH = 40;

/* A fixed width lets labels be truncated without a script that measures them. */
static const char default_font_family[] =
    "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace";

static const unsigned char static_image_css[] = {
#embed "static_image.css"
};

static const unsigned char entry_module[] = {
#embed "viewer/svg_main.js"
};

/* The caption is written to memory, because the image's height precedes it in the file. */
typedef struct caption_writer {
    const kt_tree_report *report;
    const kt_flame_options *options;
    kt_output output;
    kt_output text_buffer; /* Not yet escaped. */
    double bottom;         /* Of what has been written. */
    double bars_top;
} caption_writer;

/* Writes the text buffer as the next line, and clears it. */
static void flush_line(caption_writer *writer, const char *class_name, int font_size) {
    double column_count =
        kt_flame_get_content_width(writer->options) / (font_size * writer->options->glyph_width);
    writer->bottom += LINE_HEIGHT;
    kt_output_printf(&writer->output, "<text class=\"%s\" x=\"%d\" y=\"%.1f\" font-size=\"%d\">",
                     class_name, KT_FLAME_MARGIN, writer->bottom - BASELINE_OFFSET, font_size);
    kt_output_write_xml_truncated(&writer->output, kt_output_get_text(&writer->text_buffer),
                                  (size_t)column_count);
    kt_output_write_string(&writer->output, "</text>\n");
    kt_output_clear(&writer->text_buffer);
}

static void write_notes(caption_writer *writer, const kt_flame_layout *layout) {
    const kt_flame_options *options = writer->options;
    kt_output *text = &writer->text_buffer;
    for (size_t i = 0; kt_flame_format_note(text, writer->report->tree, options, i); i++)
        flush_line(writer, "note", CAPTION_FONT_SIZE);
    if (!layout->undrawn_count)
        return;
    kt_output_printf(text, "Narrower than %g%s, so not drawn: ", options->min_width,
                     options->is_min_width_percent ? "%" : " px");
    kt_format_grouped_number(text, (double)layout->undrawn_count);
    kt_output_printf(text, " frame%s", kt_get_plural_suffix(layout->undrawn_count));
    flush_line(writer, "note", CAPTION_FONT_SIZE);
}

/* Omits the entries that do not fit in the line. */
static void write_legend(caption_writer *writer) {
    const kt_flame_options *options = writer->options;
    kt_output *output = &writer->output;
    kt_legend_entry entries[KT_MAX_LEGEND_ENTRIES];
    size_t entry_count = kt_flame_list_legend(writer->report->tree, options, entries);
    writer->bottom += entry_count ? LINE_HEIGHT : 0;
    double x = KT_FLAME_MARGIN, baseline = writer->bottom - BASELINE_OFFSET;
    for (size_t i = 0; i < entry_count; i++) {
        double label_x = x + SWATCH_SIZE + 5;
        double right =
            label_x + (double)strlen(entries[i].label) * CAPTION_FONT_SIZE * options->glyph_width;
        if (right > options->width - KT_FLAME_MARGIN)
            return;
        kt_output_printf(output,
                         "<rect x=\"%.1f\" y=\"%.1f\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"",
                         x, baseline + 1 - SWATCH_SIZE, SWATCH_SIZE, SWATCH_SIZE);
        kt_color_write_css(output, entries[i].color);
        kt_output_printf(output, "\"/><text class=\"note\" x=\"%.1f\" y=\"%.1f\">%s</text>\n",
                         label_x, baseline, entries[i].label);
        x = right + 2 * GAP;
    }
}

static void write_findings(caption_writer *writer) {
    const kt_tree_report *report = writer->report;
    kt_output *text = &writer->text_buffer;
    writer->bottom += GAP;
    if (!kt_tree_report_get_finding(report, KT_FINDING_HOT_FUNCTION)) {
        kt_output_write_string(text, report->tree->has_call_stats
                                         ? "Nothing to draw: no span in scope takes any time"
                                         : "Nothing to draw: every weight is 0");
        flush_line(writer, "summary", CAPTION_FONT_SIZE);
    }
    for (kt_finding_kind kind = 0; kind < KT_FINDING_KIND_COUNT; kind++) {
        if (!kt_tree_report_get_finding(report, kind))
            continue;
        kt_flame_format_finding(text, report, kind);
        flush_line(writer, "summary", CAPTION_FONT_SIZE);
        kt_format_finding_stack(text, report, kind, MAX_STACK_NAME_WIDTH);
        if (kt_output_get_size(text))
            flush_line(writer, "note", CAPTION_FONT_SIZE);
    }
}

/* Writes everything but the bars, and sets `bars_top` and the final `bottom`. */
static void write_caption(caption_writer *writer, const kt_flame_layout *layout) {
    const kt_flame_options *options = writer->options;
    writer->bottom = KT_FLAME_MARGIN + 2;
    kt_output_write_string(&writer->text_buffer, kt_flame_get_title(writer->report->tree, options));
    flush_line(writer, "title", TITLE_FONT_SIZE);
    writer->bottom += 2;
    write_notes(writer, layout);
    write_legend(writer);
    if (options->is_inverted)
        write_findings(writer);
    writer->bars_top = writer->bottom + GAP;
    writer->bottom = writer->bars_top + (double)layout->row_count * options->row_height;
    if (!options->is_inverted)
        write_findings(writer);
    writer->bottom = ceil(writer->bottom + KT_FLAME_MARGIN);
}

static void write_prologue(kt_output *output, const kt_flame_options *options, double height) {
    kt_output_printf(output,
                     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%.0f\" "
                     "viewBox=\"0 0 %g %.0f\" font-size=\"%d\" font-family=\"",
                     options->width, height, options->width, height, CAPTION_FONT_SIZE);
    kt_output_write_xml(
        output, kt_text_of(options->font_family ? options->font_family : default_font_family));
    kt_output_write_string(output, "\">\n");
    if (options->description) {
        kt_output_write_string(output, "<desc>");
        kt_output_write_xml(output, kt_text_of(options->description));
        kt_output_write_string(output, "</desc>\n");
    }
    kt_output_write_string(output, "<style><![CDATA[\n");
    kt_bundle_write_style(output, static_image_css, sizeof static_image_css);
    kt_output_write_string(
        output, "]]></style>\n"
                "<pattern id=\"hatch\" width=\"7\" height=\"7\" patternUnits=\"userSpaceOnUse\" "
                "patternTransform=\"rotate(45)\"><path d=\"M0 0h7v7H0z\" fill=\"#eef0f3\"/>"
                "<path d=\"M0 0h2v7H0z\" fill=\"#cdd2da\"/></pattern>\n"
                "<rect id=\"background\" width=\"100%\" height=\"100%\" fill=\"");
    kt_output_write_xml(output, kt_text_of(options->background ? options->background : "#fff"));
    kt_output_write_string(output, "\"/>\n");
}

static void write_static_image(kt_output *output, const kt_tree_report *report,
                               const kt_flame_options *options, const kt_flame_layout *layout) {
    caption_writer caption = {.report = report, .options = options};
    kt_output_init(&caption.output);
    kt_output_init(&caption.text_buffer);
    write_caption(&caption, layout);
    write_prologue(output, options, caption.bottom);
    kt_output_write_text(output, kt_output_get_text(&caption.output));
    kt_output_propagate_error(output, &caption.output);
    kt_output_propagate_error(output, &caption.text_buffer);
    kt_output_free(&caption.output);
    kt_output_free(&caption.text_buffer);
    kt_svg_write_bars(output, report->tree, options, layout, caption.bars_top);
}

bool kt_flame_write_svg(kt_output *output, const kt_tree_report *report,
                        const kt_flame_options *options, kt_error *error) {
    kt_flame_layout layout;
    if (!kt_flame_layout_compute(report->tree, options, &layout, error))
        return false;
    write_static_image(output, report, options, &layout);

    kt_output_write_string(output, "<metadata id=\"flame-data\">");
    kt_json_writer writer;
    kt_json data = kt_json_begin_object(&writer, output);
    kt_flame_add_viewer_data(data, report, options, 1, &layout);
    kt_json_end(data);
    kt_flame_layout_free(&layout);

    kt_output_write_string(output, "</metadata>\n<script><![CDATA[\n");
    kt_bundle_write_script(output, entry_module, sizeof entry_module);
    kt_output_write_string(output, "]]></script>\n</svg>\n");
    return kt_output_check(output, error);
}
